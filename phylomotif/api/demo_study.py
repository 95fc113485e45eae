"""A small simulated study with known answers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bools
from phylomotif.data.tree import Tree
from phylomotif.descent.simulation import evolve, random_tree

MODULE = ("motA", "motB", "motC", "motD")
DECOY = ("linA", "linB", "linC")
PAIR = ("duoA", "duoB")
#: A second trait is due to any of these routes. The passenger rides with the first.
ROUTES, PASSENGER = (("resA",), ("effA", "effB")), "tnpA"
#: The last is present iff one of the first two is.
TRIPLET = ("isoA", "isoB", "nextC")


@dataclass(frozen=True)
class SimulatedStudy:
    """`genes` holds each organism's families in chromosome order."""

    tree: Tree
    motile: Bools
    resistant: Bools
    families: pd.DataFrame
    genes: dict[str, list[str]]


def simulate_study(*, organisms: int = 160, operons: int = 120, seed: int = 0) -> SimulatedStudy:
    """Evolve operons and a trait on a random tree, and plant five things among them.

    The operon `MODULE` follows the trait, though its families also occur alone. `DECOY` marks one
    clade, in which the trait happens to be common. The families of `PAIR` come and go together,
    and `TRIPLET` follows an OR. Resistance follows `ROUTES`.
    """
    rng = np.random.default_rng(seed)
    tree = random_tree(tuple(f"sim{j + 1:03}" for j in range(organisms)), rng)

    def evolved(prevalence: float, events: float) -> Bools:
        """A history that ends near its prevalence."""
        rows = evolve(tree, np.full(30, prevalence), np.full(30, events), rng)
        return np.asarray(rows[np.abs(rows.mean(axis=1) - prevalence).argmin()])

    def blurred(row: Bools, share: float = 0.02) -> Bools:
        return row ^ (rng.random(organisms) < share)

    clade = _clade_near(tree, 0.35)
    motile = np.where(clade, evolved(0.85, 40), evolved(0.2, 40))
    cause, duo, iso_a, iso_b = blurred(motile), evolved(0.5, 60), evolved(0.4, 70), evolved(0.4, 70)
    planted = [
        ("Planted module", "N", dict.fromkeys(MODULE, cause)),
        ("Lineage marker", "S", dict.fromkeys(DECOY, clade)),
        *(("Planted pair", "E", {gene: blurred(duo)}) for gene in PAIR),
        *(
            ("Planted triplet", "H", {gene: row})
            for gene, row in zip(TRIPLET, (iso_a, iso_b, blurred(iso_a | iso_b)), strict=True)
        ),
    ]
    background = []
    for i in range(operons):
        history = evolved(rng.uniform(0.2, 1.0), rng.uniform(3, 40))
        size = rng.integers(1, 3)
        members = {f"bg{i + 1}{x}": history & evolved(0.85, 25) for x in "AB"[:size]}
        background.append(("Background", "R", members))

    strays = [("Planted module", "N", {gene: evolved(0.3, 30)}) for gene in MODULE]
    lone, *parts = evolved(0.25, 50), evolved(0.55, 70), evolved(0.55, 70)
    resistant, rider = blurred(lone | (parts[0] & parts[1])), lone | evolved(0.12, 25)
    genes_of_routes = zip((*ROUTES[0], *ROUTES[1], PASSENGER), (lone, *parts, rider), strict=True)
    groups = planted + strays + background
    groups += [("Background", "V", {gene: row}) for gene, row in genes_of_routes]
    rows = list(
        {gene: (gene, name, kind) for name, kind, genes in groups for gene in genes}.values()
    )
    families = pd.DataFrame(rows, columns=["gene", "pathway", "category"])
    families.insert(0, "id", [f"SIM{i + 1:04}" for i in range(len(rows))])
    families["name"] = "Simulated family: " + families["pathway"].str.lower()
    families.loc[families["pathway"] == "Background", "pathway"] = None
    ids = dict(zip(families["gene"], families["id"], strict=True))
    genes = {
        tip: [
            ids[g]
            for i in rng.permutation(len(groups))
            for g, row in groups[i][2].items()
            if row[j]
        ]
        for j, tip in enumerate(tree.tips)
    }
    return SimulatedStudy(tree, motile, resistant, families, genes)


def _clade_near(tree: Tree, share: float) -> Bools:
    """The tips of the clade whose share of all tips is closest to `share`."""
    below = np.eye(len(tree.parent), len(tree.tips), dtype=bool)
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    return np.asarray(below[np.abs(below.mean(axis=1) - share).argmin()])
