"""The report's chapter on a run of `explain`."""

from dataclasses import replace

from phylomotif.analysis.routes.find import summary
from phylomotif.arguments import as_flags
from phylomotif.cypher.runs import Run
from phylomotif.kinds.explain.storage import read
from phylomotif.kinds.reporting import listing, outline
from phylomotif.outputs.report import Chapter, Listing
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_COLUMNS = ["rank", "genes", "positives", "negatives", "new_positives", "effect", "effect_low"]
_COLUMNS += ["effect_high", "p_adjusted", "p_across_traits", "equivalent_genes", "passenger_genes"]
_NOTE = (
    "Any one route gives the trait. Each is tested among the organisms that have no other. The "
    "data cannot tell a route's genes from their equivalents. Passengers go with the trait too, "
    "but add nothing to the route: they may be cargo, or other parts of its system."
)


def chapter(study: Study, run: Run, dataset: StoredDataset, draw: int) -> Chapter:
    table, names = read(study.db, run.id), dataset.organisms[["name"]].rename_axis("organism")
    listings = [listing(study, run, "Routes", _NOTE, table, _COLUMNS, run.found)]
    for title, note, fact in (
        ("Unexplained", "These have the trait and no route.", "unexplained"),
        ("Exceptions", "These have a route and lack the trait.", "exceptions"),
    ):
        own = names.loc[run.facts[fact] if run.found else []].dropna(axis=1, how="all")
        listings.append(Listing(title, note, own.reset_index()))
    outlined = outline(study, run, dataset, f"Routes to the trait “{run.trait}”")
    told = as_flags(summary(str(run.trait), table, run.facts)) if run.stored == run.found else None
    return replace(outlined, summary=told or f"{run.found} routes.", listings=listings)
