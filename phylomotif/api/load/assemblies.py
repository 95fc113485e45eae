"""Storing what a load of assemblies gives beside genes, and building their set of variants."""

import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from phylomotif.compute.blocks import Threads
from phylomotif.compute.cluster import dask_runner
from phylomotif.compute.disk_cache import DiskCache
from phylomotif.compute.reuse import digest
from phylomotif.cypher import assemblies, catalogue, reads, store_tables, variants
from phylomotif.cypher.connection import Database
from phylomotif.data.assemblies import ASSEMBLY_SET
from phylomotif.data.variants import Locus, VariantSet, check_size
from phylomotif.errors import quoted
from phylomotif.loaders.genomes.assembly_work import Workers
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.genomes.species import EarlierGenomes
from phylomotif.notices import log, track_progress
from phylomotif.sequences.accessory_alleles import joined_alleles
from phylomotif.sequences.assembly_calls import joined_calls
from phylomotif.sequences.consequences import annotate
from phylomotif.sequences.genome_checks import MIN_SHARE_OF_SPECIES
from phylomotif.sequences.pooling import pools_of
from phylomotif.sequences.reference import Reference
from phylomotif.study.opening import Study, code_hash


@contextmanager
def genome_workers(study: Study) -> Iterator[Workers]:
    """Yield the study's threads or cluster, with a cache that keeps only this version's work."""
    parent = study.workspace.genome_cache if study.workspace else study.scratch / "genomes"
    for folder in parent.glob("*"):
        if folder.name != code_hash():
            shutil.rmtree(folder, ignore_errors=True)
    threads = nullcontext(Threads(study.threads))
    with dask_runner(study.scheduler) if study.scheduler else threads as runner:
        yield Workers(runner, DiskCache(parent / code_hash()))


def earlier_genomes(db: Database | None, organisms: Collection[str]) -> EarlierGenomes:
    """Tell how a study's genomes were called, for a load of these `organisms`."""
    if db is None:
        return EarlierGenomes()
    if encoded := assemblies.stored_reference(db):
        return EarlierGenomes(Reference.decoded(encoded))
    # A load stores its reference before its clustering, so one that was killed leaves neither.
    has_others = not reads.organisms_with_profiles(db).issubset(organisms)
    return EarlierGenomes(lacks_calls=has_others or catalogue.StoredClusters(db).is_in_use())


def store_sequences(db: Database, genomes: Genomes) -> None:
    """Store the reference, clustering, calls and examples of genomes that are stored."""
    species = genomes.species
    with db.locked():
        if species and species.is_new:
            assemblies.replace_reference(db, species.reference.encoded(), species.taken_from)
        if genomes.catalogue:
            catalogue.store_catalogue(db, genomes.catalogue)
        without_calls = sorted(genomes.total_copies.keys() - genomes.calls.names())
        calls = ((name, next(genomes.calls.get(name))) for name in genomes.calls.names())
        assemblies.store_calls(db, calls, without_calls)
        assemblies.store_segments(db, genomes.segments.get(""))


def update_assembly_variants(study: Study, added: Collection[str] = ()) -> None:
    """Make the set of variants agree with the stored calls of all genomes and the families' names.

    There is no set if too few genomes have calls, since analyses would leave the others out. A
    warning names any of the `added` genomes that has the very calls of an earlier one.
    """
    db = study.db
    with db.locked():
        stored, built = variants.stored_sets(db).get(ASSEMBLY_SET), None
        if encoded := assemblies.stored_reference(db):
            organisms = assemblies.aligned_organisms(db)
            if len(organisms) >= MIN_SHARE_OF_SPECIES * len(reads.organisms_with_profiles(db)):
                built = _build_set(db, Reference.decoded(encoded), organisms, set(added))
            else:
                log.warning(
                    "The study is no longer of one species, so its variants are not analysed."
                )
        if built and built.variants:
            if stored is None or stored.fingerprint != built.fingerprint:
                variants.refuse_taken_ids(db, built)
                variants.store_variants(db, built, study.threads)
        elif stored:
            variants.remove_set(db, ASSEMBLY_SET)


def _build_set(
    db: Database, reference: Reference, organisms: list[str], added: set[str]
) -> VariantSet:
    families = store_tables.properties_by_id(db, "Family")

    def named(locus: Locus) -> Locus:
        return locus.completed_from(families.get(locus.family or "", {}))

    genes = [replace(gene, locus=named(gene.locus)) for gene in reference.genes]
    reference, proteins = Reference(reference.contigs, genes), []
    alike = defaultdict[str, set[str]](set)

    def calls_of_dna() -> Iterator[bytes]:
        stored = assemblies.read_calls(db, organisms)
        for name, calls in zip(
            organisms, track_progress(stored, "Joining calls", len(organisms)), strict=True
        ):
            alike[digest(*calls)].add(name)
            proteins.append(calls.proteins)
            yield calls.dna

    found = annotate(joined_calls(calls_of_dna(), reference), reference)
    found += joined_alleles(proteins, lambda family: named(Locus(family, family=family)))
    if copies := [" = ".join(sorted(g)) for g in alike.values() if g & added and g - added]:
        log.warning("These genomes have the same calls, and may be one: %s.", quoted(copies, 50))
    check_size("This study", len(found), len(organisms))
    pools = pools_of(found, len(organisms))
    counts = (f"{len(items):,}" for items in (organisms, found, pools))
    log.info("The %s assemblies have %s variants, and %s pools of them.", *counts)
    return VariantSet(ASSEMBLY_SET, organisms, found + pools)
