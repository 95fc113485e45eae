"""What must change in the study's gene content for it to be that of the files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from phylomotif.api.analyse.differences import Differences
from phylomotif.api.analyse.files import Files
from phylomotif.api.analyse.genes import NETWORK_PARAMETERS, Genes
from phylomotif.api.load.genomes import DEFAULT_NETWORK
from phylomotif.cypher import catalogue, input_record, reads, removal, store_tables
from phylomotif.cypher.compare import changes
from phylomotif.cypher.connection import Database
from phylomotif.cypher.input_record import FINGERPRINTS, PROVENANCE, Column, Record
from phylomotif.cypher.loads import unfinished
from phylomotif.data.catalogue import Catalogue
from phylomotif.data.names import display_names
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.genomes.read_genomes import Genomes
from phylomotif.notices import log, track
from phylomotif.study.loading import finish_loads, store_genomes, store_profiles
from phylomotif.study.opening import Study


@dataclass
class GeneChanges:
    """The differences between the files' gene content and the study's.

    Attributes
    ----------
    obsolete
        Organisms that `analyse` loaded earlier, and whose gene content must go.
    remakes_families
        Whether the study has clustered families that are not those of the files.
    loaded_earlier
        All organisms whose gene content `analyse` has loaded, or set out to load.
    is_extended
        Whether genomes have joined clustered families, which clustering them all might not give.
    """

    genes: Genes
    differences: Differences = field(default_factory=lambda: Differences("the gene content"))
    fingerprints: dict[str, str] = field(default_factory=dict)
    obsolete: set[str] = field(default_factory=set)
    remakes_families: bool = False
    loaded_earlier: set[str] = field(default_factory=set)
    is_extended: bool = False

    @property
    def removals(self) -> list[str]:
        """What only --replace may do, in words."""
        removals = ["discard the families that were clustered earlier"] * self.remakes_families
        if self.obsolete:
            removals.append(f"remove the earlier gene content of {some(sorted(self.obsolete))}")
        return removals


def compare_genes(
    study: Study,
    files: Files,
    genes: Genes,
    gene_names: Mapping[str, object],
    record: Record,
    *,
    owns_study: bool,
    replace: bool,
) -> GeneChanges:
    """Compare each organism with the graph. `gene_names` are those that the files give families.

    With `owns_study`, a study that has no record is taken to have been loaded by `analyse`.
    """
    if genes.content is None:
        return GeneChanges(genes)
    found, cohort = GeneChanges(genes, fingerprints=genes.fingerprints()), genes.summary.organisms
    if study.is_new:
        found.differences.added = list(cohort)
        return found
    db, provenance = study.db, record.get(PROVENANCE, {})
    profiled = reads.profiled(db)
    unrecorded = profiled.union(*(pending for _, pending in unfinished(db))) if owns_study else ()
    found.loaded_earlier = set(provenance.get("organisms", unrecorded))
    earlier = found.loaded_earlier & profiled
    _compare_organisms(db, found, profiled, record.get(FINGERPRINTS, {}))

    clustering = genes.content.catalogue if isinstance(genes.content, Genomes) else None
    if genes.joins_study:
        found.is_extended = bool(found.differences.added or provenance.get("extended", True))
    else:
        found.remakes_families = _is_other_clustering(db, clustering)
        if found.remakes_families or (clustering and provenance.get("extended")):
            # Unchanged proteins now fall into other families, and that is no edit.
            found.differences.conflicting += found.differences.edited
            found.differences.edited = []
    # Organisms that --organisms leaves out may stay, as long as they have no bearing on the rest.
    if (
        files.organisms is None
        or clustering
        or found.remakes_families
        or found.differences.conflicting
        or (replace and _has_namesakes(db, gene_names))
    ):
        found.obsolete = earlier.difference(cohort)
    if isinstance(genes.content, pd.DataFrame):
        found.obsolete |= earlier.intersection(cohort, provenance.get("with_proteins", ()))
    if others := sorted(profiled.difference(cohort, earlier)):
        is_clustered_afresh = bool(clustering) and not genes.joins_study
        _check_other_loads(db, found, others, is_clustered_afresh=is_clustered_afresh)
    return found


def _compare_organisms(
    db: Database, found: GeneChanges, profiled: set[str], recorded: dict[str, Any]
) -> None:
    counts, read = found.genes.summary.organisms, found.genes.reader()
    stored = profiled | reads.with_proteins(db)
    nodes = store_tables.properties_by_id(db, "Organism")

    def state(organism: str) -> str:
        if organism not in stored:
            return "added"
        needed = changes(db, read(organism), DEFAULT_NETWORK, profiled=organism in profiled)
        if needed.remove or nodes[organism].get("genes") != counts[organism]:
            return "conflicting"
        return "added" if needed.write else "same"

    differences = found.differences
    for organism in track(counts, "Comparing with the study", len(counts)):
        if (outcome := state(organism)) == "same":
            continue
        if recorded.get(organism) == found.fingerprints[organism]:
            differences.edited.append(organism)
        elif outcome == "added":
            differences.added.append(organism)
        else:
            differences.conflicting.append(organism)


def _is_other_clustering(db: Database, clustering: Catalogue | None) -> bool:
    settings = catalogue.settings(db)
    return settings is not None and (
        clustering is None
        or clustering.settings != settings
        or clustering.representatives != catalogue.representatives(db)
    )


def _has_namesakes(db: Database, gene_names: Mapping[str, object]) -> bool:
    """Whether the study's other families would change what those of the files are called."""
    nodes = store_tables.properties_by_id(db, "Family")
    stored = {family: nodes[family].get("gene") for family in reads.occurring_families(db)}
    return not display_names(gene_names).items() <= display_names({**stored, **gene_names}).items()


def _check_other_loads(
    db: Database, found: GeneChanges, others: list[str], *, is_clustered_afresh: bool
) -> None:
    """Refuse to mix two schemes of families, or to remove what another command loaded."""
    is_new_scheme = reads.occurring_families(db).isdisjoint(found.genes.summary.families)
    has_other_clusters = is_clustered_afresh and catalogue.settings(db) is None
    if found.remakes_families or is_new_scheme or has_other_clusters:
        raise PhylomotifError(
            f"The study also holds {some(others)}, which `phylomotif load` put there, and their "
            "families are not those that these files give. Nothing was written. A study has one "
            "scheme of families: add those genomes to the inputs, or use another --workspace."
        )


def store_gene_changes(
    study: Study, files: Files, found: GeneChanges, record: Record, *, replace: bool
) -> None:
    """Make the changes. A kill at any point leaves a study that a repeat completes."""
    genes = found.genes
    if genes.content is None:
        return
    cohort = genes.summary.organisms
    claimed = sorted(found.loaded_earlier.union(cohort))
    if not study.is_new:
        input_record.update(study.db, {PROVENANCE: {"organisms": claimed}})
    if found.obsolete:
        removal.remove_gene_content(study.db, sorted(found.obsolete))
    if found.remakes_families:
        removal.remove_catalogue(study.db)
    writing = found.obsolete.union(found.differences.to_write(replace=replace))
    _store(study, genes.content, [organism for organism in cohort if organism in writing])
    finish_loads(study.db, claimed, DEFAULT_NETWORK)
    if replace:
        counts = {organism: {"genes": count} for organism, count in cohort.items()}
        store_tables.set_properties(study.db, "Organism", counts)
        if unused := record.get(Column("Family", "name"), {}).keys() - genes.summary.families:
            removal.remove_unused_families(study.db, unused)
    provenance = _provenance(study.db, files, found, record.get(PROVENANCE, {}))
    input_record.update(study.db, {FINGERPRINTS: found.fingerprints, PROVENANCE: provenance})


def _store(study: Study, content: Genomes | pd.DataFrame, organisms: list[str]) -> None:
    if isinstance(content, pd.DataFrame):
        if organisms:
            chosen = content if len(organisms) == content.shape[1] else content[organisms]
            stored = store_profiles(study, chosen, replace=True, drop_others=True)
            log.info("Profiles: %s.", stored)
        return
    if organisms:
        stored = store_genomes(
            study,
            organisms,
            content.__getitem__,
            network=DEFAULT_NETWORK,
            parameters=NETWORK_PARAMETERS,
            replace=True,
        )
        log.info("Genomes: %s.", stored)
    if content.catalogue:
        catalogue.store(study.db, content.catalogue)


def _provenance(
    db: Database, files: Files, found: GeneChanges, earlier: Mapping[str, Any]
) -> dict[str, Any]:
    """Which organisms `analyse` has loaded by now, and how their families were made."""
    cohort = found.genes.summary.organisms
    kept = (found.loaded_earlier - found.obsolete) & reads.profiled(db)
    with_proteins = kept.intersection(earlier.get("with_proteins", ()))
    if isinstance(found.genes.content, Genomes):
        with_proteins.update(cohort)
    return {
        "organisms": sorted(kept.union(cohort)),
        "with_proteins": sorted(with_proteins),
        "scheme": files.scheme,
        "identity": files.identity,
        "extended": found.is_extended,
    }
