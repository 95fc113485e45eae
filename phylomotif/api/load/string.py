"""Loading the protein association networks of the STRING database.

STRING links proteins, and the analyses need families. The families come from one of three places:

1. STRING's COG.mappings or protein.orthology files. The proteins are then stored with the links.
2. The genes that the study already holds for the organism. Only the links are then stored.
3. The study's families themselves, if they are the proteins of one species, as after `load_blast`.
   The links are then stored as one network that all organisms share.

`string_matching.py` matches STRING's species and proteins to those of the study.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

import pandas as pd

from phylomotif.api.load import options as load_options
from phylomotif.api.load import string_matching as matching
from phylomotif.api.load.options import DEFAULT_READING, ExpandedStoreOptions, Files, Reading
from phylomotif.api.load.result import with_summary
from phylomotif.api.load.sources import InputFiles, as_sources, read_renaming
from phylomotif.api.load.study_contents import StudyContents, check_name, fill_organism_properties
from phylomotif.arguments import as_names, as_optional_name, as_optional_names
from phylomotif.cypher import reads
from phylomotif.cypher.store_tables import store_family_links
from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.networks import string, string_scores
from phylomotif.notices import log
from phylomotif.options import Expanded, expand_options
from phylomotif.study.loading import store_genomes
from phylomotif.study.opening import Study, uses_server


@uses_server
@expand_options
def load_string(
    study: Study,
    paths: Files,
    *,
    options: Annotated[load_options.StringLoadOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
    storing: ExpandedStoreOptions,
) -> pd.DataFrame:
    """Load STRING's protein networks, for `taxids` or for the species that the files cover.

    A species becomes the study's organism with that taxid, or else a new organism whose id is the
    taxid. From a file of all species, only those that the study or the options name are taken.
    `drop_channels` scores the links anew without those channels of evidence.

    Families come from COG.mappings or protein.orthology. Without those files, or with
    `loaded_genes`, the links join the genes that are already loaded. If the study has no genes, and
    its families are the proteins of the one species chosen, as after `load_blast`, the links join
    those families.

    Returns
    -------
    A row for each `organism`, which counts its `genes`, those `assigned` to a family, and its
    `links`. If the links join families, the rows are those of `load_family_links`.
    """
    name, min_score = options.name, options.min_score
    check_name(name)
    dropped = as_names(options.drop_channels)
    string_scores.check_options(min_score, dropped)
    sources = as_sources(paths, reading)
    origin = InputFiles(sources).origin
    renaming = read_renaming(reading)
    files = string.find_files(sources, network=options.links, needs_channels=bool(dropped))
    contents = StudyContents.of(study)
    taxids, listed = as_names(options.taxids), as_optional_names(options.organisms)
    organism_by_taxid = matching.match_species(contents, files, taxids, listed, renaming, origin)
    channel_names = sorted(set(map(string_scores.channel_name, dropped)))
    parameters = {"min_score": min_score, "links": files.network, "without": channel_names}

    def read_species(files: string.StringFiles, level: str | None = None) -> Iterator[Genome]:
        return string.read_string(
            files, organism_by_taxid, min_score=min_score, drop_channels=dropped, level=level
        )

    # This names the files that give the families, or is None if the study must give them. STRING
    # calls families "groups".
    family_files = None
    if files.groups and not options.loaded_genes:
        family_files = quoted([file.source for file in files.groups], 2)
    else:
        files = string.StringFiles(files.network, files.links, info=[], groups=[])
        has_only_profiles = contents.family_ids and not reads.organisms_with_proteins(study.db)
        if has_only_profiles and len(organism_by_taxid) == 1:
            for species in read_species(files):
                links = matching.links_between_families(species, contents.family_ids)
                if links is not None:
                    stored = store_family_links(
                        study.db, name, links, parameters, replace=storing.replace
                    )
                    return with_summary(links, stored, f"Network {name!r}")
        _check_genes_are_loaded(contents, organism_by_taxid.values())

    family_origin = family_files or "the genes already loaded"
    log.info("Reading STRING's %s links, with families from %s.", files.network, family_origin)
    all_species = read_species(files, as_optional_name(options.level))
    genomes, link_counts = _as_genomes(study, all_species, organism_by_taxid, family_files)
    organism_names.report_unmatched(
        organism_by_taxid,
        link_counts,
        noun="taxids",
        origin="the request",
        other_origin=origin,
        consequence="are not loaded",
        remedy="Check the taxids on string-db.org.",
    )
    organisms = [organism_by_taxid[taxid] for taxid in link_counts]
    if family_files:
        contents.check_gene_content(organisms, sorted(genomes.family_ids), origin, storing)
    stored = store_genomes(
        study,
        organisms,
        genomes.__getitem__,
        network=name,
        parameters=parameters,
        links_only=not family_files,
        replace=storing.replace,
    )
    # Some of STRING's species have an id that begins with STRG, which is no taxid.
    rows = [(organism_by_taxid[taxid], int(taxid)) for taxid in link_counts if taxid.isdecimal()]
    fill_organism_properties(study, pd.DataFrame(rows, columns=["id", "taxid"]))
    table = genomes.summary()[["organism", "genes", "assigned", "assigned_share"]]
    table = table.assign(links=list(link_counts.values()))
    return with_summary(table, stored, f"Network {name!r}")


def _check_genes_are_loaded(contents: StudyContents, organisms: Iterable[str]) -> None:
    """Refuse the organisms that have no profile, since nothing then gives their families."""
    if missing := [name for name in organisms if name not in contents.profiled_organisms]:
        raise PhylomotifError(
            f"Nothing gives the families of {quoted(missing)}. Put COG.mappings or their "
            "protein.orthology files beside the links; or load their genes first, and give "
            "those organisms their taxids with `load organisms` or --rename."
        )


def _as_genomes(
    study: Study,
    all_species: Iterable[Genome],
    organism_by_taxid: Mapping[str, str],
    family_files: str | None,
) -> tuple[Genomes, dict[str, int]]:
    """Turn STRING's species, which are named by taxid, into genomes of the study's organisms.

    `family_files` names the files that gave the proteins their families. If it is None, the links
    are moved onto the stored genes. Return the genomes, and the number of links of each taxid.
    """
    genomes = Genomes()
    link_counts = {}
    for species in all_species:
        taxid = species.organism
        organism = organism_by_taxid[taxid]
        if family_files is None:
            stored_proteins = reads.proteins(study.db, organism)
            genome = matching.links_on_stored_genes(species, organism, stored_proteins)
        elif any(species.proteins["families"]):
            genome = Genome(organism, species.proteins, links=species.links)
        else:
            raise PhylomotifError(
                f"No protein of {taxid} has a family in {family_files}. Add its groups, change "
                "--level, or choose the other species with --taxid."
            )
        genomes.add(genome)
        link_counts[taxid] = len(genome.links.scores) if genome.links else 0
    return genomes, link_counts
