"""Time every command, and the functions that need no server, on simulated studies of three sizes.

    python -m benchmarks.survey [--sizes 40x100 400x400 4000x400]

A size is genomes by operons, and an operon has 1.5 families. The server is up and the code is
compiled beforehand. Commands run as processes, so their times include starting Python. The table
lists the slowest first.
"""

import argparse
import logging
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import phylomotif as pm
from benchmarks.scale import GB, measured
from phylomotif.api.demo import write_input_files
from phylomotif.api.demo_study import SimulatedStudy, simulate_study
from phylomotif.study.datasets import read_dataset
from phylomotif.study.selection import Selection


def commands(simulated: SimulatedStudy) -> list[str]:
    carrier = simulated.tree.tips[simulated.motile.argmax()]
    return [
        "load genes genes",
        "load organisms organisms.tsv",
        "load families families.tsv",
        "load traits traits.tsv",
        "load tree tree.nwk",
        "load genes genes --replace",
        "modules --trait motile --test paper",
        "modules --trait motile --tree inferred --ranking all.tsv",
        "modules --trait motile --out modules.tsv",
        "export --out modules",
        "explain --trait resistant",
        "predict --trait resistant",
        f"extend --family motA --family motB --organism {carrier}",
        "sweep --trait motile --known known.txt",
        "pairs --out pairs.tsv",
        "export --out pairs",
        "evaluate --out evaluation",
        "replacements",
        "triplets --test paper",
        "triplets --out triplets.tsv",
        "export --out triplets",
        "report --out report.html",
        "query family --param family=motA",
        "query uncharacterised",
        "runs",
        "db backup study.backup",
    ]


def survey(genomes: int, operons: int) -> Iterator[tuple[str, float, float]]:
    """Each command or function with its seconds, and each command with its peak GB."""
    simulated = simulate_study(organisms=genomes, operons=operons, seed=genomes)
    with tempfile.TemporaryDirectory() as name, pm.Study(Path(name, "study"), create=True) as study:
        write_input_files(simulated, Path(name))
        Path(name, "known.txt").write_text("motA\nmotB\n")
        study.db.ping()
        try:
            for command in commands(simulated):
                seconds, _, peaks = measured(study, command.split(), name)
                yield command, seconds, peaks[0] / GB
            study.close()
            profiles = read_dataset(study, Selection()).profiles
        finally:
            pm.stop_server(study)
    trait = pd.Series(simulated.motile, simulated.tree.tips)
    for call in (
        partial(pm.find_modules, profiles, trait),
        partial(pm.find_pairs, profiles),
        partial(pm.find_triplets, profiles),
    ):
        began = time.perf_counter()
        call(runner=pm.Threads(2))
        yield f"{call.func.__name__}()", time.perf_counter() - began, float("nan")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["40x100", "400x400", "4000x400"])
    logging.disable()
    columns: dict[str, dict[str, float]] = {}
    for size in parser.parse_args().sizes:
        for what, seconds, peak in survey(*map(int, size.split("x"))):
            print(f"{size:10} {what:60} {seconds:6.1f} s {peak:5.2f} GB", flush=True)
            columns.setdefault(size, {})[what] = seconds
    table = pd.DataFrame(columns)
    print(table.loc[table.max(axis=1).sort_values().index[::-1]].round(1).to_string())


if __name__ == "__main__":
    main()
