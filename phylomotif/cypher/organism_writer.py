"""Writing the gene content of organisms by transactions, one for each batch of organisms."""

import threading
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.cypher import input_record, queries
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.organism_changes import Changes
from phylomotif.cypher.organism_graph import Batch, Columns
from phylomotif.cypher.organism_record import OrganismRecord
from phylomotif.errors import PhylomotifError, quoted

_CYPHER = queries.load("organism_writer")


class OrganismWriter:
    """A function that writes one batch of organisms, and that two threads may call at once.

    One thread can write its proteins while the other commits. But two transactions would deadlock
    on the nodes that organisms share: the families and the network. So a thread takes a mutex
    before it touches those nodes, and holds it until it has committed.
    """

    def __init__(self, db: Database, network: str | None) -> None:
        self._db, self._network = db, network
        self._shared_nodes_mutex = threading.Lock()
        self._family_node: dict[str, int] = {}

    def __call__(self, records: Sequence[tuple[OrganismRecord, Changes]]) -> Counter[str]:
        """Make the changes of all these organisms in one transaction, and count what is deleted."""
        batch = Batch([(record, changes.write) for record, changes in records], self._network)
        has_removals = any(changes.remove for _, changes in records)
        removed = Counter[str]()
        with ExitStack() as until_committed:
            # A removal touches shared nodes too, so it needs the mutex from the start.
            if has_removals:
                until_committed.enter_context(self._shared_nodes_mutex)
            with self._db.transaction() as tx:
                for record, changes in records:
                    removed += remove_parts(tx, record.organism, changes.remove, self._network)
                    if "network" in changes.write and "proteins" not in changes.write:
                        batch.protein_nodes[record.organism] = _stored_protein_nodes(tx, record)
                batch.write_organisms(_TransactionWriter(tx))
                if not has_removals:
                    until_committed.enter_context(self._shared_nodes_mutex)
                # Work on a copy, since the new families' nodes will not exist if the commit fails.
                family_node = dict(self._family_node)
                batch.write_shared(_TransactionWriter(tx), family_node)
            self._family_node = family_node
        return removed


@dataclass(frozen=True)
class _TransactionWriter:
    """A `GraphWriter` that runs Cypher in a transaction. That protocol describes the methods."""

    tx: Transaction

    def merge(self, label: str, keys: Columns) -> Ints:
        return self._write_nodes(_CYPHER["merge"], label, keys)

    def create(self, label: str, columns: Columns) -> Ints:
        return self._write_nodes(_CYPHER["create"], label, columns)

    def _write_nodes(self, template: str, label: str, columns: Columns) -> Ints:
        query = template % (label, _property_map(columns))
        (record,) = self.tx.run(query, size=max(map(len, columns.values())), **columns)
        return np.array(record["node_ids"], np.int64)

    def update(self, node_ids: Ints, columns: Columns) -> None:
        self.tx.run(_CYPHER["update"] % _property_map(columns), nodes=node_ids.tolist(), **columns)

    def relate(
        self, label: str, sources: Ints, targets: Ints, integers: Mapping[str, Ints], **texts: str
    ) -> None:
        # The query fetches each distinct node once, and then finds the ends by their position in
        # that list. This is twice as fast as looking them up in an index.
        node_ids, positions = np.unique([sources, targets], return_inverse=True)
        columns = {name: values.tolist() for name, values in integers.items()}
        query = _CYPHER["relate"] % (label, _property_map(columns, texts))
        columns["sources"], columns["targets"] = positions.reshape(2, -1).tolist()
        (record,) = self.tx.run(query, nodes=node_ids.tolist(), **columns, **texts)
        if record["created"] != len(sources):
            raise PhylomotifError("Nodes were deleted during this load. Repeat it.")


def _property_map(columns: Collection[str], constants: Collection[str] = ()) -> str:
    """Return Cypher that sets row i's properties, as in ``score: $score[i], network: $network``."""
    from_columns = [f"{name}: ${name}[i]" for name in columns]
    return ", ".join(from_columns + [f"{name}: ${name}" for name in constants])


def _stored_protein_nodes(tx: Transaction, record: OrganismRecord) -> Ints:
    """Return the node id of each protein of a record whose proteins are in the graph already."""
    assert record.proteins is not None
    node_of = dict(zip(*tx.run(_CYPHER["protein_nodes"], organism=record.organism)[0], strict=True))
    proteins = record.proteins["id"].tolist()
    missing = [protein for protein in proteins if protein not in node_of]
    if missing:
        message = f"{record.organism!r} lacks the proteins {quoted(missing)}. Load its genes."
        raise PhylomotifError(message)
    return np.array([node_of[protein] for protein in proteins], np.int64)


def remove_parts(
    tx: Transaction, organism: str, parts: list[str], network: str | None
) -> Counter[str]:
    """Delete some of an organism's "profile", "proteins" and "network", and count what is deleted.

    Deleting the proteins also deletes every network on them, not only the one that is named.
    Deleting the proteins or a network deletes all the organism's ORTHOLOGOUS and CONSERVED edges.
    Any deletion discards the input record's hashes of gene content, for all organisms.
    """
    removed = Counter[str]()

    def delete(query: str) -> int:
        # To these queries, a network of None means all networks.
        which_network = None if "proteins" in parts else network
        return int(tx.run(_CYPHER[query], organism=organism, network=which_network)[0][0])

    if parts:
        input_record.delete_columns(tx, "Genome", [input_record.FINGERPRINTS.name])
    if "profile" in parts:
        removed["profile entries"] = delete("delete_profile")
    if "proteins" in parts or "network" in parts:
        delete("delete_network_marks")
        removed["edges"] = delete("delete_edges")
        removed["inter-organismal edges"] = delete("delete_inter_edges")
    if "proteins" in parts:
        removed["proteins"] = delete("delete_proteins")
    return removed
