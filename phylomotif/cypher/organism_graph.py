"""Which nodes and relationships the gene content of an organism becomes.

This is written once, against a `GraphWriter`, so that the two ways of loading give the same graph:
by transactions (`organism_writer.py`) and by Neo4j's offline importer (`import_files.py`).
"""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any, Protocol

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.cypher.organism_record import OrganismRecord, Profile
from phylomotif.data.genome import PROTEIN_PROPERTIES

#: A table of nodes: for each property, its value on each node. None leaves the property unset.
Columns = Mapping[str, Sequence[Any]]


class GraphWriter(Protocol):
    """A destination for nodes and relationships, which identifies nodes by integer node ids."""

    def merge(self, label: str, keys: Columns) -> Ints:
        """Return a node id for each row of `keys`, even a repeated one, creating missing nodes."""

    def update(self, node_ids: Ints, columns: Columns) -> None:
        """Set properties on nodes that `merge` returned."""

    def create(self, label: str, columns: Columns) -> Ints:
        """Create a node for each row of `columns`, and return their ids."""

    def relate(
        self, label: str, sources: Ints, targets: Ints, integers: Mapping[str, Ints], **texts: str
    ) -> None:
        """Create a relationship of type `label` from node ``sources[i]`` to node ``targets[i]``.

        Its properties are element i of each array in `integers`, and all of the `texts`.
        """


@dataclass(frozen=True)
class Batch:
    """Organisms that are written together, by `write_organisms` and then `write_shared`.

    `write_organisms` touches only nodes that belong to these organisms, so two batches can run it
    at once. `write_shared` touches the Family and Network nodes, which all organisms share.

    Attributes
    ----------
    records
        Each organism's record, with the parts of it to write: "profile", "proteins" or "network".
    network
        The name of the network that the records' links belong to.
    protein_nodes
        The node ids of each organism's proteins, in the order of its record. `write_organisms`
        fills them in, but the caller must supply those of proteins that are stored already.
    """

    records: Sequence[tuple[OrganismRecord, Collection[str]]]
    network: str | None
    protein_nodes: dict[str, Ints] = field(default_factory=dict)
    _organism_node: dict[str, int] = field(default_factory=dict)

    def write_organisms(self, writer: GraphWriter) -> None:
        """Write the organisms, their proteins, and the edges between those proteins."""
        organisms = [record.organism for record, _ in self.records]
        node_ids = writer.merge("Organism", {"id": organisms})
        self._organism_node.update(zip(organisms, node_ids.tolist(), strict=True))
        if records := self._records_with("proteins"):
            counts = [record.sizes["proteins"] for record in records]
            node_ids = writer.create("Protein", _protein_columns(records))
            writer.relate("IN_ORGANISM", node_ids, np.repeat(self._nodes_of(records), counts), {})
            for record, end, count in zip(records, np.cumsum(counts), counts, strict=True):
                self.protein_nodes[record.organism] = node_ids[end - count : end]
        if records := self._records_with("network"):
            assert self.network is not None
            links = {record.organism: record.links for record in records if record.links}
            ends = np.concatenate([self.protein_nodes[name][links[name].ends] for name in links])
            scores = {"score": np.concatenate([links[name].scores for name in links])}
            writer.relate("ASSOCIATED", ends[:, 0], ends[:, 1], scores, network=self.network)

    def write_shared(self, writer: GraphWriter, family_node: dict[str, int]) -> None:
        """Join the organisms and their proteins to their families, and to their Network node.

        This also sets each organism's `genes` to the sum of its copies. `family_node` holds the
        node id of each family from batch to batch, and this call adds the families that it lacks.
        """
        if records := self._records_with("profile"):
            profiles = [record.profile for record in records if record.profile]
            organisms = self._nodes_of(records)
            writer.update(organisms, {"genes": [int(profile.copies.sum()) for profile in profiles]})
            names, indices = _index_families(profiles)
            families = _family_nodes(writer, names, family_node)[indices]
            carriers = np.repeat(organisms, [len(profile.rows) for profile in profiles])
            copies = np.concatenate([profile.copies for profile in profiles])
            writer.relate("PRESENT_IN", families, carriers, {"copies": copies})
        if records := self._records_with("proteins"):
            tables = [record.proteins for record in records if record.proteins is not None]
            family_lists = list(chain(*(table["families"].tolist() for table in tables)))
            proteins = np.concatenate([self.protein_nodes[record.organism] for record in records])
            families = _family_nodes(writer, list(chain.from_iterable(family_lists)), family_node)
            members = np.repeat(proteins, list(map(len, family_lists)))
            writer.relate("IN_FAMILY", members, families, {})
        if records := self._records_with("network"):
            parameters = [json.dumps(record.parameters, sort_keys=True) for record in records]
            keys: Columns = {"name": [self.network] * len(records), "parameters": parameters}
            writer.relate("HAS_NETWORK", self._nodes_of(records), writer.merge("Network", keys), {})

    def _records_with(self, part: str) -> list[OrganismRecord]:
        """Return the records of which this part is to be written."""
        return [record for record, parts in self.records if part in parts]

    def _nodes_of(self, records: Sequence[OrganismRecord]) -> Ints:
        return np.array([self._organism_node[record.organism] for record in records])


def _protein_columns(records: Sequence[OrganismRecord]) -> Columns:
    """Return the proteins of all records as one table, without properties that none of them has."""
    names = [name for name in PROTEIN_PROPERTIES if any(record.columns[name] for record in records)]
    columns: dict[str, list[Any]] = {name: [] for name in names}
    for record in records:
        for name in names:
            columns[name] += record.columns[name] or [None] * record.sizes["proteins"]
    return columns


def _index_families(profiles: Sequence[Profile]) -> tuple[list[str], Ints]:
    """Return a list of family ids, and the index in it of each entry of each profile in turn.

    Consecutive profiles from one matrix share their `families` array, and a family is listed once
    for all of them, so that its node is looked up only once. A family that is in several such
    arrays may be listed several times.
    """
    names: list[str] = []
    indices = []
    for _, (first, *others) in groupby(profiles, key=lambda profile: id(profile.families)):
        codes, rows = pd.factorize(np.concatenate([profile.rows for profile in (first, *others)]))
        indices.append(len(names) + codes)
        names += first.families[rows].tolist()
    return names, np.concatenate(indices)


def _family_nodes(writer: GraphWriter, families: list[str], family_node: dict[str, int]) -> Ints:
    """Return the node id of each family.

    A family that `family_node` lacks is found or created in the graph, and added to `family_node`.
    """
    try:
        return np.fromiter(map(family_node.__getitem__, families), np.int64, len(families))
    except KeyError:
        new = sorted(set(families).difference(family_node))
        family_node.update(zip(new, writer.merge("Family", {"id": new}).tolist(), strict=True))
        return _family_nodes(writer, families, family_node)
