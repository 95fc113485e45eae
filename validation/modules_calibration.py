"""How often the tree test of `modules` raises a false alarm, and how often it finds a cause.

A setting finds its candidates once, and tests every simulated trait against them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.association.candidates import Candidates
from phylomotif.association.options import DEFAULT_REPLICATES, Options
from phylomotif.association.significance import test_association
from phylomotif.compute.arrays import Array, Bools, Floats, count_bits, pack, unpack
from phylomotif.data.dataset import Dataset
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.descent.backbone import lineage_tree
from phylomotif.descent.parsimony import count_changes
from validation import cog, poor_trees
from validation.simulators import (
    FLIPPED_CLADES,
    MODELS,
    clonal_species,
    make_incomplete,
    simulate_null_trait,
)

LEVEL = 0.05
#: A trait whose adjusted p is above this with 99 replicates is not tested with all of them.
CLEARLY_NO_ALARM = 0.2
AGREEMENTS = (0.6, 0.7, 0.8, 0.9, 1.0)


@dataclass(frozen=True)
class Setting:
    """The test gets `dataset`. Traits evolve on `truth` under `models`, with changes within `span`.

    With `completeness`, each trait is tilted towards the more complete genomes. With `by_trait`,
    the positives keep 95% of their families and the negatives 75%.
    """

    dataset: Dataset
    truth: Tree
    span: tuple[int, int]
    models: tuple[str, ...] = MODELS
    completeness: Floats | None = None
    by_trait: bool = False

    def given(self, tree: Tree | str | None) -> "Setting":
        """With this tree, or one of `poor_trees`, in place of the true one."""
        if isinstance(tree, str):
            tree = poor_trees.degrade_tree(self.truth, tree, np.random.default_rng(0))
        return replace(self, dataset=replace(self.dataset, tree=tree))

    def profiles_only(self) -> "Setting":
        return replace(self, dataset=replace(self.dataset, networks=None))

    def incomplete(self, *, table: bool) -> "Setting":
        """Each genome keeps a random 70% to 100% of its families, which a `table` tells or not."""
        rng = np.random.default_rng(0)
        share = rng.uniform(0.7, 1, len(self.truth.tips))
        dataset = replace(
            self.profiles_only().dataset,
            profiles=make_incomplete(self.dataset.profiles, share, rng),
            genome_qualities=(Trait("completeness", "numeric", share),) if table else (),
        )
        return replace(self, dataset=dataset, completeness=share)


def candidates(dataset: Dataset) -> Candidates:
    organisms = len(dataset.organisms)
    return Candidates.from_dataset(
        dataset, Options(), Options().min_module_carriers(organisms, organisms // 2)
    )


def null_traits(setting: Setting, trials: int, seed: int) -> list[Bools]:
    """Traits with no cause, from the slowest to the fastest."""
    rng, traits = np.random.default_rng(seed), []
    for trial, wanted in enumerate(np.geomspace(*setting.span, trials)):
        model = setting.models[trial % len(setting.models)]
        trait = simulate_null_trait(setting.truth, model, round(wanted), rng)
        if setting.completeness is not None:
            complete = setting.completeness > np.median(setting.completeness)
            trait = np.where(rng.random(len(trait)) < 0.6, complete, trait)
        traits.append(trait)
    return traits


def lowest_p(
    among: Candidates, trait: Array, seed: int, replicates: int = DEFAULT_REPLICATES
) -> float:
    """The lowest adjusted p of any candidate. A first look with 99 replicates often settles it."""
    p_value = test_association(
        among, trait, Options(replicates=min(replicates, 99), seed=seed)
    ).best_p
    if p_value <= CLEARLY_NO_ALARM and replicates > 99:
        p_value = test_association(among, trait, Options(replicates=replicates, seed=seed)).best_p
    return p_value


def false_alarms(
    setting: Setting, trials: int, seed: int, replicates: int = DEFAULT_REPLICATES
) -> pd.DataFrame:
    """For each trait with no cause: its true changes, and whether any candidate passed."""
    dataset, rng, rows = setting.dataset, np.random.default_rng(seed), []
    among = candidates(dataset)
    for trial, trait in enumerate(null_traits(setting, trials, seed)):
        if setting.by_trait:
            profiles = make_incomplete(dataset.profiles, np.where(trait, 0.95, 0.75), rng)
            among = candidates(replace(dataset, profiles=profiles))
        least = lowest_p(among, trait, trial, replicates)
        rows.append((count_changes(setting.truth, trait[None])[0], least, least <= LEVEL))
    return pd.DataFrame(rows, columns=["changes", "p_adjusted", "alarm"])


def power(
    among: Candidates,
    agreement: float,
    trials: int,
    seed: int,
    cause: Bools | None = None,
    replicates: int = DEFAULT_REPLICATES,
) -> float:
    """The share of traits whose cause is reported.

    The cause is the carriers given, or those of a random module in 20% to 80% of the organisms.
    The trait follows it but for a random share 1 - `agreement` of the organisms.
    """
    rng, organisms = np.random.default_rng(seed), len(among.descent.tree.tips)
    eligible = np.abs(count_bits(among.sets.carriers) / organisms - 0.5) <= 0.3
    eligible &= np.diff(among.sets.start) > 1
    if cause is not None:
        eligible = (among.sets.carriers == pack(cause)).all(axis=1)
    found = 0
    for trial, planted in enumerate(rng.choice(np.flatnonzero(eligible), trials)):
        trait = unpack(among.sets.carriers[planted], organisms) ^ (
            rng.random(organisms) > agreement
        )
        found += (
            test_association(among, trait, Options(replicates=replicates, seed=trial)).p_adjusted[
                planted
            ]
            <= LEVEL
        )
    return found / trials


def clonal(strains: int, families: int, seed: int, span: tuple[int, int]) -> Setting:
    profiles, networks, tree = clonal_species(strains, families, np.random.default_rng(seed))
    return Setting(Dataset(profiles=profiles, networks=networks, tree=tree), tree, span)


@cache
def real(folder: Path, cohort: str, span: tuple[int, int], draw: int = 0, seed: int = 0) -> Setting:
    """A cohort of COG 2020, or a `draw` from it, with its gene neighbourhoods."""
    organisms = cog.cohort(folder, cohort)
    if draw:
        organisms = sorted(np.random.default_rng(seed).choice(organisms, draw, replace=False))
    profiles, tree = cog.profiles(folder, organisms), cog.tree(folder, "wol", organisms)
    networks = cog.neighbourhoods(folder, profiles)
    return Setting(Dataset(profiles=profiles, networks=networks, tree=tree), tree, span)


def settings(folder: Path, seed: int) -> dict[str, Callable[[], Setting]]:
    """Each setting by name, as a function that makes it."""
    large = partial(real, folder, "motility-487", (10, 100))
    medium = partial(real, folder, "motility-141", (5, 35))
    small = partial(real, folder, "motility-487", (5, 20), 60, seed)
    strains = partial(clonal, 300, 3000, seed, (10, 70))

    def taxonomy(*ranks: str) -> Tree | None:
        return lineage_tree(cog.organisms(folder).loc[list(medium().truth.tips), list(ranks)])

    def on_medium(tree: str) -> Setting:
        return medium().given(tree)

    def on_strains(tree: str) -> Setting:
        return strains().given(tree)

    wrong = ("star", "shuffled", "tenth swapped", "third lacking", "resolved at random")
    return {
        "487 genomes": large,
        "487, inferred": lambda: large().given(None),
        "487, inferred, profiles only": lambda: large().given(None).profiles_only(),
        "487, inferred, profiles only, 1 to 10 changes": lambda: replace(
            large().given(None).profiles_only(), span=(1, 10)
        ),
        "487, flipped clades, profiles only": lambda: replace(
            large().profiles_only(), models=(FLIPPED_CLADES,)
        ),
        "487, flipped clades, inferred, profiles only": lambda: replace(
            large().given(None).profiles_only(), models=(FLIPPED_CLADES,)
        ),
        "487, incomplete, with a table": lambda: large().incomplete(table=True),
        "487, incomplete, no table": lambda: large().incomplete(table=False),
        "141, negatives incomplete, no table": lambda: replace(
            medium().profiles_only(), by_trait=True
        ),
        "141, phyla": lambda: medium().given(taxonomy("phylum")),
        "141, taxonomy to genus": lambda: medium().given(
            taxonomy("phylum", "class", "order", "family", "genus")
        ),
        **{f"141, {kind}": partial(on_medium, kind) for kind in wrong},
        "60 genomes": small,
        "60, inferred": lambda: small().given(None),
        "300 clonal strains": strains,
        **{f"clonal, {kind}": partial(on_strains, kind) for kind in ("inferred", "tenth swapped")},
        "80 strains, 45 families, inferred": lambda: clonal(80, 45, seed, (5, 30)).given(None),
        "200 strains, 150 families, inferred": lambda: clonal(200, 150, seed, (5, 30)).given(None),
    }
