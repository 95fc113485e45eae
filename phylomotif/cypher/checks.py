"""Validating the nodes and relationships that are read from the graph.

Users may edit a study in Cypher, so a read cannot assume that ids are text or that relationships
run the right way. Each error names the offending node or relationship, and the Cypher to mend it.
"""

import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database
from phylomotif.data.dataset import FAMILY_COLUMNS
from phylomotif.errors import PhylomotifError

_CYPHER = queries.load("checks")


class _Rule(NamedTuple):
    """What a property must be. `description` completes the words "which must be ...".

    A node may lack the property unless it is `required`.
    """

    description: str
    accepts: Callable[[Any], bool]
    required: bool = False


def _is_number(value: object) -> bool:
    # isinstance would also accept true and false.
    return type(value) in (int, float)


def _is_json_object(value: Any) -> bool:
    try:
        return isinstance(json.loads(value), dict)
    except (TypeError, ValueError):
        return False


#: For each kind of trait, what an error says about a HAS_TRAIT relationship with a wrong value.
_TRAIT_VALUE_PROBLEMS = {
    "binary": "must have the value true or false, without quotes",
    "numeric": "must have a finite number for its value, censored by <, <=, >= or > if at all",
    "class": "must have text for its value",
}

_TEXT = _Rule("text", lambda value: isinstance(value, str))
_NAME = _Rule("text that is not empty", lambda text: isinstance(text, str) and text != "", True)
_INT = _Rule("a whole number", lambda value: _is_number(value) and float(value).is_integer())
_TAXID = _Rule("a whole number", lambda value: _INT.accepts(value) or str(value).isdecimal())
_PERCENTAGE = _Rule("a number from 0 to 100", lambda value: _is_number(value) and 0 <= value <= 100)
_TRAIT_KIND = _Rule("binary, numeric or class", lambda value: str(value) in _TRAIT_VALUE_PROBLEMS)
_JSON = _Rule("a JSON object, as text", _is_json_object)

#: For each label, the rules for the properties that phylomotif reads. Others are not checked.
_RULES = {
    "Organism": {"id": _NAME, "taxid": _TAXID, "genes": _INT, "completeness": _PERCENTAGE},
    "Family": {"id": _NAME, **dict.fromkeys(FAMILY_COLUMNS, _TEXT)},
    "Protein": {"id": _NAME, "contig": _TEXT, **dict.fromkeys(("position", "start", "end"), _INT)},
    "Trait": {"name": _NAME, "kind": _TRAIT_KIND},
    "Tree": {"name": _NAME, "newick": _NAME},
    "Network": {"name": _NAME, "parameters": _JSON},
    "InputRecord": {"kind": _NAME, "name": _NAME, "cells": _JSON._replace(required=True)},
    "Run": {
        **dict.fromkeys(("id", "kind"), _NAME),
        **dict.fromkeys(("number", "found", "stored"), _INT._replace(required=True)),
        **dict.fromkeys(("parameters", "selection", "facts"), _JSON._replace(required=True)),
    },
}

#: For each type of relationship, the label that it runs from and the label that it runs to.
_END_LABELS = {
    "PRESENT_IN": ("Family", "Organism"),
    "HAS_TRAIT": ("Organism", "Trait"),
    "IN_ORGANISM": ("Protein", "Organism"),
    "IN_FAMILY": ("Protein", "Family"),
    "ASSOCIATED": ("Protein", "Protein"),
    "LINKED": ("Family", "Family"),
    "VARIANT_OF": ("Variant", "Family"),
    "CALLED_IN": ("Organism", "VariantSet"),
}


def check_nodes(label: str, nodes: Iterable[tuple[str, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Return the properties of each node, or refuse the first node that breaks a rule of `label`.

    Each of the `nodes` is a pair of its Neo4j element id and its properties.
    """
    valid = []
    for element_id, properties in nodes:
        for name, rule in _RULES[label].items():
            value = properties.get(name)
            is_invalid = rule.required if value is None else not rule.accepts(value)
            if is_invalid:
                captions = [properties[key] for key in ("id", "name", "gene") if key in properties]
                actual = f"no {name}" if value is None else f"{name} = {value!r:.80}"
                raise PhylomotifError(
                    f"The {label} {captions[0] if captions else element_id!r} has {actual}, which "
                    f"must be {rule.description}. Mend or delete it with `phylomotif query --write "
                    f"\"MATCH (n) WHERE elementId(n) = '{element_id}' SET n.{name} = ...\"`."
                )
        valid.append(properties)
    return valid


def read_checked_nodes(db: Database, label: str) -> list[dict[str, Any]]:
    """Read every node that has `label`, and return the properties of each once they are checked."""
    return check_nodes(label, db.column(_CYPHER["nodes"] % label)[0])


def _refuse_matching(db: Database, types: str, condition: str, problem: str, **values: Any) -> None:
    """Raise an error that names a relationship which meets `condition`, if there is one.

    `types` is one relationship type, or several joined by "|". `condition` is Cypher about
    ``(source)-[edge]->(target)``, and `values` are its parameters. `problem` says what is wrong
    with such a relationship.
    """
    matches = db.read(_CYPHER["first_matching_relationship"] % (types, condition), **values)
    if matches:
        element_id, relationship_type, properties, ends = matches[0]
        source, target = (f"the {label or 'node'} {name!r}" for label, name in ends)
        raise PhylomotifError(
            f"The {relationship_type} {properties or ''} from {source} to {target} {problem}. Mend "
            'or delete it with `phylomotif query --write "MATCH ()-[r]->() WHERE elementId(r) = '
            f"'{element_id}' ...\"`."
        )


def check_relationship_ends(db: Database) -> None:
    """Refuse a relationship that is reversed, or that joins nodes with the wrong labels."""
    # Count each type three times: in all, from the right label, and to the right label. Neo4j keeps
    # these counts up to date, so they cost nothing however large the graph is.
    columns = (
        f"[COUNT {{ ()-[:{name}]->() }}, COUNT {{ (:{source})-[:{name}]->() }}, "
        f"COUNT {{ ()-[:{name}]->(:{target}) }}]"
        for name, (source, target) in _END_LABELS.items()
    )
    (record,) = db.read("RETURN " + ", ".join(columns))
    for (name, (source, target)), counts in zip(_END_LABELS.items(), record, strict=True):
        if len(set(counts)) > 1:
            problem = f"must run from a node labelled {source} to one labelled {target}"
            _refuse_matching(db, name, f"NOT (source:{source} AND target:{target})", problem)


def check_trait_values(db: Database, trait: str | None = None) -> None:
    """Refuse a value that does not suit its trait's kind, or that a second value contradicts.

    Every trait is checked if `trait` is None.
    """
    for element_id, kind, is_contradicted in db.read(_CYPHER["first_bad_trait_value"], trait=trait):
        problem = _TRAIT_VALUE_PROBLEMS[kind]
        if is_contradicted:
            problem = "is contradicted by a second one"
        _refuse_matching(db, "HAS_TRAIT", "elementId(edge) = $id", problem, id=element_id)


def check_scores(db: Database, types: str) -> None:
    """Refuse a relationship whose score is not a number. A missing score is accepted.

    `types` is one relationship type, or several joined by "|". No threshold would let such an edge
    pass, so it would otherwise be dropped without a word.
    """
    condition = "NOT edge.score IS :: INTEGER | FLOAT"
    _refuse_matching(db, types, condition, "must have a number for its score")


def find_problems(db: Database) -> list[str]:
    """Run each check on the whole graph, and return the message of every check that fails.

    The properties of proteins are not checked, since all of them would have to be read at once.
    """
    bad_copies = "NOT (edge.copies IS :: INTEGER AND coalesce(edge.copies > 0, true))"
    checks: list[Callable[[], object]] = [
        *(partial(read_checked_nodes, db, label) for label in _RULES if label != "Protein"),
        partial(check_relationship_ends, db),
        partial(check_trait_values, db),
        partial(check_scores, db, "ASSOCIATED|LINKED"),
        partial(_refuse_matching, db, "PRESENT_IN", bad_copies, "must have 1 or more copies"),
    ]
    messages = []
    for check in checks:
        try:
            check()
        except PhylomotifError as error:
            messages.append(str(error))
    return messages
