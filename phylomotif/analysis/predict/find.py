"""Predict a trait in data that is in memory."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from phylomotif.analysis.predict import accuracy
from phylomotif.analysis.predict.folds import FOLDS, clades, folds
from phylomotif.analysis.predict.models import MODELS, Linear
from phylomotif.compute.arrays import (
    Array,
    Bits,
    Bools,
    Floats,
    Ints,
    batches,
    compiled,
    count,
    distinct,
    popcount,
    transpose,
    unpack,
)
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.data.dataset import LINEAGE, Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait, cells_of
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.errors import PhylomotifError, some
from phylomotif.values import Measured

FEWEST_LABELLED, MOST_CLASSES = 10, 50
#: The most families that are named for one prediction.
EVIDENCE = 5
#: A genome is far if it is farther from the training ones than this share of those held out were.
NEAR_SHARE = 0.99
#: A label is suspect if its chance is below this, or it is off by so many standard deviations.
SUSPECT_CHANCE, SUSPECT_DEVIATIONS = 0.05, 4


def predict_trait(
    profiles: Profiles,
    trait: Any,
    *,
    tree: Tree | None = None,
    groups: Any = None,
    seed: int = 0,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """Predict a trait in every organism, from those in which it is known.

    Parameters
    ----------
    trait
        Given as to `find_modules`, but values may be missing.
    groups
        What to hold out together, such as each organism's order, given like `trait`. By default,
        clades of the tree are.

    Returns
    -------
    A row for each organism. A labelled one has its held-out prediction. `attrs` holds the accuracy.
    """
    organisms = profiles.organisms
    names = None if groups is None else [g or None for g in cells_of("groups", groups, organisms)]
    dataset = Dataset(
        profiles=profiles,
        organisms=pd.DataFrame({"groups": names}, index=organisms),
        traits=(Trait.parsed("trait", trait, organisms, gaps=True),),
        tree=tree,
    )
    table, facts = predictions(dataset, None if groups is None else "groups", seed, runner)
    table.attrs.update(facts)
    return table


def predictions(
    dataset: Dataset, hold_out: str | None, seed: int, runner: Runner
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table and the facts of a run. `hold_out` names a column of the organisms."""
    task = _Task.of(dataset.sorted(), hold_out, seed)
    trait, labelled = task.trait, np.flatnonzero(task.trait.known)
    models = [task.models(target, runner) for target in task.targets]
    scores = np.empty((len(task.fold), len(models)))
    for fold in range(FOLDS + 1):
        for column, own in enumerate(models):
            scores[task.fold == fold, column] = own[fold].scores(task.content[task.fold == fold])[
                :, 0
            ]
    known, chosen = trait.labelled, np.zeros(len(scores), int)
    likest, distance = task.nearest()
    relative = np.searchsorted(labelled, likest[labelled])
    is_suspect = np.zeros(len(scores), bool)
    if trait.kind == "numeric":
        facts = accuracy.of_numbers(known.amounts, scores[labelled, 0], relative, task.group)
        facts["unit"], is_suspect[labelled] = known.unit, _off_the_mark(known, scores[labelled, 0])
        values = 2 ** scores[:, 0] if known.in_doublings else scores[:, 0]
        columns: dict[str, Any] = {"prediction": [float(f"{value:.4g}") for value in values]}
        sides = np.sign(scores[:, 0] - known.amounts.mean())
    else:
        classes, chances = np.unique(known.values), expit(scores)
        if len(classes) == 2:
            chances, sides = np.column_stack([1 - chances, chances]), np.sign(scores[:, 0])
        else:
            chances, chosen = chances / chances.sum(axis=1, keepdims=True), chances.argmax(axis=1)
            sides = np.ones(len(scores))
        facts = accuracy.of_classes(known, classes, chances[labelled], relative, task.group)
        is_suspect[labelled] = chances[labelled][known.values[:, None] == classes] < SUSPECT_CHANCE
        columns = {"prediction": chances[:, 1].round(4)}
        if trait.kind == "class":
            columns = {
                "prediction": classes[chances.argmax(axis=1)],
                "probability": chances.max(axis=1).round(4),
            }
    is_far = distance > np.quantile(distance[labelled], NEAR_SHARE, method="higher")
    observed = [
        (str(v) if v.censored else v.value) if isinstance(v, Measured) else v
        for v in trait.listed()
    ]
    names = task.dataset.organisms["name"]
    table = pd.DataFrame(
        {
            "trait": trait.title,
            "organism": task.dataset.profiles.organisms,
            **({"name": names.tolist()} if names.notna().any() else {}),
            **columns,
            "observed": pd.Series(
                [int(v) if isinstance(v, bool) else v for v in observed], dtype=object
            ),
            "evidence": task.evidence(models, chosen, sides),
            "far": is_far,
            "suspect": is_suspect & ~is_far,
            "distance": distance.round(4),
            "fold": pd.Series(task.fold + 1, dtype="Int64").where(trait.known),
        }
    )
    facts |= {
        "labelled": len(labelled),
        "held_out": f"each {hold_out} whole" if hold_out in LINEAGE else "whole clades",
    }
    return table, facts | task.descent.facts


def cost(dataset: Dataset) -> tuple[float, float]:
    """Rough seconds of one core, and peak bytes, for one trait."""
    (families, organisms), (seconds, size) = dataset.profiles.shape, Descent.cost(dataset.profiles)
    cells = organisms * min(families, MODELS[0].most)
    return seconds + 5e-7 * cells, max(size, 30 * cells)


@dataclass(frozen=True)
class _Task:
    """Organisms with no label have the `fold` after the last. `group` is of the labelled ones.

    `family[i]` is a family with the profile `patterns[i]`.
    """

    dataset: Dataset
    trait: Trait
    descent: Descent
    patterns: Bits
    family: Ints
    group: Ints
    fold: Ints

    @classmethod
    def of(cls, dataset: Dataset, hold_out: str | None, seed: int) -> Self:
        (trait,), profiles = dataset.traits, dataset.profiles
        if (size := int(trait.known.sum())) < FEWEST_LABELLED:
            raise PhylomotifError(
                f"{trait.title!r} is known in {size} organisms with a profile, and a prediction "
                f"needs {FEWEST_LABELLED}. Load more values."
            )
        trait.check_varies()
        known = trait.labelled
        if trait.kind == "class" and len(classes := np.unique(known.values)) > MOST_CLASSES:
            raise PhylomotifError(
                f"{trait.name!r} has {len(classes):,} classes, and at most {MOST_CLASSES} are "
                f"predicted. Merge some, or name one as in '{trait.name}={classes[0]}'."
            )
        descent = Descent.fit(profiles, dataset.tree)
        descent.announce()
        names = np.array(profiles.organisms)[trait.known].tolist()
        group = clades(descent.tree.of_organisms(names))
        if hold_out is not None:
            given, kinds = pd.factorize(dataset.organisms.loc[names, hold_out].map(str, "ignore"))
            if len(kinds) < FOLDS:
                raise PhylomotifError(
                    f"The labelled organisms have only {some(kinds)} for {hold_out!r}. Holding out "
                    f"needs {FOLDS} groups: choose another column, or none."
                )
            group = np.unique(np.where(given < 0, len(kinds) + group, given), return_inverse=True)[
                1
            ]
        fold = np.full(len(trait.values), FOLDS)
        fold[trait.known] = folds(
            group, known.positive if trait.kind == "numeric" else known.values, seed
        )
        named_first = np.argsort(dataset.families["gene"].isna().to_numpy(), kind="stable")
        patterns, which = distinct(profiles.bits[named_first])
        family = named_first[np.unique(which, return_index=True)[1]]
        return cls(dataset, trait, descent, patterns, family, group, fold)

    @cached_property
    def content(self) -> Bits:
        return transpose(self.patterns, len(self.fold))

    @property
    def targets(self) -> list[Trait]:
        """What each linear model is fitted to."""
        trait = self.trait
        known = trait.labelled
        if trait.kind == "numeric":
            amounts = np.zeros(len(self.fold))
            amounts[trait.known] = known.amounts
            return [Trait(trait.name, "numeric", amounts)]
        classes = np.unique(known.values)
        return [trait.being(each) for each in (classes[1:] if len(classes) == 2 else classes)]

    def models(self, target: Trait, runner: Runner) -> list[Linear]:
        """A model for each fold that has seen none of its labels, and last one that has seen all.

        Each is blended by models that lack one fold more.
        """
        every = range(FOLDS)
        lacking = [(), *combinations(every, 1), *combinations(every, 2)]
        training: list[Ints] = [
            np.flatnonzero(~np.isin(self.fold, (*own, FOLDS))) for own in lacking
        ]
        shared = self.patterns, self.descent.tree, target, training
        blocks = runner("Fitting", _fit_block, shared, len(lacking))
        fitted = {own: Linear(*block) for own, block in zip(lacking, blocks, strict=True)}

        def without(left_out: tuple[int, ...]) -> Linear:
            scores = np.empty((len(self.fold), len(MODELS)))
            for fold in set(every).difference(left_out):
                model = fitted[tuple(sorted((fold, *left_out)))]
                scores[self.fold == fold] = model.scores(self.content[self.fold == fold])
            seen = training[lacking.index(left_out)]
            own = fitted[left_out].scores(self.content[seen])
            return fitted[left_out].blended(scores[seen], own, target.values[seen])

        return [without(own) for own in (*combinations(every, 1), ())]

    def nearest(self) -> tuple[Ints, Floats]:
        """For each genome, the likest that its model was fitted to, and Jaccard's distance."""
        content = self.dataset.profiles.content
        likest, distance = np.empty(len(self.fold), int), np.empty(len(self.fold))
        for fold in range(FOLDS + 1):
            own, seen = self.fold == fold, np.flatnonzero(self.trait.known & (self.fold != fold))
            sides = content[own], content[seen]
            found, distance[own] = _likest(*sides, count(sides[0]), count(sides[1]))
            likest[own] = seen[found]
        return likest, distance

    def evidence(self, models: list[list[Linear]], chosen: Ints, sides: Floats) -> list[str]:
        """The families that move each score most towards its side; `!` marks an absent one."""
        labels = np.array(list(self.dataset.labels.values()), object)[self.family]
        share, found = count(self.patterns) / len(self.fold), [""] * len(self.fold)
        for target, fold in set(zip(chosen.tolist(), self.fold.tolist(), strict=True)):
            (weights,) = models[target][fold].coefficients
            used = np.flatnonzero(weights)
            for rows in batches(np.flatnonzero((chosen == target) & (self.fold == fold)), 256):
                present = unpack(self.content[rows], len(share))[:, used]
                pushes = (present - share[used]) * weights[used] * sides[rows, None]
                for row, has, push in zip(rows, present, pushes, strict=True):
                    strong = np.flatnonzero(push > push.max(initial=0) / 5)
                    best = strong[np.argsort(-push[strong], kind="stable")[:EVIDENCE]]
                    found[row] = ",".join("!" * (not has[i]) + labels[used[i]] for i in best)
        return found


def _fit_block(shared: tuple[Bits, Tree, Trait, list[Ints]], block: int) -> Block:
    patterns, tree, target, training = shared
    model = Linear.fit(patterns, tree, target, training[block])
    return model.coefficients, model.intercepts


def _off_the_mark(known: Trait, predicted: Array) -> Bools:
    """A prediction beyond a censored number agrees with it."""
    errors = predicted - known.amounts
    spread = errors.std()
    if known.censored is not None:
        errors[np.char.startswith(known.censored, "<") & (errors < 0)] = 0
        errors[np.char.startswith(known.censored, ">") & (errors > 0)] = 0
    return np.asarray(np.abs(errors) > SUSPECT_DEVIATIONS * spread)


@compiled
def _likest(own: Bits, seen: Bits, own_sizes: Ints, seen_sizes: Ints) -> tuple[Ints, Floats]:
    likest, least = np.zeros(len(own), np.int64), np.ones(len(own))
    for i in range(len(own)):
        for j in range(len(seen)):
            both = 0
            for w in range(own.shape[1]):
                both += popcount(own[i, w] & seen[j, w])
            either = own_sizes[i] + seen_sizes[j] - both
            if (either - both) / max(either, 1) < least[i]:
                likest[i], least[i] = j, (either - both) / max(either, 1)
    return likest, least
