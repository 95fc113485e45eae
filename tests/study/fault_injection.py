"""Killing the command or the server, or filling the disk, in the middle of loads and analyses.

test_faults.py and test_disk.py inject a few such faults, and benchmarks/faults.py injects many.

After each fault, a `Trial` checks that:

- every organism is whole, in its old or its new version;
- earlier runs are as they were, and a new run is whole or absent;
- analyses refuse a half-done load;
- repeating the command succeeds.

A command that a full disk stopped must have named the disk, and `db repair` is run only if it was
advised. A full disk counts as a fault only if it stopped the command.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import phylomotif as pm
from phylomotif.api.demo import write_input_files
from phylomotif.api.demo_study import simulate_study
from phylomotif.server import lifecycle
from phylomotif.study.datasets import read_dataset
from phylomotif.study.selection import Selection

#: Each organism with its profile, its proteins and its number of networks.
ORGANISM_CONTENTS = """
MATCH (o:Organism)
RETURN o.id,
  COLLECT { MATCH (o)<-[r:PRESENT_IN]-(f) RETURN [f.id, r.copies] AS x ORDER BY x },
  COLLECT { MATCH (o)<-[:IN_ORGANISM]-(p)
            RETURN [p.id, [(p)-[:IN_FAMILY]->(f) | f.id], COUNT { (p)-[:ASSOCIATED]-() }] AS x
            ORDER BY x },
  COUNT { (o)-[:HAS_NETWORK]->() }"""

#: Each run with the number of results that it claims, the number that it has, its number of
#: organisms, and the number of relationships that leave its result nodes.
RUN_CONTENTS = """
MATCH (r:Run)
RETURN r.id, r.stored, COUNT { (r)-[:FOUND]->(:Module|Triplet) }
             + COUNT { ()-[:COEVOLVES {run: r.id}]->() },
       COUNT { (r)-[:USED]->() }, COUNT { (r)-[:FOUND]->()-->() }"""

#: The number of results without a run, and of proteins without an organism.
ORPHAN_COUNT = """
RETURN COUNT { (n:Module|System|Triplet) WHERE NOT ()-[:FOUND]->(n) }
     + COUNT { (p:Protein) WHERE NOT (p)-[:IN_ORGANISM]->() }
     + COUNT { ()-[c:COEVOLVES]->() WHERE NOT EXISTS { (:Run {id: c.run}) } }"""

SMALL_WRITE = "MATCH (w:Workspace) SET w.probed = timestamp()"

ANALYSES = (("modules", "--trait", "motile"), ("pairs",), ("triplets", "--replicates", "4"))

#: The notices from which a fault is timed, so that it falls in the work and not in start-up.
LOADING, COMPUTING, WRITING = "pseudogenes are left out", "Organisms used", "Writing to Neo4j"
SMALL_DISK_BYTES = 1500 * 2**20

#: The arguments of a phylomotif command.
Command = tuple[str, ...]


class Outcome(NamedTuple):
    """The `command` that was interrupted, the `target` of the fault, and the study's `state`."""

    command: str
    target: str
    state: str


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    """Mount a small disk in memory on a new folder. This needs root."""
    folder.mkdir()
    options = f"size={SMALL_DISK_BYTES}"
    subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def resize_disk(disk: Path, size: int = SMALL_DISK_BYTES) -> bool:
    """Resize a `small_disk`, by default to its first size, and return whether that succeeded."""
    command = ["mount", "-o", f"remount,size={size}", disk]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def fill_disk(disk: Path) -> None:
    """Leave a `small_disk` with no free byte, by shrinking it, which is quicker than writing."""
    # Shrinking fails if more was written since the usage was read.
    while not resize_disk(disk, shutil.disk_usage(disk).used):
        pass


def start_command(workspace: Path, command: Command) -> subprocess.Popen[str]:
    """Start a command in a process of its own, with its notices on a pipe."""
    program = [sys.executable, "-m", "phylomotif", "--workspace", str(workspace)]
    return subprocess.Popen(
        [*program, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )


class Trial:
    """A study whose genomes have two simulated versions, 0 and 1. Each load switches between them.

    Attributes
    ----------
    version
        The version that the study now holds.
    contents
        The `ORGANISM_CONTENTS` of each version.
    seconds
        How long the work goes on after a notice, by the command's name and the notice.
    """

    def __init__(self, folder: Path, workspace: Path, organisms: int) -> None:
        self.folder = folder
        self.workspace = workspace
        self.contents: list[dict[str, list[object]]] = []
        self.seconds: dict[tuple[str, str], float] = {}
        for version in (0, 1):
            simulated = simulate_study(organisms=organisms, operons=80, seed=version)
            write_input_files(simulated, folder / str(version))
            self.run_to_end(self.load_command(version))
            self.contents.append(self.rows(ORGANISM_CONTENTS))
        self.version = 1
        self.run_to_end(("load", "traits", str(folder / "1/traits.tsv")))

    def load_command(self, version: int) -> Command:
        """Return the command that loads one version of the genomes."""
        return ("load", "genes", str(self.folder / str(version) / "genes"), "--replace")

    def run_to_end(self, command: Command) -> None:
        """Run a command without a fault, and note how long its work went on after each notice."""
        process = start_command(self.workspace, command)
        lines = [(time.monotonic(), line) for line in process.stderr]
        assert process.wait() == 0, lines
        end = time.monotonic() if command[0] == "load" else lines[-1][0]
        for moment, line in lines:
            for notice in (LOADING, COMPUTING, WRITING):
                if notice in line:
                    self.seconds[command[0], notice] = end - moment

    def rows(self, query: str) -> dict[str, list[object]]:
        """Return the records of a query, keyed by their first value."""
        with pm.Study(self.workspace) as study:
            return {key: values for key, *values in study.db.read(query)}

    def inject(self, command: Command, target: str, notice: str, fraction: float) -> str | None:
        """Run a command with a fault, check the study, and then repeat the command.

        `target` is "command", "server" or "disk". The fault comes after this `fraction` of the work
        that follows `notice`. Return the state that the fault left, or None if it came too late.
        """
        if (command[0], notice) not in self.seconds:
            self.run_to_end(command)
        usual_seconds = self.seconds[command[0], notice]
        earlier_runs = self.rows(RUN_CONTENTS)
        process = start_command(self.workspace, command)
        assert any(notice in line for line in process.stderr)
        with suppress(subprocess.TimeoutExpired):
            process.wait(fraction * usual_seconds)
        was_hit = process.poll() is None
        if was_hit and target == "disk":
            fill_disk(self.workspace.parent)
        elif was_hit:
            server = lifecycle.running_server(pm.Study(self.workspace).workspace)
            os.kill(server.pid if target == "server" else process.pid, signal.SIGKILL)
        messages = process.stderr.read()
        process.wait()
        assert "Traceback" not in messages, messages
        if target == "disk":
            assert resize_disk(self.workspace.parent)
            was_hit = process.returncode != 0
            assert not was_hit or "disk" in messages, messages
            # Neo4j may have failed just as the command stopped itself. The next write shows that.
            probe = start_command(self.workspace, ("query", "--write", SMALL_WRITE))
            messages += probe.communicate()[1]
            if "db repair" in messages:
                self.run_to_end(("db", "repair"))
        version_after = 1 - self.version if command[0] == "load" else self.version
        state = self.check(version_after, earlier_runs) if was_hit else None
        self.run_to_end(command)
        # The repeat had less to do, so its time is not kept. After a miss, aim earlier next time.
        self.seconds[command[0], notice] = usual_seconds if was_hit else fraction * usual_seconds
        self.version = version_after
        assert self.rows(ORGANISM_CONTENTS) == self.contents[self.version]
        return f"{state}, repaired" if state and "db repair" in messages else state

    def check(self, version_after: int, earlier_runs: dict[str, list[object]]) -> str:
        """Check the study after a fault, and say how much of the command was committed."""
        # A commit that the dead command had sent goes on, and a read could see half of it.
        while len(self.rows("SHOW TRANSACTIONS YIELD transactionId")) > 1:
            time.sleep(0.05)
        organisms, runs = self.rows(ORGANISM_CONTENTS), self.rows(RUN_CONTENTS)
        old, new = self.contents[self.version], self.contents[version_after]
        assert organisms.keys() == old.keys()
        assert all(content in (old[name], new[name]) for name, content in organisms.items())
        assert all(runs.get(run) == content for run, content in earlier_runs.items())
        for claimed_results, actual_results, cohort_size, _ in runs.values():
            assert claimed_results == actual_results and cohort_size == len(old)
        assert list(self.rows(ORPHAN_COUNT)) == [0]
        if (organisms, runs) == (old, earlier_runs):
            return "nothing committed"
        if organisms in (old, new):
            return "all committed"
        try:
            with pm.Study(self.workspace) as study:
                read_dataset(study, Selection())
        except pm.PhylomotifError as error:
            assert "unfinished" in str(error)
            return "some organisms committed"
        raise AssertionError("an analysis accepted a half-done load")


def inject_faults(trial: Trial, faults: int, seed: int, *, disk: bool = False) -> Counter[Outcome]:
    """Interrupt loads and analyses in turn, until so many `faults` have hit.

    With `disk`, each fault fills the disk. Otherwise two in three kill the command, and the third
    kills the server.
    """
    rng = random.Random(seed)
    outcomes = Counter[Outcome]()
    while outcomes.total() < faults:
        if outcomes.total() % 2:
            command, notice = rng.choice(ANALYSES), rng.choice((COMPUTING, WRITING))
        else:
            command, notice = trial.load_command(1 - trial.version), LOADING
        target = "disk" if disk else ("command", "command", "server")[outcomes.total() % 3]
        state = trial.inject(command, target, notice, rng.random())
        if state:
            outcomes[Outcome(command[0], target, state)] += 1
    return outcomes
