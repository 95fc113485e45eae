"""The report's chapter on a run of `explain`."""

from dataclasses import replace
from typing import Any

from phylomotif.analysis.routes.find import summary
from phylomotif.cypher import results
from phylomotif.kinds.modules.methods import tree_test_methods
from phylomotif.kinds.reporting import Subject, cells, p_text, why_nothing
from phylomotif.outputs.chapters import Chapter, Families, Listing, Sentence
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import with_bounds

_COLUMNS = ["rank", "route", "description", "positives", "negatives", "new_positives", "effect"]
_COLUMNS += ["p_adjusted", "p_across_traits", "equivalents", "passengers"]
_NOTE = (
    "Any one route gives the trait. Each is tested among the organisms that have no other. The "
    "data cannot tell a route's genes from their equivalents. Passengers go with the trait too, "
    "but add nothing to the route: they may be cargo, or other parts of its system."
)
_METHOD = (
    "Routes (any one of several conjunctions of up to three terms) were chosen by minimum "
    "description length, and each was tested in the same way among the genomes with no other route."
)


def chapter(subject: Subject) -> Chapter:
    run, stored, outlined = subject.run, subject.stored, subject.outline("Routes")
    outlined = replace(outlined, methods=[*outlined.methods, *tree_test_methods(subject), _METHOD])
    if stored.empty:
        told = f"None of its {run.found} routes was stored (--top)."
        return replace(outlined, answer=[[told if run.found else why_nothing(run)]])
    rows = with_bounds(stored, subject.replicates).to_dict("records")
    carriers = results.carriers(subject.study.db, run.id, "Route", len(stored))
    routes = [_route(subject, row, carriers[row["rank"]]) for row in rows]
    whole = routes[0]
    if len(routes) > 1:
        whole = subject.hit(
            list(dict.fromkeys(family for route in routes for family in route.families)),
            set().union(*carriers.values()),
            kind="any route",
            rank=None,
            parts=routes,
            name=", or ".join(route.name for route in routes),
            verdict="Each route is significant given the others.",
        )
    table = stored.assign(
        route=cells(routes),
        **{
            role: cells([Families(_plain(own, subject)) for own in stored[role]])
            for role in ("equivalents", "passengers")
        },
    )
    listings = [subject.listing("Routes", _NOTE, table.filter(_COLUMNS))]
    for title, note, fact in (
        ("Unexplained", "These have the trait and no route.", "unexplained"),
        ("Exceptions", "These have a route and lack the trait.", "exceptions"),
    ):
        listings.append(Listing(title, note, subject.organisms(run.facts[fact]), is_folded=True))
    return replace(
        outlined,
        answer=_answer(subject, rows, routes, whole),
        listings=listings,
        tree=subject.tree,
        hits=list(dict.fromkeys([whole, *routes])),
        portraits={whole.key: subject.on_the_tree(whole, is_first=True)} if subject.draw else {},
    )


def _answer(
    subject: Subject, rows: list[dict[Any, Any]], routes: list[Hit], whole: Hit
) -> list[Sentence]:
    run = subject.run
    told = f"Only {run.stored} of its {run.found} routes were stored (--top)."
    if run.stored == run.found:
        told = summary(str(run.trait), subject.stored, run.facts)
    sure: list[str | Hit] = []
    for row, route in zip(rows, routes, strict=True):
        sure += ["; " if sure else "Allowing for descent and the search, ", route]
        sure.append(f" adds {row['new_positives']:,} positives ({p_text(row)})")
    return [[told], [*sure, "."], [replace(whole, name="See who is unexplained, on the tree")]]


def _route(subject: Subject, row: dict[Any, Any], carriers: set[str]) -> Hit:
    roles = {"passenger": row["passengers"], "equivalent": row["equivalents"]}
    return subject.hit(
        row["families"],
        carriers,
        kind="route",
        rank=row["rank"],
        name=row["genes"],
        verdict=f"Significant given the other routes: adjusted {p_text(row)}.",
        related={f: role for role, own in reversed(roles.items()) for f in _plain(own, subject)},
    )


def _plain(marked: list[str], subject: Subject) -> list[str]:
    """Ids without the mark of an absence."""
    return [name if name in subject.dataset.labels else name[1:] for name in marked]
