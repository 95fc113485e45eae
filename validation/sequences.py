"""Making random proteins, DNA that encodes them, and the text of files that would hold them.

The tests use these to make genomes whose genes and families are known.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import reverse_complement

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
#: The codon of each amino acid that is richest in A and T, which puts stops in the other frames.
CODON = {
    amino_acid: codon
    for codon, amino_acid in sorted(
        standard_dna_table.forward_table.items(),
        key=lambda item: (item[0].count("A") + item[0].count("T"), item[0].endswith("A")),
    )
}
#: This lies between genes. It has stops in every frame, and then a ribosome-binding site (AGGAGG).
_SPACER = "TTAATTAATTAACTAGCTAGCTAGAGGAGGTAAATA"
#: FASTA and GenBank files conventionally have this many letters on a line.
_LINE_WIDTH = 60


def proteins(count: int, seed: int = 0, length: int = 200) -> list[str]:
    """Return unrelated random proteins that begin with methionine."""
    rng = np.random.default_rng(seed)
    return ["M" + "".join(rng.choice(AMINO_ACIDS, length - 1)) for _ in range(count)]


def mutated(protein: str, share: float, rng: np.random.Generator) -> str:
    """Return a relative, in which each residue but the first is redrawn with chance `share`."""
    is_redrawn = rng.random(len(protein)) < share
    residues = np.where(is_redrawn, rng.choice(AMINO_ACIDS, len(protein)), list(protein))
    return "M" + "".join(residues[1:])


def coding_sequence(protein: str, codons: Mapping[str, str] = CODON) -> str:
    """Return DNA that encodes a protein, with a stop codon."""
    return "".join(map(codons.get, protein)) + "TAA"


def contig(
    proteome: Sequence[str], codons: Mapping[str, str] = CODON
) -> tuple[str, list[tuple[int, int, str]]]:
    """Return DNA with these proteins on alternate strands, and each one's start, end and strand."""
    bases, places = _SPACER, []
    for index, protein in enumerate(proteome):
        gene = coding_sequence(protein, codons)
        strand = "-" if index % 2 else "+"
        places.append((len(bases) + 1, len(bases) + len(gene), strand))
        bases += reverse_complement(gene) if strand == "-" else gene
        bases += reverse_complement(_SPACER) + _SPACER
    return bases + _SPACER, places


def fasta(records: Mapping[str, str]) -> str:
    """Return the text of a FASTA file, given the sequence for each header."""
    lines = []
    for header, sequence in records.items():
        starts = range(0, len(sequence), _LINE_WIDTH)
        lines += [f">{header}", *(sequence[start : start + _LINE_WIDTH] for start in starts)]
    return "".join(f"{line}\n" for line in lines)


def genbank(
    bases: str,
    features: Iterable[tuple[str, Mapping[str, str]]],
    name: str = "c1",
    shape: str = "linear",
) -> str:
    """Return the text of a GenBank record. `features` has each CDS's location and qualifiers."""
    lines = [
        f"LOCUS       {name} {len(bases)} bp DNA {shape}",
        "FEATURES             Location/Qualifiers",
    ]
    for location, qualifiers in features:
        lines.append(f"     CDS             {location}")
        lines += [f'{"":21}/{key}="{value}"' for key, value in qualifiers.items()]
    lines.append("ORIGIN")
    for start in range(0, len(bases), _LINE_WIDTH):
        lines.append(f"{start + 1:>9} {bases[start : start + _LINE_WIDTH].lower()}")
    return "\n".join([*lines, "//\n"])
