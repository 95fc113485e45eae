"""Random genes, and the files that would hold them."""

import numpy as np
from Bio.Data.CodonTable import standard_dna_table
from Bio.Seq import reverse_complement

AMINO_ACIDS = list("ACDEFGHIKLMNPQRSTVWY")
#: The codon of each amino acid that is richest in A and T, which puts stops in the other frames.
CODON = {
    acid: codon
    for codon, acid in sorted(
        standard_dna_table.forward_table.items(),
        key=lambda item: (item[0].count("A") + item[0].count("T"), item[0].endswith("A")),
    )
}


def proteins(count, seed=0, length=200):
    rng = np.random.default_rng(seed)
    return ["M" + "".join(rng.choice(AMINO_ACIDS, length - 1)) for _ in range(count)]


def mutated(protein, share, rng):
    changes = rng.random(len(protein)) < share
    letters = np.where(changes, rng.choice(AMINO_ACIDS, len(protein)), list(protein))
    return "M" + "".join(letters[1:])


def coding(protein, codons=CODON):
    return "".join(map(codons.get, protein)) + "TAA"


def contig(own, codons=CODON):
    """DNA with these proteins on alternate strands, and each one's start, end and strand."""
    spacer = "TTAATTAATTAACTAGCTAGCTAGAGGAGGTAAATA"
    bases, places = spacer, []
    for at, protein in enumerate(own):
        gene = coding(protein, codons)
        places.append((len(bases) + 1, len(bases) + len(gene), "+-"[at % 2]))
        bases += (
            (reverse_complement(gene) if at % 2 else gene) + reverse_complement(spacer) + spacer
        )
    return bases + spacer, places


def fasta(records):
    return "".join(
        f">{title}\n" + "".join(f"{letters[i : i + 60]}\n" for i in range(0, len(letters), 60))
        for title, letters in records.items()
    )


def genbank(bases, features, name="c1", shape="linear"):
    """`features` are pairs of a location and the qualifiers of a CDS."""
    lines = [
        f"LOCUS       {name} {len(bases)} bp DNA {shape}",
        "FEATURES             Location/Qualifiers",
    ]
    for location, qualifiers in features:
        lines.append(f"     CDS             {location}")
        lines += [f'{"":21}/{key}="{value}"' for key, value in qualifiers.items()]
    lines.append("ORIGIN")
    lines += [f"{i + 1:>9} {bases[i : i + 60].lower()}" for i in range(0, len(bases), 60)]
    return "\n".join([*lines, "//\n"])
