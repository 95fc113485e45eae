"""Storing the descriptions of organisms and families, and traits, trees and shared networks.

Each function writes in one transaction. The ``store_`` functions refuse to change a value that is
stored already, unless `replace` is true. `set_properties` always overwrites.
"""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, Literal

import pandas as pd

from phylomotif.cypher import input_record, queries, reads
from phylomotif.cypher.connection import Database, Parameters
from phylomotif.cypher.loads import LoadCounts, refuse_changes
from phylomotif.data.newick import to_newick
from phylomotif.data.traits import kind_of_values
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.values import Measurement, TraitValue

_CYPHER = queries.load("store_tables")

#: Where an option takes a tree's name, this one asks for a tree inferred from gene content alone.
INFERRED_TREE = "inferred"
#: Where an option takes a tree's name, this one asks for a tree from the organisms' lineages.
LINEAGES_TREE = "lineages"

NodeLabel = Literal["Organism", "Family"]
#: The properties to give to each of several nodes, including its `id`.
Rows = list[dict[str, Any]]


def _rows(table: pd.DataFrame) -> Rows:
    """Return each row of a table as a dictionary of Python values, without the missing ones."""
    names = [str(name) for name in table.columns]
    columns = [table[name].astype(object).where(table[name].notna(), None) for name in names]
    cells = zip(*(column.tolist() for column in columns), strict=True)
    rows = (zip(names, row, strict=True) for row in cells)
    return [{name: value for name, value in row if value is not None} for row in rows]


def rows_by_id(table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Return the properties that each row of a table would give its node, by the column `id`."""
    return {row.pop("id"): row for row in _rows(table)}


def store_organisms(db: Database, table: pd.DataFrame, *, replace: bool = False) -> LoadCounts:
    """Store a table with `id` and any of `ORGANISM_COLUMNS`. A missing value changes nothing."""
    return _store_nodes(db, "Organism", _rows(table), replace)


def store_families(db: Database, table: pd.DataFrame, *, replace: bool = False) -> LoadCounts:
    """Store a table with `id` and any of `FAMILY_COLUMNS`. A missing value changes nothing."""
    return _store_nodes(db, "Family", _rows(table), replace)


def properties_by_id(db: Database, label: NodeLabel) -> dict[str, dict[str, Any]]:
    """Return the properties of all organisms or families, unchecked so that loads can mend them."""
    return {node.get("id"): node for node in db.column(_CYPHER["nodes"] % label)[0]}


def set_properties(db: Database, label: NodeLabel, wanted: Mapping[str, Mapping[str, Any]]) -> None:
    """Overwrite properties of the organisms or families with these ids. None removes a property."""
    with db.locked():
        nodes = properties_by_id(db, label)
        rows = [
            {**properties, "id": name}
            for name, properties in wanted.items()
            if any(nodes.get(name, {}).get(key) != value for key, value in properties.items())
        ]
        _merge_nodes(db, label, rows, {key for row in rows for key in row})


def _merge_nodes(db: Database, label: NodeLabel, rows: Rows, changed_keys: Collection[str]) -> None:
    """Write `rows`, and delete the input record's columns for the properties in `changed_keys`.

    Every row must change its node, since the cache is told that a commit was made.
    """
    db.check_transaction_size("This table", len(rows), "Split the file.")
    with db.transaction("tables") as tx:
        input_record.delete_columns(tx, label, changed_keys)
        tx.run_in_batches(_CYPHER["merge_nodes"] % label, rows)
        tx.sets_new_values = bool(rows)


def _store_nodes(db: Database, label: NodeLabel, rows: Rows, replace: bool) -> LoadCounts:
    """Store rows of properties. A row counts as replaced if it overwrites any stored value."""
    rows_to_write, changed_keys = [], set()
    # For each node, the properties that have another value in the graph.
    conflicts: dict[str, list[str]] = {}
    with db.locked():
        nodes = properties_by_id(db, label)
        for row in rows:
            node = nodes.get(row["id"], {})
            keys = [key for key, value in row.items() if node.get(key) != value]
            if keys:
                rows_to_write.append(row)
                changed_keys.update(keys)
                conflicts[row["id"]] = [key for key in keys if key in node]
        replaced = [name for name, keys in conflicts.items() if keys]
        overwritten = Counter(key for keys in conflicts.values() for key in keys)
        refuse_changes(f"values of {', '.join(overwritten)}", replaced, replace=replace)
        _merge_nodes(db, label, rows_to_write, changed_keys)
    added = len(rows_to_write) - len(replaced)
    unchanged = len(rows) - len(rows_to_write)
    return LoadCounts(added, unchanged, len(replaced), removed=Counter(values=overwritten.total()))


def store_traits(
    db: Database,
    traits: Mapping[str, Mapping[str, TraitValue | None]],
    *,
    replace: bool = False,
    drop_others: bool = False,
    converted: Collection[str] = (),
) -> LoadCounts:
    """Store each trait's value for each organism, creating the organisms that are new.

    Parameters
    ----------
    traits
        The values by trait and then by organism. None means that the value is unknown.
    replace
        Allow changing a stored value, or making it unknown.
    drop_others
        Make the trait unknown for the organisms that are not given, which otherwise keep their
        values. It is implied if the trait changes its kind, as from binary to numeric. Losing a
        value is a change, and so needs `replace`.
    converted
        The traits that are being turned into yes or no. Their stored values may change even
        without `replace`.
    """
    added = unchanged = replaced = removed = 0
    with db.locked(), db.transaction("tables") as tx:
        kinds = reads.trait_kinds(db)
        for name, values in traits.items():
            kind = kind_of_values(values.values(), kinds.get(name, "binary"))
            old = stored_trait(db, name)
            new = {organism: stored_pair(value) for organism, value in values.items()}
            if drop_others or kind != kinds.get(name):
                new = dict.fromkeys(old) | new
            changed = [organism for organism in new if not _equal(new[organism], old.get(organism))]
            outdated = [organism for organism in changed if organism in old]
            lost = [organism for organism in outdated if new[organism] is None]
            loss = f"overwrite them, which makes {quoted(lost)} unknown"
            effect = loss if lost else "change them"
            may_change = replace or name in converted
            refuse_changes(f"values of {name!r}", outdated, replace=may_change, effect=effect)
            rows = [[organism, new[organism]] for organism in changed if new[organism]]
            input_record.delete_columns(tx, "Trait", [name] if changed else [])
            tx.run(_CYPHER["set_kind_and_delete_values"], name=name, kind=kind, organisms=outdated)
            tx.run_in_batches(_CYPHER["add_values"], rows, name=name)
            added += len(changed) - len(outdated)
            unchanged += sum(pair is not None for pair in new.values()) - len(rows)
            replaced += len(outdated) - len(lost)
            removed += len(outdated)
    return LoadCounts(added, unchanged, replaced, removed=Counter({"trait values": removed}))


def stored_trait(db: Database, name: str) -> dict[str, list[list[Any]]]:
    """Return each organism's [value, censored] pairs for a trait, unchecked.

    There is one pair for each organism, unless an edit in Cypher has added another.
    """
    return dict(map(tuple, db.read(_CYPHER["trait_values"], name=name)))


def stored_pair(value: TraitValue | None) -> list[Any] | None:
    """Return the pair [value, censored] that HAS_TRAIT stores, or None for an unknown value.

    `censored` is the sign of a bound, such as ">" or "<=", and None for any other value.
    """
    if isinstance(value, Measurement):
        return [value.value, value.censored or None]
    return None if value is None else [value, None]


def _equal(pair: list[Any] | None, old_pairs: list[list[Any]] | None) -> bool:
    """Tell whether `old_pairs` holds just this [value, censored] `pair`. None means unknown."""
    if pair is None or old_pairs is None:
        return pair is old_pairs
    # Compare the types too, since to Python True equals 1.
    return old_pairs == [pair] and isinstance(old_pairs[0][0], bool) == isinstance(pair[0], bool)


def stored_newick(db: Database, name: str) -> tuple[str, bool] | None:
    """Return a stored tree's Newick text and whether it is trusted, or None if there is no tree."""
    records = db.read(_CYPHER["tree"], name=name)
    return (records[0]["newick"], bool(records[0]["trusted"])) if records else None


def store_tree(db: Database, name: str, tree: Tree, *, replace: bool = False) -> LoadCounts:
    """Store a whole tree, including the tips that are not organisms of the study."""
    if name == INFERRED_TREE:
        raise PhylomotifError(f"{name!r} means the tree from gene content. Choose another --name.")
    newick = to_newick(tree)
    with db.locked():
        old = stored_newick(db, name)
        if old == (newick, tree.trusted):
            return LoadCounts(unchanged=1)
        if old:
            refuse_changes("trust" if old[0] == newick else "branches", [name], replace=replace)
        with db.transaction("tables") as tx:
            input_record.delete_columns(tx, "Tree", [name])
            tx.run(_CYPHER["set_tree"], name=name, newick=newick, trusted=tree.trusted)
    return LoadCounts(replaced=1) if old else LoadCounts(added=1)


def store_family_links(
    db: Database, name: str, links: pd.DataFrame, parameters: Parameters, *, replace: bool = False
) -> LoadCounts:
    """Store a network that links families, and that all organisms therefore share.

    `links` has the families `a` and `b` and their `score`, with each pair once.
    ``parameters["min_score"]`` is the lowest score that the load accepted, and analyses refuse a
    lower threshold.
    """
    columns = links["a"], links["b"], links["score"].tolist()
    rows = sorted([*sorted(families), score] for *families, score in zip(*columns, strict=True))
    settings = json.dumps(parameters, sort_keys=True)
    with db.locked():
        (old_rows,) = db.column(_CYPHER["links"], name=name)
        has_same_settings = settings in db.column(_CYPHER["network_parameters"], name=name)
        # Sort the rows as text, since edits may have left values that cannot be compared.
        if has_same_settings and sorted(map(str, old_rows)) == sorted(map(str, rows)):
            return LoadCounts(unchanged=1)
        old_network = reads.network(db, name)
        if old_network and not old_network.shared:
            raise PhylomotifError(f"{name!r} is a protein network. Choose another network name.")
        refuse_changes("links", [name] if old_network else [], replace=replace)
        entities = len(rows) + len(old_rows)
        db.check_transaction_size(f"The network {name!r}", entities, "Raise --min-score.")
        with db.transaction() as tx:
            tx.run(_CYPHER["delete_links"], name=name)
            tx.run(_CYPHER["set_network"], name=name, parameters=settings)
            tx.run_in_batches(_CYPHER["merge_families"], sorted({*links["a"], *links["b"]}))
            tx.run_in_batches(_CYPHER["add_links"], rows, name=name)
    return LoadCounts.of_one_item("links", len(rows), len(old_rows), is_new=not old_network)
