"""The one model of common descent, which every analysis corrects by."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from phylomotif.compute.arrays import Floats, Ints
from phylomotif.compute.blocks import side_by_side
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent import checking
from phylomotif.descent.backbone import backbone_of
from phylomotif.descent.contrasts import Contrasts
from phylomotif.descent.inference import (
    compatibility,
    infer_tree,
    informative,
    rarity_weights,
    retention,
)
from phylomotif.descent.parsimony import by_turnover
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import log

#: A tree is set aside if it explains less than this, or if this share of its tips are misplaced.
LEAST_EXPLAINED, MOST_MISPLACED = 0.85, 0.2

#: The other trees are each made from so many profiles, but from no less and no more than a share.
SAMPLED_PROFILES = 250
ALTERNATIVES, ALTERNATIVE_SHARES = 2, (1 / 4, 0.9)
HISTORIES, HISTORY_SHARES = 4, (1 / 16, 0.7)
#: With more organisms, trees are inferred one at a time, since each holds all their distances.
MOST_SIDE_BY_SIDE = 5000


@dataclass(frozen=True)
class TreeCheck:
    """What gene content did to the tree that was given.

    `explained` is the share of the descent in gene content that the tree explains, once its
    `moved` tips have been placed anew. `placed` are the organisms that it lacked, and `resolved`
    counts the splits that its polytomies left open.
    """

    explained: float | None = None
    set_aside: bool = False
    moved: list[str] = field(default_factory=list)
    placed: list[str] = field(default_factory=list)
    resolved: int = 0

    @classmethod
    def from_facts(cls, facts: Mapping[str, Any]) -> Self:
        """The check that a run recorded."""
        return cls(
            **{f.name: facts[key] for f in fields(cls) if (key := f"tree_{f.name}") in facts}
        )

    def cautions(self) -> list[str]:
        """What the user should look into."""
        way_out = "Check the tips' names. A tree that is loaded with --trusted is kept as it is."
        if self.set_aside:
            share = max(self.explained or 0, 0)
            weak = f" and explains {share:.0%} of its descent" if share < LEAST_EXPLAINED else ""
            return [
                "The given tree contradicts gene content, and was set aside for one inferred from "
                f"it. It misplaces {len(self.moved):,} organisms{weak}. {way_out}"
            ]
        if self.moved:
            return [
                "Organisms that are unlike their neighbours on the tree were moved to where their "
                f"gene content belongs: {some(self.moved)}. {way_out}"
            ]
        return []


@dataclass(frozen=True)
class Descent:
    """A binary tree of the organisms, whose branches are measured in gains and losses of families.

    It keeps the clades of `backbone`, which is what remained of the given tree after `check`.
    Once it is fitted, whitening or simulating a row takes time linear in the organisms.
    """

    profiles: Profiles
    tree: Tree
    backbone: Tree | None
    check: TreeCheck
    #: The tree before its profiles were weighed by it, unless the backbone left nothing open.
    first_tree: Tree | None
    #: What each informative profile weighed.
    weights: Floats

    @classmethod
    def fit(cls, profiles: Profiles, given: Tree | None) -> Self:
        """Check a tree against gene content, which also supplies all that the tree does not say.

        Neither the order of the tree's children nor its branch lengths matter, but for zeros.
        """
        patterns, organisms = informative(profiles.bits), profiles.organisms
        if given and len(set(given.tips).intersection(organisms)) < 2:
            raise PhylomotifError(
                f"The tree lacks {some(sorted(set(organisms) - set(given.tips)))}. Its tips are "
                f"{some(given.tips)}: check that the names agree."
            )
        backbone, check = given and backbone_of(given, organisms), TreeCheck()
        if given and backbone:
            backbone, check = _checked(backbone, profiles, trusted=given.trusted)
        weights = rarity_weights(patterns) * compatibility(patterns, len(organisms))
        tree, first = infer_tree(patterns, weights, organisms, backbone), None
        if not backbone or len(backbone.tips) < len(organisms) or check.resolved:
            weights = weights * retention(patterns, tree)
            first, tree = tree, infer_tree(patterns, weights, organisms, backbone)
        return cls(profiles, by_turnover(tree, profiles.content), backbone, check, first, weights)

    @staticmethod
    def cost(profiles: Profiles) -> tuple[float, float]:
        """Rough seconds of one core, and peak bytes, to fit the model and find its rivals."""
        families, organisms = profiles.shape
        return organisms**2 * (1e-7 + 1e-11 * families), 4.0 * organisms**2

    def announce(self) -> None:
        """Say what was done to the given tree."""
        check = self.check
        for caution in check.cautions():
            log.warning("%s", caution)
        if check.explained is None:
            log.info("Using a tree inferred from gene content, since none was given.")
        if check.placed:
            log.info(
                "Placed by gene content the %s organisms that the tree lacks: %s.",
                f"{len(check.placed):,}",
                some(check.placed),
            )
        if check.resolved:
            log.info(
                "Resolved by gene content %s splits that the tree leaves open.",
                f"{check.resolved:,}",
            )

    @property
    def facts(self) -> dict[str, Any]:
        """The check of the tree, for a run to record."""
        return {f"tree_{name}": value for name, value in vars(self.check).items()}

    @property
    def familiar_tree(self) -> Tree:
        """The tree to draw and to measure diversity on: the user's, if it was left almost whole."""
        organisms = self.profiles.organisms
        if self.backbone and len(self.backbone.tips) == len(organisms) >= 10 * self.check.resolved:
            return self.backbone.of_organisms(organisms)
        return self.tree

    def of_organisms(self, columns: Ints) -> "Descent":
        """The same trees, cut down to the organisms at these positions."""
        names = [self.profiles.organisms[j] for j in columns]
        part = replace(
            self, profiles=self.profiles.of_organisms(names), tree=self.tree.of_organisms(names)
        )
        for rivals in ("alternatives", "histories"):
            vars(part)[rivals] = [tree.of_organisms(names) for tree in getattr(self, rivals)]
        return part

    def contrasts(self, tip_noise: float) -> Contrasts:
        """What whitens rows. Each tip has `tip_noise` times the tree's mean depth of its own."""
        return Contrasts.scaled(self.tree, tip_noise)

    @cached_property
    def alternatives(self) -> list[Tree]:
        """Trees that gene content supports about as well. A result should hold on them too."""
        if self.first_tree is None:
            return []
        first = by_turnover(self.first_tree, self.profiles.content)
        return [first, *self._from_samples(ALTERNATIVES, *ALTERNATIVE_SHARES)]

    @cached_property
    def histories(self) -> list[Tree]:
        """The trees on which characters with no cause are to evolve.

        A tree from gene content splits some true clades, whose markers then seem to have arisen
        several times together. Characters that evolve on that tree never do so, and would make a
        test too lax. Those that evolve on a tree from few profiles, which differs wherever there
        is doubt, do.
        """
        if self.first_tree is None:
            return [self.tree]
        return self._from_samples(HISTORIES, *HISTORY_SHARES)

    def _from_samples(self, trees: int, least: float, most: float) -> list[Tree]:
        """Trees from random samples of the profiles. The samples are the same under any seed."""
        content, organisms = self.profiles.content, self.profiles.organisms
        patterns, rng = informative(self.profiles.bits), np.random.default_rng(trees)
        size = int(np.clip(SAMPLED_PROFILES, least * len(patterns), most * len(patterns)))
        samples = [rng.permutation(len(patterns))[:size] for _ in range(trees)]

        def infer(sample: Ints) -> Tree:
            tree = infer_tree(patterns[sample], self.weights[sample], organisms, self.backbone)
            return by_turnover(tree, content)

        is_large = len(organisms) > MOST_SIDE_BY_SIDE
        return list(map(infer, samples)) if is_large else side_by_side(infer, samples)


def _checked(backbone: Tree, profiles: Profiles, *, trusted: bool) -> tuple[Tree | None, TreeCheck]:
    patterns, organisms = informative(profiles.bits), profiles.organisms
    placed = sorted(set(organisms) - set(backbone.tips))
    # An unrooted tree is written with three children at its root.
    resolved = max(2 * len(backbone.tips) - 2 - len(backbone.parent), 0)
    moved = [] if trusted else checking.misplaced(backbone, patterns, organisms)
    too_many = len(moved) > MOST_MISPLACED * len(backbone.tips)
    if not too_many:
        backbone = backbone_of(backbone, set(backbone.tips) - set(moved)) or backbone
    share, is_worse = checking.explained(backbone, patterns, organisms)
    if not trusted and (too_many or (is_worse and share < LEAST_EXPLAINED)):
        return None, TreeCheck(round(share, 3), True, moved)
    return backbone, TreeCheck(round(share, 3), False, moved, placed, resolved)
