"""Telling whether the organisms that an explanation gets wrong are related to each other.

Wrong labels and missed genes are scattered over the tree. Misfits that come in clades have
inherited something that the explanation lacks. The limits here are judgements, and
validation/grades.py checks them on real traits with their causes removed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phylomotif.association.options import DEFAULT_LEVEL
from phylomotif.compute.arrays import Bools, Ints
from phylomotif.data.dataset import Dataset
from phylomotif.data.tree import Tree
from phylomotif.data.variants import INDEL_CONSEQUENCES
from phylomotif.descent.parsimony import count_changes

#: A cause is called missing only if the misfits number at least this share of the trait's rarer
#: class, and their `Misfits.clustering` is significant and at least `MIN_CLUSTERING`.
MIN_MISFIT_SHARE, MIN_CLUSTERING = 0.1, 0.15
#: This many permutations give the number of changes that scattered misfits would need.
_PERMUTATIONS = 199
#: These words name what a search has left out if its matrix has no feature of a kind.
_KIND_NAMES = {
    "variant": "point mutations",
    "loss": "broken genes",
    "allele": "alleles",
    "copies": "copy number",
}


class Misfits(NamedTuple):
    """How the misfits lie on the tree.

    `clustering` is the share of changes that they save, by parsimony, compared with as many
    scattered misfits. It is 0 for scattered ones, and near 1 if they are a single large clade.
    """

    clustering: float
    is_cause_missing: bool


def assess_misfits(tree: Tree, is_positive: Bools, is_predicted: Bools, strata: Ints) -> Misfits:
    """Compare the misfits of a prediction with misfits that are placed at random.

    They are permuted among the organisms with the same prediction and covariate stratum, so that
    neither related carriers nor a covariate can make them look clustered.
    """
    is_misfit, groups = is_positive != is_predicted, 2 * strata + is_predicted
    # The seed is fixed, since the result describes the data and is no part of the tree test.
    rng, scattered = np.random.default_rng(0), np.tile(is_misfit, (_PERMUTATIONS, 1))
    for group in np.unique(groups):
        scattered[:, groups == group] = rng.permuted(scattered[:, groups == group], axis=1)
    (observed,), expected = count_changes(tree, is_misfit[None]), count_changes(tree, scattered)
    clustering = max(1 - observed / expected.mean(), 0.0) if observed else 0.0
    p_value = (1 + (expected <= observed).sum()) / (1 + _PERMUTATIONS)
    are_many = is_misfit.sum() >= MIN_MISFIT_SHARE * min(is_positive.sum(), (~is_positive).sum())
    is_missing = are_many and clustering >= MIN_CLUSTERING and p_value <= DEFAULT_LEVEL
    return Misfits(round(float(clustering), 4), bool(is_missing))


def kinds_not_searched(dataset: Dataset) -> list[str]:
    """Name the kinds of feature of which the dataset has none."""
    kinds = set(dataset.features["kind"])
    if "variant" in kinds:
        kinds.add("allele")  # An allele is only a combination of single changes.
    names = [name for kind, name in _KIND_NAMES.items() if kind not in kinds]
    # Many VCF files hold only SNPs. Their consequences show that, if they have any.
    consequences = {
        name for calls in dataset.variant_calls for name in calls.features["consequence"].unique()
    }
    if "missense" in consequences and consequences.isdisjoint(INDEL_CONSEQUENCES):
        names.insert(0, "insertions, deletions")
    return names


def search_limits(not_searched: Sequence[str]) -> str:
    """Say in a sentence what the search left out, given the `kinds_not_searched`."""
    *others, last = [*not_searched, "other genes"]
    kinds = f"{', '.join(others)} or {last}" if others else last
    return f"The search did not cover {kinds}, unless your input has rows for them."


def missing_cause_advice(not_searched: Sequence[str]) -> str:
    """Say that a cause is probably missing, in words that follow the reason for thinking so."""
    return f"so an inherited cause is probably missing. {search_limits(not_searched)}"
