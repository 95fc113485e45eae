"""Storing predictions as PREDICTED relationships from organisms to a trait, and reading them."""

import pandas as pd

from phylomotif.analysis.predict.find import Predictions
from phylomotif.api.common.trait_runs import TraitRun
from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import store_run

_CYPHER = queries.load("queries", beside=__file__)

#: A PREDICTED relationship holds the prediction, and the columns that help to judge it. `fold` is
#: the fold of the cross-validation that held the organism out, and is null if it has no label.
_PROPERTIES = ["prediction", "probability", "observed", "evidence"]
_PROPERTIES += ["far", "suspect", "distance", "fold"]


def store_predictions(
    study: Study,
    dataset: StoredDataset,
    result: Predictions,
    hold_out: str | None,
    seed: int,
    top: int | None,
) -> TraitRun[Predictions]:
    """Store a run with its first `top` predictions, or with all if `top` is None.

    The unlabelled organisms are ranked first, then those with a suspect label, and then the rest.
    """
    table, create = result.table, _CYPHER["create_predictions"]
    table = table.assign(is_labelled=table["fold"].notna(), is_sound=~table["suspect"])
    table = table.sort_values(["is_labelled", "is_sound"], kind="stable").iloc[:top]
    properties = table.filter(_PROPERTIES).assign(rank=range(1, len(table) + 1)).to_dict("records")
    rows, trait = list(zip(table["organism"], properties, strict=True)), dataset.selection.trait
    # The method "tree" tells `Run.allows_for_descent` that the model corrects for descent.
    run = store_run(
        study,
        dataset,
        kind="predict",
        parameters={"method": "tree", "hold_out": hold_out},
        seed=seed,
        facts=result.facts,
        found=len(result.table),
        stored=len(rows),
        entities=len(rows),
        write=lambda tx, run_id: tx.run_in_batches(create, rows, run=run_id, trait=trait),
    )
    return TraitRun(dataset, result, run)


def read(db: Database, run_id: str) -> pd.DataFrame:
    """Return a run's stored predictions by rank, without `name` or `probability` if blank."""
    (rows,) = db.column(_CYPHER["read_predictions"], run=run_id)
    table = pd.DataFrame(rows, columns=["rank", "organism", "name", *_PROPERTIES])
    blank = [name for name in ("name", "probability") if table[name].isna().all()]
    return table.drop(columns=blank).astype({"fold": "Int64"})
