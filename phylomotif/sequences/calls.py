"""Collecting changes of DNA from any source, in one spelling, and checking them on a reference.

Callers write one change in different ways: with extra bases on either side, as one of several
neighbouring changes, or at another place within a repeat. Files can be joined only if each change
has one spelling, which is that of Tan et al. (2015): the fewest bases, as far left as possible.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from phylomotif.data.variants import everyone
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.sequences.reference import Reference

#: These stand in `Change.alt` for a deletion or an insertion whose bases are not written out.
DELETION, INSERTION = "<DEL>", "<INS>"
#: A reference is refused if REF differs from it at over `MAX_SHARE_MISMATCHED` of the changes, or
#: if at over `MAX_SHARE_UNEXPLAINED` no allele is its base. In another genome, or at shifted
#: positions, these shares are near three quarters and a half.
MAX_SHARE_MISMATCHED, MAX_SHARE_UNEXPLAINED = 0.5, 0.05


class Change(NamedTuple):
    """A change of DNA, as a VCF writes it: an indel begins with the unchanged base before it.

    A `DELETION` removes `length` bases from `position` on, and has no `ref`.
    """

    contig: str
    position: int
    ref: str
    alt: str
    length: int = 0

    @property
    def is_snp(self) -> bool:
        """Whether one base replaces another."""
        return len(self.ref) == len(self.alt) == 1

    @property
    def affected(self) -> tuple[int, int, str]:
        """The first and last position that is replaced, and the bases that take their place.

        For an insertion the last position is the one before the first.
        """
        if self.alt == DELETION:
            return self.position, self.position + self.length - 1, ""
        if self.alt == INSERTION:
            return self.position + 1, self.position, INSERTION
        anchor = int(self.ref[0] == self.alt[0])
        return self.position + anchor, self.position + len(self.ref) - 1, self.alt[anchor:]


def normalised(change: Change, contig: str | None = None) -> list[Change]:
    """Return a change as single SNPs, or else as the shortest indel.

    Given the DNA of its `contig`, an indel that matches it is also moved as far left as it can go.
    """
    name, position, ref, alt, _ = change
    if change.is_snp or alt in (DELETION, INSERTION):
        return [change] if ref != alt else []
    if len(ref) == len(alt):
        pairs = enumerate(zip(ref, alt, strict=True), position)
        return [Change(name, at, old, new) for at, (old, new) in pairs if old != new]
    can_move = contig is not None and contig.startswith(ref, position - 1)
    while ref[-1] == alt[-1]:
        if min(len(ref), len(alt)) == 1:
            if not (contig and can_move and position > 1):
                break
            position -= 1
            ref, alt = contig[position - 1] + ref, contig[position - 1] + alt
        ref, alt = ref[:-1], alt[:-1]
    while min(len(ref), len(alt)) > 1 and ref[0] == alt[0]:
        position, ref, alt = position + 1, ref[1:], alt[1:]
    return [Change(name, position, ref, alt)]


@dataclass
class Calls:
    """The carriers of each change, and the organisms in which it was not called, as sets."""

    reference: Reference | None = None
    carriers: dict[Change, int] = field(default_factory=lambda: defaultdict(int))
    missing: dict[Change, int] = field(default_factory=dict)
    _uncalled_spans: list[tuple[str, int, int, int]] = field(default_factory=list)

    def add(self, change: Change, carriers: int, missing: int = 0) -> list[Change]:
        """Add the calls of a change, and return the `normalised` changes that hold them."""
        parts = normalised(
            change, self.reference.contigs[change.contig] if self.reference else None
        )
        for part in parts:
            self.carriers[part] |= carriers
            if missing:
                self.missing[part] = self.missing.get(part, 0) | missing
        return parts

    def add_uncalled(self, contig: str, first: int, last: int, organisms: int) -> None:
        """Note that some organisms have no call in a span, whatever changes others have there."""
        self._uncalled_spans.append((contig, first, last, organisms))

    def finish(self, origin: object, organism_count: int) -> None:
        """Apply the uncalled spans, and check and mend the changes against any reference."""
        if self._uncalled_spans:
            changes = sorted(self.carriers)
            places = [change[:2] for change in changes]
            for contig, first, last, organisms in self._uncalled_spans:
                within = slice(
                    bisect_left(places, (contig, first)), bisect_right(places, (contig, last))
                )
                for change in changes[within]:
                    self.missing[change] = self.missing.get(change, 0) | organisms
            self._uncalled_spans.clear()
        if self.reference:
            self._mend_mismatches(self.reference, origin, organism_count)

    def __iter__(self) -> Iterator[tuple[Change, int, int]]:
        """Yield each change that has a carrier, in order, with its carriers and missing calls."""
        for change in sorted(self.carriers):
            if carriers := self.carriers[change]:
                yield change, carriers, self.missing.get(change, 0) & ~carriers

    def _mend_mismatches(self, reference: Reference, origin: object, organism_count: int) -> None:
        """Refuse the wrong reference, and rewrite the few SNPs whose REF is not its base.

        Programs such as PLINK and snp-sites make REF the commonest base, or the first sample's. The
        organisms with that REF then carry a change from the true base.
        """
        contigs, sites = reference.contigs, defaultdict[tuple[str, int, str], list[Change]](list)
        for change in self.carriers:
            if not contigs[change.contig].startswith(change.ref, change.position - 1):
                sites[change[:3]].append(change)
        if not sites:
            return
        base_at = {
            site: contigs[site[0]][site[1] - 1 : site[1] - 1 + len(site[2])] for site in sites
        }
        unexplained = [s for s in sites if all(c.alt != base_at[s] for c in sites[s])]
        mismatched, total = sum(map(len, sites.values())), len(self.carriers)
        contig, position, ref = site = next(iter(unexplained or sites))
        finding = (
            f"REF differs from the reference in {mismatched:,} of the {total:,} changes in "
            f"{origin}. For example, {contig}:{position} has {ref[:20]}, and the reference "
            f"{base_at[site][:20] or 'ends before it'}."
        )
        if mismatched > MAX_SHARE_MISMATCHED * total or len(unexplained) > max(
            MAX_SHARE_UNEXPLAINED * total, 1
        ):
            advice = "Give --reference the genome against which the variants were called."
            raise PhylomotifError(f"{finding} {advice}")
        left_out = 0
        for site, changes in sites.items():
            with_ref, missing, base = everyone(organism_count), 0, base_at[site]
            for change in changes:
                carriers, uncalled = self.carriers.pop(change), self.missing.pop(change, 0)
                with_ref, missing = with_ref & ~carriers, missing | uncalled
                if change.is_snp and base:
                    self.add(change._replace(ref=base), carriers, uncalled)
                else:
                    left_out += 1
            if base and any(change.is_snp for change in changes):
                self.add(Change(*site[:2], base, site[2]), with_ref & ~missing, missing)
        rest = f" The other {left_out:,} cannot be mended, and were left out." if left_out else ""
        mended = f"{mismatched - left_out:,} SNPs were rewritten from the reference's base."
        log.warning("%s %s%s", finding, mended, rest)
