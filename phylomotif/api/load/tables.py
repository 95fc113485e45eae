"""Loading organisms, families, trees and family links.

Each function reads and checks all of its input before it writes, and returns a table of what it
read. `attrs["stored"]` counts what was added, unchanged and replaced.
"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from phylomotif.api.load.common import (
    AS_IS,
    File,
    Known,
    Reading,
    check_name,
    outcome,
    say_read,
)
from phylomotif.arguments import texts
from phylomotif.cypher import store_tables
from phylomotif.data.tree import Tree
from phylomotif.loaders import organism_names
from phylomotif.loaders.annotations.families import FamilyFormat, read_families
from phylomotif.loaders.annotations.organisms import OrganismFormat, read_organisms
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.networks.family_links import LinkFormat, read_family_links
from phylomotif.notices import log
from phylomotif.study.opening import Study, uses_server

_ORGANISM_KINDS = {
    "table": "a table of organisms",
    "list": "a list of organism ids",
    "ncbi": "NCBI's list of COG genomes",
    "checkm": "a table from CheckM",
    "gtdb": "a table from GTDB",
}


@uses_server
def load_organisms(
    study: Study,
    path: File,
    *,
    format: OrganismFormat | None = None,
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Load names, taxids, lineage and completeness.

    A table from CheckM or GTDB describes the organisms that the study has, and adds its own only
    to an empty study or with `all_new`.
    """
    format, table = read_organism_table(path, format=format, reading=reading)
    known, ids = Known.of(study), table["id"].tolist()
    if format in ("checkm", "gtdb") and known.organism_ids and not all_new:
        organism_names.compare(
            ids, known.organism_ids, what="organisms", where=path, fate="are left out"
        )
        table = table[table["id"].isin(known.organism_ids)]
    elif known.organism_ids and not all_new:
        remedy = "Join the names with --rename or --strip-suffix, or add them with --all-new."
        organism_names.compare(
            ids, known.organism_ids, what="organisms", where=path, fate="are added", remedy=remedy
        )
    return outcome(
        table, "Organisms", store_tables.store_organisms(study.db, table, replace=replace)
    )


def read_organism_table(
    path: File, *, format: OrganismFormat | None = None, reading: Reading
) -> tuple[OrganismFormat, pd.DataFrame]:
    """Read a table of organisms under their new names, and tell its format."""
    found = read_organisms(reading.source(path), format=format)
    table = found.table.assign(id=reading.renaming().all(found.table["id"].tolist(), path))
    say_read(path, f"{_ORGANISM_KINDS[found.format]}: {len(table):,} organisms")
    return found.format, table


@uses_server
def load_families(
    study: Study,
    path: File,
    *,
    format: FamilyFormat | None = None,
    reading: Reading = AS_IS,
    replace: bool = False,
) -> pd.DataFrame:
    """Load the name, gene, category and pathway of each family."""
    table = read_family_table(path, format=format, reading=reading)
    Known.of(study).check_families(table["id"].tolist(), path)
    return outcome(table, "Families", store_tables.store_families(study.db, table, replace=replace))


def read_family_table(
    path: File, *, format: FamilyFormat | None = None, reading: Reading
) -> pd.DataFrame:
    """Read a table that describes families."""
    format, table = read_families(reading.source(path), format=format)
    kind = "NCBI's COG definitions" if format == "ncbi" else "a table of families"
    say_read(path, f"{kind}: {len(table):,} families")
    return table


@uses_server
def load_tree(
    study: Study,
    path: File,
    *,
    name: str | None = None,
    trusted: bool = False,
    reading: Reading = AS_IS,
    replace: bool = False,
) -> pd.DataFrame:
    """Load a Newick or NEXUS tree under `name`, by default the file's. The result lists its tips.

    Analyses keep a `trusted` tree even where gene content contradicts it.
    """
    check_name(name)
    name = name or Path(Path(path).name.removesuffix(".gz")).stem
    tree = read_matched_tree(path, Known.of(study).organism_ids, trusted=trusted, reading=reading)
    stored = store_tables.store_tree(study.db, name, tree, replace=replace)
    return outcome(pd.DataFrame({"tip": tree.tips}), f"Tree {name!r}", stored)


def read_matched_tree(
    path: File, organisms: Sequence[str], *, trusted: bool, reading: Reading
) -> Tree:
    """Read a tree, and compare its tips with the `organisms`, if any are known."""
    tree = read_tree(reading.source(path), reading.renaming())
    say_read(path, f"a tree: {len(tree.tips):,} tips")
    if organisms:
        if matched := organism_names.as_in_trees(tree.tips, organisms):
            log.warning(
                "%s tips have '_' for a mark in an organism's name, as IQ-TREE writes them, and "
                "take that name: %r is %r.",
                f"{len(matched):,}",
                *next(iter(matched.items())),
            )
            tree = dataclasses.replace(tree, tips=tuple(matched.get(t, t) for t in tree.tips))
        organism_names.compare(
            tree.tips, organisms, what="organisms", where=path, fate="stay in the tree unused"
        )
    return dataclasses.replace(tree, trusted=trusted)


@uses_server
def load_family_links(
    study: Study,
    path: File,
    *,
    name: str = "family-links",
    format: LinkFormat | None = None,
    min_score: float | None = None,
    top: int | None = None,
    drop_channels: Sequence[str] = (),
    known_families: bool = False,
    reading: Reading = AS_IS,
    replace: bool = False,
) -> pd.DataFrame:
    """Load one network for all organisms; see `loaders.family_links.read_family_links`."""
    check_name(name)
    known, without = Known.of(study), texts(drop_channels)
    format, links = read_family_links(
        reading.source(path),
        format=format,
        min_score=min_score,
        top=top,
        without=without,
        families=set(known.family_ids) if known_families else None,
    )
    kind = "a table of scored pairs" if format == "pairs" else "links scored from 0 to 1000"
    say_read(path, f"{kind}: {len(links):,} links")
    known.check_families(sorted({*links["a"].tolist(), *links["b"].tolist()}), path)
    parameters: dict[str, object] = {"min_score": int(min_score or 0) if format == "string" else 0}
    if format == "pairs":
        parameters |= {"cut": str(min_score), "top": top}
    elif without:
        parameters["without"] = sorted(set(map(string_scores.channel, without)))
    stored = store_tables.store_family_links(study.db, name, links, parameters, replace=replace)
    return outcome(links, f"Network {name!r}", stored)
