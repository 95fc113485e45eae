"""What the report's chapters on all kinds of run share."""

import pandas as pd

from phylomotif import kinds
from phylomotif.arguments import as_flags
from phylomotif.cypher.runs import Run
from phylomotif.descent.model import TreeCheck
from phylomotif.kinds.links import browser_links
from phylomotif.outputs.report import Chapter, Listing
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import describe_run

#: The most rows of one table, which keeps the file small enough to mail.
_ROWS = 2000
_TOO_LONG = ("null_maxima", "left_out", "near_misses", "unexplained", "exceptions", "calibration")
_NO_DESCENT = (
    "This run treats related genomes as independent, so lineage markers can rank high. "
    "The default, tree-aware analysis accounts for descent."
)


def outline(study: Study, run: Run, dataset: StoredDataset, title: str) -> Chapter:
    """A chapter with a run's summary, record and cautions on descent, and no results yet."""
    record = describe_run(study, run).dropna()
    summary = f"{run.found:,} {run.kind} in {len(dataset.organisms):,} organisms"
    if (significant := run.facts.get("significant")) is not None:
        summary = f"{significant:,} of {summary} have a q value of 0.05 or less"
    names = [dataset.labels.get(name, name) for name in run.narrowed_to]
    cautions = (
        TreeCheck.from_facts(run.facts).cautions() if run.allows_for_descent else [_NO_DESCENT]
    )
    return Chapter(
        run=run,
        title=f"{title} of {', '.join(names)} only" if names else title,
        summary=f"{summary}.",
        record=record[~record["name"].isin(_TOO_LONG)],
        left_out=run.facts["left_out"],
        cautions=[as_flags(caution) for caution in cautions],
    )


def best_results(study: Study, run: Run, dataset: StoredDataset) -> pd.DataFrame:
    """As many stored results as a table shows, with their `genes`."""
    table = kinds.part(run.kind, "storage").read(study.db, run.id).head(_ROWS).copy()
    table["genes"] = [", ".join(map(dataset.labels.__getitem__, ids)) for ids in table["families"]]
    return table


def listing(
    study: Study, run: Run, title: str, note: str, table: pd.DataFrame, columns: list[str], of: int
) -> Listing:
    """These columns of the best rows, out of `of`, each with its link to Browser."""
    shown = table.head(_ROWS)[[column for column in columns if column in table]]
    shown = shown.dropna(axis=1, how="all") if len(shown) else shown
    if len(shown) < of:
        note += f" These are the best {len(shown):,} of {of:,}."
    if study.workspace:
        links = browser_links(study, run, shown["rank"].tolist(), system=title == "Systems")
        shown = shown.assign(link=links)
    return Listing(title, note, shown)
