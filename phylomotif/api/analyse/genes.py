"""Reading the genomes or profiles of `analyse`, without changing the study."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from phylomotif.api.analyse.files import Files
from phylomotif.api.load.common import Known
from phylomotif.api.load.genomes import DEFAULT_WINDOW, read_genes
from phylomotif.api.load.profiles import read_counts
from phylomotif.compute.arrays import batches
from phylomotif.compute.memo import digest
from phylomotif.cypher import catalogue
from phylomotif.cypher.input_record import PROVENANCE, Record
from phylomotif.cypher.organism_record import OrganismRecord
from phylomotif.cypher.store_tables import rows_by_id
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.read_genomes import Genomes
from phylomotif.loaders.input_kinds import Inputs, recognise
from phylomotif.notices import collecting_warnings, log, repeat_warnings
from phylomotif.study.loading import Reader, matrix_reader
from phylomotif.study.opening import Study
from phylomotif.study.resuming import recall, remember

NETWORK_PARAMETERS = {"window": DEFAULT_WINDOW}


@dataclass(frozen=True)
class Summary:
    """What the later steps need to know of the gene content.

    Attributes
    ----------
    organisms
        Each organism's count of genes.
    families
        What the files say in passing of each family that occurs, such as its name.
    has_network
        Whether any genome has its genes in order.
    warnings
        Those that reading gave, for a repeat that does not read again.
    """

    organisms: dict[str, int]
    families: dict[str, dict[str, str]]
    has_network: bool
    warnings: list[str]


@dataclass(frozen=True)
class Genes:
    """The gene content of the files.

    Attributes
    ----------
    content
        Genomes, or copies of families by organisms. None if the study is known to hold them.
    joins_study
        Whether proteins were matched to the study's families, and not clustered afresh.
    """

    summary: Summary
    content: Genomes | pd.DataFrame | None
    checksum: str
    joins_study: bool = False

    def reader(self) -> Reader:
        """What a load would store for an organism."""
        content = self.content
        assert content is not None
        if isinstance(content, pd.DataFrame):
            return matrix_reader(content)
        return lambda name: OrganismRecord.of(content[name], NETWORK_PARAMETERS, links_only=False)

    def fingerprints(self) -> dict[str, str]:
        """A hash of each organism's genes that other organisms and row order do not change."""
        if isinstance(self.content, pd.DataFrame):
            return _fingerprints_of_profiles(self.content)
        assert self.content is not None
        # Clustered families come from the study, and the proteins' checksums stand for them.
        derived = ["families"] if self.content.catalogue else []
        return {
            genome.organism: digest(
                genome.proteins.drop(columns=derived).to_json(orient="values"), genome.circular
            )
            for genome in self.content
        }

    def remember(self, study: Study, *, is_as_fresh: bool, warnings: list[str]) -> None:
        """Let a repeat skip these files. With --replace, it may only if all `is_as_fresh`."""
        summary = replace(self.summary, warnings=[*self.summary.warnings, *warnings])
        remember(study, "content", ["genes", self.checksum, is_as_fresh], asdict(summary))


def recognise_inputs(files: Files) -> Inputs:
    reading = files.reading
    families, samples = (reading.source(p) if p else None for p in (files.families, files.samples))
    found = recognise(reading.sources(files.inputs), families, samples)
    if (files.scheme or files.identity is not None) and not found.has_genes:
        option = "--scheme" if files.scheme else "--identity"
        raise PhylomotifError(f"{option} is for genomes, and a matrix has its families. Drop it.")
    return found


def read_gene_content(
    study: Study, files: Files, inputs: Inputs, record: Record, *, replace: bool
) -> Genes:
    """Read the files as for a new study, unless new genomes are to join its clustered families."""
    checksum = files.checksum_of_genes()
    for is_as_fresh in (True,) if replace else (True, False):
        if not study.is_new and (
            kept := recall(study, "content", ["genes", checksum, is_as_fresh])
        ):
            log.info("The genomes are loaded already.")
            repeat_warnings(kept["warnings"])
            return Genes(Summary(**kept), None, checksum)
    if not inputs.has_genes:
        return _read_profiles(files, checksum)
    may_join = not (replace or study.is_new) and _has_same_clustering(study, files, record)
    with collecting_warnings() as warnings:
        genomes, _ = read_genes(
            Known(study.db if may_join else None),
            files.inputs,
            samples=files.samples,
            organisms=files.organisms,
            families=inputs.assigning.path if inputs.assigning else None,
            scheme=files.scheme,
            identity=files.identity,
            reading=files.reading,
            threads=study.threads,
        )
    families = _descriptions(genomes.families, sorted(genomes.family_ids))
    summary = Summary(genomes.copies, families, bool(genomes.summary()["placed"].any()), warnings)
    return Genes(summary, genomes, checksum, joins_study=may_join and bool(genomes.catalogue))


def _has_same_clustering(study: Study, files: Files, record: Record) -> bool:
    """Whether the study's families were clustered, and with the options that are given now."""
    settings = catalogue.settings(study.db)
    if settings is None or not catalogue.StoredClusters(study.db).is_in_use():
        return False
    if files.identity is not None:
        return files.identity == settings.identity
    earlier = record.get(PROVENANCE, {})
    return earlier.get("identity") is None and earlier.get("scheme", files.scheme) == files.scheme


def _read_profiles(files: Files, checksum: str) -> Genes:
    with collecting_warnings() as warnings:
        counts, _ = read_counts(
            Known(None),
            files.inputs,
            samples=files.samples,
            organisms=files.organisms,
            reading=files.reading,
        )
    ids = counts.families["id"]
    matrix = pd.DataFrame(counts.copies, ids.tolist(), counts.organisms, copy=False)
    genes = dict(zip(counts.organisms, counts.copies.sum(0, np.int64).tolist(), strict=True))
    families = _descriptions(
        counts.families, ids.iloc[np.flatnonzero(counts.copies.any(axis=1))].tolist()
    )
    return Genes(Summary(genes, families, False, warnings), matrix, checksum)


def _descriptions(table: pd.DataFrame | None, families: list[str]) -> dict[str, dict[str, str]]:
    described = rows_by_id(table) if table is not None else {}
    return {family: described.get(family, {}) for family in families}


def _fingerprints_of_profiles(matrix: pd.DataFrame) -> dict[str, str]:
    """The sum, modulo 2**64, of a hash of the family's id for each of an organism's genes."""
    hashes = pd.util.hash_array(matrix.index.to_numpy(object))
    sums = np.zeros(matrix.shape[1], np.uint64)
    for weights, copies in zip(batches(hashes), batches(matrix.to_numpy()), strict=True):
        sums += np.einsum("i,ij->j", weights, copies.astype(np.uint64))
    return {str(name): f"{total:x}" for name, total in zip(matrix, sums.tolist(), strict=True)}
