"""Running MMseqs2 (Steinegger and Söding 2017) on proteins."""

import shutil
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import psutil

from phylomotif.compute import budget
from phylomotif.data.catalogue import Clustering
from phylomotif.errors import PhylomotifError
from phylomotif.notices import progress

#: A name and a sequence.
Named = tuple[str, str]

#: The stages that take the time. MMseqs2 prints each one's command line as it begins.
_STAGES = ("kmermatcher t", "prefilter t", "align t")
#: Stands before each name, since MMseqs2 trims a start that it takes for a database's, as "uc".
_SHIELD = "P_"
#: From this identity up, MMseqs2 clusters in one round; below it, in three.
_ONE_ROUND = 70
#: MMseqs2 masks repeats, and version 14 fails if that leaves it nothing to index. So every index
#: also gets this made-up sequence, which resembles no protein and is dropped from the results.
_FILLER = ("filler", "MWHCYKPFDNWQMCHEYRWTGCMFHIWNCYPDHMVWKCFQYHLEWCSMNAYHRCWFPMDY")


def version() -> str:
    """The program's name and version, or an error that says how to get it."""
    if shutil.which("mmseqs") is None:
        raise PhylomotifError(
            "Making families from sequences needs MMseqs2: `apt install mmseqs2`, `brew install "
            "mmseqs2`, or see github.com/soedinglab/MMseqs2."
        )
    done = subprocess.run(["mmseqs", "version"], capture_output=True, text=True, check=False)
    return f"MMseqs2 {done.stdout.strip()}"


@dataclass(frozen=True)
class MMseqs:
    settings: Clustering
    threads: int

    def cluster(self, proteins: Iterable[Named]) -> dict[str, list[str]]:
        """The members of each cluster, under the name of its representative."""
        rounds = 1 if self.settings.identity >= _ONE_ROUND else 3
        clusters: dict[str, list[str]] = {}
        with _folder(proteins=chain(proteins, [_FILLER])) as folder:
            command = ["easy-cluster", "proteins", "found", "tmp", "--cluster-steps", str(rounds)]
            self._run(folder, command, "Clustering proteins", 3 + 2 * rounds)
            for representative, member in _rows(folder / "found_cluster.tsv"):
                clusters.setdefault(representative, []).append(member)
        return clusters

    def best_hits(
        self, proteins: Iterable[Named], targets: Iterable[Named], *, are_partial: bool
    ) -> dict[str, str]:
        """The target that each protein matches best. A partial one need not cover its target."""
        best: dict[str, tuple[float, str]] = {}
        with _folder(proteins=proteins, targets=chain(targets, [_FILLER])) as folder:
            command = [
                "easy-search",
                "proteins",
                "targets",
                "found",
                "tmp",
                "--alignment-mode",
                "3",
            ]
            command += ["--cov-mode", "2" if are_partial else "0"]
            command += ["--format-output", "query,target,bits"]
            self._run(folder, command, "Matching partial genes" if are_partial else "Matching", 2)
            for protein, target, bits in _rows(folder / "found"):
                hit = -float(bits), target
                best[protein] = min(best.get(protein, hit), hit)
        return {protein: target for protein, (_, target) in best.items()}

    def _run(self, folder: Path, command: list[str], label: str, stages: int) -> None:
        options = {
            "--min-seq-id": self.settings.identity / 100,
            "-c": self.settings.coverage / 100,
            "-s": self.settings.sensitivity,
            "--dbtype": 1,
            "--threads": self.threads,
            "--split-memory-limit": f"{max(budget.memory() // budget.MB // 2, 2000)}M",
        }
        words = ["mmseqs", *command, *(str(word) for pair in options.items() for word in pair)]
        last, begun = deque[str](maxlen=4), 0
        progress(label, 0, stages)
        # Its scripts do not quote paths, so it is given only plain names within its folder.
        with subprocess.Popen(
            words,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        ) as process:
            try:
                for line in process.stdout or ():
                    last += filter(None, [line.strip()[:200]])
                    if line.startswith(_STAGES):
                        progress(label, min(begun, stages - 1), stages)
                        begun += 1
            except BaseException:
                with suppress(psutil.Error):
                    own = psutil.Process(process.pid)
                    for each in (*own.children(recursive=True), own):
                        each.kill()
                raise
        if process.returncode:
            raise PhylomotifError(
                f"MMseqs2 failed: {' / '.join(last)}. Check that it has enough memory, and room in "
                f"{gettempdir()} (or TMPDIR), where it must be allowed to run scripts. Nothing was "
                "written."
            )
        progress(label, stages, stages)


@contextmanager
def _folder(**files: Iterable[Named]) -> Iterator[Path]:
    """A temporary folder with these FASTA files in it."""
    with TemporaryDirectory(prefix="phylomotif-", ignore_cleanup_errors=True) as folder:
        for name, proteins in files.items():
            with Path(folder, name).open("w") as file:
                file.writelines(f">{_SHIELD}{title}\n{letters}\n" for title, letters in proteins)
        yield Path(folder)


def _rows(path: Path) -> Iterator[list[str]]:
    with path.open() as file:
        rows = (line.replace(_SHIELD, "").split() for line in file)
        yield from (row for row in rows if _FILLER[0] not in row)
