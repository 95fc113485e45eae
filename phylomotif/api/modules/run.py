"""`modules`: read a cohort for each trait, find its modules, and store them under a run."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from phylomotif.analysis.modules.across import shared_systems
from phylomotif.analysis.modules.find import analyse_each
from phylomotif.analysis.modules.findings import Findings
from phylomotif.analysis.modules.options import Options
from phylomotif.api.modules.preparing import prepared, selection_for
from phylomotif.api.modules.storage import records, store
from phylomotif.arguments import Names
from phylomotif.data.dataset import Dataset
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_outputs
from phylomotif.notices import about
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset, read_each
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
from phylomotif.study.storing import check_top
from phylomotif.study.traits import selections, title


@uses_server
def modules(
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
    ranking: Path | str | None = None,
    by_trait: Path | str | None = None,
) -> pd.DataFrame:
    """Find the families and modules that go with traits, and store a run for each trait.

    Parameters
    ----------
    trait, all_traits
        One trait or several, or all. A trait of classes is tested class by class.
    covariates
        What to hold constant: traits, columns of the organisms, families, or "gene count".
    organisms, network, min_score, tree
        Which of the study's data to use.
    top
        How many modules to store.
    out, ranking, by_trait
        Files for the modules that pass, for every candidate, and for the systems by traits.

    Returns
    -------
    The modules that pass, best first. `attrs` hold the id of the `run`, and as lists of records the
    `systems` and the `near_misses`, which are the best candidates that do not pass. With several
    traits, `run` is the last of the `runs`, and `by_trait` has the table's rows as lists.
    """
    options = options or Options()
    check_top(top)
    if ranking is not None and options.test == "paper":
        raise PhylomotifError("--ranking belongs to --test tree. Drop it, or --test paper.")
    check_outputs(out=out, ranking=ranking, by_trait=by_trait)
    base = selection_for(None, options, organisms, network, min_score, tree, covariates)
    datasets = read_each(study, selections(study.db, base, trait, all_traits=all_traits))
    ready = [prepared(dataset, options) for dataset in datasets]
    with running(study, "modules", asdict(options), *datasets) as runner:
        found = dict(analyse_each(ready, options, runner))
        return keep_modules(study, datasets, options, found, top, out, ranking, by_trait)


def keep_modules(
    study: Study,
    datasets: Sequence[StoredDataset],
    options: Options,
    found: Mapping[int, Findings],
    top: int | None,
    out: Path | str | None,
    ranking: Path | str | None,
    by_trait: Path | str | None,
) -> pd.DataFrame:
    """Write and store what was `found` in the datasets, by position, as `modules` returns it."""
    table = pd.concat([each.modules.table for each in found.values()], ignore_index=True)
    if by_trait is not None or len(datasets) > 1:
        shared = shared_systems(
            {title(datasets[i].selection): _systems(f, datasets[i]) for i, f in found.items()}
        )
    if out is not None:
        write_tsv(out, table)
    if ranking is not None:
        columns = table.columns.drop("system")
        parts = (part for each in found.values() if each.ranking for part in each.ranking())
        write_tsv(ranking, (part.reindex(columns=columns) for part in parts))
    if by_trait is not None:
        write_tsv(by_trait, shared)
    runs = {}
    for i, findings in found.items():
        with about(title(datasets[i].selection), len(datasets)):
            run = store(study, datasets[i], options, findings, top)
        runs[str(run.trait)] = run.id
    table.attrs = {
        "run": run.id,
        "replicates": run.facts.get("replicates"),
        "systems": [
            r for each in found.values() if each.systems for r in records(each.systems.table)
        ],
        "near_misses": [row for each in found.values() for row in records(each.near_misses)],
    }
    if len(datasets) > 1:
        table.attrs |= {"runs": runs, "by_trait": shared.to_dict("split", index=False)}
    return table


def _systems(findings: Findings, dataset: Dataset) -> pd.DataFrame:
    """The table of systems, with a list of each one's `members`."""
    if findings.systems is None:
        return pd.DataFrame()
    sets, ids = findings.systems.sets, dataset.profiles.families
    members = [[ids[family] for family in sets[i]] for i in range(len(sets))]
    return findings.systems.table.assign(members=pd.Series(members, dtype=object))
