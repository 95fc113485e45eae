"""Reading a BED file of the regions to mask, such as repeats."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.sequences.calls import Calls


@dataclass(frozen=True)
class Mask:
    """For each contig, the regions' first positions in order, and the highest last one so far."""

    source: Source
    regions: dict[str, tuple[list[int], list[int]]]

    @classmethod
    def read(cls, source: Source) -> Self:
        """Read rows of a contig, a start counted from 0, and an end, below any header."""
        spans, headers = defaultdict[str, list[tuple[int, int]]](list), 0
        for line, text in source.lines():
            cells = text.split()
            if not cells or text.startswith(("#", "track", "browser")):
                continue
            if len(cells) > 2 and all(cell.isdecimal() for cell in cells[1:3]):
                if int(cells[1]) <= int(cells[2]):
                    spans[cells[0]].append((int(cells[1]) + 1, int(cells[2])))
                    continue
            elif not spans and not headers:
                headers = 1
                continue
            problem = f"{text[:80]!r} is not a contig, a start and an end, with tabs between."
            raise source.line_error(line, f"{problem} Give a BED file.")
        if not spans:
            raise source.line_error(1, "no row has a contig, a start and an end. Give a BED file.")
        regions = {}
        for contig, pairs in spans.items():
            firsts, lasts = zip(*sorted(pairs), strict=True)
            regions[contig] = list(firsts), list(accumulate(lasts, max))
        return cls(source, regions)

    def apply(self, calls: Calls, names_in_files: dict[str, str]) -> None:
        """Remove the changes that begin in a region.

        `names_in_files` has the contig of `calls` for each name that the variants' files use, since
        the mask may use either.
        """
        regions = {names_in_files.get(name, name): spans for name, spans in self.regions.items()}
        self._check_contigs(regions, {change.contig for change in calls.carriers})
        masked = []
        for change in calls.carriers:
            firsts, lasts = regions.get(change.contig, ([], []))
            position = change.affected[0]
            if (i := bisect_right(firsts, position)) and lasts[i - 1] >= position:
                masked.append(change)
        for change in masked:
            del calls.carriers[change]
        log.info("Left out %s changes in the regions of %s.", f"{len(masked):,}", self.source)

    def _check_contigs(self, masked: Collection[str], called: Collection[str]) -> None:
        if called and set(masked).isdisjoint(called):
            raise PhylomotifError(
                f"{self.source} has the contigs {quoted(self.regions)}, and the variants lie on "
                f"{quoted(sorted(called))}. Make the names agree."
            )
