"""Reading genomes that have no annotation, from files that list genes with their families.

These files are the gene lists (gene tables, DRAM, ptt and NCBI's COG table), and the searches of
eggNOG-mapper or KofamScan when they come alone. One such file may hold many genomes.

`read_gene_lists` and `read_searches_alone` yield each wanted genome together with its file.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from phylomotif.data.genome import Genome
from phylomotif.loaders import samples
from phylomotif.loaders.genomes import cog_csv, gene_table, multi_genome_files, protein_frames, ptt
from phylomotif.loaders.genomes.annotation import SearchAssignments
from phylomotif.loaders.genomes.file_search import GeneFile
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from phylomotif.notices import log, track_progress

#: Tells by an organism's name, after any renaming, whether it is to be loaded.
_Filter = Callable[[str], bool]


def read_gene_lists(
    files: list[GeneFile], options: GeneOptions, is_wanted: _Filter, warnings: Counter[str]
) -> Iterator[tuple[Source, Genome]]:
    """Yield the file and the genome of each wanted organism in these gene lists.

    `warnings` counts how often each warning applies, so that the caller can give it only once.
    """
    rename = options.renaming.new_name
    # A sample sheet may give one file to several organisms, and it is read only once.
    organisms_by_file = defaultdict(list)
    for file in files:
        organisms_by_file[file.source, file.format].append(file.organism)
    sources_read = defaultdict(list)
    ptt_files = defaultdict(list)
    steps = track_progress(organisms_by_file.items(), "Reading genes", len(organisms_by_file))
    for (source, format), organisms in steps:
        table = None
        if format.to_gene_table:
            table = format.to_gene_table(read_table(source), options.scheme_in_files)
        organism_column = table.find_column(*gene_table.ORGANISM_HEADERS) if table else None
        rows_name_organisms = format.name == "cog-csv" or organism_column is not None
        if not rows_name_organisms:
            samples.refuse_shared_files(dict.fromkeys(organisms, source.path))
            if not is_wanted(rename(organisms[0])):
                continue
        if table:
            genomes = gene_table.read_gene_table(table, organisms[0], warnings)
        elif format.name == "cog-csv":
            genomes = cog_csv.read_cog_csv(source, lambda name: is_wanted(rename(name)))
        else:
            # Each replicon has its own ptt file, so all of an organism's are gathered first.
            ptt_files[rename(organisms[0])].append(source)
            continue
        if rows_name_organisms and options.sheet:
            genomes = multi_genome_files.select_by_sheet(genomes, source, organisms)
        for genome in genomes:
            organism = rename(genome.organism)
            if is_wanted(organism):
                sources_read[organism].append(source)
                yield source, replace(genome, organism=organism)
    for organism, sources in ptt_files.items():
        yield sources[0], ptt.read_ptt(sources, organism)
    samples.show_organism_files(sources_read | ptt_files)


def read_searches_alone(
    searches: Mapping[str, GeneFile], options: GeneOptions, is_wanted: _Filter, is_only_file: bool
) -> Iterator[tuple[Source, Genome]]:
    """Yield the file and the genome of each wanted organism in searches that lack annotations.

    `searches` is keyed by organism, after any renaming. A search of several genomes is split by the
    prefixes of its genes' ids. If it `is_only_file` of the load, a search that seems to hold
    several genomes but cannot be split is refused.
    """
    sources_read = {}
    by_source = {search.source: (organism, search) for organism, search in searches.items()}
    sheet_organisms = defaultdict(list)
    for entry in options.sheet.entries if options.sheet else ():
        sheet_organisms[entry.path].append(entry.organism)
    steps = track_progress(by_source.values(), "Reading annotations", len(by_source))
    for organism, search in steps:
        source = search.source
        whole = _genome_of_search(search, organism, options)
        gene_organisms = []
        if not options.sheet:
            gene_organisms = multi_genome_files.infer_organisms(whole, source, is_only_file)
        elif len(listed := sheet_organisms[source.path]) > 1:
            gene_organisms = multi_genome_files.match_organisms(whole, source, listed)
        genomes = [(organism, whole)]
        if gene_organisms:
            log.info("%s holds several genomes, which the beginnings of its ids name.", source)
            parts = multi_genome_files.split(whole, gene_organisms)
            genomes = [(options.renaming.new_name(part.organism), part) for part in parts]
        for name, genome in genomes:
            if is_wanted(name):
                sources_read[name] = [source]
                yield source, replace(genome, organism=name)
    samples.show_organism_files(sources_read)


def read_search(search: GeneFile, options: GeneOptions) -> SearchAssignments:
    """Read a search with the reader of its format, for the scheme and the level of `options`."""
    assert search.format.read_assignments
    return search.format.read_assignments(search.source, options.scheme_in_files, options.level)


def _genome_of_search(search: GeneFile, organism: str, options: GeneOptions) -> Genome:
    """Make one genome from all the genes of a search. They have an order only if it is inferred."""
    hits = read_search(search, options)
    ids = list(hits.families)
    columns = {"id": ids, "families": hits.families.values(), "product": hits.descriptions.values()}
    order = protein_frames.infer_order_from_ids(ids) if options.order_from_ids else {}
    return Genome(organism, protein_frames.protein_frame(columns | order))
