"""Finding and making the changes that give the study the traits, properties and tree of the files.

Each trait, each property of organisms or families, and the tree is one `Column`. Values are
compared as text, which is also how the input record keeps them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from phylomotif.api.analyse.differences import Cells, Differences, compare_cells
from phylomotif.api.analyse.request import LoadRequest
from phylomotif.api.analyse.tables import Properties, Rows, Tables
from phylomotif.compute.reuse import digest
from phylomotif.cypher import input_record, reads, store_tables
from phylomotif.cypher.connection import Database
from phylomotif.cypher.input_record import Column, InputRecord
from phylomotif.cypher.store_tables import NodeLabel
from phylomotif.data.newick import to_newick
from phylomotif.data.traits import kind_of_values

#: How messages refer to each kind of column. The field is filled with the column's name.
_SUBJECTS = {
    "Trait": "the column {!r}",
    "Organism": "the metadata {!r}",
    "Family": "the families' {!r}",
    "Tree": "the stored tree",
}


@dataclass(frozen=True)
class TableChanges:
    """The tables, each column's `cells` as the files give them, and how the study differs."""

    tables: Tables
    cells: dict[Column, Cells]
    differences: dict[Column, Differences]


def compare_tables(
    db: Database | None,
    request: LoadRequest,
    tables: Tables,
    record: InputRecord,
    *,
    only_adds_genomes: bool,
) -> TableChanges:
    """Compare every cell of the tables with the study, which is empty if `db` is None.

    `only_adds_genomes` says that this call adds genomes, and changes none that are stored.
    """
    in_files: dict[Column, Cells] = {}
    in_study: dict[Column, Cells] = {}
    stored_kinds = reads.trait_kinds(db) if db else {}
    for trait, values in tables.sheet.items():
        column = Column("Trait", trait)
        stored_values = store_tables.stored_trait(db, trait) if db else {}
        in_study[column] = {name: _trait_text(pairs) for name, pairs in stored_values.items()}
        labels = {name: _trait_text([store_tables.stored_pair(values[name])]) for name in values}
        kind = stored_kinds.get(trait)
        keeps_kind = kind is not None and kind == kind_of_values(values.values(), kind)
        # A trait has one kind, so a change of kind also clears the values of organisms outside the
        # files. So does an empty column, which `resolve_covariates` may have added.
        cleared = {} if values and keeps_kind else dict.fromkeys(stored_values)
        in_files[column] = cleared | labels
    for label, properties in _properties_by_label(tables).items():
        nodes = store_tables.properties_by_id(db, label) if db else {}
        for key, value_by_id in properties.items():
            column = Column(label, key)
            in_files[column] = {name: _text(value) for name, value in value_by_id.items()}
            in_study[column] = {name: _text(nodes.get(name, {}).get(key)) for name in value_by_id}
    if tables.tree:
        # The tree is a column of one cell, which is a hash of its Newick text and of --trusted.
        column = Column("Tree", request.tree_name)
        stored_tree = store_tables.stored_newick(db, column.name) if db else None
        in_files[column] = {column.name: digest(to_newick(tables.tree), tables.tree.trusted)}
        in_study[column] = {column.name: digest(*stored_tree) if stored_tree else None}

    by_column = {}
    for column, cells in in_files.items():
        subject = _SUBJECTS[column.kind].format(column.name)
        recorded = record.get(column, {})
        differences = compare_cells(subject, cells, in_study[column], recorded)
        if column.kind == "Family" and only_adds_genomes:
            _accept_new_descriptions(differences, in_study[column], recorded)
        if differences.conflicting and column.kind != "Tree":
            first = differences.conflicting[0]
            differences.example = (
                f" ({first!r} has {in_study[column].get(first) or 'none'} in the study, and "
                f"{cells[first] or 'none'} in the files)"
            )
        by_column[column] = differences
    return TableChanges(tables, in_files, by_column)


def _accept_new_descriptions(differences: Differences, in_study: Cells, in_record: Cells) -> None:
    """Move the conflicts over families' descriptions to `added`, unless the user edited them.

    A family is described from its members, so new genomes may well bring another description. A
    description is unedited if the study still has the one in the input record.
    """
    conflicting = differences.conflicting
    unedited = {name for name in conflicting if (name, in_study[name]) in in_record.items()}
    differences.added += sorted(unedited)
    differences.conflicting = [name for name in conflicting if name not in unedited]


def store_table_changes(db: Database, request: LoadRequest, changes: TableChanges) -> InputRecord:
    """Make the changes, add the files' cells to the input record, and return that record."""
    tables = changes.tables

    def ids_to_write(column: Column) -> list[str]:
        return changes.differences[column].ids_to_write(replace=request.replace)

    with db.locked():
        for label, properties in _properties_by_label(tables).items():
            rows: Rows = defaultdict(dict)
            for key, value_by_id in properties.items():
                for name in ids_to_write(Column(label, key)):
                    rows[name][key] = value_by_id[name]
            if rows:
                store_tables.set_properties(db, label, rows)
        stored_traits = reads.trait_kinds(db)
        sheet = {}
        for trait, values in tables.sheet.items():
            organisms = ids_to_write(Column("Trait", trait))
            if organisms or trait not in stored_traits:
                sheet[trait] = {organism: values.get(organism) for organism in organisms}
        if sheet:
            store_tables.store_traits(db, sheet, replace=True)
        if tables.tree and ids_to_write(Column("Tree", request.tree_name)):
            store_tables.store_tree(db, request.tree_name, tables.tree, replace=True)
        return input_record.update(db, changes.cells)


def _properties_by_label(tables: Tables) -> Mapping[NodeLabel, Properties]:
    """Return the properties of organisms and of families, under their nodes' labels in Neo4j."""
    return {"Organism": tables.organisms, "Family": tables.families}


def _trait_text(pairs: Sequence[Sequence[object] | None]) -> str | None:
    """Return an organism's value of a trait as text, or None if it has none.

    Each pair is a value and the sign that censors it, such as ``>``. There is more than one pair
    only after an edit in Cypher.
    """
    texts = [f"{sign or ''}{_text(value)}" for value, sign in filter(None, pairs)]
    return " and ".join(texts) or None


def _text(value: object) -> str | None:
    """Return a value as a message shows it. Text is quoted, so ``'1'`` differs from ``1``."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return None if value is None else repr(value)
