"""Writing a whole graph as the CSV files that Neo4j's offline importer reads.

The importer is much faster than transactions, but can only build a new database. So a large load
(`study/bulk.py`) first copies the existing graph into these files, and then adds its organisms.
A file has a fixed header, so there is one for each combination of labels and typed properties.
"""

import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.compute.budget import MB
from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database, chunks
from phylomotif.cypher.organism_graph import Columns
from phylomotif.fast_csv import format_integer_lines, format_numbers, join_into_lines, quote_cell

_CYPHER = queries.load("import_files")

Labels = tuple[str, ...]

#: The labels of the nodes that `merge` may look up, with the properties that identify such a node.
#: A later batch may still look up or update these nodes, so they stay in memory until `finish`.
_MERGE_KEYS = {"Organism": ("id",), "Family": ("id",), "Network": ("name", "parameters")}
_IMPORTER_TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}
#: ASCII's "unit separator" stands between the items of a list, since text hardly ever contains it.
_LIST_SEPARATOR = "\x1f"
#: This bounds the memory for copying a graph, and changes no result.
_MAX_RECORDS_IN_MEMORY = 50_000
#: Each file is an argument on the importer's command line, whose length is limited. The value is a
#: judgement. A graph that needs more files is loaded by transactions.
_MAX_FILES = 1000
#: The importer's default buffer. It is enlarged if a cell needs it, as a large tree's text may.
_MIN_READ_BUFFER = 4 * MB


class _Entity(NamedTuple):
    """A node or a relationship.

    A node has its own node id in `node_ids`, and its sorted `labels`. A relationship has the node
    ids of its source and its target, and its type as its one label.
    """

    node_ids: tuple[int, ...]
    labels: Labels
    properties: dict[str, Any]


class NotImportable(Exception):
    """The importer would change or refuse a name or a value, so the load must use transactions.

    The message completes the words "Neo4j's importer cannot keep ...".
    """


def graph_size(db: Database) -> int:
    """Return the number of nodes and relationships in a database."""
    return int(db.column(_CYPHER["size"])[0])


class ImportFiles:
    """A `GraphWriter` that writes CSV files into `folder`, and gives out node ids from 0.

    Call `copy_graph` first if there is an existing graph, and `finish` last.

    Attributes
    ----------
    corrections
        Queries to run once the new database is up. The importer drops empty lists, so a random
        placeholder is written for them, and these queries turn it back into an empty list.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._node_count = self._longest_cell = 0
        # A file's key is the importer's option for it, such as "--nodes=Protein=", and its header.
        self._files: dict[tuple[str, str], Path] = {}
        # `_mergeable_nodes` holds the nodes with a label of `_MERGE_KEYS`, by node id.
        # `_node_id_by_key` finds their node ids from a key such as ("Family", "COG0001").
        self._mergeable_nodes: dict[int, _Entity] = {}
        self._node_id_by_key: dict[tuple[str, ...], int] = {}
        self._placeholder = secrets.token_hex()
        self.corrections: set[str] = set()

    def copy_graph(self, db: Database) -> None:
        """Copy every node and relationship of a database, including those that users added."""
        new_id: dict[int, int] = {}
        with db.result(_CYPHER["nodes"], {}, write=False) as result:
            for records in chunks(result, _MAX_RECORDS_IN_MEMORY):
                nodes_to_write = []
                for old_id, labels, properties in records:
                    node = self._new_node(labels, properties)
                    new_id[old_id] = node.node_ids[0]
                    if _MERGE_KEYS.keys().isdisjoint(labels):
                        nodes_to_write.append(node)
                self._write_entities(nodes_to_write)
        with db.result(_CYPHER["relationships"], {}, write=False) as result:
            for records in chunks(result, _MAX_RECORDS_IN_MEMORY):
                # An unknown end is a node that somebody created after the nodes were read.
                if not all(source in new_id and target in new_id for source, target, *_ in records):
                    raise NotImportable("an edit that is being made")
                self._write_entities(
                    _Entity((new_id[source], new_id[target]), (label,), properties)
                    for source, target, label, properties in records
                )

    def merge(self, label: str, keys: Columns) -> Ints:
        """Return a node id for each row of `keys`, even a repeated one, creating missing nodes."""
        node_ids = []
        for values in zip(*(keys[name] for name in _MERGE_KEYS[label]), strict=True):
            if (label, *values) not in self._node_id_by_key:
                self._new_node([label], dict(zip(_MERGE_KEYS[label], values, strict=True)))
            node_ids.append(self._node_id_by_key[label, *values])
        return np.array(node_ids, np.int64)

    def update(self, node_ids: Ints, columns: Columns) -> None:
        """Set properties on nodes that `merge` returned."""
        for name, values in columns.items():
            for node_id, value in zip(node_ids.tolist(), values, strict=True):
                self._mergeable_nodes[node_id].properties[name] = value

    def create(self, label: str, columns: Columns) -> Ints:
        """Create a node for each row of `columns`, and return their ids."""
        node_ids = self._node_count + np.arange(max(map(len, columns.values())))
        self._node_count += len(node_ids)
        self._write_columns((label,), node_ids[np.newaxis], columns)
        return node_ids

    def relate(
        self, label: str, sources: Ints, targets: Ints, integers: Mapping[str, Ints], **texts: str
    ) -> None:
        """Create relationships, as `GraphWriter.relate` describes."""
        types = dict.fromkeys(integers, "long") | dict.fromkeys(texts, "string")
        line_end = b"".join(b"," + cell for cell in self._cells(list(texts.values()), "string"))
        rows = format_integer_lines([sources, targets, *integers.values()], line_end)
        self._append((label,), types, rows, is_node=False)

    def finish(self) -> list[str]:
        """Write the nodes that are still in memory, and return the importer's arguments."""
        self._write_entities(self._mergeable_nodes.values())
        return [
            "--id-type=actual",
            "--bad-tolerance=0",
            f"--array-delimiter=U+{ord(_LIST_SEPARATOR):04X}",
            f"--read-buffer-size={max(_MIN_READ_BUFFER, 2 * self._longest_cell)}",
            *(f"{option}{path.name}" for (option, _), path in self._files.items()),
        ]

    def _new_node(self, labels: list[str], properties: dict[str, Any]) -> _Entity:
        """Give a node the next id, and keep it in memory if `merge` may look it up."""
        node = _Entity((self._node_count,), tuple(sorted(labels)), properties)
        for label in _MERGE_KEYS.keys() & labels:
            self._mergeable_nodes[self._node_count] = node
            # A user's edit may have left the node without a usable key.
            if all(isinstance(properties.get(name), str) for name in _MERGE_KEYS[label]):
                values = (properties[name] for name in _MERGE_KEYS[label])
                self._node_id_by_key[label, *values] = self._node_count
        self._node_count += 1
        return node

    def _write_entities(self, entities: Iterable[_Entity]) -> None:
        """Write nodes, or relationships, in groups that share their labels and typed properties."""
        groups = defaultdict(list)
        for entity in entities:
            self._replace_empty_lists(entity)
            types = frozenset((name, _type_of(value)) for name, value in entity.properties.items())
            groups[entity.labels, types].append(entity)
        for (labels, types), group in groups.items():
            columns = {name: [row.properties[name] for row in group] for name, _ in sorted(types)}
            self._write_columns(labels, np.array([row.node_ids for row in group]).T, columns)

    def _replace_empty_lists(self, entity: _Entity) -> None:
        """Put the placeholder in place of each empty list, and note the query that undoes that."""
        for name, value in entity.properties.items():
            if value == []:
                query = _CYPHER["node_list" if len(entity.node_ids) == 1 else "edge_list"]
                labels = "".join(f":`{label}`" for label in entity.labels)
                self.corrections.add(query % (labels, name, self._placeholder, name))
                entity.properties[name] = self._placeholder

    def _write_columns(self, labels: Labels, node_ids: Ints, columns: Columns) -> None:
        """Write entities whose `node_ids` have shape (1, nodes) or (2, relationships)."""
        types = {}
        for name, values in columns.items():
            types[name] = _type_of(next(value for value in values if value is not None))
        cells = list(map(format_numbers, node_ids))
        cells += map(self._cells, columns.values(), types.values())
        self._append(labels, types, join_into_lines(cells, b","), is_node=len(node_ids) == 1)

    def _cells(self, values: Sequence[Any], value_type: str) -> list[bytes]:
        """Return the CSV cell of each value of a column. None gives an empty cell."""
        if value_type.endswith("[]"):
            values = [_LIST_SEPARATOR.join(map(str, value)) for value in values]
        to_text = quote_cell if value_type.startswith("string") else str
        # Encoding and searching the column as one text is faster than doing so cell by cell.
        column = "\n".join(["" if value is None else to_text(value) for value in values]).encode()
        if value_type.startswith("boolean"):
            column = column.lower()  # The importer reads "True" as false.
        cells = column.split(b"\n") if values else []
        if len(cells) > len(values) or b"\r" in column or b"\0" in column:
            raise NotImportable("text with a line break or a null character")
        self._longest_cell = max(self._longest_cell, max(map(len, cells), default=0))
        return cells

    def _append(self, labels: Labels, types: dict[str, str], rows: bytes, *, is_node: bool) -> None:
        """Add CSV lines to the file for these labels and property `types`, starting it if new."""
        for name in (*labels, *types):
            if not re.fullmatch(r"\w+", name, re.ASCII):
                raise NotImportable(f"the name {name!r}")
        # The importer takes a file as --nodes=Label:Label=FILE, or as --nodes=FILE without labels.
        option = "--nodes=" if is_node else "--relationships="
        if labels:
            option += ":".join(labels) + "="
        id_columns = ":ID" if is_node else ":START_ID,:END_ID"
        header = ",".join([id_columns, *map(":".join, types.items())])
        if (option, header) not in self._files:
            if len(self._files) == _MAX_FILES:
                raise NotImportable(f"over {_MAX_FILES:,} sets of properties")
            self._files[option, header] = self._folder / f"{len(self._files):04}.csv"
            rows = f"{header}\n".encode() + rows
        with self._files[option, header].open("ab") as file:
            file.write(rows)


def _type_of(value: Any) -> str:
    """Return the importer's name for a value's type, or refuse a value that it would not keep."""
    is_list = isinstance(value, list)
    items = value if is_list else [value]
    item_type = _IMPORTER_TYPES.get(type(items[0])) if items else None
    has_bad_number = item_type == "double" and not np.isfinite(items).all()
    has_bad_text = item_type == "string" and is_list and not all(map(_survives_in_list, items))
    if item_type is None or has_bad_number or has_bad_text:
        raise NotImportable("variants" if isinstance(value, bytes) else f"the value {value!r:.80}")
    return f"{item_type}[]" if is_list else item_type


def _survives_in_list(text: str) -> bool:
    """Tell whether the importer keeps a list's item, which it might drop, trim or split."""
    return text != "" and text == text.strip() and _LIST_SEPARATOR not in text
