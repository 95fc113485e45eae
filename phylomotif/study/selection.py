"""Choosing the organisms, trait, network and tree that an analysis uses."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from phylomotif.arguments import as_names, as_optional_name
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.store_tables import INFERRED_TREE, LINEAGES_TREE
from phylomotif.cypher.variants import StoredSet, stored_sets
from phylomotif.data.newick import parse_newick
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.options import Cohort


class TooFewOrganisms(PhylomotifError):
    """Too few organisms have all the data that an analysis needs."""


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
        True requires a network, and False reads none. None reads one if the study has any, or if
        the user gave `network` or `min_score`.
    needs_tree
        Whether to read a tree. If none is loaded, the organisms' lineages serve as one, and
        failing that, gene content alone.
    needs_variants
        Whether to read the sets of variants that `variants` names, or by default all.
    whole_tree
        Whether the tree must cover the whole cohort, so that organisms which a loaded tree lacks
        are left out. Otherwise they stay in the cohort, and have no tip.
    """

    trait: str | None = None
    of_class: str | None = None
    unlabelled: bool = False
    needs_network: bool | None = False
    needs_tree: bool = False
    needs_variants: bool = False
    whole_tree: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "trait", as_optional_name(self.trait))

    @property
    def trait_title(self) -> str:
        """The trait as the user names it, which is ``trait=class`` for one class."""
        return f"{self.trait}={self.of_class}" if self.of_class else str(self.trait)

    def choose_network(self, db: Database) -> reads.Network | None:
        """Return the network to use, or None if none is wanted or an optional one is missing."""
        names = reads.network_names(db)
        is_required = self.needs_network or self.network or self.min_score is not None
        if self.needs_network is False or not (is_required or names):
            return None
        named = reads.network(db, self.network) if self.network else None
        return named or reads.network(db, choose_name("network", self.network, names))

    def choose_variant_sets(self, db: Database) -> list[StoredSet]:
        """Return the sets of variants to use, sorted by name."""
        if not self.needs_variants:
            return []
        sets = stored_sets(db)
        names = set(sets if self.variants is None else as_names(self.variants))
        if unknown := names - {*sets, "none"}:
            problem = f"This study has no variants {quoted(sorted(unknown))}."
            raise PhylomotifError(
                f"{problem} Give --variants one of {quoted([*sets, 'none'], 20)}."
            )
        return [sets[name] for name in sets if name in names]

    def choose_tree(self, db: Database) -> tuple[str | None, Tree | None]:
        """Return the name of the tree to use, and the tree itself if it is one that was loaded.

        The tree is None for `INFERRED_TREE` and `LINEAGES_TREE`, which are built later. The name is
        None too if no tree is needed.
        """
        if not self.needs_tree:
            return None, None
        trees = reads.trees(db)
        if self.tree not in trees and self.tree in (INFERRED_TREE, LINEAGES_TREE):
            return self.tree, None
        if not (trees or self.tree):
            return LINEAGES_TREE, None
        name = choose_name("tree", self.tree, trees)
        return name, stored_tree(trees[name])


def choose_name(kind: str, name: str | None, stored_names: Collection[str]) -> str:
    """Check the name of a trait, network or tree. With no name, return the study's only one."""
    if not stored_names:
        raise PhylomotifError(f"This study has no {kind}. Add one with `phylomotif load`.")
    if name is None and len(stored_names) == 1:
        return next(iter(stored_names))
    if name is None or name not in stored_names:
        problem = f"several {kind}s" if name is None else f"no {kind} {name!r}"
        choices = quoted(stored_names, 20)
        raise PhylomotifError(f"This study has {problem}. Choose with --{kind} from {choices}.")
    return name


def stored_tree(node: dict[str, Any]) -> Tree:
    """Parse the tree in the properties of a Tree node."""
    try:
        return parse_newick(node["newick"], trusted=node.get("trusted") is True)
    except PhylomotifError as error:
        problem = f"The Tree {node['name']!r} cannot be read: {error}"
        raise PhylomotifError(f"{problem} Load it again with --replace.") from error


def choose_cohort(
    all_organisms: list[str], selection: Selection, requirements: dict[str, Collection[str]]
) -> tuple[list[str], dict[str, list[str]]]:
    """Return the organisms that meet every requirement, and the others by the reason they fail.

    Each key of `requirements` describes the organisms that fail, as in "with no profile", and its
    value has the organisms that pass. An organism is listed only under the first reason that
    applies to it. `TooFewOrganisms` is raised if too few remain.
    """
    if not all_organisms:
        raise PhylomotifError(
            "This study has no organisms. Load genes, profiles or variants first."
        )
    listed, left_out = selection.organisms, {}
    cohort = all_organisms if listed is None else sorted(set(as_names(listed)))
    # A network can be studied in one organism if there is no trait. Any other use needs two.
    min_organisms = 1 if selection.needs_network and selection.trait is None else 2
    for reason, passing in {"that the study lacks": set(all_organisms), **requirements}.items():
        if failing := [organism for organism in cohort if organism not in passing]:
            left_out[reason] = failing
            cohort = [organism for organism in cohort if organism in passing]
        if len(cohort) < min_organisms:
            choice = " --variants NAME chooses a set." if "variants" in reason else ""
            raise TooFewOrganisms(
                f"Too few organisms remain after leaving out those {reason}: {quoted(failing)}. "
                f"The other side has {quoted(sorted(passing))}. Load the missing data, or check "
                f"that the names agree.{choice}"
                if failing
                else f"Only {quoted(cohort)} was chosen, and this needs more organisms."
            )
    return cohort, left_out
