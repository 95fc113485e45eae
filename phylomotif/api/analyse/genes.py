"""Reading the gene content for `analyse`, from genomes or profiles, without changing the study.

Reading genomes may take hours, since genes are called and clustered. So once they are stored, a
summary is cached under a checksum of the files, and a repeated call reads only that summary.
"""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.load.genomes import read_genes
from phylomotif.api.load.options import DEFAULT_WINDOW, GeneLoadOptions, ProfileLoadOptions
from phylomotif.api.load.profiles import read_counts
from phylomotif.api.load.sources import as_source, as_sources
from phylomotif.api.load.study_contents import StudyContents
from phylomotif.compute.arrays import row_batches
from phylomotif.compute.reuse import digest
from phylomotif.cypher import catalogue
from phylomotif.cypher.input_record import PROVENANCE, InputRecord
from phylomotif.cypher.organism_record import OrganismRecord
from phylomotif.cypher.store_tables import rows_by_id
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.input_kinds import Inputs, classify_inputs
from phylomotif.notices import collecting_warnings, log, repeat_warnings
from phylomotif.study.loading import RecordReader, matrix_reader
from phylomotif.study.opening import Study
from phylomotif.study.steps import step_cache

#: `analyse` always makes the neighbourhood network with the default window.
NETWORK_PARAMETERS = {"window": DEFAULT_WINDOW}


@dataclass(frozen=True)
class GeneSummary:
    """What the later steps need to know of the gene content. It is cached as JSON.

    Attributes
    ----------
    gene_counts
        Each organism's sum of the copies of all families. A gene without a family does not count,
        and one with two counts twice.
    families
        Every family that occurs, with the properties that the gene files give it, such as ``name``
        (the product) and ``gene`` (the symbol).
    has_network
        Whether any genome has its genes in order, and so has a neighbourhood network.
    warnings
        The warnings that were given, so that a call that skips the reading can repeat them.
    has_calls
        Whether variants were called from the genomes.
    """

    gene_counts: dict[str, int]
    families: dict[str, dict[str, str]]
    has_network: bool
    warnings: list[str]
    has_calls: bool = False


@dataclass(frozen=True)
class GeneContent:
    """The gene content of the files.

    Attributes
    ----------
    data
        The genomes, or a matrix of copies with a row for each family and a column for each
        organism. It is None if the files were not read, because the study already holds them.
    checksum
        A hash of the files and options that gave this content.
    joins_clusters
        Whether the proteins were matched to the study's clustered families, and not clustered anew.
    """

    summary: GeneSummary
    data: Genomes | pd.DataFrame | None
    checksum: str
    joins_clusters: bool = False

    def organism_reader(self) -> RecordReader:
        """Return a function that gives what a load would store for an organism."""
        data = self.data
        assert data is not None
        if isinstance(data, pd.DataFrame):
            return matrix_reader(data)
        return lambda name: OrganismRecord.from_genome(
            data[name], NETWORK_PARAMETERS, links_only=False
        )

    def fingerprints(self) -> dict[str, str]:
        """Return a hash of each organism's genes, which does not depend on the other organisms."""
        if isinstance(self.data, pd.DataFrame):
            return _profile_fingerprints(self.data)
        assert self.data is not None
        # Clustered families depend on the other genomes, so they are left out. The checksums of
        # the proteins' sequences remain.
        left_out = ["families"] if self.data.catalogue else []
        return {
            genome.organism: digest(
                genome.proteins.drop(columns=left_out).to_json(orient="values"), genome.circular
            )
            for genome in self.data
        }

    def mark_as_loaded(self, study: Study, warnings: list[str], *, equals_fresh_load: bool) -> None:
        """Cache the summary with these further `warnings`, so that a repeat can skip the files.

        `equals_fresh_load` says that the study's gene content is what a new study would get from
        the files. Only then may a call with --replace skip reading the files too.
        """
        summary = replace(self.summary, warnings=[*self.summary.warnings, *warnings])
        key = ["genes", self.checksum, equals_fresh_load]
        step_cache(study, "content").put_json(key, asdict(summary))


#: The gene content of a call whose inputs are all variants.
NO_GENES = GeneContent(GeneSummary({}, {}, False, []), pd.DataFrame(), "")


def recognise_inputs(request: LoadRequest) -> Inputs:
    """Tell whether the inputs are genomes or profiles, and what the table of --families is for."""
    reading = request.reading
    families = as_source(request.families, reading) if request.families else None
    samples = as_source(request.samples, reading) if request.samples else None
    inputs = classify_inputs(as_sources(request.inputs, reading), families, samples)
    if (request.scheme or request.identity is not None) and not inputs.has_genes:
        flag = "--scheme" if request.scheme else "--identity"
        raise PhylomotifError(f"{flag} is for genomes, and a matrix has its families. Drop it.")
    if request.reference and request.inputs and not inputs.has_genes:
        raise PhylomotifError("--reference is for genomes and variants, not a matrix. Drop it.")
    return inputs


def read_gene_content(
    study: Study, request: LoadRequest, inputs: Inputs, record: InputRecord
) -> GeneContent:
    """Read the genomes or profiles, unless the study is known to hold them already.

    The files are read as if the study were empty, with one exception: without --replace, proteins
    join the study's clustered families if those were made with the same options.
    """
    checksum = request.gene_checksum()
    if summary := _cached_summary(study, checksum, needs_fresh_load=request.replace):
        log.info("The genomes are loaded already.")
        repeat_warnings(summary.warnings)
        return GeneContent(summary, None, checksum)
    if not inputs.has_genes:
        return _read_profiles(request, checksum)

    may_join = _may_join_clusters(study, request, record)
    contents = StudyContents(study.db if may_join else None)
    options = GeneLoadOptions(
        samples=request.samples,
        organisms=request.organisms,
        families=inputs.family_assignments.path if inputs.family_assignments else None,
        scheme=request.scheme,
        identity=request.identity,
        reference=request.reference,
        genes_only=request.genes_only,
    )
    with collecting_warnings() as warnings:
        genomes, _ = read_genes(
            contents,
            request.inputs,
            options=options,
            reading=request.reading,
            study=study,
            is_fresh=request.replace,
        )
    families = _properties_by_family(genomes.family_definitions, sorted(genomes.family_ids))
    has_network = bool(genomes.summary()["placed"].any())
    summary = GeneSummary(
        genomes.total_copies, families, has_network, warnings, bool(genomes.species)
    )
    return GeneContent(summary, genomes, checksum, may_join and bool(genomes.catalogue))


def _cached_summary(study: Study, checksum: str, *, needs_fresh_load: bool) -> GeneSummary | None:
    """Return the summary that `GeneContent.mark_as_loaded` cached, or None if there is none.

    A summary lapses when the study's gene content or the code changes. The last item of its key is
    `equals_fresh_load`, and with `needs_fresh_load` only True will do.
    """
    if study.is_new:
        return None
    cached = step_cache(study, "content").get_json(["genes", checksum, True])
    if not (cached or needs_fresh_load):
        cached = step_cache(study, "content").get_json(["genes", checksum, False])
    return GeneSummary(**cached) if cached else None


def _may_join_clusters(study: Study, request: LoadRequest, record: InputRecord) -> bool:
    """Tell whether new proteins may join the study's clustered families.

    They may if --replace is not given, and the study's genomes have such families. If --identity is
    given, it must be that of the families. If it is not, the call of `analyse` that last loaded
    genes must have had no --identity either, and the same --scheme.
    """
    settings = None if request.replace or study.is_new else catalogue.clustering_settings(study.db)
    if settings is None or not catalogue.StoredClusters(study.db).is_in_use():
        return False
    if request.identity is not None:
        return request.identity == settings.identity
    earlier = record.get(PROVENANCE, {})  # `gene_changes.Provenance` describes its keys.
    has_same_scheme = bool(earlier.get("scheme", request.scheme) == request.scheme)
    return has_same_scheme and earlier.get("identity") is None


def _read_profiles(request: LoadRequest, checksum: str) -> GeneContent:
    """Read the inputs as profiles, as if the study were empty."""
    options = ProfileLoadOptions(samples=request.samples, organisms=request.organisms)
    with collecting_warnings() as warnings:
        counts, _ = read_counts(
            StudyContents(None), request.inputs, options=options, reading=request.reading
        )
    family_ids = counts.families["id"]
    matrix = pd.DataFrame(counts.copies, family_ids.tolist(), counts.organisms, copy=False)
    totals = counts.copies.sum(axis=0, dtype=np.int64).tolist()
    gene_counts = dict(zip(counts.organisms, totals, strict=True))
    occurring = family_ids.iloc[np.flatnonzero(counts.copies.any(axis=1))].tolist()
    families = _properties_by_family(counts.families, occurring)
    summary = GeneSummary(gene_counts, families, has_network=False, warnings=warnings)
    return GeneContent(summary, matrix, checksum)


def _properties_by_family(table: pd.DataFrame | None, ids: list[str]) -> dict[str, dict[str, str]]:
    """Return the properties in `table` of each family in `ids`. A family with no row has none."""
    rows = {} if table is None else rows_by_id(table)
    return {family: rows.get(family, {}) for family in ids}


def _profile_fingerprints(matrix: pd.DataFrame) -> dict[str, str]:
    """Return a hash of each organism's column of copies, in hexadecimal.

    It is the sum, over all families, of the copies times the hash of the family's id, modulo 2**64.
    Such a sum depends neither on the order of the rows nor on families that the organism lacks.
    """
    hashes = pd.util.hash_array(matrix.index.to_numpy(object))
    sums = np.zeros(matrix.shape[1], np.uint64)
    for weights, copies in zip(row_batches(hashes), row_batches(matrix.to_numpy()), strict=True):
        sums += np.einsum("i,ij->j", weights, copies.astype(np.uint64))
    return {str(name): f"{total:x}" for name, total in zip(matrix, sums.tolist(), strict=True)}
