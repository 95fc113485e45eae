"""Placing the 16S and 23S rRNA genes in a bacterial genome that has no annotation.

Prodigal finds false reading frames within them, after which a change of rRNA would be named as one
of a protein. Each gene is known by a motif that nearly all bacteria share, and is given the length
that it has in Escherichia coli. So its numbering is that of E. coli near the motif, and is only
approximate far from it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from phylomotif.data.variants import Locus
from phylomotif.sequences.reference import ReferenceGene, reverse_complement, spliced

#: For each RNA, these are a motif, the position of its first base in E. coli, and the gene's length
#: there. The motifs are the decoding site's 3' side, and the sarcin-ricin loop.
_MOTIFS = {"16S": ("AAGTCGTAACAAGGTA", 1492, 1542), "23S": ("AGTACGAGAGGACCGG", 2654, 2904)}


def ribosomal_genes(contigs: Mapping[str, str]) -> Iterator[ReferenceGene]:
    """Yield each copy of the two genes, as far as its contig has it."""
    copies = Counter[str]()
    for rna, (motif, position, length) in _MOTIFS.items():
        for contig, bases in contigs.items():
            for is_reversed, strand in ((False, bases), (True, reverse_complement(bases))):
                for match in re.finditer(motif, strand):
                    first = match.start() + 2 - position
                    span = max(first, 1), min(first + length - 1, len(bases))
                    if is_reversed:
                        span = len(bases) + 1 - span[1], len(bases) + 1 - span[0]
                    copies[rna] += 1
                    product = f"{rna} ribosomal RNA, with estimated ends"
                    locus = Locus(f"{rna}_rRNA_{copies[rna]}", f"{rna} rRNA", product)
                    own = spliced(bases, [span], is_reversed)
                    yield ReferenceGene(locus, contig, [span], is_reversed, own, None)
