"""The report's chapter on a run of `explain`."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.find import ONLY_MODULES, ExplainFacts, summarise_routes
from phylomotif.api.common import trait_report
from phylomotif.api.common.report_context import ReportContext, object_column
from phylomotif.api.common.trait_report import Row, p_value_text
from phylomotif.cypher import results
from phylomotif.data.names import Term
from phylomotif.outputs.chapters import Chapter, Listing, Sentence, TermsCell
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import format_p_values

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


def chapter(context: ReportContext) -> Chapter:
    """Write the answer, the table of routes, the lists of misfits, and one figure of all routes."""
    run, stored, facts = context.run, context.stored, context.run.facts_as(ExplainFacts)
    cautions = trait_report.trait_cautions(facts)
    start = context.start_chapter("Routes", cautions, long_facts=["unexplained", "exceptions"])
    start.methods.extend([*trait_report.tree_test_methods(context, facts), _METHOD])
    if stored.empty:
        return replace(start, answer=[[_why_no_route(run.found, facts)]])
    rows = format_p_values(stored, context.replicates).to_dict("records")
    carriers = results.carriers(context.study.db, run.id, "Route", len(stored))
    routes = [_route_hit(context, row, carriers[row["rank"]]) for row in rows]
    # One hit stands for having any of the routes, and is the one that is drawn.
    any_route = routes[0]
    if len(routes) > 1:
        any_route = context.make_hit(
            list(dict.fromkeys(term for route in routes for term in route.terms)),
            set().union(*carriers.values()),
            has_genes=lambda _: np.logical_or.reduce([route.unlinked for route in routes]),
            kind="any route",
            rank=None,
            parts=routes,
            name=", or ".join(route.name for route in routes),
            significance_text="Each route is significant given the others.",
        )
    table = stored.assign(route=object_column(routes))
    for column in ("equivalents", "passengers"):
        table[column] = object_column([TermsCell(_terms(context, ids)) for ids in stored[column]])
    unexplained = _unexplained(context, facts, routes)
    exceptions = context.organism_table(facts.exceptions)
    answer = _answer(context, facts, rows, routes, any_route)
    folded = partial(Listing, is_folded=True)
    listings = [
        context.listing("Routes", _NOTE, table.filter(_COLUMNS)),
        folded("Unexplained", "These have the trait and no route.", unexplained),
        folded("Exceptions", "These have a route and lack the trait.", exceptions),
    ]
    if context.draw != 0:
        start.hit_pictures[any_route.key] = context.presence_figures(any_route, is_first=True)
    hits = list(dict.fromkeys([any_route, *routes]))  # A lone route is its own `any_route`.
    return replace(start, answer=answer, listings=listings, tree=context.tree, hits=hits)


def _why_no_route(routes_found: int, facts: ExplainFacts) -> str:
    if routes_found:
        return f"None of its {routes_found} routes was stored (--top)."
    if facts.empty == ONLY_MODULES:
        return "Some families go with the trait, but none of them is a route to it."
    return trait_report.why_nothing_was_found(facts)


def _answer(
    context: ReportContext, facts: ExplainFacts, rows: list[Row], routes: list[Hit], any_route: Hit
) -> list[Sentence]:
    """Return the summary, the evidence for each route, and a link to the figure of `any_route`."""
    run = context.run
    summary = f"Only {run.stored} of its {run.found} routes were stored (--top)."
    if run.stored == run.found:
        summary = summarise_routes(str(run.trait), context.stored, facts)
    if count := int((any_route.unlinked & context.dataset.traits[0].positive).sum()):
        summary += f" A route's genes are present, but not linked, in {count:,} of the unexplained."
    evidence: list[str | Hit] = []
    for row, route in zip(rows, routes, strict=True):
        evidence += ["; " if evidence else "Allowing for descent and the search, ", route]
        evidence.append(f" adds {row['new_positives']:,} positives ({p_value_text(row)})")
    link = replace(any_route, name="See who is unexplained, on the tree")
    return [[summary], [*evidence, "."], [link]]


def _route_hit(context: ReportContext, row: Row, carriers: set[str]) -> Hit:
    roles = {"equivalent": row["equivalents"], "passenger": row["passengers"]}
    return context.make_hit(
        [Term(family, family in row["absent"]) for family in row["families"]],
        carriers,
        kind="route",
        rank=row["rank"],
        name=row["genes"],
        significance_text=f"Significant given the other routes: adjusted {p_value_text(row)}.",
        related={term: role for role, ids in roles.items() for term in _terms(context, ids)},
    )


def _terms(context: ReportContext, signed_ids: list[str]) -> list[Term]:
    """Read terms as the graph stores them: family ids, with ``!`` before one that is absent."""
    return [Term.from_signed_id(signed, context.dataset.display_names) for signed in signed_ids]


def _unexplained(context: ReportContext, facts: ExplainFacts, routes: list[Hit]) -> pd.DataFrame:
    """List the positives with no route, each with the first route whose genes it has unlinked."""
    table = context.organism_table(facts.unexplained)
    positions = context.dataset.organisms.index.get_indexer(pd.Index(table["organism"]))
    unlinked = [next((route for route in routes if route.unlinked[j]), None) for j in positions]
    if any(unlinked):
        table["genes_present_but_not_linked"] = object_column(unlinked)
    return table
