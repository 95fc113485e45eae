"""Downloading STRING's networks and NCBI's COG genomes, and loading them into a study."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd

from phylomotif.api.load import options as load_options
from phylomotif.api.load import study_contents
from phylomotif.api.load.genomes import check_window, load_genes
from phylomotif.api.load.options import DownloadOptions, StringFetchOptions
from phylomotif.api.load.string import load_string
from phylomotif.arguments import Names, as_names
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.annotations.families import read_families
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.reading.download import NotOnServer, download
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.options import Expanded, expand_options
from phylomotif.server.distribution import download_folder
from phylomotif.study.opening import Study, uses_server

STRING_URL = "https://stringdb-downloads.org/download"
STRING_VERSION = "v12.0"
COG_URL = "https://ftp.ncbi.nlm.nih.gov/pub/COG/COG2020/data"


@uses_server
@expand_options
def fetch_string(
    study: Study,
    taxids: Names = (),
    *,
    options: Annotated[StringFetchOptions, Expanded()],
    downloading: load_options.ExpandedDownloadOptions,
    storing: load_options.ExpandedStoreOptions,
) -> pd.DataFrame:
    """Download and load STRING's networks for `taxids`, by default those of the study's organisms.

    `groups` says where the proteins' families come from. See `load_string` for the other options
    and the result.
    """
    min_score, dropped = options.min_score, options.drop_channels
    string_scores.check_options(min_score, as_names(dropped))
    files = download_string(as_names(taxids) or study_taxids(study), options, downloading)
    return load_string(study, files, min_score=min_score, drop_channels=dropped, storing=storing)


def download_string(
    taxids: Sequence[str], options: StringFetchOptions, downloading: DownloadOptions
) -> list[Path]:
    """Download the links, the proteins and the families of each species, and return the paths.

    Dropping a channel of evidence needs the larger files, which give a score for each channel. A
    species that STRING lacks is skipped with a warning.
    """
    taxids = list(dict.fromkeys(taxids))
    if invalid := [taxid for taxid in taxids if not re.fullmatch(r"[1-9][0-9]*", taxid)]:
        raise PhylomotifError(
            f"{quoted(invalid)} is no taxid. Give numbers, such as 511145 for E. coli."
        )
    if not taxids:
        raise PhylomotifError("No species to fetch. Give taxids, such as 511145 for E. coli.")
    site = _site_url(downloading.mirror or os.environ.get("PHYLOMOTIF_STRING_MIRROR") or STRING_URL)
    folder = Path(downloading.folder or download_folder() / f"string-{STRING_VERSION}")

    links_kind = "physical.links" if options.links == "physical" else "links"
    file_kinds = [f"{links_kind}.detailed" if options.drop_channels else links_kind, "info"]
    if options.groups == "orthology":
        file_kinds.append("orthology")
    stems = [f"protein.{kind}.{STRING_VERSION}" for kind in file_kinds]
    files: list[Path] = []
    error_by_taxid: dict[str, NotOnServer] = {}
    for taxid in taxids:
        urls = [f"{site}/{stem}/{taxid}.{stem}.txt.gz" for stem in stems]
        try:
            files += download(urls, folder, refresh=downloading.refresh)
        except NotOnServer as error:
            error_by_taxid[taxid] = error
    if not files:
        raise PhylomotifError(
            f"STRING has none of the taxids {quoted(taxids)}: look them up on string-db.org. "
            f"{error_by_taxid[taxids[0]]}"
        )
    if error_by_taxid:
        log.warning(
            f"STRING lacks {len(error_by_taxid)} of the {len(taxids)} taxids, which are skipped: "
            f"{', '.join(error_by_taxid)}."
        )
    if options.groups == "mappings":
        mappings_url = f"{site}/COG.mappings.{STRING_VERSION}.txt.gz"
        files += download([mappings_url], folder, refresh=downloading.refresh)
    return files


def study_taxids(study: Study) -> list[str]:
    """Return the taxids of the study's organisms.

    An organism without a taxid is skipped with a warning, unless its id is a number, which is then
    taken as the taxid.
    """
    taxids, without_taxid = [], []
    for organism, stored_taxid in study_contents.StudyContents.of(study).organisms["taxid"].items():
        taxid = str(organism) if pd.isna(stored_taxid) else str(int(stored_taxid))
        if taxid.isdecimal():
            taxids.append(taxid)
        else:
            without_taxid.append(organism)
    if without_taxid:
        message = "%d organisms have no taxid, and are not fetched: %s."
        log.warning(message, len(without_taxid), quoted(without_taxid))
    return taxids


@uses_server
@expand_options
def fetch_cog(
    study: Study,
    *,
    organisms: Names | None = None,
    window: int = load_options.DEFAULT_WINDOW,
    downloading: load_options.ExpandedDownloadOptions,
    storing: load_options.ExpandedStoreOptions,
) -> pd.DataFrame:
    """Download and load the genomes of COG 2020, or only the assemblies in `organisms`.

    A name or other property that the study already has for an organism or a family is kept. See
    `load_genes` for `window` and the result.
    """
    check_window(window)
    organism_file, family_file, gene_file = download_cog(downloading)
    cog_organisms = read_organisms(Source(organism_file), format="ncbi").table
    _, cog_families = read_families(Source(family_file), format="ncbi")
    table = load_genes(
        study, gene_file, organisms=organisms, window=window, format="cog-csv", storing=storing
    )
    is_loaded = cog_organisms["id"].isin(table["organism"])
    study_contents.fill_organism_properties(study, cog_organisms[is_loaded])
    study_contents.fill_family_properties(study, cog_families)
    return table


def download_cog(downloading: DownloadOptions) -> list[Path]:
    """Download COG 2020, and return the paths of its organisms, families and genes, in order."""
    site = _site_url(downloading.mirror or os.environ.get("PHYLOMOTIF_COG_MIRROR") or COG_URL)
    urls = [f"{site}/cog-20.{name}" for name in ("org.csv", "def.tab", "cog.csv")]
    folder = Path(downloading.folder or download_folder() / "cog-2020")
    return download(urls, folder, refresh=downloading.refresh)


def _site_url(url: str) -> str:
    """Return a web address without its final slash. Refuse any other kind of address."""
    if not url.startswith(("https://", "http://")):
        raise PhylomotifError(f"The mirror {url!r} is no web address. Begin it with https://.")
    return url.rstrip("/")
