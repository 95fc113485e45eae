"""Time whole commands, with the peak memory of Python and of Neo4j, at two sizes.

    python -m benchmarks.scale COG_FOLDER [--parts 1x 10x cohorts peers pangenome]

1x is the 141 genomes of motility-141 and 10x all 1,309, each in a new workspace with default
settings and an inferred tree. `cohorts` goes on in the 10x workspace. `pangenome` is 5,000
simulated genomes with 20,000 families. The server is up and the kernels are compiled beforehand.
Memory is the resident size, sampled every 30 ms.
"""

import argparse
import logging
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import phylomotif as pm
from phylomotif.cypher.cookbook import recipes
from phylomotif.descent.simulation import evolve, random_tree
from phylomotif.server import lifecycle
from phylomotif.study.datasets import read_dataset
from phylomotif.study.selection import Selection

PARTS = ("1x", "10x", "cohorts", "peers", "pangenome")
GB = 1 << 30


def measured(
    study: pm.Study, arguments: Sequence[object], folder: str | None = None
) -> tuple[float, list[tuple[float, str]], list[int]]:
    """Run one command. Give its seconds, its timed notices, and Python's and Java's peak bytes."""
    command = [sys.executable, "-m", "phylomotif", "--workspace", study.workspace.path, *arguments]
    began = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    watched = (psutil.Process(process.pid), lifecycle.running_server(study.workspace).process())
    peaks = [0, 0]

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                peaks[:] = map(max, peaks, (each.memory_info().rss for each in watched))
                time.sleep(0.03)

    threading.Thread(target=watch, daemon=True).start()
    notices = [(time.perf_counter() - began, line) for line in process.stderr]
    if process.wait():
        sys.exit("".join(line for _, line in notices))
    return time.perf_counter() - began, notices, peaks


def timed(study: pm.Study, label: str, *arguments: object, genes: int = 0) -> None:
    """Run one command and print a table row. Its notices mark where reading and writing lie."""
    total, notices, peaks = measured(study, arguments)
    said = "".join(line for _, line in notices)

    def moment(pattern: str) -> float | None:
        return next((at for at, line in notices if re.match(pattern, line)), None)

    read, writing = moment("Organisms used"), moment("Writing to Neo4j")
    phases = ["", "", ""]
    if read and writing:
        phases = [f"{x:.1f}" for x in (read, writing - read, moment("Stored the run") - writing)]
    found = re.search(r"Stored the run .* of ([\d,]+ results)", said)
    result = f"{genes / total:,.0f} genes/s" if genes else found[1] if found else ""
    if narrowed := re.search(r"(\d+) neighbourhoods were too dense", said):
        result += f", {narrowed[1]} narrowed"
    cells = (label, f"{total:.1f}", *phases, *(f"{peak / GB:.2f}" for peak in peaks), result)
    print("| " + " | ".join(cells) + " |", flush=True)


@contextmanager
def new_study(title: str) -> Iterator[pm.Study]:
    with tempfile.TemporaryDirectory() as folder, pm.Study(folder, create=True) as study:
        study.db.read("RETURN 1")
        print(f"\n| {title} | total s | read | compute | write | Python GB | Neo4j GB | |")
        print("|---" * 8 + "|")
        try:
            yield study
        finally:
            pm.stop_server(study)


def whole_product(study: pm.Study, data: Path, cohort: Path | None) -> None:
    counts = pd.read_csv(data / "counts.tsv.gz", sep="\t", index_col=0, nrows=0)
    organisms = cohort.read_text().split() if cohort else counts.columns
    genes = sum(len(pd.read_csv(data / f"genes/{o}.tsv.gz", sep="\t")) for o in organisms)
    chosen = ("--organisms", cohort) if cohort else ()
    timed(study, f"load {genes:,} genes", "load", "genes", data / "genes", *chosen, genes=genes)
    pm.load_families(study, data / "cog-20.def.tab.gz")
    pm.load_traits(study, data / "traits.tsv")
    began = time.perf_counter()
    read_dataset(study, Selection(needs_network=True))
    seconds = time.perf_counter() - began
    print(f"| read all networks | {seconds:.1f} | | | | | | {genes / seconds:,.0f} genes/s |")
    timed(study, "modules --test paper", "modules", "--trait", "motile", "--test", "paper")
    timed(study, "modules", "modules", "--trait", "motile")
    timed(study, "pairs", "pairs")
    timed(study, "pairs --out", "pairs", "--out", study.scratch / "pairs.tsv")
    timed(study, "triplets", "triplets")
    timed(study, "triplets --out", "triplets", "--out", study.scratch / "triplets.tsv")
    timed(study, "report", "report", "--out", study.scratch / "report.html")


def cohorts(study: pm.Study, data: Path) -> None:
    """The named cohorts, in a study that holds all genomes."""
    pm.load_organisms(study, data / "organisms.tsv")
    pm.load_tree(study, data / "tree-wol.nwk")
    pm.load_family_links(study, data / "family-links.txt.gz", min_score=800)

    def modules(cohort: str, trait: str, *options: str, network: str = "neighbourhood") -> None:
        chosen = ("--trait", trait, "--organisms", data / f"cohorts/{cohort}.txt")
        label = " ".join((f"{cohort}, {network}: modules", *options))
        timed(study, label, "modules", *chosen, "--network", network, *options)

    paper = ("--test", "paper")
    for cohort in ("motility-17", "motility-141", "motility-487"):
        modules(cohort, "motile", *paper)
    modules("oxygen-495", "aerobic", *paper)
    modules("motility-141", "motile", *paper, "--support", "partial")
    for cohort in ("motility-141", "motility-487"):
        modules(cohort, "motile", *paper, network="family-links")
        modules(cohort, "motile", network="family-links")
    modules("oxygen-495", "aerobic")
    modules("motility-487", "motile")
    e_coli = "GCF_000005845.2"
    timed(study, "extend in E. coli", "extend", "--organism", e_coli, "--network", "family-links")
    run, report = pm.list_runs(study)["id"].iloc[-2], study.scratch / "report.html"
    timed(study, "report on motility-487", "report", "--run", run, "--out", report)
    print(f"\nThat report has {report.stat().st_size / 1e6:.1f} MB.")
    examples = {
        "family": "FlgB",
        "trait": "motile",
        "organism": e_coli,
        "pathway": "biosynthesis",
        "first": run,
        "second": "modules-1",
    }
    seconds = {}
    for name, recipe in recipes().items():
        given = {key: examples[key] for key in recipe.parameters if key not in recipe.defaults}
        for _ in ("cold", "warm"):
            began = time.perf_counter()
            pm.query(study, name, given)
            seconds[name] = time.perf_counter() - began
    slowest = max(seconds, key=seconds.get)
    print(f"The slowest warm cookbook query is {slowest}: {seconds[slowest]:.2f} s.", flush=True)


def write_pangenome(
    matrix: Path, genomes: int, families: int
) -> tuple[tuple[str, ...], np.ndarray]:
    """A tenth of the families are core, and a genome has a fifth of them all."""
    rng = np.random.default_rng(0)
    tree = random_tree(tuple(f"genome{j}" for j in range(genomes)), rng)
    prevalence = np.where(np.arange(families) < families // 10, 0.99, rng.beta(0.5, 3.95, families))
    present = evolve(tree, prevalence, 2000 * prevalence * (1 - prevalence) + 5, rng)
    cells = np.full((genomes, 2), ord("\t"), np.uint8)
    with matrix.open("wb") as file:
        file.write("\t".join(["Gene", *tree.tips]).encode() + b"\n")
        for i, row in enumerate(present):
            cells[:, 1] = row + ord("0")
            file.write(b"group%d%s\n" % (i, cells.tobytes()))
    return tree.tips, present


def pangenome(study: pm.Study) -> None:
    matrix = study.scratch / "pangenome.Rtab"
    genes = int(write_pangenome(matrix, 5000, 20_000)[1].sum())
    timed(study, f"load {genes:,} entries", "load", "profiles", matrix, genes=genes)
    timed(study, "pairs", "pairs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--corgias", help="the program, if not on the PATH")
    arguments = parser.parse_args()
    logging.disable()
    data, parts = arguments.data, arguments.parts
    with new_study("warming up") as study:
        timed(study, "demo, with any compiling", "demo")
        pm.modules(study, "motile", pm.Options(support="partial"), tree="inferred")
        pm.pairs(study, tree="inferred")
        pm.extend(study, pm.query(study, "module-carriers").loc[0, "organism"])
    if "1x" in parts:
        with new_study("141 genomes") as study:
            whole_product(study, data, data / "cohorts/motility-141.txt")
    if "10x" in parts or "cohorts" in parts:
        with new_study("1,309 genomes") as study:
            whole_product(study, data, None)
            if "cohorts" in parts:
                cohorts(study, data)
    if "peers" in parts:
        for peer in (
            ("benchmarks.modules", data),
            (
                "benchmarks.pairs",
                data,
                *(("--corgias", arguments.corgias) if arguments.corgias else ()),
            ),
            ("benchmarks.triplets", data),
        ):
            subprocess.run([sys.executable, "-m", *map(str, peer)], check=True)
    if "pangenome" in parts:
        with new_study("5,000 simulated genomes") as study:
            pangenome(study)


if __name__ == "__main__":
    main()
