"""Triplets as a table that a reader can check: the rule in words, its counts and its exceptions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.prepare import Usable
from phylomotif.compute.arrays import Array, Bools, Ints

COUNTS = tuple(f"n{state:03b}" for state in range(8))

#: A direction of a rule holds if at most this share of each cell on its side breaks it.
TOLERANCE = 0.1

_KINDS = np.array(
    [
        "",
        "parts needed together",
        "shut out by both together",
        "a part shared by two systems",
        "three alternatives",
        "one input, unless replaced",
        "one input, or in place of the other",
        "exactly one",
        "both or neither",
    ],
    object,
)
_CONNECTIVES = {"loosely": "mostly iff"}
_HOLDS = np.array(["loosely", "only if", "if", "iff"], object)


def frame(
    hits: Array,
    usable: Usable,
    names: Mapping[str, str],
    *,
    raw: bool,
    first_rank: int = 1,
    min_cell: int = 0,
) -> pd.DataFrame:
    """What describes each hit. A family without a name keeps its id. See `logic.filled`."""
    rows, types = np.ascontiguousarray(hits["members"]), hits["type"].astype(np.int64)
    counts = logic.tabulate(usable.bits, usable.present.shape[1], rows)
    ids = np.array([members[0] for members in usable.members], object)
    merged = np.array([",".join(members) for members in usable.members], object)
    labels = np.array([names.get(family) or family for family in ids], object)
    judged, expected = logic.filled(counts, min_cell), logic.PREDICTS[types]
    values = logic.score(judged, raw)[1]
    columns = {
        "rank": np.arange(len(hits)) + first_rank,
        **{role: ids[rows[:, i]] for i, role in enumerate("abc")},
        "type": types,
        "rule": [
            f"{c} iff {logic.CONDITIONS[kind].format(a=a, b=b)}"
            for kind, (a, b, c) in zip(types.tolist(), _apart(labels[rows], ids[rows]), strict=True)
        ],
        "delta_u": hits["delta_u"],
        "holds": _holds(judged, expected),
        "breaks": _breaks(counts, expected),
        **{name: counts[:, state].astype(np.int64) for state, name in enumerate(COUNTS)},
        **{f"u_{given}": values[:, i] for i, given in enumerate("fab", 1)},
        **{f"{role}_members": merged[rows[:, i]] for i, role in enumerate("abc")},
    }
    return pd.DataFrame(columns)


def _apart(labels: Array, ids: Array) -> list[list[str]]:
    """Families of one triplet that have one name are told apart by their ids."""
    is_twice = (labels == np.roll(labels, 1, axis=1)) | (labels == np.roll(labels, -1, axis=1))
    labels[is_twice] += "/" + ids[is_twice]
    return list(labels.tolist())


def kinds(types: Ints, avoid: Bools) -> Array:
    """What each rule means, given whether its inputs `avoid` each other."""
    return np.where((types == 3) & avoid, "alternatives for one step", _KINDS[types])


def qualified(table: pd.DataFrame) -> list[str]:
    """Each rule with only as much of its "iff" as holds."""
    each = zip(table["rule"], table["holds"], strict=True)
    return [rule.replace(" iff ", f" {_CONNECTIVES.get(holds, holds)} ", 1) for rule, holds in each]


def _holds(counts: Ints, expected: Bools) -> Array:
    against = np.take_along_axis(counts, 2 * np.arange(4) + ~expected, axis=1)
    broken = against > TOLERANCE * (counts[:, ::2] + counts[:, 1::2])
    suffices, needed = ~(broken & expected).any(axis=1), ~(broken & ~expected).any(axis=1)
    return np.asarray(_HOLDS[2 * suffices + needed])


def _breaks(counts: Ints, expected: Bools) -> list[str]:
    """The counts that break each rule, as `n001=3, n110=12`."""
    states = 2 * np.arange(4) + ~expected
    against = np.take_along_axis(counts, states, axis=1)
    return [
        ", ".join([f"{COUNTS[s]}={n}" for s, n in zip(row, sizes, strict=True) if n]) or "none"
        for row, sizes in zip(states.tolist(), against.tolist(), strict=True)
    ]
