"""Loading proteins with their families and networks: the user's own genomes, and STRING's."""

from collections.abc import Sequence

import pandas as pd

from phylomotif.api.load_common import (
    AS_IS,
    File,
    Known,
    Reading,
    check_name,
    describe,
    describe_families,
    outcome,
)
from phylomotif.arguments import Names, optional_text, texts
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.folders import GeneFormat
from phylomotif.loaders.genomes import Choices, read_genomes
from phylomotif.loaders.gff import Scheme
from phylomotif.notices import log
from phylomotif.study.loading import store_genomes
from phylomotif.study.opening import Study, uses_server

WIDEST_WINDOW = 100


@uses_server
def load_genes(
    study: Study,
    paths: File | Sequence[File],
    *,
    organisms: Names | None = None,
    window: int = 5,
    families: File | None = None,
    scheme: Scheme = "cog",
    level: str | int | None = None,
    order_from_ids: bool = False,
    format: GeneFormat | None = None,
    name: str = "neighbourhood",
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Load genes from files and folders, with their profiles and their neighbourhood network.

    `families` is a Roary, Panaroo or OrthoFinder table for GFF3 genes. The result counts each
    organism's genes, those assigned to a family, those placed on a contig, and pseudogenes.
    """
    check_name(name)
    check_window(window)
    sources = reading.sources(paths)
    wanted = None if organisms is None else dict.fromkeys(texts(organisms))
    choices = Choices(
        format, scheme, optional_text(level), order_from_ids, wanted, reading.renaming()
    )
    genomes = read_genomes(
        sources, choices, families=reading.source(families) if families else None
    )
    table = genomes.summary()
    _report(table)
    ids, known = table["organism"].tolist(), Known.of(study)
    where = describe(sources) if organisms is None else f"the chosen part of {describe(sources)}"
    known.check_content(ids, sorted(genomes.family_ids), where, all_new=all_new, replace=replace)
    stored = store_genomes(
        study,
        ids,
        genomes.__getitem__,
        network=name,
        parameters={"window": window},
        replace=replace,
    )
    describe_families(study, genomes.families)
    return outcome(table, "Genomes", stored)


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
            "%s have no gene order, so they get a profile but no network. `modules` needs their "
            "GFF3 files, a column 'position', or --order-from-ids for eggNOG-mapper alone.",
            some(unordered),
        )
