"""Reading gene content (profiles and networks) and the table of families, through the disk cache.

Reading these from Neo4j is the slow part of reading a dataset, so each organism is read only once
until the graph changes. compute/reuse.py explains the whole scheme of reuse.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Array, pack, transpose
from phylomotif.compute.disk_cache import DiskCache, decode_json, encode_json
from phylomotif.compute.reuse import Arrays, Key
from phylomotif.cypher import reads, schema
from phylomotif.cypher.cache import Dependency
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.study.opening import Study


def current_cache(study: Study, depends_on: Dependency) -> DiskCache:
    """Return the cache that is valid for the graph as it is now. After an edit, it is empty."""
    with study.db.locked():
        if cache := study.cache.valid_at(reads.graph_state(study.db), depends_on):
            return cache
        schema.declare_names(study.db)  # This may commit, so the graph's state is read again.
        return study.cache.renew(reads.graph_state(study.db), depends_on)


def gene_content(
    study: Study, cohort: list[str], network: reads.Network | None, min_score: int | None
) -> tuple[Profiles, Networks | None]:
    """Return the profiles of the families that occur in a cohort, and the links between them.

    The links are None if no `network` is given. A link counts only if it reaches `min_score`, and
    only in organisms that have both its families. The caller must hold the study's lock.
    """
    db, cache = study.db, current_cache(study, "content")
    families, index = _all_families(study, cache)

    def read_profile(organism: str) -> Array:
        present = np.zeros(len(families), bool)
        present[reads.profile(db, index, organism)] = True
        return pack(present)

    by_organism = np.stack(_read_by_organism(study, cache, ["profiles"], cohort, read_profile))
    profiles = Profiles.from_bits(families, tuple(cohort), transpose(by_organism, len(families)))
    occurs = profiles.carrier_counts > 0
    if network is None:
        return profiles.take_rows(occurs), None
    key = ["networks", network.name, min_score]

    def read_edges(organism: str) -> Array:
        return reads.family_edges(db, index, organism, network.name, min_score)

    def join_networks() -> Arrays:
        edges = _read_by_organism(study, cache, key, cohort, read_edges)
        joined = Networks.from_edges(families, cohort, edges)
        return joined.pairs, joined.carriers

    if network.shared:  # The network links families, and not each organism's proteins.
        (links,) = cache.get_or_compute(
            [*key, "shared"], lambda: (reads.family_links(db, index, network.name, min_score),)
        )
        networks = Networks.from_shared(profiles, links)
    else:
        pairs, carriers = cache.get_or_compute([*key, cohort], join_networks)
        networks = Networks(families, profiles.organisms, pairs, carriers).restricted_to(profiles)
    profiles = profiles.take_rows(occurs)
    # Dropping the families that do not occur gives the others new row numbers.
    pairs = (np.cumsum(occurs, dtype=np.int32) - 1)[networks.pairs]
    return profiles, Networks(profiles.families, profiles.organisms, pairs, networks.carriers)


def family_table(study: Study) -> pd.DataFrame:
    """Return the properties, by id, of the families that at least one organism has.

    Families without a carrier are left out because display names are made unique within this table.
    A family that an earlier load left behind must not change what the rest are called.
    """
    cache = current_cache(study, "tables")
    if (columns := cache.get_json(["family table"])) is None:
        table = reads.families(study.db)
        table = table[table.index.isin(reads.occurring_families(study.db))].reset_index()
        columns = {name: column.tolist() for name, column in table.items()}
        cache.put_json(["family table"], columns)
    return pd.DataFrame(columns).set_index("id")


def cache_profiles(study: Study, profiles: Profiles) -> None:
    """Cache the profiles of a study's first load, so that no analysis needs to read them back.

    `profiles` must have a row for every family in the graph.
    """
    cache = current_cache(study, "content")
    families, _ = _all_families(study, cache)
    rows = pd.Index(profiles.families).get_indexer(pd.Index(families))
    by_organism = dict(zip(profiles.organisms, profiles.take_rows(rows).by_organism, strict=True))
    _put_by_organism(cache, ["profiles"], by_organism)


def _all_families(study: Study, cache: DiskCache) -> tuple[tuple[str, ...], reads.FamilyIndex]:
    """Return the ids of all families in the graph, and the index from their nodes to their rows."""

    def read_families() -> Arrays:
        ids, nodes = reads.family_nodes(study.db)
        return encode_json(ids), nodes

    ids, nodes = cache.get_or_compute(["families"], read_families)
    return tuple(decode_json(ids)), reads.FamilyIndex(nodes)


def _read_by_organism(
    study: Study, cache: DiskCache, key: Key, cohort: list[str], read: Callable[[str], Array]
) -> list[Array]:
    """Return `read(organism)` for each organism of a cohort, reading only those not yet cached.

    One cache entry gathers the organisms of all the cohorts that were read so far. The first part
    of its key names the data in the progress bar.
    """
    by_organism: dict[str, Array] = {}
    if entry := cache.get(key):
        organisms, ends, rows = entry
        by_organism = dict(zip(decode_json(organisms), np.split(rows, ends[:-1]), strict=True))
    if unread := [organism for organism in cohort if organism not in by_organism]:
        arrays = reads.map_organisms(read, unread, f"Reading {key[0]}", study.threads)
        by_organism.update(zip(unread, arrays, strict=True))
        _put_by_organism(cache, key, by_organism)
    return [by_organism[organism] for organism in cohort]


def _put_by_organism(cache: DiskCache, key: Key, by_organism: dict[str, Array]) -> None:
    """Cache an array for each organism, all in one entry.

    The entry holds the organisms' ids, the offset at which each one's array ends, and the arrays
    joined end to end.
    """
    arrays = list(by_organism.values())
    ends = np.cumsum([len(array) for array in arrays])
    cache.put(key, (encode_json(list(by_organism)), ends, np.concatenate(arrays)))
