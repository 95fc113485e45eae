"""`explain`: read a cohort for each trait, find its routes, and store them under a run."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from phylomotif.analysis.explain.find import Explanation, explain_each, summary
from phylomotif.analysis.modules.options import Options
from phylomotif.api.explain.storage import store
from phylomotif.api.modules.preparing import prepared, selection_for
from phylomotif.api.modules.storage import records
from phylomotif.arguments import Names
from phylomotif.files import check_outputs
from phylomotif.notices import about
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, read_each
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
from phylomotif.study.storing import check_top
from phylomotif.study.traits import selections, title


@uses_server
def explain(
    study: Study,
    trait: Names | None = None,
    options: Options | None = None,
    *,
    all_traits: bool = False,
    covariates: Names = (),
    organisms: Names | None = None,
    network: str | None = None,
    min_score: int | None = None,
    tree: str | None = None,
    top: int | None = None,
    out: Path | str | None = None,
    misfits: Path | str | None = None,
) -> pd.DataFrame:
    """Find the fewest independent routes to traits, and store a run for each trait.

    The arguments are those of `modules`. `misfits` is a file for the organisms that the routes get
    wrong: positives that are `unexplained`, and each `exception` that has a route and no trait.

    Returns
    -------
    The routes. `attrs` hold the `runs` by trait and the last `run`, a `summary` in words for each
    trait, and the `misfits` as records.
    """
    options = options or Options()
    check_top(top)
    check_outputs(out=out, misfits=misfits)
    base = selection_for(None, options, organisms, network, min_score, tree, covariates)
    datasets = read_each(study, selections(study.db, base, trait, all_traits=all_traits))
    ready = [prepared(dataset, options) for dataset in datasets]
    with running(study, "explain", asdict(options), *datasets) as runner:
        found = dict(explain_each(ready, options, runner))
        return keep_routes(study, datasets, options, found, top, out, misfits)


def keep_routes(
    study: Study,
    datasets: Sequence[StoredDataset],
    options: Options,
    explanations: Mapping[int, Explanation],
    top: int | None,
    out: Path | str | None,
    misfits: Path | str | None,
) -> pd.DataFrame:
    """Write and store the routes in the datasets at some positions, as `explain` returns them."""
    found = [(datasets[i], each) for i, each in explanations.items()]
    table = pd.concat([each.table for _, each in found], ignore_index=True)
    wrong = pd.concat([_misfits(*pair) for pair in found], ignore_index=True)
    for path, rows in ((out, table), (misfits, wrong)):
        if path is not None:
            write_tsv(path, rows)
    runs, told = {}, {}
    for dataset, each in found:
        name = title(dataset.selection)
        with about(name, len(datasets)):
            runs[name] = store(study, dataset, options, each, top).id
        told[name] = summary(name, each.table, each.facts)
    table.attrs = {"run": runs[name], "runs": runs, "summary": told, "misfits": records(wrong)}
    table.attrs["replicates"] = each.facts["replicates"]
    return table


def _misfits(dataset: StoredDataset, found: Explanation) -> pd.DataFrame:
    names, column = dataset.organisms["name"], dataset.organisms.index.get_loc
    rows = [
        (
            title(dataset.selection),
            o,
            names[o],
            kind,
            found.table["route"][found.carriers[:, column(o)]].tolist(),
        )
        for kind, fact in (("unexplained", "unexplained"), ("exception", "exceptions"))
        for o in found.facts[fact]
    ]
    return pd.DataFrame(rows, columns=["trait", "organism", "name", "misfit", "routes"])
