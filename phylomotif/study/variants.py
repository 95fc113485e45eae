"""Reading variants for an analysis, through the disk cache, and adding them to gene content."""

from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import count_bits
from phylomotif.compute.disk_cache import decode_json, encode_json
from phylomotif.compute.reuse import Arrays
from phylomotif.cypher import variants
from phylomotif.cypher.variants import StoredSet
from phylomotif.data.names import ABSENT_ID
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.variant_calls import VariantCalls
from phylomotif.data.variants import MAX_MISSING_SHARE, POOLED_KINDS
from phylomotif.descent.imputation import fill_missing_calls
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log
from phylomotif.study.content import current_cache
from phylomotif.study.opening import Study

_COLUMNS = ["id", "kind", "display_name", "consequence", "members", "family"]
#: The sets that some dataset still holds, by the cache's version and their load. The traits of one
#: command then share a single copy.
_in_use = WeakValueDictionary[tuple[str, str], VariantCalls]()


def variant_calls(study: Study, stored: StoredSet) -> VariantCalls:
    """Return a set's variants with the missing calls filled in. The caller must hold the lock."""
    tables = current_cache(study, "tables")
    if calls := _in_use.get((tables.version, stored.load)):
        return calls
    cache = current_cache(study, "content")
    key = ["variants", stored.load, MAX_MISSING_SHARE]
    rows, carriers, missing, is_tested = cache.get_or_compute(
        key, lambda: _read_and_fill(study, stored)
    )
    features = pd.DataFrame(decode_json(rows), columns=_COLUMNS, dtype=object).set_index("id")
    if (families := tables.get_json(["variant families"])) is None:
        tables.put_json(["variant families"], families := variants.variant_families(study.db))
    family_ids = features.pop("family")
    features["gene"] = family_ids.map({id: gene or id for id, (gene, _) in families.items()})
    features["name"] = family_ids.map({id: name for id, (_, name) in families.items()})
    features["display_name"] = features["display_name"].fillna(features.index.to_series())
    calls = VariantCalls(stored.name, tuple(stored.bit_of), features, carriers, missing, is_tested)
    _in_use[tables.version, stored.load] = calls
    return calls


def _read_and_fill(study: Study, stored: StoredSet) -> Arrays:
    """Return a set's rows as JSON, and then the three arrays of `VariantCalls`."""
    log.info("Reading the variants %r.", stored.name)
    read, organism_count = variants.read_variants(study.db, stored), len(stored.bit_of)
    carriers, missing = read.carriers, read.missing
    missing &= ~carriers
    is_tested = count_bits(missing) <= MAX_MISSING_SHARE * organism_count
    if missing.any():
        is_pool = np.array([kind in POOLED_KINDS for _, kind, *_ in read.rows])
        missing[is_pool] = 0
        carriers |= fill_missing_calls(carriers, missing, organism_count)
        # A pool gains the organisms whose filled calls give them one of its members.
        row_of = {row[0]: i for i, row in enumerate(read.rows)}
        for pool in np.flatnonzero(is_pool):
            for member in read.rows[pool][4] or ():
                if (row := row_of.get(member.removeprefix(ABSENT_ID))) is not None:
                    meets = ~carriers[row] if member.startswith(ABSENT_ID) else carriers[row]
                    missing[pool] |= meets & missing[row] & ~carriers[pool]
            carriers[pool] |= missing[pool]
    return encode_json(read.rows), carriers, missing, is_tested


def with_variants(
    profiles: Profiles,
    families: pd.DataFrame,
    networks: Networks | None,
    sets: Sequence[VariantCalls],
) -> tuple[Profiles, pd.DataFrame, Networks | None]:
    """Add a cohort's variants to its gene content, and keep the rows sorted by id.

    `families` must have the column `display_name`.
    """
    parts = [(profiles, families.reindex(pd.Index(profiles.families, dtype=object)))]
    parts += [calls.of_cohort(profiles.organisms) for calls in sets]
    ids = [id for part, _ in parts for id in part.families]
    if len(set(ids)) < len(ids):
        repeated = quoted(pd.Index(ids)[pd.Index(ids).duplicated()].tolist())
        raise PhylomotifError(f"A variant and another feature have the id {repeated}. Change one.")
    order = np.array(sorted(range(len(ids)), key=ids.__getitem__), int)
    sorted_ids, bits = tuple(ids[i] for i in order), np.vstack([part.bits for part, _ in parts])
    features = pd.concat([table for _, table in parts]).iloc[order]
    if networks:
        new_rows = np.argsort(order).astype(np.int32)
        networks = replace(networks, families=sorted_ids, pairs=new_rows[networks.pairs])
    return Profiles.from_bits(sorted_ids, profiles.organisms, bits[order]), features, networks
