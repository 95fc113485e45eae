"""Aligning assemblies to a reference with minimap2 (Li 2018), one distinct piece at a time.

Genomes of one species share most of their sequence, so aligning each whole would repeat most of the
work. Contigs are instead cut at *landmarks*, which are k-mers that the reference has once. A piece
that an earlier genome had is not aligned again. Its alignment depends on the piece alone, so the
order of the genomes changes nothing.

Here the reference is one sequence, in which runs of N part the contigs. Indices count from 0.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from phylomotif.sequences.calls import DELETION, INSERTION
from phylomotif.sequences.kmers import KMER_LENGTH, sample_kmers, unique_kmers
from phylomotif.sequences.reference import reverse_complement

#: Landmarks are at least this many bases apart, since each piece has a fixed cost.
_MIN_LANDMARK_SPACING = 300
#: Beyond a landmark, a piece is padded with this many bases of the reference. That anchors its
#: alignment, so that even a divergent allele is aligned from end to end.
_PADDING = 250
#: A longer insertion or deletion is recorded without its bases.
MAX_INDEL_WRITTEN = 200
#: An alignment has an *open* end if the contig goes on for this many bases that do not match. Fewer
#: may be the errors that the end of a contig often has.
MIN_OVERHANG = 20
#: An alignment with no landmark may be to a paralogue, and counts only from this identity up.
_MIN_IDENTITY_WITHOUT_LANDMARK = 0.9
#: The alignments of this many pieces are remembered, which takes about a gigabyte at most.
_MAX_PIECES_REMEMBERED = 300_000
#: This is minimap2's --no-long-join. Its joining would drop the shorter side of an insertion.
_NO_LONG_JOIN = 0x400
#: One operation of minimap2's difference string, such as ``:12``, ``*ac``, ``+acg`` or ``-t``.
_OPERATION = re.compile(r"([:*+-])(\d+|[A-Z]+)")
_AMBIGUOUS_TO_N = str.maketrans(dict.fromkeys("URYKMSWBDHV", "N"))


class Edit(NamedTuple):
    """A change as `calls.Change` has it, but at an index into the joined reference."""

    index_: int
    ref: str
    alt: str
    length: int = 0


class Block(NamedTuple):
    """A span of the reference that a piece of a contig aligns to, or that the piece deletes.

    Attributes
    ----------
    rank
        Of several blocks on one span, that of the lowest rank is believed. It is 0 for an alignment
        between two landmarks, 1 for one from a landmark, 2 for a deletion, and 3 for any other.
    mismatch
        The share of the alignment's columns that differ, which decides within a rank.
    is_open_before, is_open_after
        Whether other sequence adjoins the span on that side.
    """

    rank: int
    mismatch: float
    start: int
    stop: int
    edits: tuple[Edit, ...]
    is_open_before: bool = False
    is_open_after: bool = False

    @property
    def is_deletion(self) -> bool:
        """Whether the genome lacks the span."""
        return self.rank == 2


class _Landmark(NamedTuple):
    """Where a contig's k-mer starts in the reference, and whether it is on the same strand."""

    start: int
    is_forward: bool

    def flipped(self) -> "_Landmark":
        return _Landmark(self.start, not self.is_forward)


class PieceAligner:
    """Aligns contigs to `reference`. Threads may share one. It needs the library mappy."""

    def __init__(self, reference: str) -> None:
        import mappy

        self.reference = reference
        # The presets for closer assemblies leave mosaic alleles unaligned. Up to `best_n` places
        # are reported, since an assembler collapses the copies of a repeat into one contig.
        self._minimap = mappy.Aligner(
            seq=reference, preset="asm20", best_n=20, extra_flags=_NO_LONG_JOIN
        )
        self._remembered: dict[bytes, tuple[Block, ...]] = {}
        codes, starts, is_forward = unique_kmers(reference)
        self._landmarks: dict[int, _Landmark] = {}
        last = -_MIN_LANDMARK_SPACING
        for i in np.argsort(starts).tolist():
            if starts[i] >= last + _MIN_LANDMARK_SPACING:
                last = int(starts[i])
                self._landmarks[int(codes[i])] = _Landmark(last, bool(is_forward[i]))

    def blocks(self, contigs: Iterable[str]) -> Iterator[Block]:
        """Yield the blocks of a genome. An ambiguous base, or a scaffold's gap, ends a contig."""
        for contig in contigs:
            for bases in filter(None, contig.translate(_AMBIGUOUS_TO_N).split("N")):
                for (start, left), (stop, right) in pairwise(self._cuts(bases)):
                    yield from self._blocks_of(bases[start : stop + KMER_LENGTH], left, right)

    def _cuts(self, bases: str) -> Iterator[tuple[int, _Landmark | None]]:
        """Yield the start of the contig, each landmark in it, and its end."""
        yield 0, None
        for code, start, is_forward in zip(*(a.tolist() for a in sample_kmers(bases)), strict=True):
            if landmark := self._landmarks.get(code):
                yield start, _Landmark(landmark.start, landmark.is_forward == is_forward)
        yield len(bases), None

    def _blocks_of(
        self, piece: str, left: _Landmark | None, right: _Landmark | None
    ) -> tuple[Block, ...]:
        """Return the blocks of a piece, which are the same whichever strand it is read from."""
        other_strand = reverse_complement(piece)
        if other_strand < piece:
            piece, left, right = other_strand, right and right.flipped(), left and left.flipped()
        key = hashlib.blake2b(piece.encode(), digest_size=16).digest()
        key += bytes([left is None, right is None])
        if (blocks := self._remembered.get(key)) is None:
            if len(self._remembered) >= _MAX_PIECES_REMEMBERED:
                self._remembered.clear()
            blocks = self._remembered[key] = tuple(self._align(piece, left, right))
        return blocks

    def _align(
        self, piece: str, left: _Landmark | None, right: _Landmark | None
    ) -> Iterator[Block]:
        before = self._padding_before(left) if left else ""
        after = reverse_complement(self._padding_before(right.flipped())) if right else ""
        query = before + piece + after
        # Successive pieces share a landmark, so each accounts for half of it.
        own_start = len(before) + KMER_LENGTH // 2 if left else 0
        own_stop = len(query) - (len(after) + KMER_LENGTH // 2 if right else 0)
        from_left = to_right = None
        for hit in self._minimap.map(query, cs=True):
            has_left = _holds(hit, left, own_start)
            has_right = _holds(hit, right, own_stop)
            from_left = from_left or (hit if has_left and not has_right else None)
            to_right = to_right or (hit if has_right and not has_left else None)
            is_anchored, mismatch = has_left or has_right, 1 - hit.mlen / hit.blen
            step = 1 if hit.strand > 0 else -1
            trims = max(own_start - hit.q_st, 0), max(hit.q_en - own_stop, 0)
            overhangs = hit.q_st - own_start, own_stop - hit.q_en
            are_open = [is_anchored and length >= MIN_OVERHANG for length in overhangs]
            start, stop = hit.r_st + trims[::step][0], hit.r_en - trims[::step][1]
            if start < stop and (is_anchored or mismatch <= 1 - _MIN_IDENTITY_WITHOUT_LANDMARK):
                rank = 2 - has_left - has_right if is_anchored else 3
                edits = tuple(self._edits(hit.r_st, hit.cs))
                yield Block(rank, mismatch, start, stop, edits, *are_open[::step])
        if from_left and to_right and from_left.strand == to_right.strand:
            first, second = (from_left, to_right)[:: from_left.strand]
            # The two may overlap in the query, as the ends of a deletion are often repeats.
            between = to_right.q_st - from_left.q_en
            length = second.r_st - first.r_en - between
            if between < MIN_OVERHANG and length > MAX_INDEL_WRITTEN and second.r_st > first.r_en:
                deletion = Edit(first.r_en, "", DELETION, length)
                yield Block(2, 0, first.r_en, second.r_st, (deletion,))

    def _padding_before(self, landmark: _Landmark) -> str:
        """Return the bases of the reference that lead up to a landmark, on its strand."""
        start, stop = landmark.start, landmark.start + KMER_LENGTH
        if landmark.is_forward:
            return self.reference[max(start - _PADDING, 0) : start]
        return reverse_complement(self.reference[stop : stop + _PADDING])

    def _edits(self, index: int, differences: str) -> Iterator[Edit]:
        """Yield the edits of an alignment that begins at `index`, where the reference has bases."""
        for kind, text in _OPERATION.findall(differences.upper()):
            if kind == ":":
                index += int(text)
                continue
            anchor, is_long = self.reference[index - 1], len(text) > MAX_INDEL_WRITTEN
            if kind == "*":
                edit = Edit(index, text[0], text[1])
            elif kind == "+":
                edit = Edit(index - 1, anchor, INSERTION if is_long else anchor + text)
            elif is_long:
                edit = Edit(index, "", DELETION, len(text))
            else:
                edit = Edit(index - 1, anchor + text, anchor)
            if "N" not in text and "N" not in edit.ref and edit.index_ >= 0:
                yield edit
            index += {"*": 1, "+": 0, "-": len(text)}[kind]


def _holds(hit: Any, landmark: _Landmark | None, middle: int) -> bool:
    """Tell whether an alignment puts a landmark, whose `middle` is in the query, in its place."""
    if landmark is None or not hit.q_st < middle < hit.q_en:
        return False
    is_same_strand = (hit.strand > 0) == landmark.is_forward
    return bool(is_same_strand and hit.r_st <= landmark.start + KMER_LENGTH // 2 <= hit.r_en)
