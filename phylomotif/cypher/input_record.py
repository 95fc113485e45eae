"""The record of what the input files of `analyse` last gave.

When a value in the graph differs from the files, a repeated `analyse` uses the record to tell
whether the files changed or somebody edited the graph in Cypher. The record is a set of columns,
such as one trait or the organisms' sequence types, each stored as an InputRecord node. Every load
deletes the columns whose values it changes, so the graph can differ from the record only by edits.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from phylomotif.cypher import checks, queries
from phylomotif.cypher.connection import Database, Transaction

_CYPHER = queries.load("input_record")

ColumnKind = Literal["Genome", "Organism", "Family", "Trait", "Tree"]


class Column(NamedTuple):
    """The key of a column of the record.

    For the kinds "Organism" and "Family", `name` is a property of those nodes. For "Trait" and
    "Tree" it is the name of the trait or tree. The two columns of kind "Genome" follow below.
    """

    kind: ColumnKind
    name: str


#: A hash of each organism's gene content.
FINGERPRINTS = Column("Genome", "fingerprints")
#: Which genomes `analyse` loaded, and with which options.
PROVENANCE = Column("Genome", "provenance")

#: The cells of each column, which are stored as JSON. A column that has a value for each organism
#: or family is keyed by their ids. `PROVENANCE` is keyed by the names of its fields.
InputRecord = dict[Column, dict[str, Any]]


def read(db: Database) -> InputRecord:
    """Return the whole record, which is empty if `analyse` never loaded this study."""
    nodes = checks.read_checked_nodes(db, "InputRecord")
    return {Column(node["kind"], node["name"]): json.loads(node["cells"]) for node in nodes}


def update(db: Database, columns: Mapping[Column, Mapping[str, Any]]) -> InputRecord:
    """Add or overwrite cells, and return the whole record. If none changes, commit nothing."""
    with db.locked():
        record = read(db)
        changed = {
            column: record.get(column, {}) | dict(cells)
            for column, cells in columns.items()
            if column not in record or not cells.items() <= record[column].items()
        }
        if changed:
            with db.transaction("tables") as tx:
                rows = [[*column, json.dumps(cells)] for column, cells in changed.items()]
                tx.run(_CYPHER["set_columns"], rows=rows)
                tx.sets_new_values = True
    return record | changed


def delete_columns(tx: Transaction, kind: ColumnKind, names: Collection[str]) -> None:
    """Delete columns of the record, in the transaction that changes their values in the graph."""
    if names:
        tx.run(_CYPHER["delete_columns"], kind=kind, names=list(names))
