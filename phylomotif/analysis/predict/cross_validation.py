"""Nested cross-validation, in which every organism is scored by a model that never saw its fold."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.analysis.predict.folds import FOLDS, assign_folds, clade_groups
from phylomotif.analysis.predict.models import MODEL_DESIGNS, LinearModels
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Floats, Ints
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError, quoted

#: The fold of the organisms that have no label. Their model is trained on all the other folds.
UNLABELLED_FOLD = FOLDS
#: The evidence for a prediction names up to `_MAX_EVIDENCE_FAMILIES` families, each of which
#: contributes more than the strongest one's contribution divided by `_EVIDENCE_RATIO`. That keeps
#: it short enough for a table's cell.
_MAX_EVIDENCE_FAMILIES, _EVIDENCE_RATIO = 5, 5


@dataclass(frozen=True)
class CrossValidation:
    """The predictors and the folds for predicting the trait of one dataset.

    Attributes
    ----------
    patterns, family_of_pattern
        The distinct profiles, which are the models' predictors, and for each the matrix row of a
        family that has it. A family with a gene name is preferred.
    group
        For each labelled organism, the number of the clade or other group that is held out with it.
    fold
        The fold of every organism, counted from 0. It is `UNLABELLED_FOLD` if there is no label.
    """

    dataset: Dataset
    tree: Tree
    patterns: Bits
    family_of_pattern: Ints
    group: Ints
    fold: Ints

    @classmethod
    def plan(cls, dataset: Dataset, tree: Tree, hold_out: str | None, seed: int) -> Self:
        """Hold out clades of the tree, or the groups in the organisms' column `hold_out`."""
        (trait,), profiles = dataset.traits, dataset.profiles
        labelled = np.array(profiles.organisms)[trait.is_known].tolist()
        group = clade_groups(tree.of_organisms(labelled))
        if hold_out is not None:
            column = dataset.organisms.loc[labelled, hold_out]
            codes, names = pd.factorize(column.map(str, "ignore"))
            if len(names) < FOLDS:
                raise PhylomotifError(
                    f"Holding out needs {FOLDS} groups, and the labelled organisms have these for "
                    f"{hold_out!r}: {quoted(names)}. Give the organisms that column, name another, "
                    "or name none to hold out clades of the tree."
                )
            # An organism with no value in that column stays with its clade.
            codes = np.where(codes < 0, len(names) + group, codes)
            group = np.unique(codes, return_inverse=True)[1]
        labels = trait.without_unknown
        classes = labels.positive if trait.kind == "numeric" else labels.values
        fold = np.full(len(trait.values), UNLABELLED_FOLD)
        fold[trait.is_known] = assign_folds(group, classes, seed)
        named_first = np.argsort(dataset.features["gene"].isna().to_numpy(), kind="stable")
        patterns, pattern_of_family = arrays.unique_rows(profiles.bits[named_first])
        family_of_pattern = named_first[np.unique(pattern_of_family, return_index=True)[1]]
        return cls(dataset, tree, patterns, family_of_pattern, group, fold)

    @cached_property
    def content(self) -> Bits:
        """A packed row of patterns for each organism."""
        return arrays.transpose(self.patterns, len(self.fold))

    def targets(self) -> list[Trait]:
        """Return what to fit: the numbers, the second of two classes, or each of more classes."""
        (trait,) = self.dataset.traits
        if trait.kind == "numeric":
            amounts = np.zeros(len(self.fold))
            amounts[trait.is_known] = trait.without_unknown.amounts
            return [Trait(trait.name, "numeric", amounts)]
        classes = np.unique(trait.without_unknown.values)
        return list(map(trait.as_one_class, classes[1:] if len(classes) == 2 else classes))

    def fit(self, target: Trait, runner: Runner) -> list[LinearModels]:
        """Return a blended model for each fold, trained on the labels of the other folds only.

        The last model is that of `UNLABELLED_FOLD`, and is trained on all labels. The weights of a
        blend need out-of-fold scores of their own, which come from models that leave out one more
        fold. So models are fitted to all folds, without each fold, and without each pair of folds.
        """
        single_folds = list(combinations(range(FOLDS), 1))
        omissions: list[tuple[int, ...]] = [(), *single_folds, *combinations(range(FOLDS), 2)]
        is_unused = [np.isin(self.fold, (*omitted, UNLABELLED_FOLD)) for omitted in omissions]
        training_sets: list[Ints] = [np.flatnonzero(~unused) for unused in is_unused]
        inputs = self.patterns, self.tree, target, training_sets
        blocks = runner("Fitting", _fit_block, inputs, len(omissions))
        models = {o: LinearModels(*block) for o, block in zip(omissions, blocks, strict=True)}

        def blend_without(omitted: tuple[int, ...]) -> LinearModels:
            out_of_fold = np.empty((len(self.fold), len(MODEL_DESIGNS)))
            for fold in set(range(FOLDS)).difference(omitted):
                inner = models[tuple(sorted((fold, *omitted)))]
                out_of_fold[self.fold == fold] = inner.scores(self.content[self.fold == fold])
            rows, outer = training_sets[omissions.index(omitted)], models[omitted]
            in_sample = outer.scores(self.content[rows])
            return outer.blend(out_of_fold[rows], in_sample, target.values[rows])

        return [blend_without(omitted) for omitted in (*single_folds, ())]

    def scores(self, model_of_fold: list[LinearModels]) -> Floats:
        """Score each organism by the model for its fold."""
        scores = np.empty(len(self.fold))
        for fold, model in enumerate(model_of_fold):
            scores[self.fold == fold] = model.scores(self.content[self.fold == fold])[:, 0]
        return scores

    def evidence(
        self, models: list[list[LinearModels]], target: Ints, direction: Floats
    ) -> list[str]:
        """Name the families that contribute most to each prediction, with ``!`` before absent ones.

        ``models[t][f]`` is the model for target t and fold f. For each organism, `target` says
        which score to account for, and `direction` whether that score is high (1) or low (-1).
        """
        names = np.array(list(self.dataset.display_names.values()), object)[self.family_of_pattern]
        frequency = arrays.count_bits(self.patterns) / len(self.fold)
        evidence = [""] * len(self.fold)
        for t, fold in set(zip(target.tolist(), self.fold.tolist(), strict=True)):
            (weights,) = models[t][fold].coefficients
            used = np.flatnonzero(weights)
            organisms = np.flatnonzero((target == t) & (self.fold == fold))
            for batch in arrays.row_batches(organisms, 256):
                present = arrays.unpack(self.content[batch], len(frequency))[:, used]
                # A family contributes by how far it moves the score from that of an average genome.
                contributions = (present - frequency[used]) * weights[used] * direction[batch, None]
                for j, has, contribution in zip(batch, present, contributions, strict=True):
                    best = _main_contributors(contribution)
                    evidence[j] = ",".join(("" if has[i] else "!") + names[used[i]] for i in best)
        return evidence


def _main_contributors(contributions: Floats) -> Ints:
    """Return the positions of the contributions that count as evidence, the largest first."""
    large = np.flatnonzero(contributions > contributions.max(initial=0) / _EVIDENCE_RATIO)
    return large[np.argsort(-contributions[large], kind="stable")[:_MAX_EVIDENCE_FAMILIES]]


def _fit_block(inputs: tuple[Bits, Tree, Trait, list[Ints]], block: int) -> Block:
    """Fit the models to one training set, and return the fields of `LinearModels`."""
    patterns, tree, target, training_sets = inputs
    models = LinearModels.fit(patterns, tree, target, training_sets[block])
    return models.coefficients, models.intercepts
