"""The nodes and relationships that organisms become, whichever writer stores them."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, groupby
from typing import Any, Protocol

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.cypher.organism_record import OrganismRecord
from phylomotif.data.genome import PROTEIN_PROPERTIES

#: For each property, its value on each node. None leaves it unset.
Columns = Mapping[str, Sequence[Any]]


class Writer(Protocol):
    """Nodes are known by the numbers that the writer gives them."""

    def merge(self, label: str, keys: Columns) -> Ints:
        """The nodes with these properties, which are made if they do not exist."""

    def update(self, nodes: Ints, columns: Columns) -> None:
        """Set properties of nodes that `merge` gave."""

    def create(self, label: str, columns: Columns) -> Ints:
        """New nodes."""

    def relate(
        self, kind: str, starts: Ints, ends: Ints, numbers: Mapping[str, Ints], **same: str
    ) -> None:
        """New relationships, each with `numbers` of its own and all with the `same` texts."""


@dataclass(frozen=True)
class Batch:
    """Organisms, each with the parts of it to store: some of the keys of its `sizes`.

    `proteins` has the nodes of each organism's proteins: beforehand, of those that are stored.
    """

    records: Sequence[tuple[OrganismRecord, Collection[str]]]
    network: str | None
    proteins: dict[str, Ints] = field(default_factory=dict)
    _organisms: dict[str, int] = field(default_factory=dict)

    def write_own(self, writer: Writer) -> None:
        """Write the organisms, their proteins and the edges between those."""
        ids = [record.organism for record, _ in self.records]
        self._organisms.update(
            zip(ids, writer.merge("Organism", {"id": ids}).tolist(), strict=True)
        )
        if records := self._with("proteins"):
            sizes = [record.sizes["proteins"] for record in records]
            columns = {
                name: [*chain(*(r.columns[name] or [None] * r.sizes["proteins"] for r in records))]
                for name in PROTEIN_PROPERTIES
                if any(record.columns[name] for record in records)
            }
            nodes = writer.create("Protein", columns)
            writer.relate("IN_ORGANISM", nodes, np.repeat(self._nodes(records), sizes), {})
            own = np.split(nodes, np.cumsum(sizes)[:-1])
            self.proteins.update(zip((record.organism for record in records), own, strict=True))
        if links := [(r.organism, r.links) for r in self._with("network") if r.links]:
            assert self.network is not None
            a, b = np.concatenate([self.proteins[name][own.ends] for name, own in links]).T
            scores = np.concatenate([own.scores for _, own in links])
            writer.relate("ASSOCIATED", a, b, {"score": scores}, network=self.network)

    def write_shared(self, writer: Writer, families: dict[str, int]) -> None:
        """Join the organisms to their families and network. `families` gains the new nodes."""

        def nodes_of(names: list[str]) -> Ints:
            try:
                return np.fromiter(map(families.__getitem__, names), np.int64, len(names))
            except KeyError:
                ids = sorted(set(names).difference(families))
                families.update(zip(ids, writer.merge("Family", {"id": ids}).tolist(), strict=True))
                return nodes_of(names)

        if records := self._with("profile"):
            profiles = [record.profile for record in records if record.profile]
            organisms, sizes = self._nodes(records), [len(own.rows) for own in profiles]
            writer.update(organisms, {"genes": [int(own.copies.sum()) for own in profiles]})
            parts = []
            for _, (first, *others) in groupby(profiles, lambda own: id(own.families)):
                which, rows = pd.factorize(np.concatenate([own.rows for own in (first, *others)]))
                parts.append((first.families[rows].tolist(), which))
            nodes = nodes_of([*chain(*(names for names, _ in parts))])
            starts = accumulate((len(names) for names, _ in parts), initial=0)
            present = np.concatenate([nodes[next(starts) + which] for _, which in parts])
            copies = np.concatenate([own.copies for own in profiles])
            writer.relate("PRESENT_IN", present, np.repeat(organisms, sizes), {"copies": copies})
        if records := self._with("proteins"):
            tables = [record.proteins for record in records if record.proteins is not None]
            lists = [*chain(*(table["families"].tolist() for table in tables))]
            proteins = np.concatenate([self.proteins[record.organism] for record in records])
            members = np.repeat(proteins, list(map(len, lists)))
            writer.relate("IN_FAMILY", members, nodes_of([*chain.from_iterable(lists)]), {})
        if records := self._with("network"):
            parameters = [json.dumps(record.parameters, sort_keys=True) for record in records]
            keys: Columns = {"name": [self.network] * len(records), "parameters": parameters}
            writer.relate("HAS_NETWORK", self._nodes(records), writer.merge("Network", keys), {})

    def _with(self, part: str) -> list[OrganismRecord]:
        return [record for record, parts in self.records if part in parts]

    def _nodes(self, records: Sequence[OrganismRecord]) -> Ints:
        return np.array([self._organisms[record.organism] for record in records])
