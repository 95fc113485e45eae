"""Loading STRING's networks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.api.load.common import (
    AS_IS,
    File,
    Known,
    Reading,
    check_name,
    describe,
    describe_organisms,
    outcome,
)
from phylomotif.arguments import Names, optional_text, optional_texts, texts
from phylomotif.cypher import reads
from phylomotif.cypher.store_tables import store_family_links
from phylomotif.data.genome import Genome, Links
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import organism_names
from phylomotif.loaders.genomes.gene_tables import protein_frame
from phylomotif.loaders.genomes.read_genomes import Genomes
from phylomotif.loaders.networks import string, string_scores
from phylomotif.loaders.organism_names import Renaming
from phylomotif.notices import log
from phylomotif.study.loading import store_genomes
from phylomotif.study.opening import Study, uses_server


@uses_server
def load_string(
    study: Study,
    paths: File | Sequence[File],
    *,
    taxids: Names = (),
    organisms: Names | None = None,
    min_score: int = 400,
    drop_channels: Sequence[str] = (),
    links: string.Network | None = None,
    level: str | int | None = None,
    loaded_genes: bool = False,
    name: str = "string",
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Load STRING's protein networks, for `taxids` or for the species that the files cover.

    A species is the study's organism with that taxid, or else is named by it. Families come from
    COG.mappings or protein.orthology; without those, or with `loaded_genes`, the links join the
    genes already loaded, or the families if those are one species' proteins, as after `load_blast`.
    Files of all species are cut to the study's organisms.
    """
    check_name(name)
    without = texts(drop_channels)
    string_scores.check_options(min_score, without)
    sources, renaming = reading.sources(paths), reading.renaming()
    folder = string.find_files(sources, network=links, channels=bool(without))
    known, where = Known.of(study), describe(sources)
    species = _species(
        known, folder, list(texts(taxids)), optional_texts(organisms), renaming, where
    )
    parameters = {
        "min_score": min_score,
        "links": folder.network,
        "without": sorted(set(map(string_scores.channel, without))),
    }
    links_only = loaded_genes or not folder.groups
    if links_only:
        folder = string.Folder(folder.network, folder.links, [], [])
        if known.family_ids and not reads.with_proteins(study.db) and len(species) == 1:
            for genome in string.read_string(folder, species, min_score=min_score, without=without):
                if links_of := _on_families(genome, known.family_ids):
                    return _store_shared(study, name, *links_of, parameters, replace)
        if bare := [organism for organism in species.values() if organism not in known.profiled]:
            raise PhylomotifError(
                f"Nothing gives the families of {some(bare)}. Put COG.mappings or their "
                "protein.orthology files beside the links; or load their genes first, and give "
                "those organisms their taxids with `load organisms` or --rename."
            )
    origin = (
        "the genes already loaded" if links_only else some([f.source for f in folder.groups], 2)
    )
    log.info("Reading STRING's %s links, with families from %s.", folder.network, origin)
    genomes, edges, found = Genomes(), [], []
    for genome in string.read_string(
        folder, species, min_score=min_score, without=without, level=optional_text(level)
    ):
        organism = species[genome.organism]
        found.append(genome.organism)
        if links_only:
            genome = _on_loaded_genes(genome, organism, reads.proteins(study.db, organism))
        elif not any(genome.proteins["families"]):
            raise PhylomotifError(
                f"No protein of {genome.organism} has a family in {origin}. Add its groups, change "
                "--level, or choose the other species with --taxid."
            )
        genomes.add(Genome(organism, genome.proteins, links=genome.links))
        edges.append(len(genome.links.scores) if genome.links else 0)
    remedy = "Check the taxids on string-db.org."
    organism_names.compare(
        species,
        found,
        what="taxids",
        where="the request",
        other=where,
        fate="are not loaded",
        remedy=remedy,
    )
    table = genomes.summary()[["organism", "genes", "assigned", "assigned_share"]].assign(
        links=edges
    )
    ids = table["organism"].tolist()
    if not links_only:
        known.check_content(
            ids, sorted(genomes.family_ids), where, all_new=all_new, replace=replace
        )
    taxid_of = {species[taxid]: int(taxid) for taxid in found if taxid.isdecimal()}
    stored = store_genomes(
        study,
        ids,
        genomes.__getitem__,
        network=name,
        parameters=parameters,
        links_only=links_only,
        replace=replace,
    )
    describe_organisms(study, pd.DataFrame(taxid_of.items(), columns=["id", "taxid"]))
    return outcome(table, f"Network {name!r}", stored)


def _species(
    known: Known,
    folder: string.Folder,
    taxids: list[str],
    organisms: Sequence[str] | None,
    renaming: Renaming,
    where: str,
) -> dict[str, str]:
    """The organism of each taxid to load."""
    holders = defaultdict(list)
    for organism, taxid in known.organisms["taxid"].dropna().items():
        if organisms is None or organism in organisms:
            holders[str(int(taxid))].append(str(organism))
    ids = set(known.organism_ids)
    named = [*renaming.table, *(known.organism_ids if organisms is None else organisms)]
    wanted = [*holders, *(name for name in named if name.isdecimal())]
    taxids = taxids or folder.taxids + (wanted if folder.all_species else [])
    if not taxids:
        raise PhylomotifError(
            f"{where} has links with no taxid in their file name. Choose species with --taxid, "
            "or first load organisms with a column 'taxid'."
        )
    species: dict[str, str] = {}
    for taxid in dict.fromkeys(taxids):
        name = renaming.one(taxid)
        own = [name] if name != taxid or name in ids else holders.get(taxid, [name])
        if len(own) > 1:
            raise PhylomotifError(
                f"{some(own)} share the taxid {taxid}. Choose one with --organisms or --rename."
            )
        if own[0] in species.values():
            raise PhylomotifError(f"Two species would be called {own[0]!r}. Change the renaming.")
        species[taxid] = own[0]
    if organisms is not None:
        given = list(species.values())
        organism_names.compare(
            organisms,
            given,
            what="organisms",
            where="--organisms",
            other=where,
            fate="are not loaded",
        )
        species = {taxid: name for taxid, name in species.items() if name in organisms}
    return species


def _on_families(genome: Genome, families: list[str]) -> tuple[list[str], Links] | None:
    """The links between proteins that are families of the study, if any protein is."""
    row_of = {
        alias: row
        for row, family in enumerate(families)
        for alias in organism_names.aliases(family)
    }
    rows = np.array([row_of.get(protein, -1) for protein in genome.proteins["id"].tolist()], int)
    if genome.links is None or (rows < 0).all():
        return None
    kept = (rows[genome.links.ends] >= 0).all(axis=1)
    log.info(
        "%s of %s proteins are families of the study, so %s of %s links join families.",
        *(f"{n:,}" for n in ((rows >= 0).sum(), len(rows), kept.sum(), kept.size)),
    )
    return families, Links(
        *string_scores.each_once(rows[genome.links.ends[kept]], genome.links.scores[kept])
    )


def _store_shared(
    study: Study,
    name: str,
    families: list[str],
    links: Links,
    parameters: Mapping[str, Any],
    replace: bool,
) -> pd.DataFrame:
    a, b = np.array(families, object)[links.ends.T]
    table = pd.DataFrame({"a": a, "b": b, "score": links.scores})
    stored = store_family_links(study.db, name, table, parameters, replace=replace)
    return outcome(table, f"Network {name!r}", stored)


def _on_loaded_genes(genome: Genome, organism: str, loaded: pd.DataFrame) -> Genome:
    """Move links onto the stored proteins with the same id, whole or without its taxid.

    A protein's old locus tags count as its ids, since STRING names proteins by those. Failing
    that, underscores are ignored, as BSU00010 became BSU_00010.
    """
    if loaded.empty or genome.links is None:
        raise PhylomotifError(
            f"{organism!r} has a profile but no genes. Load them with `load genes`."
        )
    ids, theirs = loaded["id"].tolist(), genome.proteins["id"].tolist()
    exact: dict[str, int] = {}
    for row, tags in enumerate(loaded.get("old_locus_tag", pd.Series()).tolist()):
        for tag in tags.split(",") if isinstance(tags, str) else ():
            exact.setdefault(tag.strip(), row)
    has_old_tags = bool(exact)
    exact |= {name.removeprefix(f"{genome.organism}."): row for row, name in enumerate(ids)}
    loose: dict[str, int] = {}
    for name, row in exact.items():
        loose[name.replace("_", "")] = -1 if name.replace("_", "") in loose else row
    rows = np.array([exact.get(n, loose.get(n.replace("_", ""), -1)) for n in theirs], np.int64)
    if 2 * (rows < 0).sum() > len(rows) and not has_old_tags and any("_RS" in own for own in ids):
        raise PhylomotifError(
            f"STRING names proteins by old locus tags, such as {theirs[0]!r}. The genes of "
            f"{organism!r} have RefSeq's new ones, such as {ids[0]!r}, and no old_locus_tag. Load "
            "its GFF3 or GenBank file from RefSeq, which gives both, with --replace; or take the "
            "families from STRING's own files."
        )
    organism_names.compare(
        [name if row < 0 else ids[row] for name, row in zip(theirs, rows, strict=True)],
        ids,
        what="proteins",
        where=f"the links of {genome.organism}",
        other=f"the genes of {organism!r}",
        fate="their links are left out",
        remedy="Load genes with STRING's locus tags, or take the families from COG.mappings.",
    )
    ends = rows[genome.links.ends]
    kept = (ends >= 0).all(axis=1)
    if not kept.all():
        log.warning(
            "%s of the %s links of %r are left out.",
            f"{(~kept).sum():,}",
            f"{len(ends):,}",
            organism,
        )
    links = Links(*string_scores.each_once(ends[kept], genome.links.scores[kept]))
    return Genome(organism, protein_frame({"id": ids, "families": loaded["families"]}), links=links)
