"""Naming changes of DNA by what they do to the genes of a reference.

A change of protein is written as ``S91F``, and any other as HGVS writes DNA, such as ``c.-15C>T``
before a gene's start, or ``n.1401A>G`` in an RNA. The consequences are Sequence Ontology's terms,
shortened as `bcftools csq` does. docs/methods/variants.md gives the rules.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from phylomotif.data.variants import Locus, Variant, as_set
from phylomotif.sequences.calls import DELETION, INSERTION, Change
from phylomotif.sequences.reference import PROMOTER_LENGTH, Reference, ReferenceGene

#: A stop or a frameshift is a loss of function only if it costs at least this share of the protein,
#: and so is a deletion or an insertion only if it has this share of the gene's length. Proteins
#: often bear smaller losses at their ends. The value is a convention.
MIN_SHARE_LOST = 0.1
#: Longer inserted sequences are named by their length.
_MAX_BASES_IN_NAME = 12
#: Splicing needs this many bases at each end of an intron.
_SPLICE_SITE_LENGTH = 2


class Call(NamedTuple):
    """A change with the set of its carriers, and that of the organisms without a call."""

    change: Change
    carriers: int
    missing: int


class Effect(NamedTuple):
    """What a change does to one gene, or to none. The fields are those of `Variant`."""

    locus: Locus | None
    change: str
    consequence: str | None
    is_loss: bool = False


def annotate(calls: Iterable[tuple[Change, int, int]], reference: Reference) -> list[Variant]:
    """Return the variants that these calls amount to. A change in two genes gives one in each."""
    effects: list[tuple[Effect, Call]] = []
    codons = defaultdict[tuple[ReferenceGene, int], list[tuple[int, Call]]](list)
    indels = defaultdict[ReferenceGene, list[Call]](list)
    for call in map(Call._make, calls):
        change, is_in_gene = call.change, False
        first, last, _ = change.affected
        near = reference.genes_near(change.contig, min(first, last), max(first, last))
        for gene in near:
            if change.is_snp and (offset := gene.offset(first)) is not None:
                if gene.code and offset < len(gene.bases) // 3 * 3:
                    codons[gene, offset // 3].append((offset % 3, call))
                else:
                    effects.append(
                        (Effect(gene.locus, _dna_name(gene, change), "non_coding"), call)
                    )
            elif not change.is_snp and _offsets_affected(gene, change):
                indels[gene].append(call)
            elif effect := _intron_effect(gene, change):
                effects.append((effect, call))
            else:
                continue
            is_in_gene = True
        if not is_in_gene:
            effects.append((_effect_between_genes(near, change), call))
    for (gene, index), snps in codons.items():
        effects += _codon_effects(gene, index, snps, reference.contigs[gene.contig])
    for gene, calls_of_gene in indels.items():
        effects += _indel_effects(gene, calls_of_gene)
    return variants_from_effects(effects)


def variants_from_effects(effects: Iterable[tuple[Effect, Call]]) -> list[Variant]:
    """Make a variant of each effect. Calls with the same effect on the same gene are joined."""
    variants: dict[object, Variant] = {}
    # The commonest change of DNA comes first, and gives a variant its position and bases.
    for effect, call in sorted(effects, key=lambda pair: -pair[1].carriers.bit_count()):
        change, carriers, missing = call
        key = effect.locus.id if effect.locus else change.contig, effect.change
        if variant := variants.get(key):
            variant.carriers |= carriers
            variant.missing = (variant.missing | missing) & ~variant.carriers
            continue
        variants[key] = Variant(
            **effect._asdict(),
            carriers=carriers,
            missing=missing,
            contig=change.contig,
            position=change.position,
            ref=change.ref or None,
            alt=change.alt,
        )
    return list(variants.values())


def positional_effect(change: Change, consequence: str | None = None) -> Effect:
    """Name a change by its position on its contig alone, as in ``g.1234A>G``."""
    first, last, inserted = change.affected
    start, end = map(str, sorted((first, last)))
    return Effect(None, "g." + _edit_name(change, start, end, change.ref, inserted), consequence)


def _edit_name(change: Change, start: str, end: str, ref: str, inserted: str) -> str:
    """Write a change in HGVS's notation, given its ends and its bases on the strand to be used."""
    if change.is_snp:
        return f"{start}{ref}>{inserted}"
    first, last, _ = change.affected
    if change.alt == INSERTION:
        inserted = "?"
    elif len(inserted) > _MAX_BASES_IN_NAME:
        inserted = f"({len(inserted)})"
    edit = ("del" if last >= first else "") + (f"ins{inserted}" if inserted else "")
    return f"{start}{edit}" if start == end else f"{start}_{end}{edit}"


def _dna_name(gene: ReferenceGene, change: Change) -> str:
    """Name a change by its place in a gene or its promoter, on the gene's strand."""
    first, last, inserted = change.affected
    start, end = (_coordinate(gene, at) for at in sorted((first, last), reverse=gene.is_reversed))
    name = _edit_name(change, start, end, *map(gene.on_own_strand, (change.ref, inserted)))
    return ("c." if gene.code else "n.") + name


def _coordinate(gene: ReferenceGene, position: int) -> str:
    """Number a position from the gene's first base: -15 is before it, and 30+2 after an exon."""
    if (offset := gene.offset(position)) is not None:
        return str(offset + 3 * gene.first_residue - 2)
    exon_ends = (part[0] if gene.is_reversed else part[1] for part in gene.parts)
    sign = -1 if gene.is_reversed else 1
    passed = [(sign * (position - end), end) for end in exon_ends if sign * (position - end) > 0]
    if 0 < gene.bases_before_start(position) <= PROMOTER_LENGTH or not passed:
        return f"-{gene.bases_before_start(position)}"
    distance, end = min(passed)
    is_past_gene = gene.offset(end) == len(gene.bases) - 1
    return f"*{distance}" if is_past_gene else f"{_coordinate(gene, end)}+{distance}"


def _effect_between_genes(near: Iterable[ReferenceGene], change: Change) -> Effect:
    """Name a change from the nearest gene whose promoter holds it, or else by its position."""
    distances = [
        (gene.bases_before_start(end), gene) for gene in near for end in change.affected[:2]
    ]
    within = [(distance, gene) for distance, gene in distances if 0 < distance <= PROMOTER_LENGTH]
    if not within:
        return positional_effect(change, "intergenic")
    _, gene = min(within, key=lambda pair: (pair[0], pair[1].locus.id))
    return Effect(gene.locus, _dna_name(gene, change), "upstream")


def _intron_effect(gene: ReferenceGene, change: Change) -> Effect | None:
    first, last, _ = change.affected
    for start, end in gene.introns:
        if first <= end + (last < first) and last >= start - (last < first):
            is_splice_site = first < start + _SPLICE_SITE_LENGTH or last > end - _SPLICE_SITE_LENGTH
            consequence = "splice_site" if is_splice_site else "intron"
            return Effect(gene.locus, _dna_name(gene, change), consequence, is_splice_site)
    return None


def _codon_effects(
    gene: ReferenceGene, index: int, snps: list[tuple[int, Call]], contig: str
) -> Iterator[tuple[Effect, Call]]:
    """Yield the effect of each combination of a codon's SNPs that some organism has.

    Each of the `snps` comes with its place in the codon, from 0 to 2.
    """
    missing, by_place = 0, defaultdict[int, list[Call]](list)
    for place, call in snps:
        missing |= call.missing
        by_place[place].append(call)
    choices: list[list[tuple[int, Change | None, int]]] = []
    for place, calls in by_place.items():
        unchanged = -1  # This is the set of all organisms.
        for call in calls:
            unchanged &= ~call.carriers
        choices.append([(place, None, unchanged), *((place, *call[:2]) for call in calls)])
    old = gene.bases[3 * index : 3 * index + 3]
    for combination in product(*choices):
        carriers, new, changes = -1, list(old), []
        for place, change, organisms in combination:
            carriers &= organisms
            if change:
                new[place] = gene.on_own_strand(change.alt)
                changes.append(change)
        if changes and carriers:
            joined = _joined(sorted(changes), contig)
            effect = _substitution_effect(gene, index, old, "".join(new), joined)
            yield effect, Call(joined, carriers, missing & ~carriers)


def _joined(snps: list[Change], contig: str) -> Change:
    """Write SNPs, which are sorted, as one change with the bases between them."""
    if len(snps) == 1:
        return snps[0]
    first, new_bases = snps[0].position, {snp.position: snp.alt for snp in snps}
    ref = contig[first - 1 : snps[-1].position]
    alt = "".join(new_bases.get(position, base) for position, base in enumerate(ref, first))
    return Change(snps[0].contig, first, ref, alt)


def _substitution_effect(
    gene: ReferenceGene, index: int, old: str, new: str, dna: Change
) -> Effect:
    """Return the effect of replacing the codon `old`, which has this index in its gene."""
    assert gene.code
    before, after = (gene.code.amino_acids.get(codon, "X") for codon in (old, new))
    residue = index + gene.first_residue
    if residue == 1 and old in gene.code.starts:
        if new not in gene.code.starts:
            return Effect(gene.locus, "M1?", "start_lost", is_loss=True)
        before = after  # Every start codon gives methionine.
    if before == after:
        return Effect(gene.locus, _dna_name(gene, dna), "synonymous")
    consequence = "stop_gained" if after == "*" else "stop_lost" if before == "*" else "missense"
    is_loss = after == "*" and is_early(3 * index, len(gene.bases))
    return Effect(gene.locus, f"{before}{residue}{after}", consequence, is_loss)


def is_early(offset: int, length: int) -> bool:
    """Tell whether a protein that ends at this offset loses `MIN_SHARE_LOST` of its length."""
    return offset <= (1 - MIN_SHARE_LOST) * length


def _offsets_affected(gene: ReferenceGene, change: Change) -> tuple[int, int] | None:
    """Return the offset in a gene at which an indel begins, and how many of its bases it removes.

    The result is None if the indel touches no exon.
    """
    first, last, _ = change.affected
    if last < first:
        before, after = gene.offset(last), gene.offset(first)
        return None if before is None or after is None else (max(before, after), 0)
    spans = [(max(first, start), min(last, end)) for start, end in gene.parts]
    spans = [(start, end) for start, end in spans if start <= end]
    offsets = [gene.offset(position) or 0 for span in spans for position in span]
    return (min(offsets), sum(end - start + 1 for start, end in spans)) if spans else None


def _indel_effects(gene: ReferenceGene, calls: list[Call]) -> Iterator[tuple[Effect, Call]]:
    """Yield the effects of a gene's indels. A frameshift that another one undoes is no loss."""
    frameshifts = []
    for call in calls:
        effect, offset, shift = _indel_effect(gene, call.change)
        if effect.consequence == "frameshift":
            frameshifts.append((offset, shift, effect, call))
        else:
            yield effect, call
    frameshifts.sort(key=lambda frameshift: frameshift[0])
    placed = [(offset, shift, call.carriers) for offset, shift, _, call in frameshifts]
    compensated = _compensated(placed, MIN_SHARE_LOST * len(gene.bases))
    for (_, _, effect, call), restored in zip(frameshifts, compensated, strict=True):
        if restored:
            name = _dna_name(gene, call.change)
            yield Effect(gene.locus, name, "frame_restored"), call._replace(carriers=restored)
        if call.carriers != restored:
            yield effect, call._replace(carriers=call.carriers & ~restored)


def _indel_effect(gene: ReferenceGene, change: Change) -> tuple[Effect, int, int]:
    """Return an indel's effect by itself, its offset in the gene, and the bases that it adds."""
    (offset, removed), inserted = _offsets_affected(gene, change) or (0, 0), change.affected[2]
    name, length, shift = _dna_name(gene, change), len(gene.bases), len(inserted) - removed
    if removed == length and not inserted:
        return Effect(gene.locus, "deleted", "deletion", is_loss=True), offset, shift
    if change.alt in (DELETION, INSERTION) or abs(shift) >= MIN_SHARE_LOST * length:
        consequence = "insertion" if shift > 0 else "deletion"
        return Effect(gene.locus, name, consequence, is_early(offset, length)), offset, shift
    if not gene.code:
        return Effect(gene.locus, name, "non_coding"), offset, shift
    residue, old = offset // 3 + gene.first_residue, gene.bases[offset // 3 * 3 :][:3]
    if residue == 1 and old in gene.code.starts:
        edited = gene.bases[:offset] + gene.on_own_strand(inserted) + gene.bases[offset + removed :]
        if edited[:3] not in gene.code.starts:
            return Effect(gene.locus, "M1?", "start_lost", is_loss=True), offset, shift
    if shift % 3:
        name = f"{gene.code.translate(old)}{residue}fs"
        return Effect(gene.locus, name, "frameshift", is_early(offset, length)), offset, shift
    consequence = "inframe_insertion" if shift > 0 else "inframe_deletion"
    return Effect(gene.locus, name, consequence), offset, shift


def _compensated(frameshifts: list[tuple[int, int, int]], max_span: float) -> list[int]:
    """Return for each frameshift the carriers in which the frame is restored within `max_span`.

    A frameshift is its offset in the gene, the bases that it adds, and its carriers. They are
    sorted by offset. Aligners often write a divergent stretch as several indels that cancel.
    """
    if len(frameshifts) < 2:
        return [0] * len(frameshifts)
    size = max(carriers.bit_length() for *_, carriers in frameshifts) // 8 + 1
    packed = b"".join(carriers.to_bytes(size, "little") for *_, carriers in frameshifts)
    rows = np.frombuffer(packed, np.uint8).reshape(-1, size)
    has = np.unpackbits(rows, axis=1, bitorder="little").view(bool)
    is_restored = np.zeros_like(has)
    for organism in np.flatnonzero(has.sum(axis=0) > 1):
        frame, run = 0, list[int]()
        for i in np.flatnonzero(has[:, organism]).tolist():
            frame, run = (frame + frameshifts[i][1]) % 3, [*run, i]
            if frame == 0:
                is_restored[run, organism] = frameshifts[i][0] - frameshifts[run[0]][0] < max_span
                run = []
    return list(map(as_set, is_restored))
