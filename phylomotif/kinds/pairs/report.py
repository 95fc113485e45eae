"""The report's chapter on a run of `pairs`."""

from dataclasses import replace

from phylomotif.cypher import results
from phylomotif.cypher.runs import Run
from phylomotif.kinds.reporting import best_results, listing, outline
from phylomotif.outputs.report import Chapter, Listing
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_COLUMNS = ["rank", "genes", "families", "score", "sign", "q_value", "functions"]


def chapter(study: Study, run: Run, dataset: StoredDataset, draw: int) -> Chapter:
    table, names = best_results(study, run, dataset), dataset.families["name"].dropna().to_dict()
    table["functions"] = [
        "; ".join(names[f] for f in ids if f in names) for ids in table["families"]
    ]
    note = "A higher score is stronger."
    if "q_value" in table:
        note += (
            " The q value is the share of false pairs expected down to that row. A sign of"
            " -1 means that one family tends to replace the other."
        )
    listings = [listing(study, run, "Pairs", note, table, _COLUMNS, run.found)]
    if len(groups := results.nodes(study.db, run.id, "Group")):
        note = (
            "These families travel together. Their pairs are damped, and mostly not listed above."
        )
        listings.append(
            Listing("Groups", note, groups[["rank", "size", "carriers", "changes", "genes"]])
        )
    return replace(outline(study, run, dataset, "Co-evolving pairs"), listings=listings)
