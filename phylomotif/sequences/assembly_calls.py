"""Calling each assembly's changes from its alignment, and joining the calls of many genomes.

A genome's calls are kept as compressed text, which studies store. A line has a contig's number in
the reference, a position, REF, ALT and a length, with spaces between. The ALT ``?`` marks a span
with no call. docs/methods/assemblies.md gives the rules.
"""

import zlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import xor

import numpy as np

from phylomotif.sequences.alignment import Block, Edit, PieceAligner
from phylomotif.sequences.calls import INSERTION, Calls, Change
from phylomotif.sequences.reference import Reference

_NO_CALL = "?"
#: This parts the reference's contigs. It is long enough that no alignment goes through it.
_SPACER = "N" * 1000
#: Two open ends are the sides of one insertion if they overlap by at most the first number of
#: bases, or are at most the second apart. Insertion sequences duplicate up to 14 bases.
_MAX_DUPLICATION, _MAX_GAP_AT_INSERTION = 20, 5
#: A deletion is believed if at most this share of its span is aligned elsewhere in the genome.
_MAX_SHARE_OF_DELETION_ALIGNED = 0.1
_FREE, _TAKEN = 0, 1


class AssemblyCaller:
    """Calls the changes of assemblies from the `contigs` of a reference."""

    def __init__(self, contigs: Sequence[str]) -> None:
        lengths = (len(bases) + len(_SPACER) for bases in contigs)
        self._starts = list(accumulate(lengths, initial=0))
        self._aligner = PieceAligner(_SPACER.join(contigs))

    def call(self, contigs: Iterable[str]) -> bytes:
        """Return the calls of one genome."""
        blocks = sorted(set(self._aligner.blocks(contigs)))
        taken = bytearray(len(self._aligner.reference))
        edits, disputed = set[Edit](), set[Edit]()
        for block in blocks:
            if block.rank == 0 and taken.count(_TAKEN, block.start, block.stop):
                disputed |= _disagreements(block, edits, taken)
            edits.update(_claim(block, taken))
        edits -= disputed
        for edit in disputed:
            taken[edit.index_] = _FREE
        edits.update(self._insertions_at_open_ends(blocks))
        for start, following in zip(self._starts, self._starts[1:], strict=False):
            is_free = np.frombuffer(taken, np.uint8)[start : following - len(_SPACER)] == _FREE
            edges = start + np.flatnonzero(np.diff(is_free, prepend=False, append=False))
            for first, stop in edges.reshape(-1, 2).tolist():
                edits.add(Edit(first, "", _NO_CALL, stop - first))
        lines = []
        for index, ref, alt, length in sorted(edits):
            contig = bisect_right(self._starts, index) - 1
            lines.append(f"{contig} {index - self._starts[contig] + 1} {ref} {alt} {length}")
        return zlib.compress("\n".join(lines).encode(), 1)

    def _insertions_at_open_ends(self, blocks: Sequence[Block]) -> Iterator[Edit]:
        """Yield an insertion wherever other sequence follows one block and precedes the next.

        An assembly of short reads breaks at an insertion sequence, but both contigs end in its
        first bases. At a plain break between contigs, no other sequence follows.
        """
        starts = sorted(block.start for block in blocks if block.is_open_before)
        for stop in {block.stop for block in blocks if block.is_open_after}:
            i = bisect_left(starts, stop - _MAX_DUPLICATION)
            if i < len(starts) and starts[i] <= stop + _MAX_GAP_AT_INSERTION:
                index = min(starts[i], stop) - 1
                is_spanned = any(
                    block.start < index - _MAX_DUPLICATION and stop + _MAX_DUPLICATION < block.stop
                    for block in blocks
                    if block.rank <= 1
                )
                if not is_spanned and (base := self._aligner.reference[index]) != "N":
                    yield Edit(index, base, INSERTION)


def _disagreements(block: Block, edits: set[Edit], taken: bytearray) -> set[Edit]:
    """Return the edits in which a second copy of a span differs from those called so far.

    That is a mixed sample or a duplication, and neither copy can speak for the genome.
    """
    earlier = {edit for edit in edits if block.start <= edit.index_ < block.stop}
    own = (edit for edit in block.edits if block.start <= edit.index_ < block.stop)
    return earlier ^ {edit for edit in own if taken[edit.index_] == _TAKEN}


def _claim(block: Block, taken: bytearray) -> Sequence[Edit]:
    """Mark a block's span as taken, and return its edits in the part that no better block has."""
    length, edits = block.stop - block.start, block.edits
    if count := taken.count(_TAKEN, block.start, block.stop):
        if block.is_deletion and count > _MAX_SHARE_OF_DELETION_ALIGNED * length:
            return ()
        if not block.is_deletion:
            edits = tuple(
                edit
                for edit in edits
                if block.start <= edit.index_ < block.stop and taken[edit.index_] == _FREE
            )
    taken[block.start : block.stop] = bytes([_TAKEN]) * length
    return edits


def read_calls(encoded: bytes, contigs: Sequence[str]) -> Iterator[Change]:
    """Yield a genome's changes, and its uncalled spans as changes whose `alt` is ``?``."""
    return (_change(line, contigs) for line in _lines(encoded))


def _lines(encoded: bytes) -> list[str]:
    return zlib.decompress(encoded).decode().splitlines()


def _change(line: str, contigs: Sequence[str]) -> Change:
    contig, position, ref, alt, length = line.split(" ")
    return Change(contigs[int(contig)], int(position), ref, alt, int(length))


def joined_calls(genomes: Iterable[bytes], reference: Reference) -> Calls:
    """Join the calls of genomes, which become the organisms in the order given."""
    carriers_by_line = defaultdict[str, int](int)
    for column, encoded in enumerate(genomes):
        organism = 1 << column
        for line in _lines(encoded):
            carriers_by_line[line] |= organism
    calls, contigs, spans = Calls(reference), list(reference.contigs), []
    for line, carriers in carriers_by_line.items():
        change = _change(line, contigs)
        if change.alt == _NO_CALL:
            spans.append((change, carriers))
        else:
            calls.add(change, carriers)
    # One organism's spans never overlap, so its bit can be switched on and off along the changes.
    changes = sorted(calls.carriers)
    places, switches = [change[:2] for change in changes], [0] * (len(changes) + 1)
    for span, organisms in spans:
        for position in (span.position, span.position + span.length):
            switches[bisect_left(places, (span.contig, position))] ^= organisms
    uncalled = zip(changes, accumulate(switches, xor), strict=False)
    calls.missing.update((change, organisms) for change, organisms in uncalled if organisms)
    return calls
