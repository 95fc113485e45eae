"""Finding and making the changes that give the study the gene content of the files of `analyse`.

`analyse` removes only gene content that it loaded itself. To know which that is, it keeps a
`Provenance` in the input record.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypedDict, cast

import pandas as pd

from phylomotif.api.analyse.differences import Differences
from phylomotif.api.analyse.genes import NETWORK_PARAMETERS, GeneContent
from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.load.assemblies import store_sequences
from phylomotif.api.load.options import NEIGHBOURHOOD_NETWORK
from phylomotif.cypher import assemblies, catalogue, input_record, reads, removal, store_tables
from phylomotif.cypher.connection import Database
from phylomotif.cypher.input_record import FINGERPRINTS, PROVENANCE, Column, InputRecord
from phylomotif.cypher.loads import unfinished_loads
from phylomotif.cypher.organism_changes import find_changes
from phylomotif.data.catalogue import Catalogue
from phylomotif.data.names import display_names
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.notices import log, track_progress
from phylomotif.study.loading import finish_loads, store_genomes, store_profiles
from phylomotif.study.opening import Study


class Provenance(TypedDict, total=False):
    """What `analyse` has loaded, as the input record stores it. A new study has none of the keys.

    Attributes
    ----------
    organisms
        The organisms whose gene content `analyse` has loaded, or has begun to load.
    with_proteins
        Those of them that were loaded from genomes, and not from profiles.
    scheme, identity
        The values of --scheme and --identity in the call that last loaded gene content. None means
        that the option was not given.
    extended
        Whether genomes were added to families that had been clustered without them.
    """

    organisms: list[str]
    with_proteins: list[str]
    scheme: str | None
    identity: float | None
    extended: bool


@dataclass
class GeneChanges:
    """How the gene content of the study differs from that of the files.

    Attributes
    ----------
    genes
        The gene content of the files.
    differences
        The organisms of the files whose gene content is added, edited or conflicting.
    fingerprints
        A hash of each organism's genes in the files, for the input record.
    loaded_earlier
        The organisms whose gene content `analyse` has loaded, or begun to load, in earlier calls.
    obsolete
        Those of `loaded_earlier` whose gene content must be removed. One that the files still give
        is then stored again.
    discards_clusters
        Whether the study has clustered families that are not those of the files.
    extends_clusters
        Whether genomes join, or have joined, families that were clustered without them.
    """

    genes: GeneContent
    differences: Differences = field(default_factory=lambda: Differences("the gene content"))
    fingerprints: dict[str, str] = field(default_factory=dict)
    loaded_earlier: set[str] = field(default_factory=set)
    obsolete: set[str] = field(default_factory=set)
    discards_clusters: bool = False
    extends_clusters: bool = False

    @property
    def removals(self) -> list[str]:
        """A phrase for each removal that is needed. Only --replace allows these."""
        removals = []
        if self.discards_clusters:
            removals.append("discard the families that were clustered earlier")
        if self.obsolete:
            removals.append(f"remove the earlier gene content of {quoted(sorted(self.obsolete))}")
        return removals


def compare_genes(
    study: Study,
    request: LoadRequest,
    genes: GeneContent,
    gene_names: Mapping[str, object],
    record: InputRecord,
    owns_study: bool,
) -> GeneChanges:
    """Compare the gene content of the files with the study's, without writing anything.

    `gene_names` has the gene name that the files give each family. `owns_study` says that the
    study lies in the results folder. If such a study has no provenance, all its gene content is
    taken to have come from `analyse`. There are no changes if the files were not read, since the
    study is then known to hold them.
    """
    if genes.data is None:
        return GeneChanges(genes)
    changes = GeneChanges(genes, fingerprints=genes.fingerprints())
    differences = changes.differences
    organisms = genes.summary.gene_counts.keys()
    if study.is_new:
        differences.added = list(organisms)
        return changes
    db = study.db
    provenance = cast(Provenance, record.get(PROVENANCE, {}))
    profiled = reads.organisms_with_profiles(db)
    if "organisms" in provenance:
        changes.loaded_earlier = set(provenance["organisms"])
    elif owns_study:
        changes.loaded_earlier = profiled.union(*(pending for _, pending in unfinished_loads(db)))
    _compare_organisms(db, changes, profiled, record.get(FINGERPRINTS, {}))

    clusters = genes.data.catalogue if isinstance(genes.data, Genomes) else None
    if genes.joins_clusters:
        # The key is missing if `analyse` did not make the clusters. Another load may then have
        # extended them, so the default is True.
        changes.extends_clusters = bool(differences.added) or provenance.get("extended", True)
    else:
        changes.discards_clusters = _has_other_clusters(db, clusters)
        if changes.discards_clusters or (clusters and provenance.get("extended")):
            # Unchanged proteins now fall into other families, which is no edit by the user.
            differences.conflicting += differences.edited
            differences.edited = []

    removable = changes.loaded_earlier & profiled
    # Earlier organisms that this call does not give are removed. With --organisms they may stay,
    # unless families are clustered, a genome conflicts, or --replace needs them gone so that the
    # families are shown under the names that a fresh study would give.
    if (
        request.organisms is None
        or clusters
        or changes.discards_clusters
        or differences.conflicting
        or (request.replace and _would_change_display_names(db, gene_names))
    ):
        changes.obsolete = removable.difference(organisms)
    if isinstance(genes.data, pd.DataFrame):
        # A profile takes the place of a genome, so that genome's proteins must go first.
        changes.obsolete |= removable.intersection(organisms, provenance.get("with_proteins", ()))
    if organisms and (from_other_loads := sorted(profiled.difference(organisms, removable))):
        is_clustered_anew = bool(clusters) and not genes.joins_clusters
        _refuse_mixed_schemes(db, changes, from_other_loads, is_clustered_anew=is_clustered_anew)
    return changes


def _compare_organisms(
    db: Database, changes: GeneChanges, profiled: set[str], recorded_fingerprints: Mapping[str, str]
) -> None:
    """Enter in `changes.differences` each organism whose gene content differs in the study.

    An organism counts as edited if its fingerprint is the recorded one, since its files have not
    changed. Otherwise it conflicts if storing it would overwrite data, and else it is added.
    """
    gene_counts = changes.genes.summary.gene_counts
    read_organism = changes.genes.organism_reader()
    with_content = profiled | reads.organisms_with_proteins(db)
    nodes = store_tables.properties_by_id(db, "Organism")
    for organism in track_progress(gene_counts, "Comparing with the study", len(gene_counts)):
        overwrites = False
        if organism in with_content:
            content, has_profile = read_organism(organism), organism in profiled
            needed = find_changes(db, content, NEIGHBOURHOOD_NETWORK, has_profile=has_profile)
            has_other_count = nodes[organism].get("genes") != gene_counts[organism]
            overwrites = bool(needed.remove) or has_other_count
            if not (overwrites or needed.write):
                continue
        if recorded_fingerprints.get(organism) == changes.fingerprints[organism]:
            changes.differences.edited.append(organism)
        elif overwrites:
            changes.differences.conflicting.append(organism)
        else:
            changes.differences.added.append(organism)


def _has_other_clusters(db: Database, clusters: Catalogue | None) -> bool:
    """Tell whether the study has clustered families that differ from the files' `clusters`."""
    settings = catalogue.clustering_settings(db)
    return settings is not None and (
        clusters is None
        or clusters.settings != settings
        or clusters.representatives != catalogue.representatives(db)
    )


def _would_change_display_names(db: Database, gene_names: Mapping[str, object]) -> bool:
    """Tell whether the study's other families would change how those of the files are shown.

    A family is shown under its gene name only if that is unique, so another family with the same
    gene name would change what is shown.
    """
    nodes = store_tables.properties_by_id(db, "Family")
    stored_names = {family: nodes[family].get("gene") for family in reads.occurring_families(db)}
    with_others = display_names({**stored_names, **gene_names})
    return not display_names(gene_names).items() <= with_others.items()


def _refuse_mixed_schemes(
    db: Database, changes: GeneChanges, from_other_loads: list[str], *, is_clustered_anew: bool
) -> None:
    """Refuse a new scheme of families, which the organisms `from_other_loads` would not share."""
    shares_no_family = reads.occurring_families(db).isdisjoint(changes.genes.summary.families)
    begins_clustering = is_clustered_anew and catalogue.clustering_settings(db) is None
    if changes.discards_clusters or shares_no_family or begins_clustering:
        raise PhylomotifError(
            f"The study also holds {quoted(from_other_loads)}, which `phylomotif load` put there, "
            "and their families are not those that these files give. Nothing was written. A study "
            "has one scheme of families: add those genomes to the inputs, or use another "
            "--workspace."
        )


def store_gene_changes(
    study: Study, request: LoadRequest, changes: GeneChanges, record: InputRecord
) -> None:
    """Make the changes. If the process is killed at any point, a repeated call completes them."""
    summary = changes.genes.summary
    # The organisms are recorded first, so that a later call may remove any that are half loaded.
    organisms = sorted(changes.loaded_earlier.union(summary.gene_counts))
    if not study.is_new:
        input_record.update(study.db, {PROVENANCE: Provenance(organisms=organisms)})
    if changes.obsolete:
        removal.remove_gene_content(study.db, sorted(changes.obsolete))
    if changes.discards_clusters:
        removal.remove_catalogue(study.db)
    if request.replace and not study.is_new:
        assemblies.replace_reference(study.db, None)
        assemblies.delete_segments(study.db)
    changed = changes.obsolete.union(changes.differences.ids_to_write(replace=request.replace))
    to_store = [organism for organism in summary.gene_counts if organism in changed]
    _store_organisms(study, changes.genes.data, to_store)
    finish_loads(study.db, organisms, NEIGHBOURHOOD_NETWORK)
    if request.replace:
        counts = {organism: {"genes": count} for organism, count in summary.gene_counts.items()}
        store_tables.set_properties(study.db, "Organism", counts)
        # The record's column ``name`` has a cell for every family that earlier files gave, even
        # one without a name. So its keys serve as the list of those families.
        if old_families := record.get(Column("Family", "name"), {}).keys() - summary.families:
            removal.remove_unused_families(study.db, old_families)
    provenance = _new_provenance(study.db, request, changes, record)
    input_record.update(study.db, {FINGERPRINTS: changes.fingerprints, PROVENANCE: provenance})


def _store_organisms(study: Study, data: Genomes | pd.DataFrame | None, names: list[str]) -> None:
    """Store the gene content of the organisms with these `names`, and any clustered families."""
    if names and isinstance(data, pd.DataFrame):
        # Selecting columns would copy the matrix, which may be very large.
        matrix = data if len(names) == data.shape[1] else data[names]
        log.info("Profiles: %s.", store_profiles(study, matrix, replace=True, drop_others=True))
    elif isinstance(data, Genomes):
        if names:
            network, settings = NEIGHBOURHOOD_NETWORK, NETWORK_PARAMETERS
            stored = store_genomes(
                study, names, data.__getitem__, network=network, parameters=settings, replace=True
            )
            log.info("Genomes: %s.", stored)
        store_sequences(study.db, data)


def _new_provenance(
    db: Database, request: LoadRequest, changes: GeneChanges, record: InputRecord
) -> Provenance:
    """Return the provenance as it is after the changes have been made."""
    organisms = changes.genes.summary.gene_counts.keys()
    remaining = (changes.loaded_earlier - changes.obsolete) & reads.organisms_with_profiles(db)
    with_proteins = remaining.intersection(record.get(PROVENANCE, {}).get("with_proteins", ()))
    if isinstance(changes.genes.data, Genomes):
        with_proteins.update(organisms)
    return Provenance(
        organisms=sorted(remaining.union(organisms)),
        with_proteins=sorted(with_proteins),
        scheme=request.scheme,
        identity=request.identity,
        extended=changes.extends_clusters,
    )
