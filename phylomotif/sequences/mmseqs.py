"""Running the program MMseqs2 (Steinegger and Söding 2017) to cluster and to search proteins."""

import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen, run
from tempfile import TemporaryDirectory, gettempdir
from typing import NamedTuple

import psutil

from phylomotif.compute import budget
from phylomotif.data.catalogue import ClusteringSettings
from phylomotif.errors import PhylomotifError
from phylomotif.notices import report_progress

#: Pairs of a protein's name and its sequence.
NamedProteins = Iterable[tuple[str, str]]

#: MMseqs2 prints each stage's command line as the stage begins. These stages take the time, so
#: they advance the progress bar. The "t" is the start of a path in the folder ``tmp``.
_SLOW_STAGES = ("kmermatcher t", "prefilter t", "align t")
#: This is put before each name, because MMseqs2 trims a start such as "uc", which it takes
#: for the prefix of a database.
_NAME_PREFIX = "P_"
#: From this identity (in percent) up, one round of clustering is asked for. Below it, three rounds
#: are, since distant homologues need a more sensitive search. The value was not fitted.
_MIN_IDENTITY_FOR_ONE_ROUND = 70
#: MMseqs2 is told to split its index so as to fit into half of the available memory, or into this
#: many megabytes if that is more. The value is a judgement.
_MIN_MEMORY_MB = 2000
#: MMseqs2 masks repeats, and version 14 fails if that leaves it nothing to index. So every index
#: also gets this made-up sequence, which resembles no protein and is dropped from the results.
_FILLER = {"filler": "MWHCYKPFDNWQMCHEYRWTGCMFHIWNCYPDHMVWKCFQYHLEWCSMNAYHRCWFPMDY"}


class Hit(NamedTuple):
    """An alignment. Its identity and its coverage of the shorter protein are percentages."""

    query: str
    target: str
    bits: float
    identity: float
    coverage_of_shorter: float


def version() -> str:
    """Return the program's name and version. If it is not installed, say how to get it."""
    if shutil.which("mmseqs") is None:
        raise PhylomotifError(
            "Making families from sequences needs MMseqs2: `apt install mmseqs2`, `brew install "
            "mmseqs2`, or see github.com/soedinglab/MMseqs2."
        )
    process = run(["mmseqs", "version"], capture_output=True, text=True, check=False)
    return f"MMseqs2 {process.stdout.strip()}"


@dataclass(frozen=True)
class MMseqs:
    """Runs MMseqs2 with the identity, coverage and sensitivity of `settings`."""

    settings: ClusteringSettings
    threads: int

    def cluster(self, proteins: NamedProteins) -> dict[str, list[str]]:
        """Return the names of each cluster's members, under the name of its representative."""
        rounds = 1 if self.settings.identity >= _MIN_IDENTITY_FOR_ONE_ROUND else 3
        command = f"easy-cluster proteins result tmp --cluster-steps {rounds}"
        clusters: dict[str, list[str]] = {}
        with _fasta_folder(proteins=chain(proteins, _FILLER.items())) as folder:
            # A fast first pass has three slow stages, and each round has two more.
            self._run(folder, command, "Clustering proteins", stage_count=3 + 2 * rounds)
            for representative, member in _read_result(folder / "result_cluster.tsv"):
                clusters.setdefault(representative, []).append(member)
        return clusters

    def best_hits(
        self, queries: NamedProteins, targets: NamedProteins, *, are_partial: bool
    ) -> dict[str, Hit]:
        """Return the hit with the highest bit score, for each query that has one.

        A tie goes to the target whose name sorts first. The alignment must reach the coverage of
        `settings` in both proteins, or only in the query if the queries `are_partial`.
        """
        best: dict[str, Hit] = {}
        for hit in self.hits(queries, targets, are_partial=are_partial):
            best[hit.query] = min(best.get(hit.query, hit), hit, key=lambda h: (-h.bits, h.target))
        return best

    def hits(
        self, queries: NamedProteins, targets: NamedProteins, *, are_partial: bool
    ) -> Iterator[Hit]:
        """Yield all hits that reach the identity and the coverage of `settings`."""
        # Alignment mode 3 counts the identical residues, where the others estimate them. Coverage
        # mode 0 applies the threshold to both proteins, and mode 2 to the query alone.
        command = "easy-search queries targets result tmp --alignment-mode 3 --cov-mode "
        command += f"{2 if are_partial else 0} --format-output query,target,bits,fident,qcov,tcov"
        label = "Matching partial genes" if are_partial else "Matching"
        with _fasta_folder(queries=queries, targets=chain(targets, _FILLER.items())) as folder:
            self._run(folder, command, label, stage_count=2)
            for query, target, *numbers in _read_result(folder / "result"):
                bits, identity, *coverages = map(float, numbers)
                yield Hit(query, target, bits, 100 * identity, 100 * max(coverages))

    def _run(self, folder: Path, command: str, label: str, stage_count: int) -> None:
        """Run one command in `folder`, and report its progress under `label`.

        `stage_count` is the number of slow stages to expect. It affects only the progress bar.
        """
        memory_mb = max(budget.available_memory() // budget.MB // 2, _MIN_MEMORY_MB)
        command += f" --min-seq-id {self.settings.identity / 100} -c {self.settings.coverage / 100}"
        command += f" -s {self.settings.sensitivity} --threads {self.threads}"
        command += f" --split-memory-limit {memory_mb}M --dbtype 1"  # Type 1 means amino acids.
        # The end of the output is kept, to be quoted if MMseqs2 fails.
        last_lines: deque[str] = deque(maxlen=4)
        stages_begun = 0
        report_progress(label, 0, stage_count)
        arguments = ["mmseqs", *command.split()]
        # The scripts of MMseqs2 do not quote paths, so it gets only plain names within its folder.
        # Giving `errors` makes its output text.
        with Popen(
            arguments, cwd=folder, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, errors="replace"
        ) as process:
            try:
                for line in process.stdout or ():
                    if line.strip():
                        last_lines.append(line.strip()[:200])
                    if line.startswith(_SLOW_STAGES):
                        report_progress(label, min(stages_begun, stage_count - 1), stage_count)
                        stages_begun += 1
            except BaseException:
                # MMseqs2 runs its stages as child processes, which would outlive an interrupt.
                with suppress(psutil.Error):
                    parent = psutil.Process(process.pid)
                    for running in (*parent.children(recursive=True), parent):
                        running.kill()
                raise
        if process.returncode:
            raise PhylomotifError(
                f"MMseqs2 failed: {' / '.join(last_lines)}. Check that it has enough memory, and "
                f"room in {gettempdir()} (or TMPDIR), where it must be allowed to run scripts. "
                "Nothing was written."
            )
        report_progress(label, stage_count, stage_count)


@contextmanager
def _fasta_folder(**files: NamedProteins) -> Iterator[Path]:
    """Make a temporary folder with one FASTA file for each keyword, which is the file's name."""
    with TemporaryDirectory(prefix="phylomotif-", ignore_cleanup_errors=True) as folder:
        for file_name, proteins in files.items():
            with Path(folder, file_name).open("w") as file:
                file.writelines(f">{_NAME_PREFIX}{name}\n{protein}\n" for name, protein in proteins)
        yield Path(folder)


def _read_result(path: Path) -> Iterator[list[str]]:
    """Yield the rows of a table from MMseqs2, with the original names and without the filler."""
    with path.open() as file:
        rows = (line.replace(_NAME_PREFIX, "").split() for line in file)
        yield from filter(_FILLER.keys().isdisjoint, rows)
