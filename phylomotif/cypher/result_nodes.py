"""Storing results that are sets of families, such as modules, as nodes under their run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Transaction

_CYPHER = queries.load("result_nodes")


@dataclass(frozen=True)
class ResultNode:
    """One node to store. Its `properties` include `families`, a list of ids.

    `carriers` are the ids of the organisms that have the result.
    """

    properties: dict[Any, Any]
    carriers: Sequence[str] = ()

    @property
    def entity_count(self) -> int:
        """An upper bound on the number of nodes and relationships that storing it creates."""
        # The 3 are the node, the FOUND from its run, and a module's PART_OF to its system.
        return 3 + len(self.properties["families"]) + len(self.carriers)


def create(tx: Transaction, run: str, label: str, results: Sequence[ResultNode]) -> None:
    """Create a node with this label for each result, joined to its run, families and carriers."""
    families = list({family for result in results for family in result.properties["families"]})
    organisms = list({organism for result in results for organism in result.carriers})
    (node_ids,) = tx.run(_CYPHER["internal_ids"], families=families, organisms=organisms)
    family_node, organism_node = dict(node_ids[0]), dict(node_ids[1])
    rows = [
        {
            "properties": result.properties,
            "families": [family_node[family] for family in result.properties["families"]],
            "carriers": [organism_node[organism] for organism in result.carriers],
        }
        for result in results
    ]
    tx.run_in_batches(_CYPHER["create"] % label, rows, run=run)
