"""Matching STRING's species to a study's organisms, and its proteins to their genes or families.

A `species` here is a `Genome` as it was read from STRING's files: its `organism` is its taxid,
and the `ends` of its links are pairs of rows in its table of proteins.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from phylomotif.api.load.study_contents import StudyContents, check_requested_ids
from phylomotif.compute.arrays import Ints
from phylomotif.data.genome import Genome, Links
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names
from phylomotif.loaders.genomes.protein_frames import protein_frame
from phylomotif.loaders.networks import string, string_scores
from phylomotif.notices import log

#: This stands in for the row of a protein that has no counterpart in the study, or more than one.
_UNMATCHED = -1


def match_species(
    contents: StudyContents,
    files: string.StringFiles,
    taxids: Sequence[str],
    organisms: Sequence[str] | None,
    renaming: organism_names.Renaming,
    origin: str,
) -> dict[str, str]:
    """Return the id of the organism that each taxid is to be loaded as.

    Without `taxids`, take the species that have a file to themselves. If a file holds all species,
    also take those that the study, `organisms` or the renaming mentions. If `organisms` is given,
    only the species that become one of them are returned. `origin` names the files in messages.
    """
    organisms_with_taxid = defaultdict(list)
    for organism, stored_taxid in contents.organisms["taxid"].dropna().items():
        if organisms is None or organism in organisms:
            organisms_with_taxid[str(int(stored_taxid))].append(str(organism))
    if not taxids:
        taxids = files.taxids
        if files.has_all_species_file:
            names = [*renaming.table, *(contents.organism_ids if organisms is None else organisms)]
            taxids = [*taxids, *organisms_with_taxid, *filter(str.isdecimal, names)]
    if not taxids:
        raise PhylomotifError(
            f"{origin} has links with no taxid in their file name. Choose species with --taxid, "
            "or first load organisms with a column 'taxid'."
        )
    organism_by_taxid: dict[str, str] = {}
    for taxid in dict.fromkeys(taxids):
        # A renaming, or an organism whose id is the taxid, comes before the property `taxid`.
        candidates = [renaming.new_name(taxid)]
        if candidates == [taxid] and taxid not in contents.organisms.index:
            candidates = organisms_with_taxid.get(taxid, candidates)
        if len(candidates) > 1:
            raise PhylomotifError(
                f"{quoted(candidates)} share the taxid {taxid}. Choose one with --organisms or "
                "--rename."
            )
        name = candidates[0]
        if name in organism_by_taxid.values():
            raise PhylomotifError(f"Two species would be called {name!r}. Change the renaming.")
        organism_by_taxid[taxid] = name
    if organisms is None:
        return organism_by_taxid
    check_requested_ids(organisms, list(organism_by_taxid.values()), origin)
    return {taxid: name for taxid, name in organism_by_taxid.items() if name in organisms}


def links_between_families(species: Genome, families: list[str]) -> pd.DataFrame | None:
    """Return the links (`a`, `b`, `score`) between proteins whose ids are those of `families`.

    Return None if the species has no links, or none of its proteins is one of the families.
    """
    row_by_alias = {
        alias: row
        for row, family in enumerate(families)
        for alias in organism_names.protein_aliases(family)
    }
    protein_ids = species.proteins["id"].tolist()
    rows = np.array([row_by_alias.get(protein, _UNMATCHED) for protein in protein_ids], int)
    if species.links is None or (rows == _UNMATCHED).all():
        return None
    links, matched_count = _move_links(species.links, rows)
    log.info(
        f"{(rows != _UNMATCHED).sum():,} of {len(rows):,} proteins are families of the study, so "
        f"{matched_count:,} of {len(species.links.scores):,} links join families."
    )
    first, second = np.array(families, object)[links.ends.T]
    return pd.DataFrame({"a": first, "b": second, "score": links.scores})


def links_on_stored_genes(species: Genome, organism: str, stored: pd.DataFrame) -> Genome:
    """Return a genome with the `stored` proteins of an organism, and the species' links on them."""
    if stored.empty or species.links is None:
        raise PhylomotifError(
            f"{organism!r} has a profile but no genes. Load them with `load genes`."
        )
    links, matched_count = _move_links(species.links, _match_proteins(species, organism, stored))
    total = len(species.links.scores)
    if left_out := total - matched_count:
        log.warning(f"{left_out:,} of the {total:,} links of {organism!r} are left out.")
    proteins = protein_frame({"id": stored["id"].tolist(), "families": stored["families"]})
    return Genome(organism, proteins, links=links)


def _match_proteins(species: Genome, organism: str, stored: pd.DataFrame) -> Ints:
    """Return the row in `stored` of each of the species' proteins, or else `_UNMATCHED`.

    A stored protein matches by its id, without any taxid in front, or by one of its old locus
    tags, since STRING names proteins by those. Failing that, underscores are ignored, because tags
    such as BSU00010 have become BSU_00010. Unmatched proteins are reported, and it is an error if
    none matches.
    """
    stored_ids, string_ids = stored["id"].tolist(), species.proteins["id"].tolist()
    row_by_old_tag: dict[str, int] = {}
    for row, tags in enumerate(stored.get("old_locus_tag", pd.Series()).tolist()):
        if isinstance(tags, str):
            for tag in tags.split(","):
                row_by_old_tag.setdefault(tag.strip(), row)
    taxid_prefix = f"{species.organism}."
    row_by_id = {name.removeprefix(taxid_prefix): row for row, name in enumerate(stored_ids)}
    row_by_name = row_by_old_tag | row_by_id
    row_by_loose_name: dict[str, int] = {}
    for name, row in row_by_name.items():
        loose_name = name.replace("_", "")
        row_by_loose_name[loose_name] = _UNMATCHED if loose_name in row_by_loose_name else row
    rows = [
        row_by_name.get(name, row_by_loose_name.get(name.replace("_", ""), _UNMATCHED))
        for name in string_ids
    ]

    is_mostly_unmatched = rows.count(_UNMATCHED) > len(rows) / 2
    # RefSeq's new locus tags look like BSU_RS00005.
    if is_mostly_unmatched and not row_by_old_tag and any("_RS" in name for name in stored_ids):
        raise PhylomotifError(
            f"STRING names proteins by old locus tags, such as {string_ids[0]!r}. The genes of "
            f"{organism!r} have RefSeq's new ones, such as {stored_ids[0]!r}, and no "
            "old_locus_tag. Load its GFF3 or GenBank file from RefSeq, which gives both, with "
            "--replace; or take the families from STRING's own files."
        )
    organism_names.report_unmatched(
        [string_ids[i] if row == _UNMATCHED else stored_ids[row] for i, row in enumerate(rows)],
        stored_ids,
        noun="proteins",
        origin=f"the links of {species.organism}",
        other_origin=f"the genes of {organism!r}",
        consequence="their links are left out",
        remedy="Load genes with STRING's locus tags, or take the families from COG.mappings.",
    )
    return np.array(rows, np.int64)


def _move_links(links: Links, new_rows: Ints) -> tuple[Links, int]:
    """Renumber the ends of links by `new_rows`, and drop the links that have an unmatched end.

    Return the links with each pair once, and how many of the given links had both ends matched.
    """
    ends = new_rows[links.ends]
    is_matched = (ends != _UNMATCHED).all(axis=1)
    distinct = string_scores.unique_links(ends[is_matched], links.scores[is_matched])
    return Links(*distinct), int(is_matched.sum())
