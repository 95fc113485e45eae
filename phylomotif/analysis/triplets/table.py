"""Triplets as a table that a reader can check: the rule in words, its counts and its exceptions."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets import logic
from phylomotif.analysis.triplets.selection import SearchProfiles
from phylomotif.compute.arrays import Array, Bools, Ints

#: The columns that count the genomes in each state. The digits are the values of a, b and c.
COUNT_COLUMNS = tuple(f"n{state:03b}" for state in range(8))
#: This explains those columns, in the terminal and in the report.
COUNTS_NOTE = (
    "A rule names c, then a, then b. n110=3 means that 3 organisms have a and b but not c."
)
#: A long table is made and written in chunks of this many rows, which bounds memory.
ROWS_PER_CHUNK = 50_000
#: A direction of a rule holds if it is broken by at most this share of each cell that it covers.
#: The value is a convention that leaves room for errors of annotation.
MAX_EXCEPTION_SHARE = 0.1

#: The column `kind` says what each type means biologically. The order must be that of the types.
_KINDS = {
    logic.AND: "parts needed together",
    logic.NAND: "shut out by both together",
    logic.OR: "a part shared by two systems",
    logic.NOR: "three alternatives",
    logic.AND_NOT: "one input, unless replaced",
    logic.NOT_OR: "one input, or in place of the other",
    logic.XOR: "exactly one",
    logic.XNOR: "both or neither",
}
#: The values of the column `holds`, indexed by 2 × (f is sufficient for c) + (f is necessary).
_CLAIMS = np.array(["loosely", "only if", "if", "iff"], object)


def hit_table(
    hits: Array,
    profiles: SearchProfiles,
    labels: Mapping[str, str],
    *,
    raw: bool,
    min_cell: int = 0,
    qualified: bool = False,
) -> pd.DataFrame:
    """Return a row for each hit, with the columns that both tests share.

    `labels` maps family ids to the names that the rules use. A family without one keeps its id.
    If `qualified` is true, a rule claims only the direction that holds, as in "c if a or b".
    Otherwise every rule is worded with "iff" (if and only if).

    `holds`, `u_f`, `u_a` and `u_b` are computed after `logic.fill_small_cells` has filled in the
    cells under `min_cell`. The columns of counts, and `breaks`, show the genomes as they are.
    """
    members, types = np.ascontiguousarray(hits["members"]), hits["type"].astype(np.int64)
    ids = np.array([families[0] for families in profiles.families], object)
    merged_ids = np.array([",".join(families) for families in profiles.families], object)
    names = np.array([labels.get(family) or family for family in ids], object)
    counts = logic.count_states(profiles.bits, profiles.n_genomes, members)
    filled_counts = logic.fill_small_cells(counts, min_cell)
    _, coefficients = logic.best_rules(filled_counts, raw)
    holds = _directions_that_hold(filled_counts, logic.TRUTH_TABLE[types])
    claims = holds if qualified else np.full(len(hits), "iff", object)
    columns = {
        "rank": np.arange(len(hits)) + 1,
        **{role: ids[members[:, i]] for i, role in enumerate("abc")},
        "type": types,
        "rule": list(map(_rule_text, types.tolist(), claims, names[members].tolist())),
        "delta_u": hits["delta_u"],
        "holds": holds,
        "breaks": list(map(_counts_text, (counts * breaking_states(types, claims)).tolist())),
        **{name: counts[:, state].astype(np.int64) for state, name in enumerate(COUNT_COLUMNS)},
        **{name: coefficients[:, i] for i, name in enumerate(("u_f", "u_a", "u_b"), 1)},
        **{f"{role}_members": merged_ids[members[:, i]] for i, role in enumerate("abc")},
    }
    return pd.DataFrame(columns)


def breaking_states(types: Ints, claims: Array) -> Bools:
    """Mark, in a row for each rule, which of the eight states contradict what it claims.

    A claim is a value of the column `holds`. "c if ..." is broken only where the condition is met
    and c is missing, and "c only if ..." only where c occurs without the condition. The claims
    "iff" and "loosely" are broken by both.
    """
    is_met = logic.TRUTH_TABLE[types].repeat(2, axis=1)
    has_c = np.arange(8) % 2 == 1
    is_sufficient, is_necessary = (claims != "only if")[:, None], (claims != "if")[:, None]
    return np.asarray((is_sufficient & is_met & ~has_c) | (is_necessary & ~is_met & has_c))


def kinds_of_rules(types: Ints, inputs_avoid: Bools) -> Array:
    """Return the column `kind`. An OR rule whose inputs avoid each other has a kind of its own."""
    kinds = np.array(["", *_KINDS.values()], object)[types]
    return np.where((types == logic.OR) & inputs_avoid, "alternatives for one step", kinds)


def _directions_that_hold(counts: Ints, expects_c: Bools) -> Array:
    """Return the column `holds`. `expects_c` has each rule's row of the truth table."""
    exceptions = np.where(expects_c, counts[:, ::2], counts[:, 1::2])
    is_broken = exceptions > MAX_EXCEPTION_SHARE * logic.cell_sizes(counts)
    is_sufficient = ~(is_broken & expects_c).any(axis=1)
    is_necessary = ~(is_broken & ~expects_c).any(axis=1)
    return np.asarray(_CLAIMS[2 * is_sufficient + is_necessary])


def _rule_text(rule_type: int, claim: str, names: list[str]) -> str:
    """Put a rule into words, as in "AroE iff AroD or AroQ"."""
    a, b, c = names
    connective = "mostly iff" if claim == "loosely" else claim
    return f"{c} {connective} {logic.CONDITIONS[rule_type].format(a=a, b=b)}"


def _counts_text(counts: list[int]) -> str:
    """List the counts that are not zero, as in "n001=3, n110=12"."""
    parts = [f"{name}={n}" for name, n in zip(COUNT_COLUMNS, counts, strict=True) if n]
    return ", ".join(parts) or "none"
