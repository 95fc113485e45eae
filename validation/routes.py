"""Whether `explain` finds planted rules and known causes, and nothing for traits with no cause."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.find import explain_trait, find_routes
from phylomotif.analysis.explain.result import Explanation
from phylomotif.analysis.explain.route_tests import MAX_P_IF_MASKED
from phylomotif.analysis.modules.find import find_modules
from phylomotif.association.candidates import Candidates
from phylomotif.association.options import Options
from phylomotif.association.significance import test_association
from phylomotif.association.trait_tests import TraitAssociation
from phylomotif.compute.arrays import Bools
from phylomotif.compute.blocks import ONE_THREAD
from phylomotif.data.dataset import Dataset
from phylomotif.data.newick import parse_newick
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from validation import cog
from validation.modules_calibration import candidates
from validation.real_answers import Check

MATRICES = ("ecoli-norm", "cog2020", "ecoli-mills", "spneumoniae")
WRONG_LABELS = 0.02
#: A planted route has so many carriers that no other has, as a share and at least as a number.
OWN_SHARE, FEWEST_OWN = 0.02, 15
#: A reported route is a planted one if their carriers agree by this Jaccard index.
SAME = 0.8

#: Each term is the row of a family, and whether it must be absent.
Rule = list[list[tuple[int, bool]]]


@cache
def matrix(data: Path, name: str) -> Dataset:
    """The E. coli have no tree."""
    if name == "cog2020":
        organisms = cog.cohort(data / name, "profiles-985")
        profiles, tree = (
            cog.profiles(data / name, organisms),
            cog.tree(data / name, "gtdb", organisms),
        )
        return Dataset(profiles=profiles, tree=tree).sorted()
    folder = data / "pangenomes" / name
    tree = parse_newick(path.read_text()) if (path := folder / "tree.nwk").exists() else None
    return Dataset(profiles=cog.matrix(folder / "genes.Rtab.gz"), tree=tree).sorted()


def carriers_of(present: Bools, route: list[tuple[int, bool]]) -> Bools:
    return np.all([present[row] ^ is_absent for row, is_absent in route], axis=0)


def planted_rule(present: Bools, routes: int, rng: np.random.Generator) -> Rule:
    """Half the routes are one family, a third two and the rest three. A later term may be absent.

    Families are drawn at random, however they evolved. Each term turns a fifth or more of the
    route's organisms away, a route has up to 30% of all, and the rule up to 70%.
    """
    organisms = present.shape[1]
    fewest, sizes = max(OWN_SHARE * organisms, FEWEST_OWN), present.sum(axis=1)
    usable = np.flatnonzero((sizes >= fewest) & (sizes <= 0.9 * organisms))

    def route(terms: int) -> list[tuple[int, bool]]:
        while True:
            rows = rng.choice(usable, terms, replace=False).tolist()
            own = [(row, i > 0 and rng.random() < 0.3) for i, row in enumerate(rows)]
            size = carriers_of(present, own).sum()
            wider = [
                np.sum(carriers_of(present, own[:i] + own[i + 1 :]))
                for i in range(terms)
                if terms > 1
            ]
            if fewest <= size <= min(0.3 * organisms, 0.8 * min(wider, default=organisms)):
                return own

    while True:
        rule = [route(terms) for terms in rng.choice([1, 2, 3], routes, p=[1 / 2, 1 / 3, 1 / 6])]
        carriers = np.array([carriers_of(present, each) for each in rule])
        own = (carriers & (carriers.sum(axis=0) == 1)).sum(axis=1)
        if own.min() >= fewest and carriers.any(axis=0).mean() <= 0.7:
            return rule


def explained(dataset: Dataset, among: Candidates, trait: Bools, options: Options) -> Explanation:
    """`explain`, on candidates that many traits share."""
    result = test_association(among, trait, options)
    dataset = replace(dataset, traits=(Trait("planted", "binary", trait),))
    return explain_trait(TraitAssociation(dataset, options, among, result), ONE_THREAD)


def recovery(dataset: Dataset, rules: int, seed: int, replicates: int = 199) -> Counter[str]:
    """Count the routes that were `planted`, `found`, `named`, `reported` and `false`.

    One is named if each of its families is in the route that matches it, or among its equivalents.
    The counts `strong`, `found strong` and `false strong` are those for the strong routes alone.
    """
    among, present, ids = candidates(dataset), dataset.profiles.present, dataset.profiles.families
    rng, counts = np.random.default_rng(seed), Counter[str]()
    for trial in range(rules):
        rule = planted_rule(present, 1 + trial % 4, rng)
        truth = np.array([carriers_of(present, route) for route in rule])
        trait = truth.any(axis=0) ^ (rng.random(truth.shape[1]) < WRONG_LABELS)
        found = explained(dataset, among, trait, Options(replicates=replicates, seed=trial))
        pairs = truth[:, None], found.carriers[None]
        same = np.logical_and(*pairs).sum(axis=2) >= SAME * np.logical_or(*pairs).sum(axis=2)
        for planted, reported in zip(*np.nonzero(same), strict=True):
            listed = {*found.families[reported].members, *found.families[reported].equivalents}
            counts["named"] += listed >= {(ids[row], absent) for row, absent in rule[planted]}
        counts.update(planted=len(rule), found=same.any(axis=1).sum())
        counts.update(reported=len(found.table), false=(~same.any(axis=0)).sum())
        with_strong = same[:, (found.table["grade"] == "strong").to_numpy()]
        counts["strong"] += with_strong.shape[1]
        counts["found strong"] += with_strong.any(axis=1).sum()
        counts["false strong"] += (~with_strong.any(axis=0)).sum()
    return counts


def planted(name: str, data: Path, rules: int, seed: int) -> Iterator[Check]:
    """Most planted routes come out strong, and few of the strong routes are false.

    The 200 pneumococci are too few for most conjunctions, so less is asked of them. They are
    quick to test and vary most from rule to rule, so they get five times as many rules.
    """
    is_small = name == "spneumoniae"
    counts = recovery(matrix(data, name), 5 * rules if is_small else rules, seed)
    told = (
        f"{counts['found strong']} of {counts['planted']} strong, {counts['found']} found, "
        f"{counts['named']} named; false: {counts['false strong']} of {counts['strong']} strong, "
        f"{counts['false']} of {counts['reported']} in all"
    )
    needed = (0.4 if is_small else 0.85) * counts["planted"]
    holds = counts["found strong"] >= needed and counts["false strong"] <= counts["strong"] / 10
    yield f"planted routes, {name}", told, holds


def has_route(dataset: Dataset, among: Candidates, trait: Bools, seed: int) -> bool:
    """Only a trait for which some candidate passes, or nearly does, can have one."""
    best = test_association(among, trait, Options(replicates=199, seed=seed)).best_p
    options = Options(replicates=199, seed=seed)
    return bool(best <= MAX_P_IF_MASKED and len(explained(dataset, among, trait, options).table))


def resistance(data: Path) -> Iterator[Check]:
    """The E. coli of Mills et al. (2022) with no tree, by their calls and by their MICs."""
    folder = data / "pangenomes/ecoli-mills"
    profiles = cog.matrix(folder / "genes.Rtab.gz")
    calls, mics = (
        pd.read_csv(folder / f"{n}.tsv", sep="\t", index_col=0) for n in ("traits", "mic")
    )
    checks = {
        ("tetracycline", "TCY"): lambda routes, _: {"tet(A)", "tet(B)", "tet(D)"} <= set(routes),
        ("ceftriaxone", "CRO"): lambda routes, _: (
            {"blaCTX-M-15", "blaCTX-M-27", "blaCTX-M-14", "blaCMY-2"} <= set(routes)
        ),
        ("ampicillin", "AMP"): lambda routes, _: {"sul1", "mph(A)"}.isdisjoint(routes),
        ("cotrimoxazole", "SXT"): lambda routes, covered: (
            covered >= 0.8 and all(map(_is_dfr_with_sul, routes))
        ),
    }
    for (drug, code), holds in checks.items():
        called, measured = (_on_known(find_routes, profiles, t) for t in (calls[drug], mics[code]))
        routes, covered = (
            called["families"].tolist(),
            called["new_positives"].sum() / calls[drug].sum(),
        )
        yield f"routes to {drug}", f"{routes}, cover {covered:.0%}", holds(routes, covered)
        others = measured["families"].tolist()
        yield (
            f"routes to {code}",
            str(others),
            routes[0] == others[0] and {*routes[:3]} == {*others[:3]},
        )
        first = [
            _on_known(find_modules, profiles, t)["families"][:3].tolist()
            for t in (calls[drug], mics[code])
        ]
        yield f"first modules of {drug}, and of {code}", str(first), first[0][0] in first[1]


def _is_dfr_with_sul(route: str) -> bool:
    kinds = [family[:3] for family in route.split(",")]
    return "dfr" in kinds and set(kinds) <= {"dfr", "sul"}


def _on_known(
    find: object, profiles: Profiles, trait: pd.Series, **options: object
) -> pd.DataFrame:
    known = trait.dropna()[lambda own: own.index.isin(profiles.organisms)]
    return find(profiles.of_organisms(list(known.index)), known, **options)


def temperature(data: Path) -> Iterator[Check]:
    """Reverse gyrase marks the hottest growth."""
    folder, traits = (
        data / "cog2020",
        pd.read_csv(data / "traits/traits.tsv", sep="\t", index_col=0),
    )
    for how, tree in (("no tree", None), ("the Web of Life", cog.whole_tree(folder, "wol"))):
        found = _on_known(
            find_modules, cog.profiles(folder), traits["optimum_temperature"], tree=tree
        )
        systems = found["system"][found["families"] == "COG1110"].tolist()
        yield f"reverse gyrase, {how}", f"in system {systems}", min(systems, default=4) <= 3
