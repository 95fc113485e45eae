"""Kill the command or the server, or fill the disk, at random moments of many loads and runs.

    python -m benchmarks.faults --kills 50
    python -m benchmarks.faults --fills 10      # mounts a tmpfs, which takes root

tests/study/fault_injection.py injects the faults, and lists what is checked after each. A fifth of
the kills instead hit a load by the offline importer, which must leave the old study or the new one.
"""

import argparse
import random
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import nullcontext, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import phylomotif as pm
from phylomotif.cypher import schema
from tests.study import fault_injection
from tests.study.fault_injection import ORGANISM_CONTENTS, RUN_CONTENTS, Outcome, Trial


def kill_imports(folder: Path, kills: int, seed: int) -> Counter[Outcome]:
    """Kill imports into the demo's study: in turn the command alone, and with its children."""
    rng = random.Random(seed)
    original, workspace, matrix = folder / "old", folder / "bulk", folder / "matrix.tsv"
    with pm.Study(original, create=True) as study:
        pm.demo(study)
    old_contents = read_and_stop(original)
    # The matrix has 1.2 million entries, which is enough for the load to use the importer.
    present = np.random.default_rng(seed).random((3000, 800)) < 0.5
    families = [f"SIM{i + 1:04}" for i in range(len(present))]
    table = pd.DataFrame(present.astype(int), index=families).add_prefix("new")
    table.to_csv(matrix, sep="\t", index_label="family")
    load = ("load", "profiles", str(matrix), "--all-new")
    # The first import runs to its end, which gives these two.
    new_contents = seconds = None
    outcomes = Counter[Outcome]()
    while outcomes.total() < kills:
        shutil.copytree(original, workspace)
        process = fault_injection.start_command(workspace, load)
        assert any("Importing, while" in line for line in process.stderr)
        started = time.monotonic()
        command = psutil.Process(process.pid)
        # The kills are spread evenly over the import, the swap and the restart.
        delay = seconds * (outcomes.total() + rng.random()) / kills if seconds else None
        with suppress(subprocess.TimeoutExpired):
            process.wait(delay)
        was_hit = process.poll() is None
        target = "tree" if outcomes.total() % 2 else "command"
        if was_hit:
            children = command.children(recursive=True) if target == "tree" else []
            for victim in (command, *children):
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
        else:
            seconds = time.monotonic() - started
        process.communicate()
        contents = read_and_stop(workspace)
        new_contents = new_contents or contents
        assert contents in (old_contents, new_contents) and old_contents != new_contents
        assert not list(workspace.glob("neo4j/s[tu]*")), "a staging or successor folder is left"
        if was_hit:
            state = "the old study" if contents == old_contents else "the new one"
            outcomes[Outcome("import", target, state)] += 1
        shutil.rmtree(workspace)
    return outcomes


def read_and_stop(workspace: Path) -> list[object]:
    """Return a study's organisms, runs, indexes and constraints, and stop its server."""
    with pm.Study(workspace) as study:
        queries = (ORGANISM_CONTENTS, RUN_CONTENTS)
        contents = [sorted(map(tuple, study.db.read(query))) for query in queries]
        contents.append(sorted(schema.index_statements(study.db)))
        pm.stop_server(study)
    return contents


def main() -> None:
    """Inject the faults that the command line asks for, and print how often each outcome came."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--fills", type=int, help="fill the disk so often, and kill nothing")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    fills, seed = arguments.fills, arguments.seed
    faults = fills or arguments.kills * 4 // 5
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with fault_injection.small_disk(folder / "disk") if fills else nullcontext(folder) as disk:
            try:
                trial = Trial(folder, disk / "workspace", organisms=240)
                outcomes = fault_injection.inject_faults(trial, faults, seed, disk=bool(fills))
            finally:
                pm.stop_server(pm.Study(disk / "workspace"))
        if not fills:
            outcomes += kill_imports(folder, arguments.kills - faults, seed)
    for (command, target, state), count in sorted(outcomes.items()):
        print(f"{command:9} struck the {target:8} {state:35} {count}")
    print(f"All checks held after {outcomes.total()} faults.")


if __name__ == "__main__":
    main()
