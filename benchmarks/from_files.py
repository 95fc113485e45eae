"""Time the way from files to an answer, beside another installed version and Scoary2.

    python -m benchmarks.from_files DATA_FOLDER PROGRAM [PROGRAM ...] [--scoary PROGRAM]
                                    [--parts demo pangenome cog huge answers analyse]

Each PROGRAM is an installed `phylomotif`; the last three parts take the first. Each begins in an
empty folder, and `demo`, `pangenome` and the first `analyse` also with no compiled code. Neo4j's
jars are downloaded beforehand.

Memory is the peak resident size of Python and of Java, sampled every 0.2 s.
"""

import argparse
import gzip
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.scale import GB, write_pangenome

PARTS = ("demo", "pangenome", "cog", "huge", "answers", "analyse")
SCOARY_SECONDS = 900


@dataclass
class Workspace:
    """Commands of one program in one folder. `total` adds up their seconds."""

    program: Path
    folder: Path
    compiled: Path
    total: float = 0.0

    def run(self, *arguments: object, label: str = "") -> str:
        """Print a row for a command if it has a `label`, and give what it wrote to stdout."""
        process = subprocess.Popen(
            list(map(str, [self.program, *arguments])),
            cwd=self.folder,
            env={**os.environ, "NUMBA_CACHE_DIR": str(self.compiled)},
            stdout=(out := (self.folder / "stdout").open("w")),
            stderr=subprocess.PIPE,
            text=True,
        )
        began, peaks = time.perf_counter(), [0, 0]
        threading.Thread(target=self._watch, args=(process, peaks), daemon=True).start()
        notices = [(time.perf_counter() - began, line) for line in process.stderr]
        assert process.wait() == 0, notices
        seconds = time.perf_counter() - began
        out.close()
        if label:
            self.total += seconds
            read = max(
                (f"{at:.2f}" for at, line in notices if "Organisms used" in line), default=""
            )
            memory = " | ".join(f"{peak / GB:.2f}" for peak in peaks)
            print(f"| {label} | {seconds:.1f} | {read} | {memory} |", flush=True)
        return (self.folder / "stdout").read_text()

    def _watch(self, process: subprocess.Popen[str], peaks: list[int]) -> None:
        java, turn = [], 0
        while process.poll() is None:
            with suppress(psutil.Error):
                if (turn := turn + 1) % 5 == 1:
                    every = psutil.process_iter(["name", "cwd"])
                    java = [p for p in every if p.info["name"] == "java" and self._holds(p)]
                peaks[0] = max(peaks[0], psutil.Process(process.pid).memory_info().rss)
                peaks[1] = max(peaks[1], sum(each.memory_info().rss for each in java))
            time.sleep(0.2)

    def _holds(self, process: psutil.Process) -> bool:
        return Path(process.info["cwd"] or "/").is_relative_to(self.folder)


def wait_for_quiet() -> None:
    """Let an earlier part's compiling in the background end."""
    while psutil.cpu_percent(4) > 10:
        pass


@contextmanager
def workspace(title: str, program: Path, compiled: Path) -> Iterator[Workspace]:
    print(f"\n| {title}: {program} | s | before computing | Python GB | Java GB |\n{'|---' * 5}|")
    wait_for_quiet()
    with tempfile.TemporaryDirectory() as folder:
        opened = Workspace(program, Path(folder), compiled)
        try:
            yield opened
            print(f"| all | {opened.total:.1f} | | | |", flush=True)
        finally:
            for made in Path(folder).glob("phylomotif-*"):
                opened.run("--workspace", made, "db", "stop")


def pangenome(opened: Workspace, folder: Path) -> None:
    opened.run("load", "profiles", folder / "genes.Rtab.gz", label="load profiles")
    opened.run("load", "traits", folder / "traits.tsv", label="load traits")
    for trait in pd.read_csv(folder / "traits.tsv", sep="\t", index_col=0):
        opened.run("modules", "--trait", trait, label=f"modules, {trait}")


def cog(opened: Workspace, folder: Path) -> None:
    opened.run("load", "genes", folder / "genes", label="load genes")
    opened.run("load", "families", folder / "cog-20.def.tab.gz")
    opened.run("load", "traits", folder / "traits.tsv")
    for command in (
        ("modules", "--trait", "motile"),
        ("pairs",),
        ("extend", "--organism", "GCF_000005845.2"),
    ):
        for when in ("first", "repeated"):
            opened.run(*command, label=f"{command[0]}, {when}")


def resistance(opened: Workspace, folder: Path) -> None:
    """The matrix misses some causes, so the resistance genes are added as rows."""
    with (
        gzip.open(folder / "genes.Rtab.gz") as genes,
        (opened.folder / "all.Rtab").open("wb") as both,
    ):
        shutil.copyfileobj(genes, both)
        header, rows = gzip.decompress((folder / "resistance-genes.Rtab.gz").read_bytes()).split(
            b"\n", 1
        )
        genes.seek(0)
        assert genes.readline().split()[1:] == header.split()[1:]
        both.write(rows)
    opened.run("load", "profiles", "all.Rtab", "--merge-repeats")
    opened.run("load", "traits", folder / "traits.tsv")
    for command in ("explain", "predict"):
        print(opened.run(command, "--trait", "ampicillin", label=command)[:2000])


def many_traits(opened: Workspace, data: Path) -> None:
    opened.run("load", "profiles", data / "cog2020/counts.tsv.gz")
    opened.run("load", "tree", data / "cog2020/tree-wol.nwk")
    opened.run("load", "traits", data / "traits/traits.tsv")
    opened.run("replacements", label="replacements")
    opened.run("triplets", label="triplets")
    opened.run("modules", "--all-traits", label="modules --all-traits")


def analyse(opened: Workspace, folder: Path) -> None:
    mills, norm = folder / "ecoli-mills", folder / "ecoli-norm"
    for label, data, inputs, out in (
        ("ecoli-mills, first after an install", mills, ["amrfinder.tsv.gz"], "first"),
        ("ecoli-mills", mills, ["amrfinder.tsv.gz"], "mills"),
        ("ecoli-mills, repeated", mills, ["amrfinder.tsv.gz"], "mills"),
        ("ecoli-norm", norm, ["genes.Rtab.gz", "resistance-genes.Rtab.gz"], "norm"),
    ):
        sheets = "--traits", data / "traits.tsv", "--metadata", data / "metadata.tsv"
        opened.run("analyse", *(data / name for name in inputs), *sheets, "--out", out, label=label)
    time_report(opened.folder / "norm/report.html")


def time_report(path: Path) -> None:
    """Until its tables stand in Chromium, and until a search and a system's map do."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        print(f"| the report has {path.stat().st_size / 1e6:.1f} MB | | | | |")
        for label, act, shown in (
            ("opening it", lambda: page.goto(path.as_uri()), ".listing"),
            ("a search", lambda: page.get_by_label("Search").fill("bla"), "#view .listing"),
            ("a map", lambda: page.locator("#view a[href*=result]").first.click(), "g.ytick"),
        ):
            began = time.perf_counter()
            act()
            page.locator(shown).first.wait_for()
            print(f"| {label} | {time.perf_counter() - began:.2f} | | | |", flush=True)


def huge(opened: Workspace, size: int = 20_000) -> None:
    """The trait follows one family, but for a random twentieth of the genomes."""
    genomes, present = write_pangenome(opened.folder / "genes.Rtab", size, size)
    cause, entries = np.abs(present.mean(axis=1) - 0.3).argmin(), present.sum()
    trait = present[cause] ^ (np.random.default_rng(0).random(size) < 0.05)
    del present
    pd.DataFrame({"organism": genomes, "planted": trait}).to_csv(
        opened.folder / "t.csv", index=False
    )
    opened.run("load", "profiles", "genes.Rtab", label=f"load {entries:,} entries")
    opened.run("load", "traits", "t.csv", label="load traits")
    opened.run("modules", "--trait", "planted", "--out", "found.tsv", label="modules")
    assert pd.read_csv(opened.folder / "found.tsv", sep="\t")["families"][0] == f"group{cause}"


def scoary(program: Path, folder: Path) -> None:
    """All traits with Scoary2's defaults, on two cores. It reads no compressed file."""
    with tempfile.TemporaryDirectory() as name:
        with gzip.open(folder / "genes.Rtab.gz") as packed, Path(name, "genes").open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        command = [program, "--genes", "genes", "--gene-data-type", "gene-count:\t"]
        command += ["--traits", folder / "traits.tsv", "--trait-data-type", "binary:\t"]
        command += ["--outdir", "out", "--n-cpus", "2"]
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=name, start_new_session=True)
        try:
            code = process.wait(SCOARY_SECONDS)
            print(f"Scoary2 ended with code {code} after {time.perf_counter() - began:.0f} s.")
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, 9)
            print(f"Scoary2 had not finished after {SCOARY_SECONDS} s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=lambda path: Path(path).resolve())
    parser.add_argument("programs", type=lambda path: Path(path).absolute(), nargs="+")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--scoary", type=lambda path: Path(path).absolute())
    given = parser.parse_args()
    norm = given.data / "pangenomes/ecoli-norm"
    for program in given.programs:
        subprocess.run([program, "db", "install"], check=True, capture_output=True)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            compiled = Path(name, "demo")
            if "demo" in given.parts:
                with workspace("demo", program, compiled) as opened:
                    opened.run("demo", label="demo")
            if "pangenome" in given.parts:
                with workspace("ecoli-norm", program, Path(name, "pangenome")) as opened:
                    pangenome(opened, norm)
            if "cog" in given.parts:
                with workspace("COG 2020", program, compiled) as opened:
                    cog(opened, given.data / "cog2020")
            if "huge" in given.parts and program == given.programs[0]:
                with workspace("20,000 by 20,000", program, compiled) as opened:
                    huge(opened)
            if "answers" in given.parts and program == given.programs[0]:
                with workspace("ecoli-norm with resistance genes", program, compiled) as opened:
                    resistance(opened, norm)
                with workspace("83 traits", program, compiled) as opened:
                    many_traits(opened, given.data)
            if "analyse" in given.parts and program == given.programs[0]:
                with workspace("one command", program, Path(name, "analyse")) as opened:
                    analyse(opened, given.data / "pangenomes")
    if given.scoary:
        scoary(given.scoary, norm)


if __name__ == "__main__":
    main()
