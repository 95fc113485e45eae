"""Kill the command or the server, or fill the disk, at random moments of loads and runs.

    python -m benchmarks.faults --kills 50
    python -m benchmarks.faults --fills 10      # mounts a tmpfs, which takes root

After each fault: every organism is whole in its old or its new version, earlier runs are as they
were, a new run is whole or absent, analyses refuse a half-done load, and a repeat succeeds. A
command that a full disk stopped has named the disk, and `db repair` is run only if advised.
A full disk counts as a fault only if it stopped the command. A fifth of the kills strike a load in
bulk, which must leave the old study or the new one.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import phylomotif as pm
from phylomotif.api.demo import write_files
from phylomotif.api.demo_study import simulate_study
from phylomotif.cypher import schema
from phylomotif.server import lifecycle
from phylomotif.study.datasets import read_dataset
from phylomotif.study.selection import Selection

ORGANISMS = """
MATCH (o:Organism)
RETURN o.id,
  COLLECT { MATCH (o)<-[r:PRESENT_IN]-(f) RETURN [f.id, r.copies] AS x ORDER BY x },
  COLLECT { MATCH (o)<-[:IN_ORGANISM]-(p)
            RETURN [p.id, [(p)-[:IN_FAMILY]->(f) | f.id], COUNT { (p)-[:ASSOCIATED]-() }] AS x
            ORDER BY x },
  COUNT { (o)-[:HAS_NETWORK]->() }"""

RUNS = """
MATCH (r:Run)
RETURN r.id, r.stored, COUNT { (r)-[:FOUND]->(:Module|Triplet) }
             + COUNT { ()-[:COEVOLVES {run: r.id}]->() },
       COUNT { (r)-[:USED]->() }, COUNT { (r)-[:FOUND]->()-->() }"""

STRAYS = """
RETURN COUNT { (n:Module|System|Triplet) WHERE NOT ()-[:FOUND]->(n) }
     + COUNT { (p:Protein) WHERE NOT (p)-[:IN_ORGANISM]->() }
     + COUNT { ()-[c:COEVOLVES]->() WHERE NOT EXISTS { (:Run {id: c.run}) } }"""

PROBE = "MATCH (w:Workspace) SET w.probed = timestamp()"

ANALYSES = (
    ("modules", "--trait", "motile"),
    ("pairs",),
    ("triplets", "--replicates", "4"),
)


#: The notices from which a kill is timed, so that it falls in the work and not in start-up.
LOADING, COMPUTING, WRITING = "pseudogenes are left out", "Organisms used", "Writing to Neo4j"
DISK = 1500 << 20


@contextmanager
def small_disk(folder: Path) -> Iterator[Path]:
    """Mount a disk of its own on a new folder."""
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK}", "tmpfs", folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def resize(disk: Path, size: int = DISK) -> bool:
    command = ["mount", "-o", f"remount,size={size}", disk]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def fill(disk: Path) -> None:
    """Leave a small disk with no free byte. Shrinking it is instant, as writing to it is not."""
    while not resize(disk, shutil.disk_usage(disk).used):
        pass


class Trial:
    """A study that loads turn from one simulated version into the other."""

    def __init__(self, folder: Path, workspace: Path, organisms: int) -> None:
        self.workspace, self.folder = workspace, folder
        self.versions, self.seconds, self.version = [], {}, 1
        for version in (0, 1):
            simulated = simulate_study(organisms=organisms, operons=80, seed=version)
            write_files(simulated, folder / str(version))
            self.finish(self.load(version))
            self.versions.append(self.rows(ORGANISMS))
        self.finish(("load", "traits", str(folder / "1/traits.tsv")))

    def load(self, version: int) -> tuple[str, ...]:
        return ("load", "genes", str(self.folder / str(version) / "genes"), "--replace")

    def begin(self, command: tuple[str, ...]) -> subprocess.Popen[str]:
        program = [sys.executable, "-m", "phylomotif", "--workspace", str(self.workspace)]
        return subprocess.Popen(
            [*program, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )

    def finish(self, command: tuple[str, ...]) -> None:
        """Run a command, and note how long its work went on after each notice."""
        process = self.begin(command)
        notices = [(time.monotonic(), line) for line in process.stderr]
        assert process.wait() == 0, notices
        end = time.monotonic() if command[0] == "load" else notices[-1][0]
        for moment, line in notices:
            for notice in (LOADING, COMPUTING, WRITING):
                if notice in line:
                    self.seconds[command[0], notice] = end - moment

    def rows(self, query: str) -> dict[str, list[object]]:
        with pm.Study(self.workspace) as study:
            return {key: rest for key, *rest in study.db.read(query)}

    def strike(
        self, command: tuple[str, ...], victim: str, notice: str, share: float
    ) -> str | None:
        """Strike at this share of the work that follows a notice, check, and say what was done."""
        if (command[0], notice) not in self.seconds:
            self.finish(command)
        earlier, process = self.rows(RUNS), self.begin(command)
        assert any(notice in line for line in process.stderr)
        usual, outcome = self.seconds[command[0], notice], None
        with suppress(subprocess.TimeoutExpired):
            process.wait(share * usual)
        if (landed := process.poll() is None) and victim == "disk":
            fill(self.workspace.parent)
        elif landed:
            live = lifecycle.running(pm.Study(self.workspace).workspace)
            os.kill(live.pid if victim == "server" else process.pid, signal.SIGKILL)
        said = process.stderr.read()
        process.wait()
        assert "Traceback" not in said, said
        if victim == "disk":
            assert resize(self.workspace.parent)
            landed = process.returncode != 0
            assert not landed or "disk" in said, said
            # Neo4j may have failed just as the command stopped itself. The next write shows that.
            said += self.begin(("query", "--write", PROBE)).communicate()[1]
            if "db repair" in said:
                self.finish(("db", "repair"))
        if landed:
            outcome = self.check(command, earlier) + ", repaired" * ("db repair" in said)
        self.finish(command)
        # A repeat has less to do, so its time says nothing of the next command's.
        self.seconds[command[0], notice] = usual if landed else share * usual
        self.version ^= command[0] == "load"
        assert self.rows(ORGANISMS) == self.versions[self.version]
        return outcome

    def check(self, command: tuple[str, ...], earlier: dict[str, list[object]]) -> str:
        # A commit that the dead command had sent goes on, and a read could see half of it.
        while len(self.rows("SHOW TRANSACTIONS YIELD transactionId")) > 1:
            time.sleep(0.05)
        organisms, runs = self.rows(ORGANISMS), self.rows(RUNS)
        old, new = self.versions[self.version], self.versions[self.version ^ (command[0] == "load")]
        assert organisms.keys() == old.keys()
        assert all(state in (old[name], new[name]) for name, state in organisms.items())
        assert all(runs.get(run) == state for run, state in earlier.items())
        assert all(stored == there and used == len(old) for stored, there, used, _ in runs.values())
        assert list(self.rows(STRAYS)) == [0], command
        if organisms in (old, new):
            return "all committed" if (organisms, runs) != (old, earlier) else "nothing committed"
        try:
            with pm.Study(self.workspace) as study:
                read_dataset(study, Selection())
        except pm.PhylomotifError as error:
            assert "unfinished" in str(error)
            return "some organisms committed"
        raise AssertionError("an analysis accepted a half-done load")


def run(
    trial: Trial, kills: int, seed: int, *, disk: bool = False
) -> Counter[tuple[str, str, str]]:
    """Alternate loads and analyses, filling the disk, or killing the server every third time."""
    rng, outcomes = random.Random(seed), Counter()
    while (done := outcomes.total()) < kills:
        command = rng.choice(ANALYSES) if done % 2 else trial.load(trial.version ^ 1)
        victim = "disk" if disk else "server" if done % 3 == 2 else "command"
        notice = rng.choice((COMPUTING, WRITING)) if done % 2 else LOADING
        if outcome := trial.strike(command, victim, notice, rng.random()):
            outcomes[command[0], victim, outcome] += 1
    return outcomes


def bulk_kills(folder: Path, kills: int, seed: int) -> Counter[tuple[str, str, str]]:
    """Kill a load in bulk over an old study: the command alone, or with its Java processes."""
    rng, outcomes, old = random.Random(seed), Counter(), folder / "old"
    with pm.Study(old, create=True) as study:
        pm.demo(study)
        before = _contents(study)
        pm.stop_server(study)
    present = np.random.default_rng(seed).random((3000, 800)) < 0.5
    families = [f"SIM{i + 1:04}" for i in range(len(present))]
    frame = pd.DataFrame(present * 1, families, [f"new{j}" for j in range(present.shape[1])])
    frame.to_csv(matrix := folder / "matrix.tsv", sep="\t", index_label="family")
    after, seconds, workspace = None, None, folder / "bulk"
    load = [
        sys.executable,
        "-m",
        "phylomotif",
        "--workspace",
        workspace,
        "load",
        "profiles",
        matrix,
    ]
    while outcomes.total() < kills:
        shutil.copytree(old, workspace)
        process = subprocess.Popen(
            [*load, "--all-new"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        assert any("Importing, while" in line for line in process.stderr)
        began, victims = time.monotonic(), [psutil.Process(process.pid)]
        with suppress(subprocess.TimeoutExpired):
            # The kills are spread evenly over the import, the swap and the restart.
            process.wait(seconds and seconds * (outcomes.total() + rng.random()) / kills)
        if landed := process.poll() is None:
            victims += victims[0].children(recursive=True) if outcomes.total() % 2 else []
            for victim in victims:
                with suppress(psutil.NoSuchProcess):
                    victim.kill()
        else:
            seconds = time.monotonic() - began
        process.communicate()
        with pm.Study(workspace) as study:
            found = _contents(study)
            pm.stop_server(study)
        after = after or found
        assert found in (before, after) and before != after
        assert not list(workspace.glob("neo4j/s[tu]*"))
        if landed:
            victim = "tree" if outcomes.total() % 2 else "command"
            outcomes["import", victim, "the old study" if found == before else "the new one"] += 1
        shutil.rmtree(workspace)
    return outcomes


def _contents(study: pm.Study) -> list[object]:
    organisms, runs = (sorted(map(tuple, study.db.read(query))) for query in (ORGANISMS, RUNS))
    return [organisms, runs, sorted(schema.statements_of(study.db))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--fills", type=int, help="fill the disk so often, and kill nothing")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    fills, kills = arguments.fills, arguments.kills * 4 // 5
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with small_disk(folder / "disk") if fills else nullcontext(folder) as disk:
            try:
                trial = Trial(folder, disk / "workspace", 240)
                outcomes = run(trial, fills or kills, arguments.seed, disk=bool(fills))
            finally:
                pm.stop_server(pm.Study(disk / "workspace"))
        if not fills:
            outcomes += bulk_kills(folder, arguments.kills - kills, arguments.seed)
    for (command, victim, outcome), times in sorted(outcomes.items()):
        print(f"{command:9} struck the {victim:8} {outcome:35} {times}")
    print(f"All checks held after {outcomes.total()} faults.")


if __name__ == "__main__":
    main()
