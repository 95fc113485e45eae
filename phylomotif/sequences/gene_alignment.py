"""Comparing the versions of one gene or protein with a baseline, letter by letter."""

from functools import cache
from typing import Any

import numpy as np

from phylomotif.compute.arrays import Array, Bools
from phylomotif.data.variants import Locus
from phylomotif.sequences.calls import Calls, Change
from phylomotif.sequences.consequences import Effect, is_early

GAP = ord("-")
IS_BASE = np.isin(np.arange(256), list(b"ACGT"))
IS_RESIDUE = np.isin(np.arange(256), list(b"ACDEFGHIKLMNPQRSTVWY*"))
#: Sequences of equal length that differ in at most this many letters need no aligning.
_MAX_MISMATCHES_UNALIGNED = 4


def aligned_pair(baseline: str, sequence: str) -> tuple[Array, Array]:
    """Return the `letter_codes` of two sequences with the gaps that align them."""
    pair = letter_codes(baseline), letter_codes(sequence)
    if len(baseline) == len(sequence) and (pair[0] != pair[1]).sum() <= _MAX_MISMATCHES_UNALIGNED:
        return pair
    alignment = _aligner().align(baseline, sequence or "X")[0]
    return letter_codes(alignment[0]), letter_codes(alignment[1])


@cache
def _aligner() -> Any:
    from Bio.Align import PairwiseAligner

    # These are the scores of BLASTN, with cheap gaps at the ends for incomplete sequences.
    aligner = PairwiseAligner(
        match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2
    )
    aligner.end_gap_score = -0.5
    return aligner


def protein_effects(baseline: str, protein: str) -> list[Effect]:
    """Return the changes of a protein, apart from being longer or shorter at an end."""
    calls = Calls()
    add_differences(calls, "", *aligned_pair(baseline, protein), IS_RESIDUE, carriers=1)
    return [protein_effect(Locus(""), len(baseline), change) for change, _, _ in calls]


def letter_codes(sequence: str) -> Array:
    """Return the letters of a sequence as bytes."""
    return np.frombuffer(sequence.encode(), np.uint8)


def between_first_and_last_letter(row: Array) -> Bools:
    has_letter = row != GAP
    return np.logical_or.accumulate(has_letter) & np.logical_or.accumulate(has_letter[::-1])[::-1]


def _runs_of(is_marked: Bools) -> list[tuple[int, int]]:
    """Return the start and the stop of each run of marked columns, as a slice takes them."""
    edges = np.flatnonzero(np.diff(is_marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def add_differences(
    calls: Calls, contig: str, baseline: Array, row: Array, is_known: Bools, carriers: int
) -> None:
    """Add the substitutions, indels and uncalled spans of one aligned sequence."""
    is_used = (baseline != GAP) | (row != GAP)
    baseline, row = baseline[is_used], row[is_used]
    in_baseline, in_row = baseline != GAP, row != GAP
    positions = np.cumsum(in_baseline)
    is_inner = between_first_and_last_letter(row) & between_first_and_last_letter(baseline)
    is_uncalled = in_baseline & np.where(in_row, ~is_known[row], ~is_inner)
    for start, stop in _runs_of(is_uncalled):
        calls.add_uncalled(contig, int(positions[start]), int(positions[stop - 1]), carriers)
    for i in np.flatnonzero(is_known[row] & is_known[baseline] & (row != baseline)):
        calls.add(Change(contig, int(positions[i]), chr(baseline[i]), chr(row[i])), carriers)
    for start, stop in _runs_of(is_inner & (in_baseline != in_row)):
        if start and in_baseline[start - 1]:
            ref, alt = (
                side[start:stop].tobytes().decode().replace("-", "") for side in (baseline, row)
            )
            anchor = chr(baseline[start - 1])
            calls.add(
                Change(contig, int(positions[start - 1]), anchor + ref, anchor + alt), carriers
            )


def protein_effect(locus: Locus, length: int, change: Change, first_residue: int = 1) -> Effect:
    """Name a change in a protein of this `length`, such as ``T338A`` or ``12_14del``."""
    first, last, new = change.affected
    start, end = (position + first_residue - 1 for position in sorted((first, last)))
    if change.is_snp:
        is_stop = new == "*"
        consequence = "stop_gained" if is_stop else "missense"
        return Effect(
            locus,
            f"{change.ref}{start}{new}",
            consequence,
            is_stop and is_early(first, length),
        )
    shift = len(change.alt) - len(change.ref)
    name = (
        (f"{start}" if start == end else f"{start}_{end}")
        + "del" * (last >= first)
        + (new and f"ins{new}")
    )
    consequence = "inframe_insertion" if shift > 0 else "inframe_deletion"
    return Effect(locus, name, consequence, is_early(length - abs(shift), length))
