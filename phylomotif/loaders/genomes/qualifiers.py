"""What the qualifiers of a CDS mean. Annotators write the same ones in GFF3, GenBank and EMBL."""

import re
from collections.abc import Iterable

from phylomotif.loaders.genomes.annotation import INLINE, Gene, Scheme
from phylomotif.loaders.genomes.descriptions import is_informative
from phylomotif.loaders.reading.source import Source

#: The id that RAST and BV-BRC give a protein. Their GenBank files have it only in a db_xref.
SEED_ID = re.compile(r"fig\|\d+\.\d+\.(?:peg|CDS)\.\d+")

#: The first word of a note, or of an item or a value in it.
_NOTED = re.compile(r"(?:^|[:;,=(\[])\s*(\w+)")
#: The reasons that NCBI's PGAP notes on the CDS that it calls pseudogenes.
_DEFECT = re.compile(r"(?i)frameshift|internal stop|incomplete")


def families_in(scheme: Scheme, references: str, notes: str) -> list[str]:
    """The families that a CDS's cross-references and notes name.

    Bakta's --compliant moves the cross-references into notes, as ``COG:COG0001``. An id within
    a sentence, as in "similar to COG0001", assigns nothing.
    """
    return INLINE[scheme].findall(" ".join([references, *_NOTED.findall(notes)]))


def is_cut_by_contig_end(gene: Gene, notes: str, contig_length: int | None) -> bool:
    """Whether a CDS that is marked `pseudo`, but not `pseudogene`, merely runs off its contig.

    Bakta marks such genes so since version 1.10. They end at the contig's last whole codon.
    """
    if gene.start is None or gene.end is None or _DEFECT.search(notes):
        return False
    return gene.start <= 3 or (contig_length is not None and 0 <= contig_length - gene.end < 3)


def check_pfam_coverage(source: Source, genes: Iterable[Gene]) -> None:
    """Refuse Pfams that do not come from a search of all the genome's proteins.

    Such a search finds a domain in most proteins of known function. Bakta searches only its
    hypothetical proteins, and Prokka and PGAP cite a Pfam only where it named the product.
    """
    coding = [gene for gene in genes if not gene.pseudo]
    named = [gene for gene in coding if gene.product and is_informative(gene.product)]
    lacking = [gene for gene in named if not gene.families]
    if 2 * len(lacking) > len(named):
        raise source.fault(
            lacking[0].line,
            f"{lacking[0].product!r} has no Pfam, like {len(lacking):,} of the {len(named):,} "
            "genes of known function, so their domains would wrongly count as absent. Bakta gives "
            "Pfams to hypothetical proteins only, and Prokka and PGAP only where nothing else "
            "names the product. Add eggNOG-mapper's annotations of the proteins, or choose "
            "--scheme cog or --scheme cluster.",
        )
