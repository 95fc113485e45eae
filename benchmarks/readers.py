"""CPU time and peak memory of each reader, on generated files of a usual size and ten times that.

    python -m benchmarks.readers                     every reader, at 1x and 10x
    python -m benchmarks.readers mappings            one reader; 10x is 20 million rows
    python -m benchmarks.readers --data DIR tables   also the gene tables in DIR/cog2020/genes

Each reading runs in a process of its own. Its time leaves out the imports; its memory does not.
"""

import argparse
import gzip
import multiprocessing
import re
import resource
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from phylomotif.loaders.annotations.families import read_families
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.genomes.file_search import find_gene_files
from phylomotif.loaders.genomes.genome_files import choose_genome_files
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.matrices.read_profiles import read_profiles
from phylomotif.loaders.networks.family_links import read_family_links
from phylomotif.loaders.networks.string import find_files, read_string
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.traits.read_traits import read_traits
from validation import sequences

GENES = range(4000)


def write(path: Path, header: str, lines: Iterable[str]) -> None:
    opener = gzip.open(path, "wt", compresslevel=1) if path.suffix == ".gz" else path.open("w")  # noqa: SIM115
    with opener as file:
        file.writelines(f"{line}\n" for line in chain(filter(None, [header]), lines))


def cog(i: int) -> str:
    return f"COG{i * 7 % 4877:04}"


def tables(folder: Path, scale: int) -> str:
    for j in range(30 * scale):
        rows = (f"o{j}_{i}\tchr\t{i}\t{cog(i + j)}" for i in GENES)
        write(folder / f"o{j}.tsv.gz", "gene\tcontig\tposition\tfamilies", rows)
    return f"{30 * scale} genomes"


def gff(folder: Path, scale: int) -> str:
    for j in range(10 * scale):
        rows = (
            f"chr\ttool\tCDS\t{i * 999 + 1}\t{i * 999 + 900}\t.\t+\t0\tID=o{j}_{i};"
            f"locus_tag=o{j}_{i};product=protein {i};db_xref=COG:{cog(i)}"
            for i in GENES
        )
        write(folder / f"o{j}.gff", "##gff-version 3", rows)
    return f"{10 * scale} genomes"


def eggnog(folder: Path, scale: int) -> str:
    for j in range(10 * scale):
        rows = (f"o{j}_{i}\t1.x\t{cog(i)}@1|root,1T{i}@2|Bacteria\tprotein {i}" for i in GENES)
        header = "#query\tseed_ortholog\teggNOG_OGs\tDescription"
        write(folder / f"o{j}.emapper.annotations", header, rows)
    return gff(folder, scale)


def ptt(folder: Path, scale: int) -> str:
    for j in range(10 * scale):
        rows = (f"{i * 999}..{i * 999 + 900}\t+\t299\t{i}\t-\tb{i}\t-\t{cog(i)}E\tx" for i in GENES)
        write(folder / f"o{j}.ptt", f"Title\n{len(GENES)} proteins\nLocation\tStrand\t", rows)
    return f"{10 * scale} genomes"


def cog_csv(folder: Path, scale: int) -> str:
    rows = (
        f"o{j}_{i},GCF_{j}.1,WP_1.1,99,1-99,99,{cog(i)},{cog(i)},0,50,1e-9,99,1-99"
        for i in GENES
        for j in range(30 * scale)
    )
    write(folder / "cog-20.cog.csv", "", rows)
    return f"{30 * scale} genomes"


def panaroo(folder: Path, scale: int) -> str:
    genomes = range(10 * scale)
    header = "Gene,Non-unique Gene name,Annotation," + ",".join(f"o{j}" for j in genomes)
    rows = (f"group_{i},,x," + ",".join(f"o{j}_{i}" for j in genomes) for i in GENES)
    write(folder / "table", header, rows)
    return gff(folder, scale)


def roary(folder: Path, scale: int) -> str:
    genomes = range(100 * scale)
    header = "Gene,Non-unique Gene name,No. isolates," + ",".join(f"o{j}" for j in genomes)
    rows = (f'"group_{i}","","1",' + ",".join(f'"o{j}_{i}"' for j in genomes) for i in GENES)
    write(folder / "table", header, rows)
    return f"{len(GENES):,} x {len(genomes):,}"


def matrix(folder: Path, scale: int) -> str:
    rng, organisms = np.random.default_rng(0), 500 * scale
    patterns = ["\t".join(map(str, row)) for row in rng.integers(0, 3, (100, organisms))]
    header = "Gene\t" + "\t".join(f"o{j}" for j in range(organisms))
    write(folder / "table", header, (f"f{i}\t{patterns[i % 100]}" for i in range(20_000)))
    return f"20,000 x {organisms:,}"


def long(folder: Path, scale: int) -> str:
    rows = (f"{cog(i)}\to{j}\t1" for j in range(50 * scale) for i in GENES)
    write(folder / "table", "family\torganism\tcount", rows)
    return f"{50 * scale * len(GENES):,} rows"


def blast(folder: Path, scale: int) -> str:
    for j in range(30 * scale):
        rows = (f"q{i}\ts{i}\t50\t99\t0\t0\t1\t99\t1\t99\t1e-{i % 9}\t50" for i in GENES)
        write(folder / f"o{j}.tsv", "", rows)
    return f"{30 * scale} genomes"


def amrfinder(folder: Path, scale: int) -> str:
    rows = (
        f"o{j}\tc\tbla{(i + j) % 900}\tx\tEXACTX" for j in range(3000 * scale) for i in range(30)
    )
    write(folder / "table", "Name\tContig id\tElement symbol\tElement name\tMethod", rows)
    return f"{3000 * scale:,} genomes"


def abricate(folder: Path, scale: int) -> str:
    for j in range(300 * scale):
        rows = (f"o{j}.fna\tc\tbla{(i + j) % 900}\tx" for i in range(30))
        write(folder / f"o{j}.tab", "#FILE\tSEQUENCE\tGENE\tPRODUCT", rows)
    return f"{300 * scale:,} files"


def abricate_summary(folder: Path, scale: int) -> str:
    cells = "\t".join("." if i % 9 else "99.50" for i in range(500))
    header = "#FILE\tNUM_FOUND\t" + "\t".join(f"bla{i}" for i in range(500))
    write(folder / "table", header, (f"o{j}.tab\t56\t{cells}" for j in range(2000 * scale)))
    return f"{2000 * scale:,} genomes"


def anvio(folder: Path, scale: int) -> str:
    rows = (f"{i}\tGC_{i}\to{j}\tK1\tprotein {i}" for i in GENES for j in range(25 * scale))
    write(folder / "table", "unique_id\tgene_cluster_id\tgenome_name\tKOfam_ACC\tKOfam", rows)
    return f"{25 * scale} genomes"


def gene_lists(header: str, start: str) -> Callable[[Path, int], str]:
    def table(folder: Path, scale: int) -> str:
        genomes = range(100 * scale)
        rows = (start.format(i) + "".join(f"\to{j}_{i}" for j in genomes) for i in GENES)
        write(folder / "table", header + "".join(f"\to{j}" for j in genomes), rows)
        return f"{len(GENES):,} x {len(genomes):,}"

    return table


def coinfinder(folder: Path, scale: int) -> str:
    write(folder / "table", "", (f"{cog(i)}\to{j}" for j in range(50 * scale) for i in GENES))
    return f"{50 * scale * len(GENES):,} rows"


def clusters(folder: Path, scale: int) -> str:
    write(folder / "table", "", (f"o0_{i}\to{j}_{i}" for i in GENES for j in range(10 * scale)))
    return gff(folder, scale)


def kofam(folder: Path, scale: int) -> str:
    for j in range(10 * scale):
        rows = (f"{'*' * (i % 2)}\to{j}_{i // 2}\tK{i:05}\t99\t99\t1e-9\tx" for i in range(8000))
        write(
            folder / f"o{j}.tsv", "#\tgene name\tKO\tthrshld\tscore\tE-value\tKO definition", rows
        )
    return f"{10 * scale} genomes"


def dram(folder: Path, scale: int) -> str:
    rows = (f"o{j}_{i}\to{j}\tc\t{i}\tK{i:05}" for j in range(20 * scale) for i in GENES)
    write(folder / "annotations.tsv", "\tfasta\tscaffold\tgene_position\tko_id", rows)
    return f"{20 * scale} genomes"


def with_sequences(ending: str) -> Callable[[Path, int], str]:
    """One genome of 400 genes, or of 4,000."""

    def genome(folder: Path, scale: int) -> str:
        own = sequences.proteins(400 * scale, length=300)
        bases, places = sequences.contig(own)
        features = [
            (f"{start}..{end}", {"locus_tag": f"t{start}", "translation": protein})
            for (start, end, _), protein in zip(places, own, strict=True)
        ]
        rows = "".join(f"c\tx\tCDS\t{a}\t{b}\t.\t{way}\t0\tID=t{a}\n" for a, b, way in places)
        texts = {
            "gbk": sequences.genbank(bases, features),
            "faa": sequences.fasta({f"t{i} protein": protein for i, protein in enumerate(own)}),
            "fna": sequences.fasta({"c": bases}),
            "gff": f"{rows}##FASTA\n{sequences.fasta({'c': bases})}",
        }
        (folder / f"o.{ending}").write_text(texts[ending])
        return f"{len(own):,} genes"

    return genome


def string_links(folder: Path, species: Iterable[int], partners: int) -> None:
    for taxid in species:
        rows = (
            f"{taxid}.b{i} {taxid}.b{(i + k) % len(GENES)} {150 + i * k % 850}"
            for i in GENES
            for k in range(1, partners + 1)
        )
        header = "protein1 protein2 combined_score"
        write(folder / f"{taxid}.protein.links.v12.0.txt.gz", header, rows)


def string(folder: Path, scale: int) -> str:
    string_links(folder, range(1, scale + 1), 250)
    return f"{scale * 250 * len(GENES):,} rows"


def mappings(folder: Path, scale: int) -> str:
    """One species in fifty has links, and is kept."""
    species = range(1, 500 * scale + 1)
    string_links(folder, species[::50], 1)
    block = "\n".join(f"@.b{i}\t1\t299\t{cog(i)}\tA protein of some function." for i in GENES)
    header = "#protein\tstart_position\tend_position\torthologous_group\tprotein_annotation"
    rows = (block.replace("@", str(taxid)) for taxid in species)
    write(folder / "COG.mappings.v12.0.txt.gz", header, rows)
    return f"{len(species) * len(GENES):,} rows"


def family_links(folder: Path, scale: int) -> str:
    rows = (f"{cog(i)} {cog(i + k)} {150 + i * k % 850}" for i in GENES for k in range(50 * scale))
    write(folder / "table", "group1 group2 combined_score", rows)
    return f"{50 * scale * len(GENES):,} rows"


def sheet(folder: Path, scale: int) -> str:
    rows = (f"o{j}\tName {j}\t{j}\t{j % 2}" for j in range(10_000 * scale))
    write(folder / "table", "id\tname\ttaxid\tmotile", rows)
    return f"{10_000 * scale:,} rows"


def tree(folder: Path, scale: int) -> str:
    clades = [f"o{j}:1" for j in range(5000 * scale)]
    while len(clades) > 1:
        clades = [f"({','.join(clades[i : i + 2])}):1" for i in range(0, len(clades), 2)]
    write(folder / "table", "", [f"{clades[0]};"])
    return f"{5000 * scale:,} tips"


def nexus(folder: Path, scale: int) -> str:
    size = tree(folder, scale)
    newick = (folder / "table").read_text()
    write(folder / "table", "#NEXUS\nbegin trees;", [f"tree one = {newick}end;"])
    return size


def proteins_in(folder: Source) -> None:
    for own in choose_genome_files(find_gene_files([folder], None)[0], str).values():
        own.read("o", "cog", with_sequences=True)


def genomes_in(folder: Source) -> None:
    read_genomes([folder])


def species_in(folder: Source) -> None:
    files = find_files([folder])
    deque(read_string(files, files.taxids), maxlen=0)


def on_table(read: Callable[[Source], object]) -> Callable[[Source], object]:
    return lambda folder: read(folder.with_path(folder.path / "table"))


CASES = {
    "tables": (tables, genomes_in),
    "gff": (gff, genomes_in),
    "eggnog": (eggnog, genomes_in),
    "ptt": (ptt, genomes_in),
    "cog-csv": (cog_csv, genomes_in),
    "panaroo": (panaroo, lambda at: read_genomes([at], families=at.at(at.path / "table"))),
    "clusters": (clusters, lambda at: read_genomes([at], families=at.at(at.path / "table"))),
    "kofam": (kofam, genomes_in),
    "dram": (dram, genomes_in),
    "genbank": (with_sequences("gbk"), proteins_in),
    "proteins": (with_sequences("faa"), proteins_in),
    "assembly": (with_sequences("fna"), proteins_in),
    "gff-dna": (with_sequences("gff"), proteins_in),
    "amrfinder": (amrfinder, on_table(read_profiles)),
    "abricate": (abricate, read_profiles),
    "abricate-summary": (abricate_summary, on_table(read_profiles)),
    "anvio": (anvio, on_table(read_profiles)),
    "pirate": (gene_lists("allele_name\tgene_family", "g{0}_1\tg{0}"), on_table(read_profiles)),
    "proteinortho": (
        gene_lists("# Species\tGenes\tAlg.-Conn.", "9\t9\t1"),
        on_table(read_profiles),
    ),
    "coinfinder": (coinfinder, on_table(read_profiles)),
    "roary": (roary, on_table(read_profiles)),
    "matrix": (matrix, on_table(read_profiles)),
    "long": (long, on_table(read_profiles)),
    "blast": (blast, lambda folder: read_blast([folder])),
    "string": (string, species_in),
    "mappings": (mappings, species_in),
    "family-links": (family_links, on_table(read_family_links)),
    "traits": (sheet, on_table(lambda source: read_traits(source, columns=["motile"]))),
    "organisms": (sheet, on_table(read_organisms)),
    "families": (sheet, on_table(read_families)),
    "tree": (tree, on_table(read_tree)),
    "nexus": (nexus, on_table(read_tree)),
}


def measure(case: str, folder: Path) -> tuple[float, float]:
    began = time.process_time()
    CASES[case][1](Source(folder))
    seconds = time.process_time() - began
    if sys.platform == "darwin":
        return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, ru_maxrss would include the parent's peak.
    return seconds, int(
        re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]
    ) / 1024


def report(case: str, size: str, folder: Path) -> None:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        seconds, megabytes = pool.apply(measure, (case, folder))
    print(f"| {case} | {size} | {seconds:.2f} | {megabytes:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("readers", nargs="*", help=f"any of: {', '.join(CASES)}")
    parser.add_argument("--data", type=Path, help="a folder that holds cog2020/genes")
    arguments = parser.parse_args()
    if unknown := set(arguments.readers) - set(CASES):
        parser.error(f"no such reader: {', '.join(unknown)}")
    print("| reader | input | CPU seconds | peak MB |\n|---|---|---|---|")
    for case in arguments.readers or CASES:
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                report(case, CASES[case][0](Path(folder), scale), Path(folder))
    if arguments.data:
        report("tables", "COG 2020", arguments.data / "cog2020/genes")


if __name__ == "__main__":
    main()
