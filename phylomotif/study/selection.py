"""Choosing the organisms, trait, network and tree that an analysis uses."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from phylomotif.arguments import optional_text, texts
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.store_tables import INFERRED, LINEAGES
from phylomotif.data.newick import parse_newick
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError, some
from phylomotif.options import Cohort


class TooFewOrganisms(PhylomotifError):
    """Hardly any organism has all that an analysis needs."""


@dataclass(frozen=True, kw_only=True)
class Selection(Cohort):
    """The user's cohort options, together with the data that an analysis needs.

    Profiles are always read. A network or tree needs a name only when the study has several.

    Attributes
    ----------
    trait, of_class
        The trait to read. With `of_class`, a trait of classes is read as yes for that class and
        no for the others.
    unlabelled
        Whether to keep the organisms that have no value for the trait.
    needs_network
        Whether to read a network. None reads one if the study has any.
    needs_tree
        Whether to read a tree. If none is loaded, the organisms' lineages serve as one, and
        failing that, gene content alone.
    whole_tree
        Whether to leave out the organisms that the tree lacks.
    """

    trait: str | None = None
    of_class: str | None = None
    unlabelled: bool = False
    needs_network: bool | None = False
    needs_tree: bool = False
    whole_tree: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "trait", optional_text(self.trait))


def choose(kind: str, name: str | None, known: Collection[str]) -> str:
    if not known:
        raise PhylomotifError(f"This study has no {kind}. Add one with `phylomotif load`.")
    if name is None and len(known) == 1:
        return next(iter(known))
    if name is None or name not in known:
        problem = f"several {kind}s" if name is None else f"no {kind} {name!r}"
        raise PhylomotifError(
            f"This study has {problem}. Choose with --{kind} from {some(known, 20)}."
        )
    return name


def choose_network(db: Database, selection: Selection) -> reads.Network | None:
    names = reads.network_names(db)
    asked = selection.needs_network or selection.network or selection.min_score is not None
    if selection.needs_network is False or not (asked or names):
        return None
    named = reads.network(db, selection.network) if selection.network else None
    return named or reads.network(db, choose("network", selection.network, names))


def choose_tree(db: Database, selection: Selection) -> tuple[str | None, Tree | None]:
    """The name of the tree, and the tree if it is a stored one."""
    if not selection.needs_tree:
        return None, None
    known = reads.trees(db)
    if selection.tree not in known and selection.tree in (INFERRED, LINEAGES):
        return selection.tree, None
    if not (known or selection.tree):
        return LINEAGES, None
    name = choose("tree", selection.tree, known)
    return name, stored_tree(known[name])


def stored_tree(node: dict[str, Any]) -> Tree:
    """The tree that a Tree node holds."""
    try:
        return parse_newick(node["newick"], trusted=node.get("trusted") is True)
    except PhylomotifError as error:
        raise PhylomotifError(
            f"The Tree {node['name']!r} cannot be read: {error} Load it again with --replace."
        ) from error


def choose_cohort(
    known: list[str], selection: Selection, needs: dict[str, Collection[str]]
) -> tuple[list[str], dict[str, list[str]]]:
    if not known:
        raise PhylomotifError("This study has no organisms. Load genes or profiles first.")
    listed = selection.organisms
    cohort, left_out = known if listed is None else sorted(set(texts(listed))), {}
    # Only one organism's own network means anything without a comparison.
    fewest = 1 if selection.needs_network and selection.trait is None else 2
    for reason, have in {"that the study lacks": set(known), **needs}.items():
        if lacking := [organism for organism in cohort if organism not in have]:
            left_out[reason] = lacking
            cohort = [organism for organism in cohort if organism in have]
        if len(cohort) < fewest:
            raise TooFewOrganisms(
                f"Too few organisms remain after leaving out those {reason}: {some(lacking)}. "
                f"The other side has {some(sorted(have))}. Load the missing data, or check that "
                "the names agree."
                if lacking
                else f"Only {some(cohort)} was chosen, and this needs more organisms."
            )
    return cohort, left_out
