"""Putting the routes to a trait into words, for the terminal, the report and Python."""

import pandas as pd

from phylomotif.analysis.explain.evidence import STRONG, WEAK
from phylomotif.analysis.explain.result import ExplainFacts
from phylomotif.association.inherited_misfits import missing_cause_advice
from phylomotif.association.wording import covariate_sentences, lineage_sentences


def summarise_routes(trait: str, routes: pd.DataFrame, facts: ExplainFacts) -> str:
    """Put a table of routes into a few sentences. Only strong routes are worded as the answer."""
    if facts.positive_from is not None:
        trait = f"{trait} from {facts.positive_from} up"
    sentences = [f"{trait} has no route: {facts.empty}"]
    if not routes.empty:
        sentences = [*_answer(trait, routes), _coverage(routes, facts), *covariate_sentences(facts)]
    if facts.cause_missing and not routes.empty:
        advice = missing_cause_advice(facts.not_searched)
        sentences.append(f"The organisms that do not fit are close relatives, {advice}")
        if len(facts.exceptions) > len(facts.unexplained):
            sentences.append("Most of them have a route, which may therefore need a further gene.")
    return " ".join([*sentences, *lineage_sentences(facts)])


def _answer(trait: str, routes: pd.DataFrame) -> list[str]:
    """Name the strong routes, and then the weak ones."""
    if "grade" not in routes:
        return [
            f"{trait} goes with {', or '.join(_names(routes))}.",
            "An earlier version made this run; run `phylomotif explain` again to grade its routes.",
        ]
    strong, weak = (_names(routes[routes["grade"] == grade]) for grade in (STRONG, WEAK))
    sentences = [f"{trait} has no strong route."]
    if strong:
        sentences = [f"{trait} goes with {', or '.join(strong)}."]
    if weak:
        leads = (
            "A weak lead, which may be" if len(weak) == 1 else "Weak leads, each of which may be"
        )
        sentences.append(f"{leads} only a marker or a part of a cause: {'; '.join(weak)}.")
    return sentences


def _names(routes: pd.DataFrame) -> list[str]:
    return [
        f"{route.genes} (or an equivalent)" if route.equivalents else str(route.genes)
        for route in routes.itertuples()
    ]


def _coverage(routes: pd.DataFrame, facts: ExplainFacts) -> str:
    unexplained, exceptions = len(facts.unexplained), len(facts.exceptions)
    percent_covered = 100 * (facts.positives - unexplained) // facts.positives
    is_mixed = "grade" in routes and routes["grade"].nunique() > 1
    verb = "has" if exceptions == 1 else "have"
    return (
        f"{'With the weak leads, that' if is_mixed else 'That'} covers {percent_covered}% of the "
        f"{facts.positives:,} positives, and leaves {unexplained:,} unexplained. Of the "
        f"{facts.negatives:,} negatives, {exceptions:,} {verb} a route."
    )
