"""Storing predictions, and reading them back."""

from typing import Any

import pandas as pd

from phylomotif.api.modules.storage import records
from phylomotif.cypher import explanations
from phylomotif.cypher.runs import Run
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import store_run

_COLUMNS = ["rank", "organism", "name", "prediction", "probability", "observed", "evidence", "far"]
_COLUMNS += ["suspect", "distance", "fold"]


def store(
    study: Study,
    dataset: StoredDataset,
    table: pd.DataFrame,
    *,
    parameters: dict[str, Any],
    seed: int,
    facts: dict[str, Any],
    top: int | None,
) -> Run:
    """Store a run with its first `top` predictions: the unlabelled, the suspect, and the rest."""
    ordered = table.assign(is_labelled=table["fold"].notna(), is_sound=~table["suspect"])
    ordered = (
        ordered.sort_values(["is_labelled", "is_sound"], kind="stable")
        .filter(_COLUMNS)
        .drop(columns="name", errors="ignore")
    )
    rows = {
        row.pop("organism"): row | {"rank": rank}
        for rank, row in enumerate(records(ordered.iloc[:top]), 1)
    }
    trait = str(dataset.selection.trait)
    return store_run(
        study,
        dataset,
        kind="predict",
        parameters=parameters,
        seed=seed,
        facts=facts,
        found=len(table),
        stored=len(rows),
        entities=len(rows),
        write=lambda tx, run: explanations.create_predictions(tx, run, trait, rows),
    )
