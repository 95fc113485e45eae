"""Loading the user's own genomes: their proteins, families and neighbours."""

from collections.abc import Sequence
from typing import Literal

import pandas as pd

from phylomotif.api.load.common import (
    AS_IS,
    File,
    Known,
    Reading,
    check_name,
    describe,
    describe_families,
    outcome,
)
from phylomotif.arguments import Names, optional_text, optional_texts, texts
from phylomotif.cypher import catalogue, reads
from phylomotif.errors import PhylomotifError, some
from phylomotif.files import check_writable, writing
from phylomotif.loaders.genomes.annotation import Scheme
from phylomotif.loaders.genomes.file_search import GeneFormat
from phylomotif.loaders.genomes.gene_options import Choices
from phylomotif.loaders.genomes.read_genomes import Genomes, read_genomes
from phylomotif.notices import log
from phylomotif.study.loading import store_genomes
from phylomotif.study.opening import Study, uses_server

DEFAULT_NETWORK = "neighbourhood"
DEFAULT_WINDOW = 5
WIDEST_WINDOW = 100
FamilyScheme = Scheme | Literal["cluster"]


@uses_server
def load_genes(
    study: Study,
    paths: File | Sequence[File] = (),
    *,
    samples: File | None = None,
    organisms: Names | None = None,
    window: int = DEFAULT_WINDOW,
    families: File | None = None,
    scheme: FamilyScheme | None = None,
    identity: float | None = None,
    level: str | int | None = None,
    order_from_ids: bool = False,
    format: GeneFormat | None = None,
    name: str = DEFAULT_NETWORK,
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Load genes from files and folders, with their profiles and their neighbourhood network.

    `samples` is a sheet with the column ``organism`` and columns of paths, which says which files
    belong to which organism. With it, `paths` is optional.

    Families come from `families`, a pangenome table or a table of clusters; or from annotations,
    by `scheme`; or else from clustering the proteins at `identity` percent, by default one that
    suits the genomes. Later genomes join families that were made so.

    Returns
    -------
    Each organism's genes, those assigned to a family, those placed on a contig, and pseudogenes.
    """
    check_name(name)
    check_window(window)
    known = Known.of(study)
    genomes, where = read_genes(
        known,
        paths,
        samples=samples,
        organisms=organisms,
        families=families,
        scheme=scheme,
        identity=identity,
        level=level,
        order_from_ids=order_from_ids,
        format=format,
        reading=reading,
        threads=study.threads,
    )
    return store_genes(
        study, known, genomes, where, name=name, window=window, all_new=all_new, replace=replace
    )


def read_genes(
    known: Known,
    paths: File | Sequence[File] = (),
    *,
    samples: File | None = None,
    organisms: Names | None = None,
    families: File | None = None,
    scheme: FamilyScheme | None = None,
    identity: float | None = None,
    level: str | int | None = None,
    order_from_ids: bool = False,
    format: GeneFormat | None = None,
    reading: Reading = AS_IS,
    threads: int = 1,
) -> tuple[Genomes, str]:
    """Read and check genomes without writing anything. The text says where they came from."""
    if identity is not None and not 10 <= identity <= 100:
        raise PhylomotifError(f"--identity is {identity:g}. Give a percentage from 10 to 100.")
    if identity is not None and scheme not in (None, "cluster"):
        raise PhylomotifError(
            f"--identity is for clustering, so it cannot go with --scheme {scheme}."
        )
    sources = reading.sources(paths)
    sheet = reading.sample_sheet(samples, sources)
    wanted = None if organisms is None else dict.fromkeys(texts(organisms))
    choices = Choices(
        format,
        scheme,
        optional_text(level),
        order_from_ids,
        wanted,
        reading.renaming(),
        identity,
        threads,
        sheet,
    )
    genomes = read_genomes(
        sources,
        choices,
        families=reading.source(families) if families else None,
        clustered=catalogue.StoredClusters(known.db) if known.db else None,
    )
    _report(genomes.summary())
    where = describe([sheet.source] if sheet else sources)
    return genomes, where if organisms is None else f"the chosen part of {where}"


def store_genes(
    study: Study,
    known: Known,
    genomes: Genomes,
    where: str,
    *,
    name: str = DEFAULT_NETWORK,
    window: int = DEFAULT_WINDOW,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Compare the names in `genomes` with those that are `known`, and store the genes."""
    table = genomes.summary()
    ids = table["organism"].tolist()
    if genomes.catalogue:
        known.check_organisms(ids, where, all_new=all_new)
    else:
        known.check_content(
            ids, sorted(genomes.family_ids), where, all_new=all_new, replace=replace
        )
    stored = store_genomes(
        study,
        ids,
        genomes.__getitem__,
        network=name,
        parameters={"window": window},
        replace=replace,
    )
    if genomes.catalogue:
        catalogue.store(study.db, genomes.catalogue)
    describe_families(study, genomes.families)
    return outcome(table, "Genomes", stored)


@uses_server
def representatives(
    study: Study, families: Names | None = None, *, out: File | None = None
) -> pd.DataFrame:
    """The protein that stands for each family that was clustered, or for each of `families`.

    `out` is written as FASTA, for a search that names the families.
    """
    check_writable(out)
    wanted = optional_texts(families)
    found = catalogue.representatives(study.db, wanted and list(wanted))
    if lacking := [family for family in wanted or () if family not in found]:
        raise PhylomotifError(f"{some(lacking)} is no id of a family that was clustered here.")
    if not found:
        raise PhylomotifError("The study's families were not made from sequences, so it has none.")
    table = reads.families(study.db).loc[list(found), ["gene", "name"]].reset_index()
    table["sequence"] = [sequences[0] for sequences in found.values()]
    if out is not None:
        with writing(out) as file:
            for family, _, name, sequence in (
                table.astype(object).fillna("").itertuples(index=False)
            ):
                title = " ".join(f"{family} {name}".split())
                file.write(f">{title}\n{sequence}\n".encode())
    return table


def check_window(window: int) -> None:
    if not 0 <= window <= WIDEST_WINDOW:
        raise PhylomotifError(f"--window is {window}. Give a number from 0 to {WIDEST_WINDOW}.")


def _report(table: pd.DataFrame) -> None:
    genes, assigned, placed, pseudogenes = (
        table[column].sum() for column in ("genes", "assigned", "placed", "pseudogenes")
    )
    log.info(
        "Read %s genes of %s organisms: %s have no family and %s no position. %s pseudogenes are "
        "left out.",
        *(f"{n:,}" for n in (genes, len(table), genes - assigned, genes - placed, pseudogenes)),
    )
    if unordered := table["organism"][table["placed"] == 0].tolist():
        log.warning(
            "%s have no gene order, so they get a profile but no network. Order comes from GFF3, "
            "GenBank, DNA, a column 'position', or --order-from-ids for annotations alone.",
            some(unordered),
        )
