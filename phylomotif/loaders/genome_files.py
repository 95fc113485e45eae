"""The files that describe one genome, and reading its genes from the best of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from phylomotif.compute.blocks import in_order
from phylomotif.errors import PhylomotifError
from phylomotif.loaders import fasta, joining, names
from phylomotif.loaders.annotation import Annotation, Scheme
from phylomotif.loaders.folders import GeneFile, genome_of, preference
from phylomotif.loaders.source import Source
from phylomotif.notices import log, track


@dataclass(frozen=True)
class GenomeFiles:
    """The `best` file of a genome, and any other that gives `sequences` to a GFF3 without."""

    best: GeneFile
    sequences: GeneFile | None = None

    def read(self, organism: str, scheme: Scheme, *, with_sequences: bool) -> Annotation:
        source, read = self.best.source, self.best.format.annotation
        assert read
        found = read(source, organism, scheme=scheme, with_sequences=with_sequences)
        if found.has_sequences or self.sequences is None:
            return found
        if with_sequences:
            _give_sequences(found, source, self.sequences)
        return replace(found, has_sequences=True)


def by_genome(files: Iterable[GeneFile], rename: Callable[[str], str]) -> dict[str, GenomeFiles]:
    """Group the files of each genome, under the organism that the best of them is named for."""
    groups: dict[str, list[GeneFile]] = {}
    for file in files:
        groups.setdefault(genome_of(file.source.path), []).append(file)
    genomes: dict[str, GenomeFiles] = {}
    for own in groups.values():
        best, *others = sorted(own, key=preference)
        organism = rename(names.stem(best.source.path))
        rivals = [file for file in others if preference(file) == preference(best)]
        if rivals := rivals + ([genomes[organism].best] if organism in genomes else []):
            raise PhylomotifError(
                f"{best.source} and {rivals[0].source} are both {organism!r}. Keep one."
            )
        genomes[organism] = GenomeFiles(best, others[0] if others else None)
    if doubled := [own for own in genomes.values() if own.sequences]:
        log.info(
            "%s genomes have several files. Their genes are read from such as %s.",
            *(f"{len(doubled):,}", doubled[0].best.source),
        )
    return genomes


def read_each(
    genomes: Mapping[str, GenomeFiles], scheme: Scheme, threads: int, *, with_sequences: bool
) -> Iterator[tuple[Source, Annotation]]:
    """Each genome's best file and its genes, in order. Only finding genes gains from threads."""

    def read(organism: str) -> tuple[Source, Annotation]:
        own = genomes[organism]
        return own.best.source, own.read(organism, scheme, with_sequences=with_sequences)

    if not any(own.best.format.name == "fasta" for own in genomes.values()):
        yield from track(map(read, genomes), "Reading genomes", len(genomes))
        return
    with ThreadPoolExecutor(threads) as pool:
        found = in_order((pool.submit(read, organism) for organism in genomes), threads + 1)
        yield from track(found, "Finding genes", len(genomes))


def _give_sequences(annotation: Annotation, source: Source, other: GeneFile) -> None:
    """Translate the genes from the other file's contigs, or take its proteins by their names."""
    if other.format.name == "fasta":
        records = fasta.read_records(other.source)
        contigs = {gene.contig for gene in annotation.genes}
        if annotation.translate and any(record.name in contigs for record in records):
            fasta.is_dna(other.source, records)
            annotation.translate(other.source, {r.name: r.letters for r in records})
            return
    theirs = GenomeFiles(other).read(annotation.genome.organism, "cog", with_sequences=True)
    proteins = dict(zip(theirs.genome.proteins["id"], theirs.genes, strict=True))
    for name, rows in joining.rows_of(annotation, source, proteins, other.source).items():
        for row in rows:
            annotation.genes[row].sequence = proteins[name].sequence
            annotation.genes[row].partial |= proteins[name].partial
