"""Timing each method of `pairs` in memory, and comparing the default with CORGIAS.

    python -m benchmarks.pairs COG_FOLDER [--corgias PROGRAM] [--methods tree ...]

Times run from the profile matrix to a ranking of every pair, and leave out compilation. CORGIAS
0.1.0 installs on Python 3.12 as `corgias six 'polars<2'`.
"""

import argparse
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs.options import METHODS
from phylomotif.analysis.pairs.ranking import Ranking
from phylomotif.analysis.pairs.scoring import rank_pairs
from phylomotif.compute import budget
from phylomotif.compute.blocks import Threads
from phylomotif.data.dataset import Dataset
from phylomotif.data.newick import to_newick
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from validation.pairs_accuracy import average_precisions, pathway_annotations, read_cohort


def time_method(
    profiles: Profiles, tree: Tree, method: str, threads: int
) -> tuple[Ranking, dict[str, Any]]:
    """Time one method. Return its ranking, and its row of the printed table."""
    # A small run comes first, so that the code is compiled before the clock starts.
    small = profiles.of_organisms(profiles.organisms[:40]).take_rows(
        np.arange(len(profiles.families)) < 30
    )
    rank_pairs(Dataset(profiles=small, tree=tree), method=method).top()
    start, cpu = time.perf_counter(), time.process_time()
    ranking = rank_pairs(
        Dataset(profiles=profiles, tree=tree), method=method, runner=Threads(threads)
    )
    for _ in ranking.frames(None):
        pass
    times = {"seconds": time.perf_counter() - start, "cpu": time.process_time() - cpu}
    return ranking, {"method": method, "genomes": len(tree.tips), "pairs": len(ranking), **times}


def time_corgias(
    program: str, profiles: Profiles, tree: Tree, threads: int
) -> tuple[Ranking, dict[str, Any]]:
    """Time CORGIAS's co-transition test. Return its ranking by p-value, and its printed row."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        matrix = pd.DataFrame(profiles.present.T.astype(int), profiles.organisms, profiles.families)
        matrix.to_csv(folder / "profiles.csv", index_label="genome")
        (folder / "tree.nwk").write_text(to_newick(tree).replace("'", ""))
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        for step in (
            "profiling -og profiles.csv -t tree.nwk -o counts.csv",
            "stat -i counts.csv -o tests.csv",
        ):
            command = [program, *step.split(), "-m", "cotr", "-c", str(threads)]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        tests = pd.read_csv(folder / "tests.csv")
    families = pd.Index(profiles.families)
    scores = np.zeros((len(families), len(families)))
    a, b = families.get_indexer(tests["OG1"]), families.get_indexer(tests["OG2"])
    scores[a, b] = scores[b, a] = -np.log10(tests["pvalue"].clip(lower=1e-320))
    ranking = Ranking(profiles.families, scores[np.triu_indices(len(families), 1)], signed=False)
    times = {
        "seconds": seconds,
        "cpu": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
    }
    return ranking, {"method": "CORGIAS", "genomes": len(tree.tips), "pairs": len(tests), **times}


def table_rows(options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """Yield the times and the average precision of each method, on two cohorts of COG 2020."""
    for cohort in ("profiles-305", "profiles-985"):
        profiles, tree = read_cohort(options.folder, cohort)
        truth = {"all": pathway_annotations(options.folder, profiles)["all"]}
        results = (
            time_method(profiles, tree, method, options.threads) for method in options.methods
        )
        for ranking, row in results:
            yield row | {"average_precision": average_precisions(ranking, truth)["all"]}
    if not options.corgias:
        print("CORGIAS is not installed; --corgias names its program.", file=sys.stderr)
        return
    # CORGIAS gets only the families with a pathway, so the default also runs on just those.
    annotated = profiles.take_rows(np.isin(profiles.families, list(truth["all"])))
    for ranking, row in (
        time_method(annotated, tree, "tree", options.threads),
        time_corgias(options.corgias, annotated, tree, options.threads),
    ):
        yield row | {"average_precision": average_precisions(ranking, truth)["all"]}


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=budget.available_cores())
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corgias", default=shutil.which("corgias"))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    table = pd.DataFrame(table_rows(parser.parse_args()))
    table["pairs_per_second"] = (table["pairs"] / table["seconds"]).astype(int)
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    main()
