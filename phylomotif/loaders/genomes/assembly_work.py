"""The work that is done on each assembly by itself: a survey, finding genes, and calling variants.

Each genome is one block for a `Runner`, whose workers read its files. Genes and calls are cached
under a hash of the genome's DNA, so a killed load resumes, and a repeat does only new genomes.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from phylomotif.compute.blocks import ONE_THREAD, Block, Blocks, Runner, Shared, Work
from phylomotif.compute.checkpoints import resume
from phylomotif.compute.disk_cache import DiskCache, decode_json, encode_json
from phylomotif.compute.reuse import digest
from phylomotif.loaders.genomes import assemblies
from phylomotif.loaders.genomes.annotation import Annotation
from phylomotif.loaders.genomes.genome_files import FilesByOrganism, GenomeFiles
from phylomotif.sequences import gene_calling
from phylomotif.sequences.assembly_calls import AssemblyCaller
from phylomotif.sequences.gene_calling import Assembly, CalledGene
from phylomotif.sequences.gene_transfer import GeneTransfer
from phylomotif.sequences.genome_checks import AssemblySummary

_caller_lock = threading.Lock()


@dataclass(frozen=True)
class Workers:
    """Where the work on genomes runs, and any `cache` for its results."""

    runner: Runner = ONE_THREAD
    cache: DiskCache | None = None

    def run(self, label: str, work: Work[Shared], shared: Shared, keys: Sequence[str]) -> Blocks:
        """Yield a block for each of the `keys`, and compute only those that the cache lacks."""
        if self.cache is None:
            return self.runner(label, work, shared, len(keys))
        for folder in (*self.cache.folder.parents[1::-1], self.cache.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return resume(self.runner, self.cache, label, work, shared, [[label, key] for key in keys])


@dataclass
class Assemblies:
    """The genomes of a load whose files hold their DNA. Those are the keys of `summaries`."""

    files: FilesByOrganism
    workers: Workers
    summaries: dict[str, AssemblySummary] = field(default_factory=dict)
    # A hash of each genome's contigs as its file has them, which is all that its results rest on.
    _keys: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        files = {name: genome for name, genome in self.files.items() if genome.may_hold_dna}
        blocks = self.workers.runner("Checking genomes", _survey, [*files.values()], len(files))
        for organism, block in zip(files, blocks if files else (), strict=True):
            if block:
                self._keys[organism], checksum, size, n50 = decode_json(block[0])
                self.summaries[organism] = AssemblySummary(checksum, size, n50, block[1])

    def is_bare(self, organism: str) -> bool:
        """Tell whether a genome is DNA in FASTA, whose genes are yet to be found."""
        return organism in self.summaries and self.files[organism].best.format.name == "fasta"

    def dna(self, organism: str) -> Assembly:
        """Read a genome's contigs again."""
        return _dna(self.files[organism])

    def annotations(
        self, reference: Assembly | None, members: Sequence[str]
    ) -> Iterator[Annotation]:
        """Find the genes of the bare assemblies, and yield their annotations in order.

        The `members` of a species get the genes of its `reference` where they have them. Any other
        genome is searched with a model of its own.
        """
        bare, of_species = list(filter(self.is_bare, self.files)), set(members)
        program = assemblies.gene_caller(self.files[bare[0]].best.source)
        transfer = GeneTransfer(reference) if reference else None
        reference_key = digest(*reference.contigs.values()) if reference else None
        jobs = [(self.files[name], transfer if name in of_species else None) for name in bare]
        keys = [digest(self._keys[n], program, n in of_species and reference_key) for n in bare]
        blocks = self.workers.run("Finding genes", _find_genes, jobs, keys)
        for organism, (rows,) in zip(bare, blocks, strict=True):
            called, source = map(CalledGene._make, rows.tolist()), self.files[organism].best.source
            yield assemblies.annotate_assembly(source, organism, self.dna(organism), list(called))

    def calls(self, contigs: Mapping[str, str], organisms: Sequence[str]) -> Iterator[bytes]:
        """Yield the calls of these genomes against the `contigs` of a reference."""
        reference = tuple(contigs.values())
        job, reference_key = (
            (reference, [self.files[name] for name in organisms]),
            digest(reference),
        )
        keys = [digest(self._keys[name], reference_key) for name in organisms]
        try:
            yield from (b.tobytes() for (b,) in self.workers.run("Aligning", _call, job, keys))
        finally:
            _caller.cache_clear()


def _dna(files: GenomeFiles) -> Assembly:
    if (assembly := files.read_dna()) is None:
        raise files.best.source.line_error(1, "the file changed during the load. Repeat it.")
    return assembly


def _survey(files: Sequence[GenomeFiles], i: int) -> Block:
    """Return a genome's key and its summary, or nothing if its files hold no contigs."""
    if (assembly := files[i].read_dna()) is None:
        return ()
    are_circular = [name in assembly.circular for name in assembly.contigs]
    key = digest("\n".join(assembly.contigs.values()).encode(), are_circular)
    checksum, size, n50, sketch = AssemblySummary.of(assembly.contigs.values())
    return encode_json([key, checksum, size, n50]), sketch


def _find_genes(jobs: Sequence[tuple[GenomeFiles, GeneTransfer | None]], i: int) -> Block:
    assembly, transfer = _dna(jobs[i][0]), jobs[i][1]
    if transfer is None:
        return (np.array(gene_calling.train_and_call(assembly)[1], np.int32),)
    return (np.array(gene_calling.call_genes(assembly, transfer), np.int32),)


def _call(job: tuple[tuple[str, ...], Sequence[GenomeFiles]], i: int) -> Block:
    reference, files = job
    with _caller_lock:
        caller = _caller(reference)
    return (np.frombuffer(caller.call(_dna(files[i]).contigs.values()), np.uint8),)


@lru_cache(maxsize=1)
def _caller(reference: tuple[str, ...]) -> AssemblyCaller:
    """Return the caller that all threads of a process share, with its aligned pieces."""
    return AssemblyCaller(reference)
