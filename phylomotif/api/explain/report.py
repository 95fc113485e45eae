"""The report's chapter on a run of `explain`."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.find import ONLY_MODULES
from phylomotif.analysis.explain.pools import MEMBER_COLUMNS
from phylomotif.analysis.explain.result import ExplainFacts
from phylomotif.analysis.explain.wording import summarise_routes
from phylomotif.api.common import trait_report
from phylomotif.api.common.report_context import ReportContext, object_column
from phylomotif.api.common.trait_report import Row, p_value_text
from phylomotif.association.wording import lineage_sentences
from phylomotif.cypher import results
from phylomotif.data.names import Term
from phylomotif.outputs.chapters import Chapter, Listing, Sentence, TermsCell
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import format_p_values

_COLUMNS = ["rank", "route", "grade", "description", "positives", "negatives", "new_positives"]
_COLUMNS += ["effect", "p_adjusted", "p_across_traits", "equivalents", "passengers"]
_NOTE = (
    "A route is one way to have the trait, and is tested among the organisms that have no other. A "
    "weak route is significant, but may be only a marker or a part of a cause. If one gene of the "
    "matrix is the cause behind a term, it is that term or one of the equivalents, with a chance "
    "of about 95%. Passengers go with the trait and the route too: these data cannot say whether "
    "they are cargo or are also needed. “No” before a gene means that its absence goes with the "
    "trait."
)
_EVIDENCE_COLUMNS = ["route", "grade", "origins", "losses", "largest_clade_share", "reliability"]
_EVIDENCE_COLUMNS += ["reliability_low", "reliability_without_clade", "penetrance", "weak_because"]
_EVIDENCE_NOTE = (
    "Origins are the times that a route arose together with the trait, and losses the times that "
    "both were lost. The largest clade is the origin with most of the route's positives. "
    "Reliability is how much the route raises the chance of the trait among close relatives: 1 "
    "means from never to always. It is followed by the lower end of its 95% interval, and by its "
    "value without the largest clade. Penetrance is the share of the carriers outside that clade "
    "that have the trait. A strong route needs 0.7 for the lower end and for the value without the "
    "clade. It needs only 0.5 if its penetrance is 0.95, or if it has 30 origins and losses and no "
    "cause seems to be missing."
)
_POOLS_NOTE = (
    "A pool joins a gene's rare changes, or those that break it, without looking at the trait. The "
    "evidence is for the pool as a whole: a change that is seen once or twice may be harmless."
)
_METHOD = (
    "Routes (any one of several conjunctions of up to three terms) were chosen by minimum "
    "description length, and each was tested in the same way among the genomes with no other route."
)
_GRADING_METHOD = (
    "Routes were graded by their independent origins, their effect among close relatives with and "
    "without their largest clade, and their dependence on other traits and on gene count. Each "
    "term's equivalents are its 95% credible set."
)


def chapter(context: ReportContext) -> Chapter:
    """Write the answer, the table of routes, the lists of misfits, and one figure of all routes."""
    run, stored, facts = context.run, context.stored, context.run.facts_as(ExplainFacts)
    cautions = trait_report.trait_cautions(facts)
    long_facts = ["unexplained", "exceptions", "lineage_associated", "pool_members"]
    start = context.start_chapter("Routes", cautions, long_facts)
    start.methods.extend([*trait_report.tree_test_methods(context, facts), _METHOD])
    lineage_listing = trait_report.lineage_listing(context, facts)
    if stored.empty:
        why = " ".join([_why_no_route(run.found, facts), *lineage_sentences(facts)])
        return replace(start, answer=[[why]], listings=[lineage_listing])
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
    members = pd.DataFrame(list(facts.pool_members), columns=MEMBER_COLUMNS)
    folded = partial(Listing, is_folded=True)
    listings = [
        context.listing("Routes", _NOTE, table.filter(_COLUMNS)),
        Listing("Changes in the pooled routes", _POOLS_NOTE, members.drop(columns="id")),
        lineage_listing,
        folded("Unexplained", "These have the trait and no route.", unexplained),
        folded("Exceptions", "These have a route and lack the trait.", exceptions),
    ]
    # A run from before routes were graded has no evidence to show.
    if "grade" in stored:
        evidence = context.listing("Evidence", _EVIDENCE_NOTE, table.filter(_EVIDENCE_COLUMNS))
        listings.insert(1, replace(evidence, browser_url=None))
        start.methods.append(_GRADING_METHOD)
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
        grade = f"{row['grade']}, " if "grade" in row else ""
        evidence.append(f" adds {row['new_positives']:,} positives ({grade}{p_value_text(row)})")
    link = replace(any_route, name="See who is unexplained, on the tree")
    return [[summary], [*evidence, "."], [link]]


def _route_hit(context: ReportContext, row: Row, carriers: set[str]) -> Hit:
    roles = {"equivalent": row["equivalents"], "passenger": row["passengers"]}
    significance = f"Significant given the other routes: adjusted {p_value_text(row)}."
    if reasons := row.get("weak_because"):
        significance += f" It is weak, because {reasons}."
    return context.make_hit(
        [Term(family, family in row["absent"]) for family in row["families"]],
        carriers,
        kind="route",
        rank=row["rank"],
        name=row["genes"],
        significance_text=significance,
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
