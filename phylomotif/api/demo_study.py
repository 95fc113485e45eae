"""Simulating the small study of the demo, which has known answers planted in it.

The prevalences and numbers of events here describe no real organism. Changing any of them, or the
order of the random draws, changes the demo's results.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bools
from phylomotif.data.tree import Tree
from phylomotif.descent.simulation import evolve, random_tree

#: An operon that goes with motility. Its genes also occur alone, elsewhere in the genome.
MODULE = ("motA", "motB", "motC", "motD")
#: An operon that only marks a clade in which motility happens to be common. It is a trap for a test
#: that ignores descent, and has nothing to do with the decoys of `triplets`.
DECOY = ("linA", "linB", "linC")
#: Two genes that are gained and lost together.
PAIR = ("duoA", "duoB")
#: The third gene is present if either of the first two is.
TRIPLET = ("isoA", "isoB", "nextC")
#: An organism is resistant if it has all the genes of either route.
ROUTES = (("resA",), ("effA", "effB"))
#: A gene that is present wherever the first route is, but has no effect.
PASSENGER = "tnpA"

#: The share of organisms in which a planted relation is broken, so that none is perfect.
_ERROR_RATE = 0.02
#: Each profile is simulated this many times, and the try nearest to the target prevalence is kept.
_TRIES = 30


@dataclass(frozen=True)
class SimulatedStudy:
    """A simulated study.

    Attributes
    ----------
    tree
        The true tree. Its tips are the organisms.
    motile, resistant
        The two traits, in the order of the tips.
    families
        A table with each family's `id`, `gene`, `pathway`, `category` and `name`.
    genes
        For each organism, the family ids of its genes in their order on the chromosome.
    """

    tree: Tree
    motile: Bools
    resistant: Bools
    families: pd.DataFrame
    genes: dict[str, list[str]]


class _Locus(NamedTuple):
    """Adjacent genes, with their annotation and the profile of each by gene name.

    `category` is a letter of the COG functional categories.
    """

    pathway: str
    category: str
    profiles: dict[str, Bools]


def simulate_study(*, organisms: int = 160, operons: int = 120, seed: int = 0) -> SimulatedStudy:
    """Simulate genomes on a random tree, with the planted genes and some unrelated `operons`."""
    rng = np.random.default_rng(seed)
    tree = random_tree(tuple(f"sim{j + 1:03}" for j in range(organisms)), rng)

    def profile(prevalence: float, events: float) -> Bools:
        """Evolve a character with about this prevalence and this many gains and losses."""
        rows = evolve(tree, np.full(_TRIES, prevalence), np.full(_TRIES, events), rng)
        return _nearest_in_prevalence(rows, prevalence)

    def with_errors(row: Bools) -> Bools:
        return row ^ (rng.random(organisms) < _ERROR_RATE)

    # Motility is common inside one clade and rare outside it, so the clade's marker goes with it.
    clade = _nearest_in_prevalence(tree.clade_members(), 0.35)
    motile = np.where(clade, profile(0.85, 40), profile(0.2, 40))
    loci = [_Locus("Planted module", "N", dict.fromkeys(MODULE, with_errors(motile)))]
    loci += [_Locus("Lineage marker", "S", dict.fromkeys(DECOY, clade))]
    pair = profile(0.5, 60)
    iso_a, iso_b = profile(0.4, 70), profile(0.4, 70)
    loci += [_Locus("Planted pair", "E", {gene: with_errors(pair)}) for gene in PAIR]
    triplet = zip(TRIPLET, (iso_a, iso_b, with_errors(iso_a | iso_b)), strict=True)
    loci += [_Locus("Planted triplet", "H", {gene: row}) for gene, row in triplet]

    background = []
    for i in range(operons):
        operon = profile(rng.uniform(0.2, 1.0), rng.uniform(3, 40))
        names = [f"bg{i + 1}{letter}" for letter in "AB"[: rng.integers(1, 3)]]
        background.append(_Locus("Background", "R", {n: operon & profile(0.85, 25) for n in names}))
    # The module's genes also occur alone, so only their being neighbours predicts motility well.
    loci += [_Locus("Planted module", "N", {gene: profile(0.3, 30)}) for gene in MODULE]
    loci += background

    res_a, eff_a, eff_b = profile(0.25, 50), profile(0.55, 70), profile(0.55, 70)
    resistant = with_errors(res_a | (eff_a & eff_b))
    passenger = res_a | profile(0.12, 25)
    routes = zip((*ROUTES[0], *ROUTES[1], PASSENGER), (res_a, eff_a, eff_b, passenger), strict=True)
    # The pathway "Background" stands for none, and `_family_table` leaves it blank.
    loci += [_Locus("Background", "V", {gene: row}) for gene, row in routes]

    families = _family_table(loci)
    id_of = dict(zip(families["gene"], families["id"], strict=True))
    genes = {}
    for j, organism in enumerate(tree.tips):
        # Each genome has the loci in its own order, so only the genes of one locus stay neighbours.
        shuffled = [loci[i].profiles for i in rng.permutation(len(loci))]
        genes[organism] = [id_of[g] for locus in shuffled for g, row in locus.items() if row[j]]
    return SimulatedStudy(tree, motile, resistant, families, genes)


def _nearest_in_prevalence(rows: Bools, prevalence: float) -> Bools:
    """Return the row whose share of organisms is closest to `prevalence`."""
    return np.asarray(rows[np.abs(rows.mean(axis=1) - prevalence).argmin()])


def _family_table(loci: list[_Locus]) -> pd.DataFrame:
    """Return `SimulatedStudy.families`, with one row for each gene name."""
    rows = {gene: (gene, pathway, category) for pathway, category, genes in loci for gene in genes}
    families = pd.DataFrame(list(rows.values()), columns=["gene", "pathway", "category"])
    families.insert(0, "id", [f"SIM{i + 1:04}" for i in range(len(rows))])
    families["name"] = "Simulated family: " + families["pathway"].str.lower()
    families.loc[families["pathway"] == "Background", "pathway"] = None
    return families
