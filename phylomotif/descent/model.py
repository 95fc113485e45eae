"""`Descent`, the phylogenetic model with which every analysis corrects for relatedness.

Fitting it checks the user's tree against gene content, completes it or infers one, and measures its
branches in gains and losses. The limits here are judgements and were not fitted.
docs/methods/descent.md has the method, and docs/validation/accuracy.md its error rates.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from phylomotif.compute.arrays import Bits, Floats, Ints
from phylomotif.compute.blocks import parallel_map
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent import inference
from phylomotif.descent.backbone import backbone_of
from phylomotif.descent.contrasts import Contrasts
from phylomotif.descent.inference import infer_tree, informative_patterns
from phylomotif.descent.parsimony import with_parsimony_lengths
from phylomotif.descent.tree_checks import backbone_fit, misplaced_tips
from phylomotif.errors import OptionMessage, PhylomotifError, quoted
from phylomotif.notices import ABOUT_NO_TRAIT, log

#: The user's tree is set aside if it explains less than `MIN_EXPLAINED_SHARE` of the phylogenetic
#: signal and fits significantly worse than a tree from gene content. The limit is below 1 because
#: gene content favours its own tree. The user's tree is also set aside if more than
#: `MAX_MISPLACED_SHARE` of its tips are misplaced, as with mixed-up names.
MIN_EXPLAINED_SHARE, MAX_MISPLACED_SHARE = 0.85, 0.2
#: The user's tree is still the one that is drawn if it has at least this many tips for each split
#: that it lacks. About nine in ten of its splits are then resolved, so it looks almost binary.
MIN_TIPS_PER_MISSING_SPLIT = 10
#: Above this many organisms, the resampled trees are inferred one at a time, and not in parallel.
#: Each needs a matrix of distances, which takes 100 MB at this size.
MAX_ORGANISMS_IN_PARALLEL = 5000
#: A resampled tree is made from this many patterns (distinct profiles), which are few enough that
#: such trees differ wherever there is doubt. This is only a target, which the shares below bound.
SAMPLE_SIZE = 250
#: Each pair is the least and the greatest size of a sample, as shares of all patterns. Alternative
#: trees must be nearly as good as the main one, so they get larger shares than simulation trees.
_ALTERNATIVE_SHARES, _SIMULATION_SHARES = (1 / 4, 0.9), (1 / 16, 0.7)

#: What a tree can be fitted to, in words. Where this module says gene content, it means either.
GENE_CONTENT, VARIATION = "gene content", "genetic variation"


@dataclass(frozen=True)
class TreeCheck:
    """The outcome of checking the user's tree against gene content. Runs store these fields.

    Attributes
    ----------
    explained
        The share of the phylogenetic signal in gene content that the tree explains, without its
        misplaced tips unless those were too many. It is below 0 if the tree does worse than
        shuffled tips, and above 1 if it does better than a tree from gene content. It is exactly 1
        if there was too little signal to judge by, and None if there was no tree to check.
    set_aside
        Whether the tree was discarded for one that was inferred from gene content alone.
    moved
        The misplaced tips, which gene content placed anew. They are listed even if the whole tree
        was set aside.
    placed
        The organisms that the tree lacked, which gene content placed. It is empty if the tree was
        set aside.
    resolved
        The number of splits that the tree's polytomies left to gene content, or 0 if the tree was
        set aside. The tree is counted as unrooted, so one node with three children adds nothing.
    basis
        What the tree was checked against or inferred from: `GENE_CONTENT` or `VARIATION`.
    """

    explained: float | None = None
    set_aside: bool = False
    moved: list[str] = field(default_factory=list)
    placed: list[str] = field(default_factory=list)
    resolved: int = 0
    basis: str = GENE_CONTENT

    def cautions(self) -> list[OptionMessage]:
        """Return a warning if the tree was set aside or tips were moved, and otherwise none."""
        if self.set_aside:
            share = max(self.explained or 0, 0)
            fit = f" and explains {share:.0%} of its descent" if share < MIN_EXPLAINED_SHARE else ""
            problem = (
                f"The given tree contradicts {self.basis}, and was set aside for one inferred from "
                f"it. It misplaces {len(self.moved):,} organisms{fit}."
            )
        elif self.moved:
            action = f"were moved to where their {self.basis} belongs: {quoted(self.moved)}"
            problem = f"Organisms that are unlike their neighbours on the tree {action}."
        else:
            return []
        way_out = "Check the tips' names. A tree that is loaded with {trusted} is kept as it is."
        return [OptionMessage("{problem} " + way_out, problem=problem)]


@dataclass
class Descent:
    """The fitted model: a binary tree of the organisms, and what is known of its uncertainty.

    Make one with `fit`. After that, taking the contrasts of a row or simulating one takes time
    linear in the number of organisms.

    Attributes
    ----------
    profiles
        The gene content that the model was fitted to.
    tree
        The tree that tests use. Its tips are the profiles' organisms, in the same order, and each
        branch is as long as one plus the number of families that are gained or lost on it.
    backbone
        The part of the user's tree that passed the check, whose clades `tree` keeps. It is None if
        there was no tree to check or it was set aside.
    check
        The outcome of that check.
    first_pass_tree
        The tree from before the patterns were reweighted by their fit to it. It is None if the
        backbone had every organism and `check.resolved` is 0, so that gene content had no say.
    weights
        The final weight of each row of `informative_patterns(profiles.bits)`.
    """

    profiles: Profiles
    tree: Tree
    backbone: Tree | None
    check: TreeCheck
    first_pass_tree: Tree | None
    weights: Floats

    @classmethod
    def fit(cls, profiles: Profiles, given: Tree | None) -> Self:
        """Fit the model to gene content, and to the user's tree if one is `given`.

        Only the clades of that tree matter to `tree`. Neither the order of its children nor its
        branch lengths do, except that a branch of length zero counts as a polytomy.
        """
        organisms = profiles.organisms
        if given and len(set(given.tips).intersection(organisms)) < 2:
            problem = f"The tree lacks {quoted(sorted(set(organisms) - set(given.tips)))}."
            way_out = f"Its tips are {quoted(given.tips)}: check that the names agree."
            raise PhylomotifError(f"{problem} {way_out}")
        patterns = informative_patterns(profiles.bits)
        backbone, check = _check_tree(given, patterns, profiles) if given else (None, TreeCheck())
        weights = inference.rarity_weights(patterns)
        weights *= inference.compatibility_weights(patterns, len(organisms))
        tree = infer_tree(patterns, weights, organisms, backbone)
        first_pass_tree = None
        if not backbone or len(backbone.tips) < len(organisms) or check.resolved:
            first_pass_tree = tree
            weights = weights * inference.retention_weights(patterns, first_pass_tree)
            tree = infer_tree(patterns, weights, organisms, backbone)
        tree = with_parsimony_lengths(tree, profiles.by_organism)
        return cls(profiles, tree, backbone, check, first_pass_tree, weights)

    @classmethod
    def of_dataset(cls, dataset: Dataset) -> Self:
        """Fit the model to a dataset's tree, and to its gene content or its variants."""
        descent = cls.fit(dataset.tree_profiles, dataset.tree)
        if dataset.tree_profiles is not dataset.gene_profiles:
            descent.check = replace(descent.check, basis=VARIATION)
        return descent

    @staticmethod
    def estimate_cost(profiles: Profiles) -> tuple[float, float]:
        """Estimate the seconds on one core, and the peak bytes, to infer all the model's trees.

        Each pair of organisms takes some time to join, some time for each family, and four bytes
        for its distance. The two times are rough, and serve only to announce a long task.
        """
        n_families, n_organisms = profiles.shape
        return n_organisms**2 * (1e-7 + 1e-11 * n_families), 4.0 * n_organisms**2

    def log_tree_check(self) -> None:
        """Log what gene content changed in the user's tree, or that it supplied the whole tree."""
        for caution in self.check.cautions():
            log.warning("%s", caution, extra=None if self.check.set_aside else ABOUT_NO_TRAIT)
        if self.check.explained is None:
            log.info("Using a tree inferred from %s, since none was given.", self.check.basis)
        if placed := self.check.placed:
            message = f"Placed by {self.check.basis} the %s organisms that the tree lacks: %s."
            log.info(message, f"{len(placed):,}", quoted(placed))
        if splits := self.check.resolved:
            message = f"Resolved by {self.check.basis} %s splits that the tree leaves open."
            log.info(message, f"{splits:,}")

    @property
    def rests_on_few_patterns(self) -> bool:
        """Whether the tree comes from gene content alone, and one pattern could make a clade."""
        return self.backbone is None and len(self.weights) < inference.MANY_PATTERNS

    @property
    def display_tree(self) -> Tree:
        """The tree to draw and to measure diversity on.

        It is the user's tree, with its own branch lengths, if that has every organism in its place
        and is almost binary. Otherwise it is `tree`.
        """
        organisms = self.profiles.organisms
        is_resolved = len(organisms) >= MIN_TIPS_PER_MISSING_SPLIT * self.check.resolved
        if self.backbone and len(self.backbone.tips) == len(organisms) and is_resolved:
            return self.backbone.of_organisms(organisms)
        return self.tree

    def of_organisms(self, columns: Ints) -> "Descent":
        """Return the model for the organisms at these positions, without fitting it again.

        The profiles, `tree`, `alternative_trees` and `simulation_trees` are pruned. `backbone`,
        `check`, `first_pass_tree` and `weights` still describe all the organisms, so they are no
        longer aligned with the profiles.
        """
        names = [self.profiles.organisms[j] for j in columns]
        profiles = self.profiles.of_organisms(names)
        subset = replace(self, profiles=profiles, tree=self.tree.of_organisms(names))
        # Setting the cached properties keeps the subset from inferring trees of its own.
        subset.alternative_trees = [tree.of_organisms(names) for tree in self.alternative_trees]
        subset.simulation_trees = [tree.of_organisms(names) for tree in self.simulation_trees]
        return subset

    def contrasts(self, tip_noise: float) -> Contrasts:
        """Return the tree's contrasts, with `tip_noise` times its mean depth added at each tip."""
        return Contrasts.from_scaled_tree(self.tree, tip_noise)

    @cached_property
    def alternative_trees(self) -> list[Tree]:
        """Other trees that gene content supports about as well. A result should hold on them too.

        They are the first-pass tree and two resampled ones. They are few because each has to be
        inferred, and results are scored again on each. There are none without a `first_pass_tree`.
        """
        if self.first_pass_tree is None:
            return []
        first = with_parsimony_lengths(self.first_pass_tree, self.profiles.by_organism)
        return [first, *self._resample(2, *_ALTERNATIVE_SHARES)]

    @cached_property
    def simulation_trees(self) -> list[Tree]:
        """The trees on which null traits evolve. Without a `first_pass_tree`, that is `tree` alone.

        A tree from gene content splits some true clades, whose markers then seem to have arisen
        several times together. A null trait that evolved on `tree` would never follow a clade that
        `tree` has wrongly split, so the test would be too lax. One that evolves on a tree from a
        small sample of the patterns can, because that tree differs wherever there is doubt. Four
        such trees vary the doubtful clades, at the cost of one inference each.
        """
        return self._resample(4, *_SIMULATION_SHARES) if self.first_pass_tree else [self.tree]

    def _resample(self, n_trees: int, min_share: float, max_share: float) -> list[Tree]:
        """Infer trees that keep the backbone, each from its own random sample of the patterns."""
        content, organisms = self.profiles.by_organism, self.profiles.organisms
        patterns = informative_patterns(self.profiles.bits)
        total = len(patterns)
        size = int(np.clip(SAMPLE_SIZE, min_share * total, max_share * total))
        # The seed is fixed, so that all runs on the same data share these trees. It is the number
        # of trees on purpose: alternative and simulation trees then get unrelated samples.
        rng = np.random.default_rng(n_trees)
        samples = [rng.permutation(total)[:size] for _ in range(n_trees)]

        def infer(sample: Ints) -> Tree:
            tree = infer_tree(patterns[sample], self.weights[sample], organisms, self.backbone)
            return with_parsimony_lengths(tree, content)

        is_large = len(organisms) > MAX_ORGANISMS_IN_PARALLEL
        return list(map(infer, samples)) if is_large else parallel_map(infer, samples)


def _check_tree(given: Tree, patterns: Bits, profiles: Profiles) -> tuple[Tree | None, TreeCheck]:
    """Return the backbone that remains of the user's tree, if any, and the record of its check."""
    organisms = profiles.organisms
    backbone = backbone_of(given, organisms)
    if backbone is None:
        return None, TreeCheck()
    lacking = sorted(set(organisms) - set(backbone.tips))
    # Count the missing splits as if the tree were unrooted. A binary one of n tips then has 2n - 2
    # nodes, one fewer than with a root, so a single node with three children counts as resolved.
    n_missing = max(2 * len(backbone.tips) - 2 - len(backbone.parent), 0)
    moved = [] if given.trusted else misplaced_tips(backbone, patterns, organisms)
    too_many_moved = len(moved) > MAX_MISPLACED_SHARE * len(backbone.tips)
    if not too_many_moved:
        backbone = backbone_of(backbone, set(backbone.tips) - set(moved)) or backbone
    share, is_worse = backbone_fit(backbone, patterns, organisms)
    if not given.trusted and (too_many_moved or (is_worse and share < MIN_EXPLAINED_SHARE)):
        return None, TreeCheck(round(share, 3), set_aside=True, moved=moved)
    return backbone, TreeCheck(round(share, 3), moved=moved, placed=lacking, resolved=n_missing)
