"""Traits with no cause in the designs that real studies have: covariates, outbreaks, poor genomes.

Each design yields trials. A trial is the candidates of a dataset and the scores of a trait, and
any candidate that passes is a false alarm.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.association.candidates import Candidates
from phylomotif.compute.arrays import Array, Bools, Floats
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.descent.simulation import evolve
from validation import cog
from validation.modules_calibration import Setting, candidates, clonal, null_traits, real
from validation.simulators import MODELS, simulate_null_trait, sum_from_root

Trials = Iterator[tuple[Candidates, Array]]
#: A design takes the number of trials and a seed.
Design = Callable[[int, int], Trials]

COVARIATE_KINDS = ("a gene", "two genes", "classes", "a number", "a batch", "a gene, for numbers")
#: This many inert genes are added, which occur only where the covariate makes the trait likely.
INERT_GENES = 60
PENETRANCE = 0.6


def with_covariate(setting: Setting, kind: str, trials: int, seed: int) -> Trials:
    """The covariate causes the trait, in the organisms that are also susceptible to it.

    Susceptibility is no gene. It is drawn for each organism in every third trial, and otherwise
    evolves on the tree. Under "two genes" either is enough. A numeric trait is raised, and varies
    more, in the carriers. A batch is unrelated to the tree, and the trait is often missed in the
    other batch.
    """
    rng, tree = np.random.default_rng(seed), setting.truth
    covariates, is_exposed = _covariates(setting, kind, rng)
    events = np.geomspace(10, 4 * len(tree.tips), INERT_GENES)
    inert = evolve(tree, rng.uniform(0.2, 0.8, INERT_GENES), events, rng) & is_exposed
    profiles = setting.dataset.profiles
    families = (*profiles.families, *(f"inert{i:02}" for i in range(INERT_GENES)))
    profiles = Profiles(families, profiles.organisms, np.vstack([profiles.present, inert]))
    dataset = Dataset(profiles=profiles, tree=setting.dataset.tree, covariates=covariates)
    among = candidates(dataset)
    for trial, susceptible in enumerate(null_traits(setting, trials, seed)):
        if trial % 3 == 0 or min((is_exposed & s).sum() for s in (susceptible, ~susceptible)) < 3:
            susceptible = rng.random(len(is_exposed)) < PENETRANCE
        if kind == "a gene, for numbers":
            noise = rng.normal(size=len(is_exposed))
            values = is_exposed * (2 + 2 * susceptible + noise) + 0.3 * rng.normal(size=len(noise))
            yield among, Trait("trait", "numeric", values).scores
        elif kind == "a batch":
            yield among, susceptible & (is_exposed | (rng.random(len(is_exposed)) < 0.4))
        else:
            yield among, is_exposed & susceptible


def _covariates(
    setting: Setting, kind: str, rng: np.random.Generator
) -> tuple[tuple[Trait, ...], Bools]:
    """Return the covariates, and the organisms in which they can cause the trait."""
    tree, changes = setting.truth, setting.span[1] // 2
    first, second = (simulate_null_trait(tree, "markov", changes, rng) for _ in range(2))
    first, second = (gene if gene.mean() < 0.5 else ~gene for gene in (first, second))
    if kind == "two genes":
        return (Trait("first", "binary", first), Trait("second", "binary", second)), first | second
    if kind == "a batch":
        first = rng.random(len(first)) < 0.5
    if kind == "classes":
        classes = np.where(first, "a", np.where(second, "b", "c"))
        return (Trait("host", "class", classes),), first
    if kind == "a number":
        steps = rng.normal(size=len(tree.length)) * np.sqrt(tree.length)
        values = sum_from_root(tree, steps)[: len(first)]
        values = values / values.std() + rng.normal(size=len(first)) / 2
        return (Trait("dose", "numeric", values),), values > np.quantile(values, 0.7)
    return (Trait("cause", "binary", first),), first


def with_outbreaks(setting: Setting, missed: float, trials: int, seed: int) -> Trials:
    """Three positives are each sampled 40 more times, with their label, and no tree is given.

    Each copy misses a share `missed` of its families. Every other trait is drawn for each organism,
    and the rest evolve on the tree.
    """
    rng, profiles = np.random.default_rng(seed), setting.dataset.profiles
    count = len(profiles.organisms)
    for trial, evolved in enumerate(null_traits(setting, trials, seed)):
        trait = evolved if trial % 2 else rng.random(count) < 0.5
        sources = rng.choice(np.flatnonzero(trait), 3, replace=False)
        columns = np.append(np.arange(count), sources.repeat(40))
        present = profiles.present[:, columns]
        present[:, count:] &= rng.random(present[:, count:].shape) >= missed
        names = [f"isolate{j:03}" for j in range(len(columns))]
        dataset = Dataset(profiles=Profiles(profiles.families, names, present))
        yield candidates(dataset), trait[columns]


def losing_copies(folder: Path, means: tuple[float, float], trials: int, seed: int) -> Trials:
    """Each copy of a gene is kept with a chance that differs between positives and negatives.

    The chance varies among genomes about the two `means`, with a standard deviation of 6 points.
    A family with several copies is rarely lost. The genomes are every third of `oxygen-495`. Every
    other trait is drawn for each organism, and the rest evolve on the tree.
    """
    rng, organisms = np.random.default_rng(seed), cog.cohort(folder, "oxygen-495")[::3]
    counts = pd.read_csv(folder / "counts.tsv.gz", sep="\t", index_col=0)[list(organisms)]
    tree = cog.tree(folder, "wol", organisms)
    for trial, changes in enumerate(np.geomspace(8, 45, trials)):
        trait = rng.random(len(organisms)) < 0.5
        if trial % 2:
            trait = simulate_null_trait(tree, MODELS[trial // 2 % len(MODELS)], round(changes), rng)
        kept: Floats = rng.normal(np.where(trait, *means), 0.06).clip(0, 1)
        profiles = Profiles(counts.index, organisms, rng.binomial(counts.to_numpy(), kept) > 0)
        yield candidates(Dataset(profiles=profiles, tree=tree)), trait


def rare_traits(setting: Setting, trials: int, seed: int) -> Trials:
    """Traits of 3% to 15% prevalence, from a few clades to scattered single organisms."""
    rng, tree, among = np.random.default_rng(seed), setting.truth, candidates(setting.dataset)
    at_splits = replace(tree, length=np.ones(len(tree.length)))
    for trial, prevalence in enumerate(np.geomspace(0.03, 0.15, trials)):
        positives = prevalence * len(tree.tips)
        events = np.full(200, positives * np.exp(rng.uniform(np.log(0.15), np.log(3))))
        rows = evolve(at_splits if trial % 2 else tree, np.full(200, prevalence), events, rng)
        yield among, rows[np.abs(rows.sum(axis=1) - positives).argmin()]


def designs(folder: Path, seed: int) -> dict[str, Design]:
    """Each design by name. `folder` is that of COG 2020."""
    cohorts: dict[str, Callable[[], Setting]] = {
        "487 genomes": lambda: real(folder, "motility-487", (10, 100)).profiles_only(),
        "300 strains": lambda: clonal(300, 3000, seed, (10, 70)).profiles_only().given(None),
    }
    small_cohorts: dict[str, Callable[[], Setting]] = {
        "60 genomes": lambda: real(folder, "motility-487", (5, 20), 60, seed),
        "60 strains": lambda: clonal(60, 3000, seed, (5, 20)),
    }

    def on(cohort: Callable[[], Setting], design: Callable[..., Trials], *given: object) -> Design:
        return lambda trials, seed: design(cohort(), *given, trials, seed)

    return {
        **{
            f"covariate is {kind}, {name}": on(cohort, with_covariate, kind)
            for name, cohort in cohorts.items()
            for kind in COVARIATE_KINDS
        },
        **{
            f"outbreaks, {missed:.0%} of genes missed, {name}": on(cohort, with_outbreaks, missed)
            for name, cohort in small_cohorts.items()
            for missed in (0, 0.01)
        },
        "copies kept, 95% and 75%": partial(losing_copies, folder, (0.95, 0.75)),
        "copies kept, 90% and 97%": partial(losing_copies, folder, (0.9, 0.97)),
        **{f"rare traits, {name}": on(cohort, rare_traits) for name, cohort in cohorts.items()},
    }
