"""Choosing the best of each genome's files, and reading its annotation from them.

An annotator writes one genome in several formats. Only the most informative file is read for the
genes. If that file lacks sequences, as GFF3 may, the next best file supplies them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from phylomotif.loaders import file_names, samples
from phylomotif.loaders.genomes import fasta, genbank
from phylomotif.loaders.genomes.annotation import Annotation, Scheme
from phylomotif.loaders.genomes.family_assignment import match_gene_names
from phylomotif.loaders.genomes.file_search import GeneFile, rank
from phylomotif.notices import track_progress
from phylomotif.sequences.gene_calling import Assembly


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

    @property
    def may_hold_dna(self) -> bool:
        """Whether the files are of a format that can hold contigs."""
        return self.best.format.name in ("fasta", "gff", "genbank", "embl")

    def read_dna(self) -> Assembly | None:
        """Read the contigs, or return None if the files hold none."""
        for file in filter(None, (self.best, self.sequences)):
            if file.format.name in ("genbank", "embl"):
                assembly: Assembly | None = genbank.read_dna(file.source)
            elif file.format.name in ("fasta", "gff"):
                lines = file.source.lines(require_line_end=True, is_table=False)
                # The parser passes over any rows of GFF3 before the first sequence.
                assembly = fasta.as_assembly(file.source, fasta.parse_records(file.source, lines))
            else:
                continue
            if assembly and assembly.contigs:
                return assembly
        return None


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
    genomes: FilesByOrganism, scheme: Scheme = "cog", with_sequences: bool = False
) -> Iterator[Annotation]:
    """Yield each genome's annotation, in order, and report the progress."""
    annotations = (
        files.read(organism, scheme, with_sequences=with_sequences)
        for organism, files in genomes.items()
    )
    return track_progress(annotations, "Reading genomes", len(genomes)) if genomes else iter(())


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
