"""Loading the small inputs: organisms, descriptions of families, trees and links between families.

The ``read_`` functions write nothing, and `analyse` uses them too.
"""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import pandas as pd

from phylomotif.api.load import options as load_options
from phylomotif.api.load.options import DEFAULT_READING, ExpandedStoreOptions, File, Reading
from phylomotif.api.load.result import with_summary
from phylomotif.api.load.sources import as_source, read_renaming
from phylomotif.api.load.study_contents import StudyContents, check_name, report_additions
from phylomotif.arguments import as_names
from phylomotif.cypher import store_tables
from phylomotif.data.tree import Tree
from phylomotif.loaders import organism_names
from phylomotif.loaders.annotations.families import FamilyFormat, read_families
from phylomotif.loaders.annotations.organisms import OrganismFormat, read_organisms
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.networks.family_links import read_family_links
from phylomotif.notices import log
from phylomotif.options import Expanded, expand_options
from phylomotif.study.opening import Study, uses_server

_ORGANISM_FORMAT_TITLES = {
    "table": "a table of organisms",
    "list": "a list of organism ids",
    "ncbi": "NCBI's list of COG genomes",
    "checkm": "a table from CheckM",
    "gtdb": "a table from GTDB",
}


@uses_server
@expand_options
def load_organisms(
    study: Study,
    path: File,
    *,
    format: OrganismFormat | None = None,
    reading: Reading = DEFAULT_READING,
    storing: ExpandedStoreOptions,
) -> pd.DataFrame:
    """Load the names, taxids, lineages and completeness of organisms, and return those rows.

    A table from CheckM or GTDB often covers many more genomes than the study. The rows of such
    genomes are left out, unless the study has no organisms yet or `all_new` is given.
    """
    format, table = read_organism_table(path, format=format, reading=reading)
    ids = table["id"].tolist()
    stored_ids = StudyContents.of(study).organism_ids
    if stored_ids and not storing.all_new:
        if format in ("checkm", "gtdb"):
            organism_names.report_unmatched(
                ids, stored_ids, noun="organisms", origin=path, consequence="are left out"
            )
            table = table[table["id"].isin(stored_ids)]
        else:
            remedy = "Join the names with --rename or --strip-suffix, or add them with --all-new."
            report_additions(ids, stored_ids, "organisms", path, remedy)
    stored = store_tables.store_organisms(study.db, table, replace=storing.replace)
    return with_summary(table, stored, "Organisms")


def read_organism_table(
    path: File, *, format: OrganismFormat | None = None, reading: Reading
) -> tuple[OrganismFormat, pd.DataFrame]:
    """Return the format of a table of organisms, and its rows with the organisms renamed."""
    parsed = read_organisms(as_source(path, reading), format=format)
    new_ids = read_renaming(reading).new_names(parsed.table["id"].tolist(), path)
    title = _ORGANISM_FORMAT_TITLES[parsed.format]
    log.info(f"Read {path} as {title}: {len(new_ids):,} organisms.")
    return parsed.format, parsed.table.assign(id=new_ids)


@uses_server
@expand_options
def load_families(
    study: Study,
    path: File,
    *,
    format: FamilyFormat | None = None,
    reading: Reading = DEFAULT_READING,
    replace: bool = False,
) -> pd.DataFrame:
    """Load the name, gene, category and pathway of each family, and return those rows."""
    table = read_family_table(path, format=format, reading=reading)
    StudyContents.of(study).check_families(table["id"].tolist(), path)
    stored = store_tables.store_families(study.db, table, replace=replace)
    return with_summary(table, stored, "Families")


def read_family_table(
    path: File, *, format: FamilyFormat | None = None, reading: Reading
) -> pd.DataFrame:
    """Read a table that describes families."""
    format, table = read_families(as_source(path, reading), format=format)
    title = "NCBI's COG definitions" if format == "ncbi" else "a table of families"
    log.info(f"Read {path} as {title}: {len(table):,} families.")
    return table


@uses_server
def load_tree(
    study: Study,
    path: File,
    *,
    name: str | None = None,
    trusted: bool = False,
    reading: Reading = DEFAULT_READING,
    replace: bool = False,
) -> pd.DataFrame:
    """Load a Newick or NEXUS tree, and return a row for each `tip`.

    The tree is stored under `name`, by default the file's name without its extension. Analyses
    keep a `trusted` tree even where gene content contradicts it.
    """
    check_name(name)
    name = name or Path(Path(path).name.removesuffix(".gz")).stem
    organisms = StudyContents.of(study).organism_ids
    tree = read_matched_tree(path, organisms, trusted=trusted, reading=reading)
    stored = store_tables.store_tree(study.db, name, tree, replace=replace)
    return with_summary(pd.DataFrame({"tip": tree.tips}), stored, f"Tree {name!r}")


def read_matched_tree(
    path: File, organisms: Sequence[str], *, trusted: bool, reading: Reading
) -> Tree:
    """Read a tree, and match its tips to the ids in `organisms` if any are given.

    A tip without a match stays in the tree, but it is an error if no tip matches.
    """
    tree = read_tree(as_source(path, reading), read_renaming(reading))
    log.info(f"Read {path} as a tree: {len(tree.tips):,} tips.")
    tips = tree.tips
    if organisms:
        if organism_by_tip := organism_names.match_tip_names(tips, organisms):
            first_tip = next(iter(organism_by_tip))
            log.warning(
                f"{len(organism_by_tip):,} tips have '_' for a mark in an organism's name, as "
                "IQ-TREE writes them, and take that name: "
                f"{first_tip!r} is {organism_by_tip[first_tip]!r}."
            )
            tips = tuple(organism_by_tip.get(tip, tip) for tip in tips)
        organism_names.report_unmatched(
            tips, organisms, noun="organisms", origin=path, consequence="stay in the tree unused"
        )
    return dataclasses.replace(tree, tips=tips, trusted=trusted)


@uses_server
@expand_options
def load_family_links(
    study: Study,
    path: File,
    *,
    options: Annotated[load_options.LinkLoadOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
    replace: bool = False,
) -> pd.DataFrame:
    """Load one network of families that all organisms share, and return its `a`, `b` and `score`.

    The file holds either STRING's links between COGs, which `drop_channels` scores anew without
    some channels of evidence, or the table that `pairs` wrote. The latter has no fixed scale, so it
    needs `min_score` or `top`, and each link that passes gets the score 1000. `known_families`
    keeps only the links between families that the study already has.
    """
    name, min_score, top = options.name, options.min_score, options.top
    check_name(name)
    contents = StudyContents.of(study)
    dropped_channels = as_names(options.drop_channels)
    format, links = read_family_links(
        as_source(path, reading),
        format=options.format,
        min_score=min_score,
        top=top,
        drop_channels=dropped_channels,
        families=set(contents.family_ids) if options.known_families else None,
    )
    title = "a table of scored pairs" if format == "pairs" else "links scored from 0 to 1000"
    log.info(f"Read {path} as {title}: {len(links):,} links.")
    contents.check_families(sorted({*links["a"].tolist(), *links["b"].tolist()}), path)
    # The `parameters` are stored with the network. Their "min_score" is always on STRING's scale,
    # so the threshold of a table of pairs goes under "cut".
    parameters: dict[str, object]
    if format == "pairs":
        parameters = {"min_score": 0, "cut": str(min_score), "top": top}
    else:
        parameters = {"min_score": int(min_score or 0)}
        if dropped_channels:
            parameters["without"] = sorted(set(map(string_scores.channel_name, dropped_channels)))
    stored = store_tables.store_family_links(study.db, name, links, parameters, replace=replace)
    return with_summary(links, stored, f"Network {name!r}")
