"""The report's chapter on a run of `pairs`."""

from dataclasses import replace

import pandas as pd

from phylomotif.api.common.reporting import MOST_ROWS, Subject, cells
from phylomotif.compute.arrays import distinct
from phylomotif.cypher import results
from phylomotif.outputs.chapters import Chapter, Families, Listing

_COLUMNS = ["rank", "a", "b", "score", "sign", "q_value", "descriptions"]
TREE_METHOD = (
    "Pairs of families were scored by the correlation of their contrasts, after removing genome "
    "size, damping patterns that many families share, and lowering scores that few events carry "
    "(Bennett 1962), and judged at a false discovery rate of 0.05 (Benjamini and Hochberg 1995)."
)


def chapter(subject: Subject) -> Chapter:
    run, outlined = subject.run, subject.outline("Co-evolving pairs")
    table = _by_profiles(subject, subject.stored.head(MOST_ROWS))
    note = "A higher score is stronger. Families with identical profiles share a row."
    if "q_value" in table:
        note += (
            " The q value is the share of false pairs expected down to that row. A sign of -1 "
            "means that one family tends to replace the other."
        )
    listings = [subject.ranked_listing("Pairs", note, table.filter(_COLUMNS))]
    if len(groups := results.nodes(subject.study.db, run.id, "Group")):
        note = (
            "These families travel together. Their pairs are damped, and mostly not listed above."
        )
        groups["families"] = cells(list(map(Families, groups["families"])))
        columns = ["rank", "families", "size", "carriers", "changes"]
        listings.append(Listing("Groups", note, groups[columns]))
    other = f"Pairs of families were ranked by the score “{run.parameters['method']}”."
    return replace(
        outlined,
        answer=[[subject.significance("pairs of families that change together")]],
        methods=[*outlined.methods, TREE_METHOD if run.allows_for_descent else other],
        listings=listings,
    )


def _by_profiles(subject: Subject, pairs: pd.DataFrame) -> pd.DataFrame:
    """The first pair of each two profiles, with all the families that pairs have on each side."""
    if pairs.empty:
        return pairs
    families = subject.dataset.families
    first: dict[frozenset[int], tuple[int, dict[int, dict[str, None]]]] = {}
    profile = dict(
        zip(families.index, distinct(subject.dataset.profiles.bits)[1].tolist(), strict=True)
    )
    for i, ends in enumerate(zip(pairs["a"], pairs["b"], strict=True)):
        _, sides = first.setdefault(frozenset(profile[end] for end in ends), (i, {}))
        for end in ends:
            sides.setdefault(profile[end], {})[end] = None
    table = pairs.iloc[[i for i, _ in first.values()]]
    found = [list(map(Families, own.values())) for _, own in first.values()]
    # A pair within one profile has that profile's first family on the one side.
    halves = [own if len(own) == 2 else [own[0][:1], own[0][1:]] for own in found]
    names = families["name"].dropna().to_dict()
    return table.assign(
        a=cells([Families(a) for a, _ in halves]),
        b=cells([Families(b) for _, b in halves]),
        descriptions=["; ".join(names[f] for f in own if f in names) for own in table["families"]],
    )
