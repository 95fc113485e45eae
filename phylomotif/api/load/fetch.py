"""Downloading STRING and NCBI's COGs, and loading them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from phylomotif.api.load.common import File, Known, describe_families, describe_organisms
from phylomotif.api.load.genomes import check_window, load_genes
from phylomotif.api.load.string import load_string
from phylomotif.arguments import Names, texts
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.annotations.families import read_families
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.networks.string import Network
from phylomotif.loaders.reading.download import NotOnServer, download
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.server.distribution import downloads
from phylomotif.study.opening import Study, uses_server

Groups = Literal["orthology", "mappings", "loaded"]

STRING_URL = "https://stringdb-downloads.org/download"
STRING_VERSION = "v12.0"
COG_URL = "https://ftp.ncbi.nlm.nih.gov/pub/COG/COG2020/data"


def download_string(
    taxids: Names,
    *,
    links: Network = "functional",
    groups: Groups = "orthology",
    channels: bool = False,
    folder: File | None = None,
    mirror: str | None = None,
    refresh: bool = False,
) -> list[Path]:
    """Download each species' links and info, with the files of `groups` that give families.

    `channels` takes the detailed links. `folder` defaults to the user's cache. Species that STRING
    lacks are skipped, and listed in a warning.
    """
    species = list(dict.fromkeys(texts(taxids)))
    if bad := [taxid for taxid in species if not re.fullmatch(r"[1-9][0-9]*", taxid)]:
        raise PhylomotifError(f"{some(bad)} is no taxid. Give numbers, such as 511145 for E. coli.")
    if not species:
        raise PhylomotifError("No species to fetch. Give taxids, such as 511145 for E. coli.")
    base = _base(mirror or os.environ.get("PHYLOMOTIF_STRING_MIRROR") or STRING_URL)
    network = "physical.links" if links == "physical" else "links"
    kinds = [f"{network}.detailed" if channels else network, "info"]
    kinds += ["orthology"] if groups == "orthology" else []
    kept, files, lacking = Path(folder or downloads() / f"string-{STRING_VERSION}"), [], {}
    for taxid in species:
        urls = [
            f"{base}/protein.{kind}.{STRING_VERSION}/{taxid}.protein.{kind}.{STRING_VERSION}.txt.gz"
            for kind in kinds
        ]
        try:
            files += download(urls, kept, refresh=refresh)
        except NotOnServer as error:
            lacking[taxid] = error
    if not files:
        raise PhylomotifError(
            f"STRING has none of the taxids {some(lacking)}: look them up on string-db.org. "
            f"{lacking[species[0]]}"
        )
    if lacking:
        log.warning(
            "STRING lacks %d of the %d taxids, which are skipped: %s.",
            *(len(lacking), len(species), ", ".join(lacking)),
        )
    if groups == "mappings":
        files += download([f"{base}/COG.mappings.{STRING_VERSION}.txt.gz"], kept, refresh=refresh)
    return files


@uses_server
def fetch_string(
    study: Study,
    taxids: Names = (),
    *,
    links: Network = "functional",
    groups: Groups = "orthology",
    min_score: int = 400,
    drop_channels: Sequence[str] = (),
    folder: File | None = None,
    mirror: str | None = None,
    refresh: bool = False,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Download and load the species of `taxids`, by default those of the study's organisms."""
    string_scores.check_options(min_score, texts(drop_channels))
    files = download_string(
        texts(taxids) or study_taxids(study),
        links=links,
        groups=groups,
        channels=bool(drop_channels),
        folder=folder,
        mirror=mirror,
        refresh=refresh,
    )
    return load_string(
        study,
        files,
        min_score=min_score,
        drop_channels=drop_channels,
        all_new=all_new,
        replace=replace,
    )


def study_taxids(study: Study) -> list[str]:
    """Each organism's taxid, or its id if that is a number and it has no taxid."""
    taxids = Known.of(study).organisms["taxid"]
    found = {str(o): str(o) if pd.isna(taxid) else str(int(taxid)) for o, taxid in taxids.items()}
    if lacking := [organism for organism, taxid in found.items() if not taxid.isdecimal()]:
        log.warning(
            "%d organisms have no taxid, and are not fetched: %s.", len(lacking), some(lacking)
        )
    return [taxid for taxid in found.values() if taxid.isdecimal()]


def download_cog(
    *, folder: File | None = None, mirror: str | None = None, refresh: bool = False
) -> list[Path]:
    """Download the organisms, the definitions and the gene assignments of COG 2020."""
    base = _base(mirror or os.environ.get("PHYLOMOTIF_COG_MIRROR") or COG_URL)
    urls = [f"{base}/cog-20.{name}" for name in ("org.csv", "def.tab", "cog.csv")]
    return download(urls, Path(folder or downloads() / "cog-2020"), refresh=refresh)


@uses_server
def fetch_cog(
    study: Study,
    *,
    organisms: Names | None = None,
    window: int = 5,
    folder: File | None = None,
    mirror: str | None = None,
    refresh: bool = False,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Download and load COG 2020: all its genomes, or the assemblies in `organisms`.

    What the study already says of an organism or a family is kept.
    """
    check_window(window)
    listing, definitions, genes = download_cog(folder=folder, mirror=mirror, refresh=refresh)
    described = read_organisms(Source(listing), format="ncbi").table
    _, families = read_families(Source(definitions), format="ncbi")
    table = load_genes(
        study,
        genes,
        organisms=organisms,
        window=window,
        format="cog-csv",
        all_new=all_new,
        replace=replace,
    )
    describe_organisms(study, described[described["id"].isin(table["organism"])])
    describe_families(study, families)
    return table


def _base(url: str) -> str:
    if not url.startswith(("https://", "http://")):
        raise PhylomotifError(f"The mirror {url!r} is no web address. Begin it with https://.")
    return url.rstrip("/")
