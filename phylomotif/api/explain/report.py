"""The report's chapter on a run of `explain`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.find import ONLY_MODULES, summary
from phylomotif.api.common.reporting import Subject, cells, p_text, why_nothing
from phylomotif.api.modules.methods import tree_test_methods
from phylomotif.cypher import results
from phylomotif.cypher.runs import Run
from phylomotif.data.names import Term
from phylomotif.outputs.chapters import Chapter, Listing, Sentence, Terms
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import with_bounds

_COLUMNS = ["rank", "route", "description", "positives", "negatives", "new_positives", "effect"]
_COLUMNS += ["p_adjusted", "p_across_traits", "equivalents", "passengers"]
_NOTE = (
    "Any one route gives the trait. Each is tested among the organisms that have no other. The "
    "data cannot tell a route's genes from their equivalents. Passengers go with the trait too, "
    "but add nothing to the route: they may be cargo, or other parts of its system. “No” before a "
    "gene means that its absence goes with the trait."
)
_METHOD = (
    "Routes (any one of several conjunctions of up to three terms) were chosen by minimum "
    "description length, and each was tested in the same way among the genomes with no other route."
)


def chapter(subject: Subject) -> Chapter:
    run, stored, outlined = subject.run, subject.stored, subject.outline("Routes")
    outlined = replace(outlined, methods=[*outlined.methods, *tree_test_methods(subject), _METHOD])
    if stored.empty:
        return replace(outlined, answer=[[_why_no_route(run)]])
    rows = with_bounds(stored, subject.replicates).to_dict("records")
    carriers = results.carriers(subject.study.db, run.id, "Route", len(stored))
    routes = [_route(subject, row, carriers[row["rank"]]) for row in rows]
    whole = routes[0]
    if len(routes) > 1:
        whole = subject.hit(
            list(dict.fromkeys(term for route in routes for term in route.terms)),
            set().union(*carriers.values()),
            has_genes=lambda _: np.logical_or.reduce([route.apart for route in routes]),
            kind="any route",
            rank=None,
            parts=routes,
            name=", or ".join(route.name for route in routes),
            verdict="Each route is significant given the others.",
        )
    table = stored.assign(
        route=cells(routes),
        **{
            role: cells([Terms(_terms(subject, ids)) for ids in stored[role]])
            for role in ("equivalents", "passengers")
        },
    )
    listings = [
        subject.listing("Routes", _NOTE, table.filter(_COLUMNS)),
        Listing(
            "Unexplained",
            "These have the trait and no route.",
            _unexplained(subject, routes),
            is_folded=True,
        ),
        Listing(
            "Exceptions",
            "These have a route and lack the trait.",
            subject.organisms(run.facts["exceptions"]),
            is_folded=True,
        ),
    ]
    return replace(
        outlined,
        answer=_answer(subject, rows, routes, whole),
        listings=listings,
        tree=subject.tree,
        hits=list(dict.fromkeys([whole, *routes])),
        portraits={whole.key: subject.on_the_tree(whole, is_first=True)} if subject.draw else {},
    )


def _why_no_route(run: Run) -> str:
    if run.found:
        return f"None of its {run.found} routes was stored (--top)."
    if run.facts.get("empty") == ONLY_MODULES:
        return "Some families go with the trait, but none of them is a route to it."
    return why_nothing(run)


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
    if apart := int((whole.apart & subject.dataset.traits[0].positive).sum()):
        told += f" A route's genes are present, but not linked, in {apart:,} of the unexplained."
    return [[told], [*sure, "."], [replace(whole, name="See who is unexplained, on the tree")]]


def _route(subject: Subject, row: dict[Any, Any], carriers: set[str]) -> Hit:
    roles = {"equivalent": row["equivalents"], "passenger": row["passengers"]}
    return subject.hit(
        [Term(family, family in row["absent"]) for family in row["families"]],
        carriers,
        kind="route",
        rank=row["rank"],
        name=row["genes"],
        verdict=f"Significant given the other routes: adjusted {p_text(row)}.",
        related={term: role for role, ids in roles.items() for term in _terms(subject, ids)},
    )


def _terms(subject: Subject, signed_ids: list[str]) -> list[Term]:
    return [Term.from_signed_id(text, subject.dataset.labels) for text in signed_ids]


def _unexplained(subject: Subject, routes: list[Hit]) -> pd.DataFrame:
    """The positives with no route, and any route of which they have the genes without the links."""
    table = subject.organisms(subject.run.facts["unexplained"])
    positions = subject.dataset.organisms.index.get_indexer(pd.Index(table["organism"]))
    apart = [next((route for route in routes if route.apart[j]), None) for j in positions]
    return table.assign(genes_present_but_not_linked=cells(apart)) if any(apart) else table
