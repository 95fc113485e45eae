"""What a load of assemblies keeps beside their genes: calls against a reference, and some DNA."""

from typing import NamedTuple

#: The name of the set of variants that are called from assemblies.
ASSEMBLY_SET = "assemblies"


class GenomeCalls(NamedTuple):
    """One genome's differences from the study's reference, from which the set of variants is built.

    `dna` is in the form of `sequences/assembly_calls.py`, and `proteins` in that of
    `sequences/accessory_alleles.py`.
    """

    dna: bytes
    proteins: bytes


class PlacedGene(NamedTuple):
    """A gene on a `Segment`. `start` and `end` count from 1 on its contig, and are inclusive."""

    id: str
    family: str
    start: int
    end: int
    strand: str


class Segment(NamedTuple):
    """A stretch of one genome's DNA that begins at `start`, kept as the example of some families.

    `examples` are the genes that stand for those families, and `genes` all that lie within it.
    """

    organism: str
    contig: str
    start: int
    bases: str
    genes: list[PlacedGene]
    examples: list[PlacedGene]
