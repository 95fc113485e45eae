"""Choosing the best of each genome's files, and reading its annotation from them.

An annotator writes one genome in several formats. Only the most informative file is read for the
genes. If that file lacks sequences, as GFF3 may, the next best file supplies them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from phylomotif.compute.blocks import results_in_order
from phylomotif.loaders import file_names, samples
from phylomotif.loaders.genomes import fasta
from phylomotif.loaders.genomes.annotation import Annotation, Scheme
from phylomotif.loaders.genomes.family_assignment import match_gene_names
from phylomotif.loaders.genomes.file_search import GeneFile, rank
from phylomotif.notices import track_progress


@dataclass(frozen=True)
class GenomeFiles:
    """The `best` file of a genome, and any file to supply `sequences` if the best has none."""

    best: GeneFile
    sequences: GeneFile | None = None

    def read(self, organism: str, scheme: Scheme = "cog", *, with_sequences: bool) -> Annotation:
        """Read the genes, with the families of `scheme` that the best file names for them."""
        reader = self.best.format.read_annotation
        assert reader
        annotation = reader(self.best.source, organism, scheme, with_sequences)
        if annotation.has_sequences or self.sequences is None:
            return annotation
        if with_sequences:
            _add_proteins(annotation, self.sequences)
        return replace(annotation, has_sequences=True)


#: The chosen files of each genome, by organism.
FilesByOrganism = dict[str, GenomeFiles]


def choose_genome_files(files: Iterable[GeneFile], rename: Callable[[str], str]) -> FilesByOrganism:
    """Choose each organism's files, and return them under the name that `rename` gives it.

    An organism whose two best files are equally good is refused, since they may be two genomes.
    """
    files_by_name = defaultdict(list)
    for file in files:
        files_by_name[file.organism].append(file)
    genomes: FilesByOrganism = {}
    for name, candidates in files_by_name.items():
        best, *others = sorted(candidates, key=rank)
        organism = rename(name)
        if earlier := genomes.get(organism):
            raise samples.duplicate_organism_error(organism, earlier.best.source, best.source)
        if others and _are_equally_good(best, others[0]):
            raise samples.duplicate_organism_error(organism, best.source, others[0].source)
        # A second GFF3 has the same genes as the first, so it serves only if nothing else can.
        others.sort(key=lambda file: (rank(file).is_extract, file.format.name == "gff"))
        may_lack_sequences = best.format.name in ("gff", "genbank", "embl")
        genomes[organism] = GenomeFiles(best, others[0] if others and may_lack_sequences else None)
    return genomes


def read_annotations(
    genomes: FilesByOrganism, threads: int, scheme: Scheme = "cog", with_sequences: bool = False
) -> Iterator[Annotation]:
    """Yield each genome's annotation, in order, and report the progress.

    Only gene calling gains from threads, so they are used only if some best file is FASTA.
    """

    def read(organism: str) -> Annotation:
        return genomes[organism].read(organism, scheme, with_sequences=with_sequences)

    if not any(files.best.format.name == "fasta" for files in genomes.values()):
        yield from track_progress(map(read, genomes), "Reading genomes", len(genomes))
        return
    with ThreadPoolExecutor(threads) as pool:
        futures = (pool.submit(read, organism) for organism in genomes)
        # At most this many genomes are pending, which keeps the threads busy and bounds memory.
        annotations = results_in_order(futures, threads + 1)
        yield from track_progress(annotations, "Finding genes", len(genomes))


def _are_equally_good(best: GeneFile, other: GeneFile) -> bool:
    """Tell whether nothing says which of two files to prefer.

    Two searches always tie, and so do two files of equal rank. If the ranks differ only in the
    extension, the files tie unless they have the same folder and stem, as ``a.fna`` and ``a.fa``.
    """
    if best.format.read_assignments or rank(best) == rank(other):
        return True
    ranks = {rank(file)._replace(extension=0) for file in (best, other)}
    names = {(file.source.path.parent, file_names.stem(file.source.path)) for file in (best, other)}
    return len(ranks) == 1 and len(names) == 2


def _add_proteins(annotation: Annotation, file: GeneFile) -> None:
    """Translate the genes from the contigs in `file`, or else take its proteins by their names."""
    if file.format.name == "fasta":
        records = fasta.read_records(file.source)
        sequences = {record.name: record.sequence for record in records}
        if annotation.translate and any(gene.contig in sequences for gene in annotation.genes):
            fasta.check_if_dna(file.source, records)
            annotation.translate(file.source, sequences)
            return
    donor = GenomeFiles(file).read(annotation.genome.organism, with_sequences=True)
    donor_genes = dict(zip(donor.genome.proteins["id"], donor.genes, strict=True))
    for name, rows in match_gene_names(annotation, donor_genes, file.source).items():
        for row in rows:
            annotation.genes[row].protein = donor_genes[name].protein
            annotation.genes[row].is_partial |= donor_genes[name].is_partial
