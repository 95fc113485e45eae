"""Comparing what a load has for one organism with what the graph holds for it.

A repeated load uses the comparison to skip what is unchanged. It reads the graph itself, not a
stored checksum, so edits that were made in Cypher count as differences.
"""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database
from phylomotif.cypher.organism_record import OrganismRecord
from phylomotif.data.genome import PROTEIN_PROPERTIES, Links

_CYPHER = queries.load("organism_changes")


@dataclass(frozen=True)
class Changes:
    """What a load must change for one organism, among its "profile", "proteins" and "network".

    `write` lists the parts that are new or different. `remove` lists the parts in `write` of which
    the graph holds another version, which must be deleted first.
    """

    write: list[str]
    remove: list[str]


def find_changes(
    db: Database, record: OrganismRecord, network: str | None, *, has_profile: bool
) -> Changes:
    """Return the changes that would make the graph agree with `record`.

    `network` names the network that the record's links belong to. `has_profile` tells whether the
    graph has a profile for the organism, even an empty one.
    """
    organism = record.organism
    # `is_stored` tells for each part whether the graph has any version of it, and `is_same` whether
    # that version equals the record's.
    is_stored, is_same = dict[str, bool](), dict[str, bool]()
    if record.profile:
        (copies,) = db.column(_CYPHER["profile"], organism=organism)
        is_stored["profile"] = has_profile
        is_same["profile"] = _pairs_equal(copies, record.profile.by_family())
    if record.proteins is not None:
        columns = ", ".join(f"protein.{name}" for name in PROTEIN_PROPERTIES)
        proteins, has_network = db.read(_CYPHER["proteins"] % columns, organism=organism)[0]
        # `sizes` has a key for each part to store. A load of links alone stores no proteins.
        if "proteins" in record.sizes:
            # If a user deleted the proteins, their HAS_NETWORK relationships are left to remove.
            is_stored["proteins"] = bool(proteins) or has_network
            is_same["proteins"] = _same_proteins(proteins, record)
        if "network" in record.sizes:
            parameters, *edges = db.read(_CYPHER["network"], organism=organism, network=network)[0]
            is_stored["network"] = bool(parameters) or any(edges)
            has_same_settings = parameters == [json.dumps(record.parameters, sort_keys=True)]
            # Replacing the proteins deletes their edges, which must then be written again.
            can_stay = has_same_settings and is_same.get("proteins", True)
            is_same["network"] = can_stay and _same_edges(edges, proteins, record)
    to_write = [part for part in is_same if not (is_stored[part] and is_same[part])]
    return Changes(to_write, [part for part in to_write if is_stored[part]])


def _pairs_equal(pairs: list[Any], expected: dict[str, Any]) -> bool:
    """Tell whether the (key, value) `pairs` are exactly the items of `expected`, each once."""
    # An edit may have turned an id into a list, which could not be a key.
    actual = {key: value for key, value in pairs if isinstance(key, str)}
    return len(pairs) == len(expected) and actual == expected


def _same_proteins(proteins: list[list[Any]], record: OrganismRecord) -> bool:
    """Tell whether the stored `proteins` have the record's ids, families and properties.

    A stored protein is a list of its node id, its families, and then its `PROTEIN_PROPERTIES`, of
    which the first is its id.
    """
    assert record.proteins is not None
    columns = [column or [None] * len(record.proteins) for column in record.columns.values()]
    rows = zip(record.proteins["families"].tolist(), *columns, strict=True)
    stored = [(name, (sorted(families, key=str), rest)) for _, families, name, *rest in proteins]
    return _pairs_equal(stored, {name: (sorted(families), rest) for families, name, *rest in rows})


def _same_edges(edges: list[list[Any]], proteins: list[list[Any]], record: OrganismRecord) -> bool:
    """Tell whether the stored `edges` between the stored `proteins` are the record's links.

    `edges` holds three parallel lists: the node ids of the sources, those of the targets, and the
    scores. `proteins` is as in `_same_proteins`.
    """
    assert record.proteins is not None and record.links
    sources, targets, scores = edges
    # Cypher's collect drops null, so an edge without a score makes the list shorter.
    if len(scores) != len(sources) or not set(map(type, scores)) <= {int}:
        return False
    # Links refer to proteins by row. One that the record lacks gets row -1, which matches no link.
    row_of = {name: row for row, name in enumerate(record.proteins["id"].tolist())}
    rows = {node: row_of.get(name, -1) for node, _, name, *_ in proteins if isinstance(name, str)}
    ends = [[rows.get(node, -1) for node in nodes] for nodes in (sources, targets)]
    stored_links = Links(np.array(ends, np.int64).T, np.array(scores, np.int64))
    return np.array_equal(stored_links.sorted_rows(), record.links.sorted_rows())
