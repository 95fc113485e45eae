"""The report's chapter on a run of `pairs`."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from phylomotif.analysis.pairs.ranking import SIGN_NOTE
from phylomotif.api.common.report_context import MAX_ROWS, ReportContext, object_column
from phylomotif.compute.arrays import unique_rows
from phylomotif.cypher import results
from phylomotif.outputs.chapters import Chapter, FamiliesCell, Listing

_COLUMNS = ["rank", "a", "b", "score", "sign", "q_value", "descriptions"]
_GROUP_COLUMNS = ["rank", "families", "size", "carriers", "changes"]
_GROUP_NOTE = "These families travel together. Their pairs are damped, and mostly not listed above."
#: The sentence on the method `tree` for the report's methods paragraph.
TREE_METHOD = (
    "Pairs of families were scored by the correlation of their contrasts, after removing genome "
    "size, damping patterns that many families share, and lowering scores that few events carry "
    "(Bennett 1962), and judged at a false discovery rate of 0.05 (Benjamini and Hochberg 1995)."
)


def chapter(context: ReportContext) -> Chapter:
    """Return the run's answer, its methods, and its tables of pairs and of groups."""
    run, start = context.run, context.start_chapter("Co-evolving pairs")
    table = _merge_identical_profiles(context, context.stored.head(MAX_ROWS))
    note = "A higher score is stronger. Families with identical profiles share a row."
    if "q_value" in table:
        note += f" The q value is the share of false pairs expected down to that row. {SIGN_NOTE}"
    listings = [context.ranked_listing("Pairs", note, table.filter(_COLUMNS))]
    groups = results.nodes(context.study.db, run.id, "Group")
    if len(groups):
        groups["families"] = object_column(list(map(FamiliesCell, groups["families"])))
        listings.append(Listing("Groups", _GROUP_NOTE, groups[_GROUP_COLUMNS]))
    other_method = f"Pairs of families were ranked by the score “{run.parameters['method']}”."
    methods = [*start.methods, TREE_METHOD if run.allows_for_descent else other_method]
    answer = context.count_sentence("pairs of families that change together")
    return replace(start, answer=[[answer]], methods=methods, listings=listings)


def _merge_identical_profiles(context: ReportContext, pairs: pd.DataFrame) -> pd.DataFrame:
    """Merge the pairs whose families have the same two profiles into the row of the best one.

    `pairs` is in order of rank. In the result, `a` and `b` list the merged pairs' families, and
    `descriptions` describes the two families of the best pair.
    """
    if pairs.empty:
        return pairs
    families = context.dataset.features
    _, profile_numbers = unique_rows(context.dataset.profiles.bits)
    profile_of = dict(zip(families.index, profile_numbers.tolist(), strict=True))
    # Both are keyed by the numbers of a pair's profiles. `first_rows` holds the best such pair.
    # `by_profile` holds the families of each profile, in a dictionary used as an ordered set.
    first_rows: dict[frozenset[int], int] = {}
    by_profile = defaultdict[frozenset[int], dict[int, dict[str, None]]](dict)
    for row, pair in enumerate(zip(pairs["a"], pairs["b"], strict=True)):
        key = frozenset(profile_of[family] for family in pair)
        first_rows.setdefault(key, row)
        for family in pair:
            by_profile[key].setdefault(profile_of[family], {})[family] = None
    sides = [list(map(tuple, merged.values())) for merged in by_profile.values()]
    # If a pair lies within one profile, its first family is side a and all the others are side b.
    sides = [both if len(both) == 2 else [both[0][:1], both[0][1:]] for both in sides]
    table = pairs.iloc[list(first_rows.values())]
    products = families["name"].dropna().to_dict()
    a, b = (object_column([FamiliesCell(both[i]) for both in sides]) for i in range(2))
    descriptions = [
        "; ".join(products[f] for f in ids if f in products) for ids in table["families"]
    ]
    return table.assign(a=a, b=b, descriptions=descriptions)
