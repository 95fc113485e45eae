"""Genomes from files that list genes with their families: gene tables, and searches alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import samples
from phylomotif.loaders.formats import Format
from phylomotif.loaders.genomes import gene_tables, multi_genome_files
from phylomotif.loaders.genomes.annotation import Assignments
from phylomotif.loaders.genomes.file_search import GeneFile
from phylomotif.loaders.genomes.gene_options import Choices
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from phylomotif.notices import log, track


def from_tables(
    files: list[GeneFile], choices: Choices, wanted: Callable[[str], bool], counted: Counter[str]
) -> Iterator[tuple[Source, Genome]]:
    """The wanted genomes of ptt files, NCBI's COG assignments and gene tables."""
    rename, replicons = choices.renaming.one, defaultdict[str, list[Source]](list)
    owners = defaultdict[tuple[Source, Format], list[str]](list)
    for file in files:
        owners[file.source, file.format].append(file.organism)
    read = defaultdict[str, list[Source]](list)
    for (source, format), organisms in track(owners.items(), "Reading genes", len(owners)):
        table = format.gene_table(read_table(source), choices.named) if format.gene_table else None
        if format.name == "cog-csv" or (
            table and table.find(*gene_tables.OWNER_COLUMNS) is not None
        ):
            genomes = (
                gene_tables.read_gene_table(table, organisms[0], counted)
                if table
                else gene_tables.read_cog_csv(source, lambda name: wanted(rename(name)))
            )
            if choices.sheet:
                genomes = multi_genome_files.listed(genomes, source, organisms)
        else:
            samples.refuse_shared_files(dict.fromkeys(organisms, source.path))
            if not wanted(organism := rename(organisms[0])):
                continue
            if table is None:
                replicons[organism].append(source)
                continue
            genomes = gene_tables.read_gene_table(table, organisms[0], counted)
        for genome in genomes:
            if wanted(organism := rename(genome.organism)):
                read[organism].append(source)
                yield source, replace(genome, organism=organism)
    for organism, sources in replicons.items():
        yield sources[0], _replicons(organism, sources)
    samples.show(read | replicons)


def from_searches(
    searches: Mapping[str, GeneFile],
    choices: Choices,
    wanted: Callable[[str], bool],
    *,
    is_only_file: bool,
) -> Iterator[tuple[Source, Genome]]:
    """The genomes of annotations that have no GFF3. A file of several is split by its ids."""
    read = {}
    by_source = {search.source: (organism, search) for organism, search in searches.items()}
    listed = defaultdict(list)
    for entry in choices.sheet.entries if choices.sheet else ():
        listed[entry.path].append(entry.organism)
    for source, (organism, search) in track(
        by_source.items(), "Reading annotations", len(by_source)
    ):
        genome = _mapped_alone(search, organism, choices)
        if not choices.sheet:
            owners = multi_genome_files.owners(genome, source, is_only_file=is_only_file)
        elif len(listed[source.path]) > 1:
            owners = multi_genome_files.owners_among(genome, source, listed[source.path])
        else:
            owners = []
        if owners:
            log.info("%s holds several genomes, which the beginnings of its ids name.", source)
        for part in multi_genome_files.split(genome, owners) if owners else [genome]:
            name = choices.renaming.one(part.organism) if owners else organism
            if wanted(name):
                read[name] = [source]
                yield source, replace(part, organism=name)
    samples.show(read)


def assignments(search: GeneFile, choices: Choices) -> Assignments:
    assert search.format.assignments
    return search.format.assignments(search.source, scheme=choices.named, level=choices.level)


def _mapped_alone(search: GeneFile, organism: str, choices: Choices) -> Genome:
    found = assignments(search, choices)
    ids = list(found.families)
    columns = {
        "id": ids,
        "families": found.families.values(),
        "product": found.descriptions.values(),
    }
    order = gene_tables.order_from_ids(ids) if choices.order_from_ids else {}
    return Genome(organism, gene_tables.protein_frame(columns | order))


def _replicons(organism: str, sources: list[Source]) -> Genome:
    parts = [gene_tables.read_ptt(source, organism).proteins for source in sources]
    proteins = pd.concat(parts, ignore_index=True)
    if (twice := proteins["id"][proteins["id"].duplicated()]).size:
        raise PhylomotifError(f"{some(sources)} share the genes {some(twice)}. Keep each once.")
    return Genome(organism, proteins)
