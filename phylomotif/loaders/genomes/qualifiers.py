"""Interpreting the qualifiers of a CDS, such as its cross-references and notes.

Annotators write the same qualifiers in GFF3, GenBank and EMBL, so those readers share this module.
"""

import re
from collections.abc import Iterable

from phylomotif.loaders.genomes.annotation import FAMILY_ID_PATTERNS, Gene, Scheme
from phylomotif.loaders.genomes.descriptions import is_informative
from phylomotif.loaders.reading.source import Source

#: The id that RAST and BV-BRC give a protein. Their GenBank files have it only in a db_xref.
RAST_ID = re.compile(r"fig\|\d+\.\d+\.(?:peg|CDS)\.\d+")
CODON_LENGTH = 3

#: This captures the first word of a note, and of each item or value within it.
_LEADING_WORD = re.compile(r"(?:^|[:;,=(\[])\s*(\w+)")
#: The reasons that NCBI's PGAP notes on a CDS that it calls a pseudogene.
_PSEUDOGENE_REASON = re.compile(r"(?i)frameshift|internal stop|incomplete")


def find_families(scheme: Scheme, references: str, notes: str) -> list[str]:
    """Return the families of `scheme` that a CDS's cross-references and notes name.

    Notes count because Bakta's --compliant moves the cross-references there, as ``COG:COG0001``.
    An id within a sentence, as in "similar to COG0001", does not count.
    """
    return FAMILY_ID_PATTERNS[scheme].findall(" ".join([references, *_LEADING_WORD.findall(notes)]))


def is_cut_by_contig_end(gene: Gene, notes: str, contig_length: int | None) -> bool:
    """Tell whether a CDS that is marked `pseudo`, but not `pseudogene`, only runs off its contig.

    Since version 1.10, Bakta marks a gene that runs off its contig as `pseudo`. Such a gene reaches
    the contig's first or last whole codon, and its `notes` give no reason for a pseudogene. Only
    the contig's start is checked if `contig_length` is None.
    """
    if gene.start is None or gene.end is None or _PSEUDOGENE_REASON.search(notes):
        return False
    reaches_end = contig_length is not None and 0 <= contig_length - gene.end < CODON_LENGTH
    return gene.start <= CODON_LENGTH or reaches_end


def check_pfam_coverage(source: Source, genes: Iterable[Gene]) -> None:
    """Refuse Pfams that do not come from a search of all the genome's proteins.

    Such a search finds a domain in most proteins of known function, so the file is refused if more
    than half of them have none. Bakta searches only its hypothetical proteins, and Prokka and PGAP
    cite a Pfam only where it named the product.
    """
    coding = [gene for gene in genes if not gene.is_pseudogene]
    characterised = [gene for gene in coding if gene.product and is_informative(gene.product)]
    without_pfam = [gene for gene in characterised if not gene.families]
    if len(without_pfam) > len(characterised) / 2:
        raise source.line_error(
            without_pfam[0].line,
            f"{without_pfam[0].product!r} has no Pfam, like {len(without_pfam):,} of the "
            f"{len(characterised):,} genes of known function, so their domains would wrongly count "
            "as absent. Bakta gives Pfams to hypothetical proteins only, and Prokka and PGAP only "
            "where nothing else names the product. Add eggNOG-mapper's annotations of the "
            "proteins, or choose --scheme cog or --scheme cluster.",
        )
