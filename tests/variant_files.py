"""A small annotated genome, and writers of the files that variants come in."""

import numpy as np
from Bio.Seq import Seq

CONTIG = "chr"
#: Each gene's name, first and last position, strand and type.
GENES = (
    ("fwdA", 301, 900, "+", "CDS"),
    ("revB", 1201, 1800, "-", "CDS"),
    ("rrs", 2401, 2700, "+", "rRNA"),
)


def random_bases(length, rng):
    return "".join(rng.choice(list("ACGT"), length))


def coding_sequence(length, rng):
    """Return a start codon, random codons that are no stops, and a stop."""
    codons = [a + b + c for a in "ACGT" for b in "ACGT" for c in "ACGT"]
    sense = [codon for codon in codons if codon not in ("TAA", "TAG", "TGA")]
    return "ATG" + "".join(rng.choice(sense, length // 3 - 2)) + "TAA"


def other_strand(bases):
    return str(Seq(bases).reverse_complement())


def _genome():
    """Codon 91 of fwdA is TCC, for serine, and codon 10 of revB is TGG, for tryptophan."""
    rng = np.random.default_rng(7)
    forward, reverse = coding_sequence(600, rng), coding_sequence(600, rng)
    forward, reverse = forward[:270] + "TCC" + forward[273:], reverse[:27] + "TGG" + reverse[30:]
    spacers = [random_bases(length, rng) for length in (300, 300, 1400)]
    return spacers[0] + forward + spacers[1] + other_strand(reverse) + spacers[2]


GENOME = _genome()
#: These give fwdA S91F and revB W10*, as a position, REF and ALT.
S91F, W10_STOP = (572, "C", "T"), (1771, "C", "T")


def snp(position, shift=1):
    """Return a position of `GENOME`, its base, and the base `shift` places after it in ACGT."""
    base = GENOME[position - 1]
    return position, base, "ACGT"[("ACGT".index(base) + shift) % 4]


def write_reference(path, genome=GENOME, genes=GENES):
    """Write GFF3 with its DNA. A gene's locus tag is its name after ``T_``."""
    rows = [
        f"{CONTIG}\t.\t{kind}\t{first}\t{last}\t.\t{strand}\t0\t"
        f"ID=T_{name};locus_tag=T_{name};gene={name};product=product of {name}\n"
        for name, first, last, strand, kind in genes
    ]
    path.write_text(f"##gff-version 3\n{''.join(rows)}##FASTA\n>{CONTIG}\n{genome}\n")
    return path


def write_vcf(path, samples, rows, header=""):
    """Write rows of a position, REF, ALT and the calls, and then perhaps FILTER and INFO.

    The calls are a text with a character for each sample, or a list of genotypes.
    """
    lines = [
        "##fileformat=VCFv4.2",
        f"##contig=<ID={CONTIG}>",
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        *header.splitlines(),
        "\t".join(
            ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]
        ),
    ]
    for position, ref, alt, calls, *rest in rows:
        filter, info = [*rest, ".", "."][:2]
        fixed = [CONTIG, str(position), ".", ref, alt, ".", filter, info, "GT"]
        lines.append("\t".join([*fixed, *calls]))
    path.write_text("\n".join(lines) + "\n")
    return path


def write_fasta(path, sequences):
    path.write_text("".join(f">{name}\n{letters}\n" for name, letters in sequences.items()))
    return path
