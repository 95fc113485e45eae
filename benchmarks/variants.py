"""Time the analysis of variants beside GEMMA, and on a million simulated variants.

    python -m benchmarks.variants DATA_FOLDER PROGRAM [--parts gemma million]

PROGRAM is an installed `phylomotif`. GEMMA must be on the PATH. It gets the rows that phylomotif
tests, with the missing calls filled in, and runs its linear mixed model with its other defaults.
"""

import argparse
import logging
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import phylomotif as pm
from benchmarks.from_files import Workspace, workspace
from phylomotif.descent.simulation import random_tree
from phylomotif.study.datasets import read_dataset
from phylomotif.study.selection import Selection

GENOMES, VARIANTS, GENOME_LENGTH, GENE_LENGTH = 5000, 1_000_000, 4_500_000, 900


def beside_gemma(opened: Workspace, folder: Path) -> None:
    """Test all 8 traits of the gonococci with each program, once its input is in its own form."""
    references = [part for path in folder.glob("reference.*") for part in ("--reference", path)]
    opened.run("load", "variants", folder / "variants.vcf.gz", *references, label="load variants")
    opened.run("load", "traits", folder / "traits.tsv")
    opened.run("load", "tree", folder / "tree.nwk")
    opened.run("modules", "--all-traits", label="modules, 8 traits, first after the load")
    opened.run("modules", "--all-traits", "--seed", 1, label="modules, 8 traits, another seed")
    opened.run("explain", "--all-traits", label="explain, 8 traits")
    with pm.Study(opened.folder / "phylomotif-data") as study:
        profiles = read_dataset(study, Selection(needs_variants=True)).profiles
        pm.stop_server(study)
    traits = pd.read_csv(folder / "traits.tsv", sep="\t", index_col=0)
    _write_plink(opened.folder / "calls", profiles, traits.reindex(list(profiles.organisms)))

    def gemma(*arguments: object) -> float:
        began = time.perf_counter()
        command = ["gemma", "-bfile", "calls", *map(str, arguments)]
        subprocess.run(command, cwd=opened.folder, check=True, capture_output=True)
        return time.perf_counter() - began

    kinship = gemma("-gk", 1, "-o", "kinship")
    tests = [gemma("-k", "output/kinship.cXX.txt", "-lmm", 1, "-n", n) for n in range(2, 10)]
    print(f"| GEMMA, kinship | {kinship:.1f} |\n| GEMMA, 8 traits | {sum(tests):.1f} |")


def _write_plink(prefix: Path, profiles: pm.Profiles, traits: pd.DataFrame) -> None:
    """Write PLINK's binary files. A first trait that all organisms have serves for the kinship."""
    codes = np.where(profiles.present, 0, 3).astype(np.uint8)
    codes = np.pad(codes, ((0, 0), (0, -codes.shape[1] % 4))).reshape(len(codes), -1, 4)
    packed = (codes << np.array([0, 2, 4, 6], np.uint8)).sum(axis=2, dtype=np.uint8)
    prefix.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    prefix.with_suffix(".bim").write_text(
        "".join(f"1 v{i} 0 {i + 1} A C\n" for i in range(len(codes)))
    )
    ids = pd.DataFrame({"family": traits.index, "id": traits.index}, traits.index)
    table = ids.assign(father=0, mother=0, sex=0, everyone=1).join(traits)
    table.to_csv(prefix.with_suffix(".fam"), sep=" ", header=False, index=False, na_rep="NA")


def write_simulated(folder: Path, genomes: int, variants: int) -> None:
    """Write a reference, a VCF of SNPs that each arose once, and a trait with a recurrent cause.

    A tenth of the SNPs have no call in 1% of the genomes, and 2% of the labels are wrong.
    """
    rng = np.random.default_rng(0)
    sense = [a + b + c for a in "ACGT" for b in "ACGT" for c in "ACGT"]
    sense = [codon for codon in sense if codon not in ("TAA", "TAG", "TGA")]
    genome = "".join(rng.choice(sense, GENOME_LENGTH // 3))
    genes = (
        f"chr\t.\tCDS\t{at}\t{at + GENE_LENGTH - 1}\t.\t+\t0\tID=g{at};locus_tag=g{at}\n"
        for at in range(1, GENOME_LENGTH - GENE_LENGTH, GENE_LENGTH + 99)
    )
    (folder / "reference.gff").write_text(
        f"##gff-version 3\n{''.join(genes)}##FASTA\n>chr\n{genome}\n"
    )
    tree = random_tree(tuple(f"g{j:05}" for j in range(genomes)), rng)
    clades = tree.clade_members()
    small = clades[clades.sum(axis=1) < genomes / 50]
    cause = small[rng.choice(len(small), genomes // 25)].any(axis=0)
    trait = pd.Series((cause ^ (rng.random(genomes) < 0.02)) * 1, tree.tips, name="resistant")
    trait.rename_axis("organism").to_csv(folder / "traits.csv")
    positions = np.sort(rng.choice(GENOME_LENGTH, variants, replace=False))
    columns = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
    header = "##fileformat=VCFv4.2\n##contig=<ID=chr>\n"
    header += '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    cells = np.full(2 * genomes, ord("\t"), np.uint8)
    cells[-1] = ord("\n")
    with (
        (folder / "calls.vcf.gz").open("wb") as file,
        subprocess.Popen(["bgzip", "-l", "1"], stdin=subprocess.PIPE, stdout=file) as bgzip,
    ):
        bgzip.stdin.write((header + "\t".join([*columns, *tree.tips]) + "\n").encode())
        for i, position in enumerate(positions.tolist()):
            is_cause = i == variants // 2
            cells[::2] = ord("0") + (cause if is_cause else clades[rng.integers(len(clades))])
            if i % 10 == 1:
                cells[2 * rng.integers(genomes, size=genomes // 100)] = ord(".")
            alt = "ACGT"["ACGT".index(genome[position]) - 1]
            fixed = f"chr\t{position + 1}\t.\t{genome[position]}\t{alt}\t.\t.\t.\tGT\t"
            bgzip.stdin.write(fixed.encode() + cells.tobytes())
    print(f"The cause is at {positions[variants // 2] + 1}, in {cause.sum()} genomes.")


def million(opened: Workspace, genomes: int, variants: int) -> None:
    """Load the simulated variants, and explain the trait with no tree."""
    write_simulated(opened.folder, genomes, variants)
    load = ("load", "variants", "calls.vcf.gz", "--reference", "reference.gff")
    opened.run(*load, label=f"load variants, {variants:,} in {genomes:,} genomes")
    opened.run("load", "traits", "traits.csv", label="load traits")
    print(opened.run("explain", "--trait", "resistant", label="explain"))


def main() -> None:
    """Run the parts that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("program", type=Path)
    parser.add_argument("--parts", nargs="+", default=["gemma", "million"])
    parser.add_argument("--genomes", type=int, default=GENOMES)
    parser.add_argument("--variants", type=int, default=VARIANTS)
    given = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as compiled:
        with workspace("compiling", given.program, Path(compiled)) as opened:
            million(opened, 300, 3000)
            opened.run("modules", "--trait", "resistant")
        if "gemma" in given.parts:
            with workspace("gonococci", given.program, Path(compiled)) as opened:
                beside_gemma(opened, given.data.resolve() / "variants/gonococcus-gisp")
        if "million" in given.parts:
            with workspace("simulated", given.program, Path(compiled)) as opened:
                million(opened, given.genomes, given.variants)


if __name__ == "__main__":
    main()
