"""Joining files of genes, and the files that give their families, into checked genomes."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import pandas as pd

from phylomotif.data.catalogue import Catalogue
from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import organism_names, samples
from phylomotif.loaders.genomes import family_assignment, listed_genes, multi_genome_files
from phylomotif.loaders.genomes.annotation import Annotation, Scheme
from phylomotif.loaders.genomes.file_search import GeneFile, find_genes
from phylomotif.loaders.genomes.gene_options import Choices
from phylomotif.loaders.genomes.genome_files import GenomeFiles, by_genome, read_each
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.notices import log
from phylomotif.sequences.clustering import Proteomes

#: Cross-references that name the families of fewer of a genome's genes are no annotation.
_STRAY = 0.1


class Clustered(Protocol):
    """What a study has from earlier clustering."""

    def is_in_use(self) -> bool:
        """Whether its genomes' families were made so."""

    def catalogue(self, organisms: Collection[str]) -> Catalogue:
        """What a load of these organisms must join. Refuses if its families cannot be joined."""


@dataclass
class Genomes:
    """Genomes that have passed every check, parked on disk.

    `families` has any definitions, and `catalogue` any representatives that clustering added.
    `copies` has each organism's sum of copies of families.
    """

    families: pd.DataFrame | None = None
    catalogue: Catalogue | None = None
    family_ids: set[str] = field(default_factory=set)
    copies: dict[str, int] = field(default_factory=dict)
    _spool: Spool[Genome] = field(default_factory=Spool)
    _counts: list[tuple[str, int, int, int, int]] = field(default_factory=list)

    def add(self, genome: Genome, pseudogenes: int = 0) -> None:
        """Keep one more genome."""
        proteins, families = genome.proteins, genome.proteins["families"].tolist()
        assigned = sum(map(bool, families))
        placed = int((proteins["position"].notna() & proteins["contig"].notna()).sum())
        self.family_ids.update(*set(families))
        self.copies[genome.organism] = sum(map(len, families))
        self._spool.add(genome.organism, genome)
        self._counts.append((genome.organism, len(proteins), assigned, placed, pseudogenes))

    def __getitem__(self, organism: str) -> Genome:
        return next(self._spool.get(organism))

    def __contains__(self, organism: str) -> bool:
        return organism in self._spool.names()

    def __iter__(self) -> Iterator[Genome]:
        return map(self.__getitem__, self._spool.names())

    def summary(self) -> pd.DataFrame:
        """Each organism's genes, those with a family, those with a position, and pseudogenes."""
        columns = ["organism", "genes", "assigned", "placed", "pseudogenes"]
        frame = pd.DataFrame(self._counts, columns=columns)
        frame.insert(3, "assigned_share", (frame["assigned"] / frame["genes"]).round(3))
        return frame


def read_genomes(
    sources: Sequence[Source],
    choices: Choices | None = None,
    *,
    families: Source | None = None,
    clustered: Clustered | None = None,
) -> Genomes:
    """Read and check every genome. `families` is a pangenome table, or a table of clusters."""
    choices = choices or Choices()
    if choices.level and choices.scheme not in (None, "cog"):
        raise PhylomotifError("--level picks eggNOG's groups, so it cannot go with --scheme.")
    files, tables = find_genes(
        sources,
        choices.format,
        wants_kos=choices.scheme == "ko",
        has_families=families is not None or choices.named is not None,
        sheet=choices.sheet,
    )
    if len(tables := [*tables, *filter(None, [families])]) > 1:
        raise PhylomotifError(f"{some(tables)} all give families. Name one of them.")
    if choices.level and not any(file.format.name == "eggnog" for file in files):
        raise PhylomotifError("--level needs eggNOG-mapper annotations. Name their files too.")
    rename, counted, seen = choices.renaming.one, Counter[str](), dict[str, None]()

    def wanted(organism: str) -> bool:
        seen[organism] = None
        return choices.organisms is None or organism in choices.organisms

    everyone = by_genome((file for file in files if file.format.annotation), rename)
    searches = by_genome((file for file in files if file.format.assignments), rename)
    rest = [file for file in files if not (file.format.annotation or file.format.assignments)]
    firsts = [own.best for own in (*everyone.values(), *searches.values())]
    for title, count in Counter(file.format.title for file in firsts + rest).items():
        log.info("Reading %s %s as %s.", f"{count:,}", "files" if count > 1 else "file", title)
    annotated = {name: own for name, own in everyone.items() if wanted(name)}
    mapped = {name: search for name, search in _best(searches).items() if wanted(name)}
    _check_samples(files, annotated, mapped, choices)
    if tables and (mapped or not everyone):
        raise PhylomotifError(f"{tables[0]} gives families to GFF3 genes. Name GFF3 files alone.")
    must_cluster = choices.scheme == "cluster" or choices.identity is not None
    if must_cluster and (giver := [*tables, *(f.source for f in (*mapped.values(), *rest))]):
        raise PhylomotifError(
            f"{giver[0]} gives families already. To cluster, name only the files with sequences."
        )
    result = Genomes()
    if tables and annotated:
        table = family_assignment.open_families(
            tables[0], annotated, choices.renaming, choices.organisms
        )
        for source, own in read_each(annotated, "cog", choices.threads, with_sequences=False):
            _keep(result, table.join(own, source, counted), source, own.left_out)
        result.families = table.definitions()
    elif annotated and mapped:
        mapped = _paired(annotated, mapped)
        for source, own in _annotations(annotated, "cog", choices, with_sequences=False):
            search = mapped[own.genome.organism]
            genome = family_assignment.joined(
                own, source, listed_genes.assignments(search, choices).families, search.source
            )
            _keep(result, genome, source, own.left_out)
    elif annotated:
        may_cluster = choices.named is None and not rest
        joins = may_cluster and clustered is not None and clustered.is_in_use()
        own_families = (
            None if must_cluster or joins else _as_annotated(annotated, choices, may_cluster)
        )
        result = own_families or _from_sequences(annotated, choices, clustered)
    else:
        # An only file may hold the wanted genomes under a name of its own.
        is_only_file = len(files) == 1
        unplaced = _best(searches) if is_only_file else mapped
        for source, genome in listed_genes.from_searches(
            unplaced, choices, wanted, is_only_file=is_only_file
        ):
            _keep(result, genome, source)
    for source, genome in listed_genes.from_tables(rest, choices, wanted, counted):
        _keep(result, genome, source)
    if choices.organisms is not None:
        organism_names.compare(
            choices.organisms,
            seen,
            what="organisms",
            where="--organisms",
            other="the files",
            fate="are not loaded",
        )
    for note, count in counted.items():
        log.warning("%s %s.", f"{count:,}", note)
    return result


def _best(genomes: Mapping[str, GenomeFiles]) -> dict[str, GeneFile]:
    return {organism: files.best for organism, files in genomes.items()}


def _check_samples(
    files: Sequence[GeneFile],
    annotated: Mapping[str, GenomeFiles],
    mapped: Mapping[str, GeneFile],
    choices: Choices,
) -> None:
    """Refuse a genome that would count twice, and show which files give which organism."""
    samples.refuse_shared_files(
        {name: chosen.best.source.path for name, chosen in annotated.items()}
    )
    if not choices.sheet:
        samples.refuse_repeated_genomes({**annotated, **mapped})
    read = {
        organism: [file.source for file in (chosen.best, chosen.sequences) if file]
        for organism, chosen in annotated.items()
    }
    for organism, search in mapped.items() if annotated else ():
        read.get(organism, []).append(search.source)
    used = set().union(*read.values())
    spare = [
        file.source
        for file in files
        if file.format.annotation and choices.renaming.one(file.organism) in read
        if file.source not in used
    ]
    samples.show(read, spare)


def _annotations(
    annotated: Mapping[str, GenomeFiles], scheme: Scheme, choices: Choices, *, with_sequences: bool
) -> Iterator[tuple[Source, Annotation]]:
    """Read each genome's file. Unless a sheet says so, check that it holds only one genome."""
    found = read_each(annotated, scheme, choices.threads, with_sequences=with_sequences)
    is_only_file = len(annotated) == 1 and choices.organisms is None
    return found if choices.sheet else multi_genome_files.checked(found, is_only_file=is_only_file)


def _keep(result: Genomes, genome: Genome, where: object, pseudogenes: int = 0) -> None:
    if genome.organism in result:
        raise samples.twice(genome.organism, where, "an earlier file")
    if not any(genome.proteins["families"]):
        raise PhylomotifError(
            f"No gene of {genome.organism!r} in {where} has a family, so every family would count "
            "as absent. Add its sequences or its eggNOG-mapper file, give --families TABLE or "
            "another --scheme, or leave it out with --organisms."
        )
    result.add(genome, pseudogenes)


def _as_annotated(
    annotated: Mapping[str, GenomeFiles], choices: Choices, may_cluster: bool
) -> Genomes | None:
    """The genomes with the families of their cross-references, or None if one needs clustering."""
    if may_cluster and any(own.best.format.name == "fasta" for own in annotated.values()):
        return None
    result, scheme = Genomes(), choices.named or "cog"
    for source, own in _annotations(annotated, scheme, choices, with_sequences=False):
        assigned = sum(bool(gene.families) for gene in own.genes)
        if may_cluster and own.has_sequences and assigned < _STRAY * len(own.genes):
            log.info("%s gives %d of its genes a COG, so proteins are clustered.", source, assigned)
            return None
        _keep(result, own.genome, source, own.left_out)
    return result


def _from_sequences(
    annotated: Mapping[str, GenomeFiles], choices: Choices, clustered: Clustered | None
) -> Genomes:
    held = clustered.catalogue(annotated) if clustered else Catalogue()
    proteomes = Proteomes(held, choices.identity, choices.threads)
    for source, own in _annotations(annotated, "cog", choices, with_sequences=True):
        _check_sequences(source, own)
        proteomes.add(own)
    result = Genomes(catalogue=proteomes.assign())
    for genome, pseudogenes in proteomes.genomes():
        _keep(result, genome, annotated[genome.organism].best.source, pseudogenes)
    result.families = proteomes.definitions()
    return result


def _check_sequences(source: Source, annotation: Annotation) -> None:
    bare = [gene for gene in annotation.genes if not gene.sequence]
    if 2 * len(bare) > len(annotation.genes):
        raise source.fault(
            bare[0].line,
            f"{len(bare):,} genes have no sequence, which making families needs. Put the genome's "
            "FASTA file beside this one under the same name, or give --families TABLE.",
        )
    if bare:
        log.warning("%s: %d genes have no sequence, and so no family.", source, len(bare))


def _paired(annotated: Collection[str], mapped: dict[str, GeneFile]) -> dict[str, GeneFile]:
    """Each genome needs the annotations of its name. Two files alone belong together."""
    if len(annotated) == len(mapped) == 1:
        return dict(zip(annotated, mapped.values(), strict=True))
    if set(annotated) != mapped.keys():
        bare, spare = sorted(set(annotated) - mapped.keys()), sorted(mapped.keys() - annotated)
        raise PhylomotifError(
            f"Genomes and their annotations pair by name. Without annotations: {some(bare)}. "
            f"Without GFF3: {some(spare)}. {organism_names.hint(spare, bare)}Join the names with "
            "--rename or --strip-suffix, choose the genomes with --organisms, or "
            f"{samples.USE_A_SHEET}."
        )
    return mapped
