"""How many real traits give a family that is known to serve them, beside a mixed model.

The folder `traits` holds `traits.tsv`, `columns.tsv` and `known.tsv`, whose answers are
model-labelled. A trait is answered if a known family passes in its stated direction.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from phylomotif.analysis.explain.find import find_routes
from phylomotif.analysis.modules.find import find_modules
from phylomotif.compute.arrays import Bools
from phylomotif.data.names import Term
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from validation import cog
from validation.simulators import covariance

LEVEL = 0.05


class MixedModel:
    """A linear mixed model on the tree's covariance, with Bonferroni's cut over distinct profiles.

    As in FaST-LMM and pyseer, the heritability is fitted once without a family, and families in
    under 1% or over 99% of the genomes are not tested.
    """

    def __init__(self, profiles: Profiles, tree: Tree) -> None:
        tested = profiles.take_rows(np.abs(profiles.carrier_counts / len(tree.tips) - 0.5) <= 0.49)
        kinship = covariance(tree.of_organisms(profiles.organisms))
        self.values, self.vectors = np.linalg.eigh(kinship / kinship.diagonal().mean())
        self.families, self.rows = tested.families, tested.present @ self.vectors
        self.tests = len(np.unique(tested.bits, axis=0))

    def passes(self, trait: Bools) -> bool:
        """Whether any family is significant."""
        return bool(self.table(trait)["p_adjusted"].min() <= LEVEL)

    def table(self, trait: Bools) -> pd.DataFrame:
        """`families`, `direction` and `p_adjusted`, best first."""
        y, one, free = trait @ self.vectors, self.vectors.sum(axis=0), len(trait) - 2

        def residuals(rows: np.ndarray, weight: np.ndarray) -> np.ndarray:
            mean = one * weight / np.linalg.norm(one * weight)
            return rows * weight - np.multiply.outer(rows * weight @ mean, mean)

        shares = np.linspace(0, 0.99, 100)
        weight = max(
            ((share * self.values + 1 - share) ** -0.5 for share in shares),
            key=lambda w: np.log(w).sum() - len(y) / 2 * np.log((residuals(y, w) ** 2).sum()),
        )
        x, y = residuals(self.rows, weight), residuals(y, weight)
        r = x @ y / np.linalg.norm(x, axis=1) / np.linalg.norm(y)
        p = 2 * stats.t.sf(np.abs(r) * np.sqrt(free / (1 - r**2).clip(1e-12)), free)
        table = {
            "families": self.families,
            "direction": np.where(r > 0, "present", "absent"),
            "p_adjusted": p * self.tests,
        }
        return pd.DataFrame(table).sort_values("p_adjusted", kind="stable")


def known_traits(data: Path) -> Iterator[tuple[str, pd.Series, set[tuple[str, str]]]]:
    """Each binary trait with a family whose presence is known to serve it, on the tree's tips."""
    traits, columns, known = (
        pd.read_csv(data / f"traits/{name}.tsv", sep="\t", index_col=0)
        for name in ("traits", "columns", "known")
    )
    tips = cog.whole_tree(data / "cog2020", "wol").tips
    for name, own in known.groupby(level=0):
        if columns.loc[name, "type"] == "binary" and (own["sign"] == "+").any():
            values = traits[name].dropna().sort_index()
            directions = own["sign"].map({"+": "present", "-": "absent"})
            answers = set(zip(own["cog"], directions, strict=True))
            yield name, values[values.index.isin(tips)] == 1, answers


def traits_with_known_route(data: Path) -> list[str]:
    """The traits for which a route or its equivalents hold a known family, in its direction."""
    names = []
    for name, trait, answers in known_traits(data):
        profiles = cog.profiles(data / "cog2020", list(trait.index))
        routes = find_routes(profiles, trait, tree=cog.tree(data / "cog2020", "wol", trait.index))
        listed = ",".join([*routes["families"], *routes["equivalents"]]).split(",")
        if {Term(family, way == "absent").signed_id for family, way in answers}.intersection(
            listed
        ):
            names.append(name)
    return names


def scorecard(data: Path) -> pd.DataFrame:
    """For each trait and method, the adjusted p of the best known family among those shown."""
    rows = {}
    for name, trait, answers in known_traits(data):
        profiles = cog.profiles(data / "cog2020", list(trait.index))
        tree = cog.tree(data / "cog2020", "wol", profiles.organisms)
        tables = {"mixed model": MixedModel(profiles, tree).table(trait.to_numpy())}
        for method, given in (("phylomotif", tree), ("phylomotif, no tree", None)):
            found = find_modules(profiles, trait, tree=given)
            tables[method] = pd.DataFrame([*found.to_dict("records"), *found.attrs["near_misses"]])
        rows[name] = {
            method: table["p_adjusted"][
                [row in answers for row in zip(table["families"], table["direction"], strict=True)]
            ].min()
            for method, table in tables.items()
        }
    return pd.DataFrame(rows).T
