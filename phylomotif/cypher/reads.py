"""Reading a study's loaded data: organisms, families, traits, trees, profiles and networks.

The large reads fetch flat lists of node ids, one query for each organism, and join them in numpy.
That is more than ten times faster than fetching a record for each edge.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from neo4j.graph import Node

from phylomotif.compute.arrays import Ints
from phylomotif.cypher import checks, queries
from phylomotif.cypher.cache import GraphState
from phylomotif.cypher.connection import Database
from phylomotif.data.dataset import FAMILY_COLUMNS, ORGANISM_COLUMNS
from phylomotif.data.traits import TraitKind
from phylomotif.notices import track_progress
from phylomotif.values import Measurement, TraitValue

T = TypeVar("T")

_CYPHER = queries.load("reads")

#: A cap on simultaneous queries, since one Python process decodes all their answers. The value is
#: a judgement, and changes no result.
_MAX_READING_THREADS = 8


def _node_table(db: Database, label: str, columns: Sequence[str]) -> pd.DataFrame:
    """Return these properties of all nodes with `label`, indexed and sorted by `id`."""
    nodes = checks.read_checked_nodes(db, label)
    return pd.DataFrame(nodes, columns=["id", *columns]).set_index("id").sort_index()


def organisms(db: Database) -> pd.DataFrame:
    """Return all organisms by id, with `ORGANISM_COLUMNS` and `genes`, the sum of family copies."""
    return _node_table(db, "Organism", [*ORGANISM_COLUMNS, "genes"]).astype({"completeness": float})


def families(db: Database) -> pd.DataFrame:
    """Return all families by id, with `FAMILY_COLUMNS`."""
    return _node_table(db, "Family", FAMILY_COLUMNS)


def occurring_families(db: Database) -> set[str]:
    """Return the families that are present in at least one organism."""
    return set(db.column(_CYPHER["occurring_families"])[0])


def organisms_with_profiles(db: Database) -> set[str]:
    """Return the organisms whose gene content was loaded, including any that carry no family.

    An organism whose whole profile was deleted in Cypher counts as not loaded.
    """
    return set(db.column(_CYPHER["organisms_with_profiles"])[0])


def organisms_with_proteins(db: Database) -> set[str]:
    """Return the organisms that have Protein nodes."""
    return set(db.column(_CYPHER["organisms_with_proteins"])[0])


def organisms_with_networks(db: Database) -> set[str]:
    """Return the organisms in which some protein network was measured."""
    return set(db.column(_CYPHER["organisms_with_networks"])[0])


def trait_kinds(db: Database) -> dict[str, TraitKind]:
    """Return the kind of each trait, sorted by name. A trait without a kind is binary."""
    nodes = checks.read_checked_nodes(db, "Trait")
    return dict(sorted((node["name"], node.get("kind", "binary")) for node in nodes))


def trait(db: Database, name: str) -> dict[str, TraitValue]:
    """Return a trait's value for each organism in which it is known."""
    checks.check_trait_values(db, name)
    return {
        organism: value if isinstance(value, bool | str) else Measurement(float(value), sign or "")
        for organism, value, sign in db.column(_CYPHER["trait_values"], name=name)[0]
        if value is not None
    }


def trees(db: Database) -> dict[str, dict[str, Any]]:
    """Return the properties of each Tree node (`name`, `newick` and `trusted`), sorted by name."""
    by_name = {node["name"]: node for node in checks.read_checked_nodes(db, "Tree")}
    return dict(sorted(by_name.items()))


def proteins(db: Database, organism: str) -> pd.DataFrame:
    """Return an organism's proteins in gene order, with their properties and sorted `families`.

    A property that none of the proteins has gets no column.
    """
    rows = checks.check_nodes("Protein", db.column(_CYPHER["proteins"], organism=organism)[0])
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["id", "families"])
    return table.assign(families=table["families"].map(lambda names: tuple(sorted(names, key=str))))


@dataclass(frozen=True)
class Network:
    """The description of one stored network, without its edges.

    Attributes
    ----------
    shared
        True if the network links families (LINKED), so that all organisms share one set of links.
        False if it links proteins (ASSOCIATED), and is measured in each organism separately.
    parameters
        A mapping from organism id to the settings with which that organism's network was loaded,
        as in ``{"K-12": {"window": 5}}``. Its keys are therefore the organisms that have the
        network. A network of families belongs to no organism, and its only key is None.
    """

    name: str
    shared: bool
    parameters: dict[str | None, dict[str, Any]]


def network_names(db: Database) -> list[str]:
    """Return the sorted names of the networks that have a Network node, as all loaded ones do."""
    return sorted({node["name"] for node in checks.read_checked_nodes(db, "Network")})


def network(db: Database, name: str) -> Network | None:
    """Describe the network of this name, or return None if there is no such network.

    A network that a user added in Cypher is recognised by its edges alone.
    """
    (rows,) = db.column(_CYPHER["network_parameters"], name=name)
    # These are the settings by organism id. The id is None for a Network node that no organism has.
    loaded_with = {organism: json.loads(text or "{}") for organism, text in rows}
    by_organism = {organism: settings for organism, settings in loaded_with.items() if organism}
    if by_organism:
        return Network(name, shared=False, parameters=by_organism)
    if db.read(_CYPHER["any_family_link"], name=name):
        return Network(name, shared=True, parameters=loaded_with or {None: {}})
    organisms_with_edges = db.column(_CYPHER["organisms_with_edges"], name=name)
    if organisms_with_edges:
        by_organism = dict.fromkeys(organisms_with_edges, loaded_with.get(None, {}))
        return Network(name, shared=False, parameters=by_organism)
    # A Network node with neither organisms nor edges is a network of families that has no links.
    return Network(name, shared=True, parameters=loaded_with) if loaded_with else None


def distinct_scores(db: Database, network: str | None) -> list[float]:
    """Return the distinct numeric scores of a network's edges, in no particular order."""
    values = db.column(_CYPHER["distinct_scores"], network=network)
    return [value for value in values if isinstance(value, int | float)]


def family_nodes(db: Database) -> tuple[list[str], Ints]:
    """Return the sorted ids of all families, and their node ids in the same order."""
    names, node_ids = db.read(_CYPHER["family_nodes"])[0]
    order = sorted(range(len(names)), key=names.__getitem__)
    return [names[i] for i in order], np.array(node_ids, np.int64)[order]


class FamilyIndex:
    """A lookup from a family's node id to its row, which is its position in `node_ids`."""

    def __init__(self, node_ids: Ints) -> None:
        self._index = pd.Index(node_ids)
        # pandas builds its hash table at the first lookup, which must precede any use by threads.
        self._index.get_indexer(self._index[:1])

    def rows(self, node_ids: list[int]) -> Ints:
        """Return the row of each of these families, or -1 for a node that the index lacks."""
        wanted = pd.Index(np.fromiter(node_ids, np.int64, len(node_ids)))
        return self._index.get_indexer(wanted).astype(np.int32)


def map_organisms(
    read: Callable[[str], T], cohort: Sequence[str], label: str, threads: int
) -> Iterator[T]:
    """Yield ``read(organism)`` for each organism in order, and report progress under `label`.

    One thread more than `threads` is used, so the server works while Python decodes an answer.
    """
    pool = ThreadPoolExecutor(min(threads + 1, _MAX_READING_THREADS))
    try:
        yield from track_progress(pool.map(read, cohort), label, len(cohort))
    finally:
        pool.shutdown(cancel_futures=True)


def profile(db: Database, index: FamilyIndex, organism: str) -> Ints:
    """Return the rows in `index` of the families that are present in an organism."""
    return index.rows(db.column(_CYPHER["profile"], organism=organism)[0])


def family_edges(
    db: Database, index: FamilyIndex, organism: str, network: str, min_score: int | None
) -> Ints:
    """Return an organism's protein network as pairs of families, in an array of shape (pairs, 2).

    Families are given as rows of `index`. An edge between a protein with m families and one with
    n families gives m × n pairs, and the same pair may occur several times. Unless `min_score`
    is None, edges with a lower score or with no score are left out.
    """
    member_proteins, member_families = db.read(_CYPHER["memberships"], organism=organism)[0]
    edge_filter = {"organism": organism, "network": network, "min_score": min_score}
    sources, targets, bad_scores = db.read(_CYPHER["protein_edges"], **edge_filter)[0]
    if bad_scores:
        checks.check_scores(db, "ASSOCIATED")
    # Sorting the memberships by protein puts the families of each protein next to each other.
    order = np.argsort(member_proteins)
    protein_nodes = np.array(member_proteins, np.int64)[order]
    family_rows = index.rows(member_families)[order]
    pairs = np.array([sources, targets], np.int64).T
    # For one end after the other, repeat each pair once for each family of the protein at that end,
    # and put the family in place of the protein.
    for end in (0, 1):
        first = np.searchsorted(protein_nodes, pairs[:, end])
        counts = np.searchsorted(protein_nodes, pairs[:, end], side="right") - first
        # The repeats of a pair start at row cumsum(counts) - counts, and its families at `first`.
        offsets = np.repeat(first - np.cumsum(counts) + counts, counts)
        pairs = np.repeat(pairs, counts, axis=0)
        pairs[:, end] = family_rows[offsets + np.arange(len(pairs))]
    return pairs.astype(np.int32)


def family_links(db: Database, index: FamilyIndex, network: str, min_score: int | None) -> Ints:
    """Return a network of families as pairs of rows of `index`, in an array of shape (links, 2).

    `min_score` applies as in `family_edges`.
    """
    (record,) = db.read(_CYPHER["family_links"], network=network, min_score=min_score)
    if record["bad_scores"]:
        checks.check_scores(db, "LINKED")
    return np.column_stack([index.rows(record["sources"]), index.rows(record["targets"])])


def holds_data(db: Database) -> bool:
    """Tell whether the study has any node besides the one that marks it as a study."""
    return bool(db.read(_CYPHER["any_data"]))


def nodes_by_element_id(db: Database, element_ids: Sequence[str]) -> list[Node]:
    """Return the nodes that have these Neo4j element ids."""
    return db.column(_CYPHER["nodes_by_element_id"], ids=element_ids)


def graph_state(db: Database) -> GraphState:
    """Return the latest commit and the identity of the database, by which the cache is checked."""
    identity = db.column(_CYPHER["database_id"])
    if db.folder is None:
        # The files of a user's own server cannot be watched, so each restart counts as a change.
        identity += db.column(_CYPHER["start_times"], name=db.name)
    return GraphState(db.bookmark(), json.dumps(identity))
