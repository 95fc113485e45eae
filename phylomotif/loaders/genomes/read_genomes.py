"""Reading all the genomes of a load, giving their genes families, and checking the result.

Nothing is written to the study here. The package's docstring explains the kinds of file. The genes
of annotations get their families from the first of these that applies:

1. A family table.
2. A search of each genome.
3. The annotations' own cross-references. These are passed over if clustering is asked for. Unless
   a scheme is named or gene lists are given, they are also passed over if the study's families
   were clustered, or if some genome with sequences has too few COGs.
4. Clustering the proteins.

Gene lists, and searches that come without annotations, give both the genes and their families.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from typing import Protocol

from phylomotif.compute.blocks import Threads
from phylomotif.data.catalogue import Catalogue
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names, samples
from phylomotif.loaders.genomes import (
    family_assignment,
    genome_files,
    listed_genes,
    sequence_products,
)
from phylomotif.loaders.genomes.annotation import Annotation, Scheme
from phylomotif.loaders.genomes.assembly_work import Assemblies, Workers
from phylomotif.loaders.genomes.family_names import read_references
from phylomotif.loaders.genomes.file_search import GeneFile, find_gene_files
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.genome_files import GenomeFiles, choose_genome_files
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.genomes.multi_genome_files import require_single_genomes
from phylomotif.loaders.genomes.proteomes import Proteomes
from phylomotif.loaders.genomes.species import EarlierGenomes, Species, find_species
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.sequences.gene_calling import Assembly

#: If less than this fraction of a genome's genes has a COG, the COGs are taken for stray
#: cross-references, and not for the result of a search of all its proteins. The proteins of all
#: the genomes are then clustered instead. The value is a judgement.
_MIN_FRACTION_WITH_COG = 0.1

#: The files of each annotated genome, by organism.
_Annotated = dict[str, GenomeFiles]
#: The file of each search, by organism.
_Searches = dict[str, GeneFile]


class EarlierClustering(Protocol):
    """The families that earlier loads made by clustering, as a study offers them."""

    def is_in_use(self) -> bool:
        """Tell whether the study's genomes have such families."""

    def catalogue(self, organisms: Collection[str]) -> Catalogue:
        """Return the families that these organisms must join, or refuse if they cannot."""


def read_genomes(
    sources: Sequence[Source],
    options: GeneOptions | None = None,
    *,
    families: Source | None = None,
    earlier_clustering: EarlierClustering | None = None,
    earlier_genomes: Callable[[Collection[str]], EarlierGenomes] = lambda _: EarlierGenomes(),
    workers: Workers | None = None,
) -> Genomes:
    """Read and check every genome in these files and folders.

    `families` is a pangenome table or a table of clusters. `earlier_clustering` offers the
    families of the study that the genomes are for, and is None for a new study. `earlier_genomes`
    tells, given the organisms of this load, how the study's others were called.
    """
    options = options or GeneOptions()
    files, family_table = _find_files(sources, options, families)
    # `is_wanted` notes here every organism that the files hold, because a gene list names its
    # organisms only while it is being read. The dictionary serves as an ordered set.
    offered: dict[str, None] = {}

    def is_wanted(organism: str) -> bool:
        offered[organism] = None
        return options.organisms is None or organism in options.organisms

    annotation_files = [file for file in files if file.format.read_annotation]
    search_files = [file for file in files if file.format.read_assignments]
    gene_lists = [f for f in files if not (f.format.read_annotation or f.format.read_assignments)]
    all_annotated = choose_genome_files(annotation_files, options.renaming.new_name)
    all_searched = choose_genome_files(search_files, options.renaming.new_name)
    best_files = [genome.best for genome in (*all_annotated.values(), *all_searched.values())]
    for title, count in Counter(file.format.title for file in best_files + gene_lists).items():
        log.info("Reading %s %s as %s.", f"{count:,}", "files" if count > 1 else "file", title)
    all_searches = {organism: genome.best for organism, genome in all_searched.items()}
    annotated = {name: genome for name, genome in all_annotated.items() if is_wanted(name)}
    searches = {name: search for name, search in all_searches.items() if is_wanted(name)}
    _check_and_show_files(annotation_files, annotated, searches, options)
    if family_table and (searches or not all_annotated):
        advice = "Name GFF3 files alone."
        raise PhylomotifError(f"{family_table} gives families to GFF3 genes. {advice}")
    must_cluster = options.scheme == "cluster" or options.identity is not None
    if must_cluster and (family_table or searches or gene_lists):
        source = family_table or [*searches.values(), *gene_lists][0].source
        advice = "To cluster, name only the files with sequences."
        raise PhylomotifError(f"{source} gives families already. {advice}")

    references = read_references(options.references)
    assemblies = Assemblies(annotated, workers or Workers(Threads(options.threads)))
    earlier = earlier_genomes(annotated) if assemblies.summaries else EarlierGenomes()
    species = find_species(
        assemblies, references.genome, earlier, wants_calls=not options.genes_only
    )
    genomes, proteomes = Genomes(), None
    # Each key is the text of a warning. It is logged once at the end, with its count in front.
    warnings: Counter[str] = Counter()
    if annotated and family_table:
        table = family_assignment.open_family_table(family_table, annotated, options)
        for annotation in genome_files.read_annotations(annotated):
            genome = table.assign(annotation, warnings)
            genomes.add_checked(genome, annotation.source, annotation.pseudogene_count)
        genomes.family_definitions = table.definitions()
    elif annotated and searches:
        searches = _pair_searches(annotated, searches)
        for annotation in _read_checked(assemblies, options):
            search = searches[annotation.genome.organism]
            hits = listed_genes.read_search(search, options)
            genome = family_assignment.with_families(annotation, hits.families, search.source)
            genomes.add_checked(genome, annotation.source, annotation.pseudogene_count)
    elif annotated:
        may_cluster = options.scheme_in_files is None and not gene_lists
        joins_clusters = may_cluster and earlier_clustering and earlier_clustering.is_in_use()
        as_annotated = None
        if not (must_cluster or joins_clusters):
            as_annotated = _read_with_cross_references(assemblies, options, may_cluster)
        if as_annotated:
            genomes = as_annotated
        else:
            genomes, proteomes = _read_and_cluster(assemblies, options, earlier_clustering, species)
    else:
        # A load's only file may hold the wanted genomes, although its own name is not wanted.
        is_only_file = len(files) == 1
        searches = all_searches if is_only_file else searches
        searched = listed_genes.read_searches_alone(searches, options, is_wanted, is_only_file)
        for source, genome in searched:
            genomes.add_checked(genome, source)
    for source, genome in listed_genes.read_gene_lists(gene_lists, options, is_wanted, warnings):
        genomes.add_checked(genome, source)

    genomes.species = species
    if proteomes:
        sequence_products.name_clusters(genomes, proteomes, references)
    elif references.proteins or (references.genome and not species):
        raise PhylomotifError(
            "--reference names clustered families, or gives variants of DNA, and these files have "
            "neither. Drop it, or add --scheme cluster."
        )
    else:
        sequence_products.link_own_reference(genomes)
    sequence_products.add_named_neighbours(genomes)
    sequence_products.add_calls(genomes, assemblies, proteomes)
    sequence_products.add_examples(genomes, assemblies)
    if options.organisms is not None:
        organism_names.report_unmatched(
            options.organisms,
            offered,
            noun="organisms",
            origin="--organisms",
            other_origin="the files",
            consequence="are not loaded",
        )
    for warning, count in warnings.items():
        log.warning("%s %s.", f"{count:,}", warning)
    return genomes


def _find_files(
    sources: Sequence[Source], options: GeneOptions, family_table: Source | None
) -> tuple[list[GeneFile], Source | None]:
    """Return the files of genes, and the family table, which may also be among `sources`."""
    if options.level and options.scheme not in (None, "cog"):
        raise PhylomotifError("--level picks eggNOG's groups, so it cannot go with --scheme.")
    wants_kos = options.scheme == "ko"
    # A bare assembly is of no use if the families come from a table or from cross-references.
    needs_genes = family_table is not None or options.scheme_in_files is not None
    files, tables = find_gene_files(sources, options.format, wants_kos, needs_genes, options.sheet)
    if family_table:
        tables.append(family_table)
    if len(tables) > 1:
        raise PhylomotifError(f"{quoted(tables)} all give families. Name one of them.")
    if options.level and not any(file.format.name == "eggnog" for file in files):
        raise PhylomotifError("--level needs eggNOG-mapper annotations. Name their files too.")
    return files, tables[0] if tables else None


def _check_and_show_files(
    files: list[GeneFile], annotated: _Annotated, searches: _Searches, options: GeneOptions
) -> None:
    """Refuse a genome that would count twice, and show which files give each annotated genome.

    `files` are all the annotation files, including those that were not chosen.
    """
    samples.refuse_shared_files({name: annotated[name].best.source.path for name in annotated})
    if not options.sheet:
        samples.refuse_repeated_genomes({**annotated, **searches})
    sources_by_organism = {
        name: [file.source for file in (genome.best, genome.sequences, searches.get(name)) if file]
        for name, genome in annotated.items()
    }
    used = set().union(*sources_by_organism.values())
    unused = [file for file in files if file.source not in used]
    set_aside = [f.source for f in unused if options.renaming.new_name(f.organism) in annotated]
    samples.show_organism_files(sources_by_organism, set_aside)


def _read_checked(
    assemblies: Assemblies,
    options: GeneOptions,
    scheme: Scheme = "cog",
    with_sequences: bool = False,
    species: Species | None = None,
) -> Iterator[Annotation]:
    """Read each annotation, and refuse one that seems to hold several genomes.

    With a sample sheet nothing is checked, since the sheet says that each file is one organism.
    """
    annotated = assemblies.files
    others = {name: files for name, files in annotated.items() if not assemblies.is_bare(name)}
    annotations = genome_files.read_annotations(others, scheme, with_sequences)
    if len(others) < len(annotated):
        reference = Assembly(species.reference.contigs) if species else None
        bare = assemblies.annotations(reference, species.members if species else ())
        annotations = chain(bare, annotations)
    if options.sheet:
        return annotations
    is_only_file = len(annotated) == 1 and options.organisms is None
    return require_single_genomes(annotations, is_only_file)


def _read_with_cross_references(
    assemblies: Assemblies, options: GeneOptions, may_cluster: bool
) -> Genomes | None:
    """Read the genomes with the families that their annotations name.

    If the load `may_cluster`, the result may be None, which asks the caller to cluster instead.
    That happens if some genome is read from FASTA, or has sequences and too few genes with a COG.
    """
    if may_cluster and any(
        files.best.format.name == "fasta" for files in assemblies.files.values()
    ):
        return None
    genomes = Genomes()
    for annotation in _read_checked(assemblies, options, options.scheme_in_files or "cog"):
        assigned = sum(bool(gene.families) for gene in annotation.genes)
        has_too_few = assigned < _MIN_FRACTION_WITH_COG * len(annotation.genes)
        if may_cluster and annotation.has_sequences and has_too_few:
            message = "%s gives %d of its genes a COG, so proteins are clustered."
            log.info(message, annotation.source, assigned)
            return None
        genomes.add_checked(annotation.genome, annotation.source, annotation.pseudogene_count)
    return genomes


def _read_and_cluster(
    assemblies: Assemblies,
    options: GeneOptions,
    earlier: EarlierClustering | None,
    species: Species | None,
) -> tuple[Genomes, Proteomes]:
    """Read the genomes with their proteins, and give them families by clustering.

    A gene without a sequence gets no family. A genome is refused if most of its genes have none.
    """
    annotated = assemblies.files
    catalogue = earlier.catalogue(annotated) if earlier else Catalogue()
    proteomes = Proteomes(catalogue, options.identity, is_one_species=species is not None)
    for annotation in _read_checked(assemblies, options, with_sequences=True, species=species):
        missing = [gene for gene in annotation.genes if not gene.protein]
        if len(missing) > len(annotation.genes) / 2:
            raise annotation.source.line_error(
                missing[0].line,
                f"{len(missing):,} genes have no sequence, which making families needs. Put the "
                "genome's FASTA file beside this one under the same name, or give --families "
                "TABLE.",
            )
        if missing:
            message = "%s: %d genes have no sequence, and so no family."
            log.warning(message, annotation.source, len(missing))
        proteomes.add(annotation)
    genomes = Genomes(catalogue=proteomes.cluster(options.threads))
    for genome, pseudogene_count in proteomes.genomes():
        genomes.add_checked(genome, annotated[genome.organism].best.source, pseudogene_count)
    return genomes, proteomes


def _pair_searches(annotated: _Annotated, searches: _Searches) -> _Searches:
    """Return the search of each annotated organism.

    They pair by name, but a single annotation and a single search always belong together.
    """
    if len(annotated) == len(searches) == 1:
        return dict(zip(annotated, searches.values(), strict=True))
    without_search = sorted(annotated.keys() - searches.keys())
    without_annotation = sorted(searches.keys() - annotated.keys())
    if without_search or without_annotation:
        hint = organism_names.near_match_hint(without_annotation, without_search)
        raise PhylomotifError(
            "Genomes and their annotations pair by name. Without annotations: "
            f"{quoted(without_search)}. Without GFF3: {quoted(without_annotation)}. "
            f"{hint}{family_assignment.MATCH_THE_NAMES}"
        )
    return searches
