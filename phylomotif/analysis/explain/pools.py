"""The routes that pool many changes of a gene: listing their members, and splitting them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.description_length import (
    Route,
    RuleScorer,
    is_absence,
    other_routes,
    pattern_of_term,
    term_of_pattern,
)
from phylomotif.analysis.explain.route_tests import RouteTester
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term

#: The columns of a pool's catalogue. The counts are of the organisms in which a change was called.
MEMBER_COLUMNS = ("route", "pool", "change", "consequence", "positives", "negatives", "id")


def catalogue(dataset: Dataset, rank: int, terms: Sequence[Term]) -> list[dict[str, Any]]:
    """Return a record for each member of a route's pools that the cohort has, commonest first."""
    is_positive, records = dataset.traits[0].positive, []
    for term in terms:
        if (calls := dataset.calls_with(term.family)) is None:
            continue
        for member in calls.members_of(term.family):
            carriers, is_filled = calls.calls_of(member.family, dataset.profiles.organisms)
            has = (carriers ^ member.is_absent) & ~is_filled
            label, consequence = calls.features.loc[member.family, ["display_name", "consequence"]]
            counts = int((has & is_positive).sum()), int((has & ~is_positive).sum())
            if any(counts):
                names = dataset.display_names[term.family], member.name({member.family: str(label)})
                row = rank, *names, consequence, *counts, member.signed_id
                records.append(dict(zip(MEMBER_COLUMNS, row, strict=True)))
    return sorted(records, key=lambda record: (-record["positives"], record["negatives"]))


def catalogue_text(records: Sequence[dict[str, Any]]) -> str:
    """Write a catalogue for one cell, as in ``rpoB H445Y 12/0; rpoB D435V 9/1``."""
    return "; ".join(f"{r['change']} {r['positives']}/{r['negatives']}" for r in records)


def prefer_single_changes(tester: RouteTester, routes: dict[Route, float]) -> dict[Route, float]:
    """Replace a pooled route by single changes, if those are significant and leave no more errors.

    The search alone would seldom do so, since several changes cost more to name than one pool.
    """
    scorer, dataset = tester.scorer, tester.association.dataset
    sets, row_of = scorer.candidates.sets, dataset.features.index
    singles = np.flatnonzero(sets.sizes == 1)
    rows, patterns = sets.members[sets.start[singles]], scorer.candidates.pattern_of_set[singles]
    for route in list(routes):
        if route not in routes or len(route) > 1 or is_absence(route[0]):
            continue
        terms = [Term(row_of[row]) for row in rows[patterns == pattern_of_term(route[0])]]
        members = [r["id"] for r in catalogue(dataset, 0, terms) if r["positives"] > r["negatives"]]
        member_patterns = patterns[np.isin(rows, row_of.get_indexer(pd.Index(members)))]
        if not len(member_patterns) or pattern_of_term(route[0]) in member_patterns:
            continue
        rival = [
            *other_routes(routes, route),
            *((int(term_of_pattern(p, False)),) for p in member_patterns),
        ]
        if _fits_as_well(scorer, rival, routes):
            passing = tester.drop_failing(rival)
            routes = passing if _fits_as_well(scorer, passing, routes) else routes
    return routes


def _fits_as_well(scorer: RuleScorer, rule: Iterable[Route], other: Iterable[Route]) -> bool:
    errors = scorer.errors(np.array([scorer.covered(rule), scorer.covered(other)]))
    return bool(errors[0].round(3) <= errors[1].round(3))
