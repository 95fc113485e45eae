"""From DNA to proteins: translating genes that are annotated, and finding those that are not."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from importlib.metadata import version
from typing import TYPE_CHECKING, Literal

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.annotation import Annotation, Gene, annotation_of
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log

if TYPE_CHECKING:
    import pyrodigal

MOST_BASES = 50_000_000
#: Prodigal's authors ask for so many bases to train on. Less gets its ready-made models.
_TO_TRAIN = 100_000
#: Genes that cover less of a genome than this suggest that it reads TGA as tryptophan.
_USUAL_DENSITY = 0.8
#: A circular contig is continued by so many bases at each end, which is more than a gene's length.
_WRAP = 60_000


def translated(coding: str, *, is_reversed: bool = False, phase: int = 0) -> str:
    """The protein of a CDS, without its stop.

    Inside a gene that is annotated, TGA can only be an amino acid, so one table serves all.
    """
    from Bio.Seq import reverse_complement, translate

    coding = (reverse_complement(coding) if is_reversed else coding)[phase:].upper()
    coding = coding[: len(coding) // 3 * 3].removesuffix("TGA")
    protein = str(translate(coding, table=4)).removesuffix("*")
    return "M" + protein[1:] if coding.startswith(("GTG", "TTG")) else protein


def call_genes(
    source: Source, organism: str, contigs: Mapping[str, str], circular: Collection[str] = ()
) -> Annotation:
    """Find the coding genes with Prodigal's method, and name them as it does: ``contig_12``.

    A gene across the origin of a `circular` contig is its last, and ends past its length.
    """
    try:
        import pyrodigal  # noqa: F401
    except ImportError as error:
        raise PhylomotifError(
            f"{source} is DNA, and finding its genes needs pyrodigal (GPL): pip install pyrodigal"
        ) from error
    size = sum(map(len, contigs.values()))
    found = _found(contigs, circular, 11 if size >= _TO_TRAIN else None)
    if size >= _TO_TRAIN and _covered(found) < _USUAL_DENSITY * size:
        other = _found(contigs, circular, 4)
        if _covered(other) - _covered(found) > 0.05 * size and _covered(other) > 0.7 * size:
            log.info("%s reads TGA as tryptophan, as mycoplasmas do (genetic code 4).", source)
            found = other
    genes = {
        f"{contig}_{count}": gene
        for contig, on_contig in found.items()
        for count, gene in enumerate(on_contig, 1)
    }
    if not genes:
        raise source.fault(1, f"no gene is found in its {size:,} bases. Is this an assembly?")
    annotation = annotation_of(source, organism, genes, circular)
    return replace(annotation, caller=f"pyrodigal {version('pyrodigal')}")


def check_bases(source: Source, line: int, name: str, letters: str) -> None:
    if odd := re.search("[^ACGTUNRYKMSWBDHV]", letters):
        raise source.fault(line, f"{name!r} holds {odd[0]!r}, which is no base. Mend it.")


def too_long(source: Source, line: int) -> PhylomotifError:
    return source.fault(line, f"over {MOST_BASES:,} letters of sequence. Give one file a genome.")


def _found(
    contigs: Mapping[str, str], circular: Collection[str], code: Literal[4, 11] | None
) -> dict[str, list[Gene]]:
    import pyrodigal

    finder = pyrodigal.GeneFinder(meta=code is None, mask=True)
    if code:
        # Training joins the contigs, so their order in the file would sway it.
        first, *others = sorted(contigs.values())
        finder.train(first, *others, translation_table=code)
    return {
        name: _genes_on(finder, name, bases, is_circular=name in circular)
        for name, bases in contigs.items()
    }


def _genes_on(
    finder: "pyrodigal.GeneFinder", contig: str, bases: str, *, is_circular: bool
) -> list[Gene]:
    """The genes of one contig, in order.

    A circular contig is searched with its end put before it and its start after it. Of a gene
    that is thus found twice, the copy counts whose stop codon ends within the contig itself.
    """
    margin = min(len(bases), _WRAP) if is_circular else 0
    genes = []
    for gene in finder.find_genes(bases[len(bases) - margin :] + bases + bases[:margin]):
        if margin < (gene.end if gene.strand > 0 else gene.begin) <= margin + len(bases):
            start = (gene.begin - margin - 1) % len(bases) + 1
            genes.append(
                Gene(
                    1,
                    contig,
                    start,
                    start + gene.end - gene.begin,
                    "+" if gene.strand > 0 else "-",
                    sequence=gene.translate(include_stop=False),
                    partial=gene.partial_begin or gene.partial_end,
                )
            )
    return sorted(genes, key=lambda gene: gene.start or 0) if is_circular else genes


def _covered(found: Mapping[str, list[Gene]]) -> int:
    """The number of bases in genes."""
    return sum((g.end or 0) - (g.start or 0) + 1 for genes in found.values() for g in genes)
