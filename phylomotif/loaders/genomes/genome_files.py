"""The files that describe one genome, and reading its genes from the best of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from phylomotif.compute.blocks import in_order
from phylomotif.loaders import file_names, samples
from phylomotif.loaders.genomes import family_assignment, fasta
from phylomotif.loaders.genomes.annotation import Annotation, Scheme
from phylomotif.loaders.genomes.file_search import GeneFile, rank
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import track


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
    """Choose the best of each organism's files. Two that are equally good are refused."""
    groups: dict[str, list[GeneFile]] = {}
    for file in files:
        groups.setdefault(file.organism, []).append(file)
    genomes: dict[str, GenomeFiles] = {}
    for name, group in groups.items():
        best, *others = sorted(group, key=rank)
        organism = rename(name)
        if organism in genomes:
            raise samples.twice(organism, genomes[organism].best.source, best.source)
        if others and _are_rivals(best, others[0]):
            raise samples.twice(organism, best.source, others[0].source)
        # A second GFF3 has the same genes as the first, so it serves only if nothing else can.
        others.sort(key=lambda file: (rank(file).is_extract, file.format.name == "gff"))
        serves = others and best.format.name in ("gff", "genbank", "embl")
        genomes[organism] = GenomeFiles(best, others[0] if serves else None)
    return genomes


def _are_rivals(best: GeneFile, other: GeneFile) -> bool:
    """Whether nothing says which file to prefer. An extension does, if the rest is the same."""
    if best.format.assignments:
        return True
    first, second = rank(best), rank(other)
    places = {(f.source.path.parent, file_names.stem(f.source.path)) for f in (best, other)}
    return first == second or (
        first._replace(extension=second.extension) == second and len(places) > 1
    )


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
    for name, rows in family_assignment.rows_of(annotation, source, proteins, other.source).items():
        for row in rows:
            annotation.genes[row].sequence = proteins[name].sequence
            annotation.genes[row].partial |= proteins[name].partial
