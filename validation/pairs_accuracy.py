"""Measuring how well each score of pairs recovers pathways, on the genomes of COG 2020.

    python -m validation.pairs_accuracy COG_FOLDER methods --go GO_FOLDER [--cohort profiles-985]
    python -m validation.pairs_accuracy COG_FOLDER candidates
    python -m validation.pairs_accuracy COG_FOLDER approximation

All families are scored. Average precision is measured on the annotated ones that are present in,
and absent from, at least `MIN_GENOMES` genomes. The pathways are dealt alternately, by name, into
two halves. The default method was chosen on the first, and the other is held out. A half's pairs
are those that have at least one of its families or, in the columns marked "alone", two.
docs/validation/pairs.md has the results.
"""

import argparse
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs import coevolution, evaluation, scoring
from phylomotif.analysis.pairs.options import METHODS, PairOptions
from phylomotif.analysis.pairs.ranking import Ranking
from phylomotif.analysis.pairs.weighted import weighted_scorer
from phylomotif.analysis.triplets.selection import varies_enough
from phylomotif.compute.arrays import Bools, Floats
from phylomotif.compute.blocks import ONE_THREAD
from phylomotif.data.dataset import Dataset
from phylomotif.data.ontology import match_proteins
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import ancestral_states
from phylomotif.loaders.annotations.go import read_annotations, read_ontology
from validation import cog

E_COLI = "GCF_000005845.2"
#: A family that is almost always, or almost never, present says too little for any method.
MIN_GENOMES = 5

#: The annotations of each family.
Terms = Mapping[str, Collection[str]]
#: The rows of a printed table, each as its name and its values by column.
Rows = Iterator[tuple[str, dict[str, float]]]


def read_cohort(folder: Path, name: str) -> tuple[Profiles, Tree]:
    """Return the profiles of the families that occur in a named cohort, and its GTDB tree."""
    organisms = cog.cohort(folder, name)
    profiles = scoring.scorable_profiles(cog.profiles(folder, organisms), PairOptions())
    return profiles, cog.tree(folder, "gtdb", organisms)


def varying(profiles: Profiles) -> Profiles:
    """Keep the families that are present in, and absent from, at least `MIN_GENOMES` genomes."""
    return profiles.take_rows(varies_enough(profiles.present, MIN_GENOMES))


def pathway_annotations(folder: Path, profiles: Profiles) -> dict[str, Terms]:
    """Return each family's pathway, once for all pathways and once for each half of them."""
    pathway = cog.definitions(folder)["pathway"][list(varying(profiles).families)]
    names = sorted(set(pathway) - {""})
    parts = {"all": names, "choosing half alone": names[::2], "other half alone": names[1::2]}
    return {
        part: {family: [name] for family, name in pathway.items() if name in names_of_part}
        for part, names_of_part in parts.items()
    }


def processes(folder: Path, go: Path, profiles: Profiles) -> Terms:
    """Return the GO processes that each family has from its genes in E. coli."""
    ontology = read_ontology(next(go.glob("go-basic*.obo*")))
    genes = pd.read_csv(folder / "genes" / f"{E_COLI}.tsv.gz", sep="\t", index_col="gene")
    annotated = read_annotations(next(go.glob("gene_association*")), ontology)
    terms = {family: set() for family in varying(profiles).families}
    for gene, gene_terms in match_proteins(annotated, genes.index).items():
        for family in terms.keys() & genes.loc[gene, "families"].split(","):
            terms[family] |= gene_terms
    return terms


def average_precisions(ranking: Ranking, truths: dict[str, Terms]) -> dict[str, float]:
    """Return the average precision for each of `truths`, and the precision of the best 1,000.

    `truths` must have the pathways as "all". A half that is marked "alone" is measured twice.
    """
    tables = {name: evaluation.precision_by_rank(ranking, terms) for name, terms in truths.items()}
    row = {name: table["average_precision"].iloc[0] for name, table in tables.items()}
    pathway = {family: name for family, (name,) in truths["all"].items()}
    pairs = ranking.restricted_to(np.isin(ranking.families, list(pathway))).top()
    pairs["hit"] = pairs["a"].map(pathway) == pairs["b"].map(pathway)
    for half in (name for name in truths if name.endswith(" alone")):
        of_half = pairs[pairs[["a", "b"]].isin(list(truths[half])).any(axis=1)]
        ties = of_half.groupby("score", sort=False)["hit"].agg(["sum", "size"])
        precision = ties["sum"].cumsum() / ties["size"].cumsum()
        row[half.removesuffix(" alone")] = np.average(precision, weights=ties["sum"])
    return row | {"first 1,000": tables["all"].set_index("pairs").loc[1000, "precision"]}


def methods(folder: Path, go: Path | None, profiles: Profiles, tree: Tree) -> Rows:
    """Measure each method of `pairs`, and the method `tree` without a given tree too."""
    truths = pathway_annotations(folder, profiles) | (
        {"GO": processes(folder, go, profiles)} if go else {}
    )
    yield (
        "tree, inferred",
        average_precisions(scoring.rank_pairs(Dataset(profiles=profiles)), truths),
    )
    for method in METHODS:
        dataset = Dataset(profiles=profiles, tree=tree)
        yield method, average_precisions(scoring.rank_pairs(dataset, method=method), truths)


def unit(rows: Floats) -> Floats:
    """Scale the rows to unit length."""
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)).astype(np.float32)


def collapsed(tree: Tree, present: Bools, clades: int) -> Floats:
    """Cut the longest inner branches, and return each family's centred share of each clade."""
    tips = len(tree.tips)
    cut = set(tips + np.argsort(-tree.length[tips:])[:clades])
    clade = np.full(len(tree.parent), len(tree.parent) - 1)
    for node in range(len(clade) - 2, -1, -1):
        clade[node] = node if node in cut else clade[tree.parent[node]]
    shares = pd.DataFrame(present.T).groupby(clade[:tips]).mean().to_numpy().T
    return shares - shares.mean(axis=1, keepdims=True)


def candidates(folder: Path, profiles: Profiles, tree: Tree) -> Rows:
    """Measure the candidate scores from which the default method was chosen."""
    states = ancestral_states(tree, profiles.present).astype(np.float32)
    events = unit(states[:, :-1] - states[:, tree.parent[:-1]])
    contrasts = coevolution.residual_contrasts(profiles.present, Descent.fit(profiles, tree))
    damped = coevolution.damp(contrasts)

    def correlation(rows: Floats) -> scoring.Scorer:
        return lambda first, second: rows[first] @ rows[second].T

    scorers = {
        "shared gains and losses": correlation(events),
        "clades collapsed": correlation(
            unit(collapsed(tree, profiles.present, len(tree.tips) // 5))
        ),
        "contrasts": correlation(contrasts),
        "contrasts with gains and losses": correlation(np.hstack([contrasts, events / 2])),
        "contrasts, damped": correlation(damped),
        "contrasts, as deviates": coevolution.coevolution_scorer(contrasts),
        "contrasts, damped, as deviates": coevolution.coevolution_scorer(damped),
    }
    truths, families = pathway_annotations(folder, profiles), len(profiles.families)
    for name, scorer in scorers.items():
        values = scoring.score_rows(scorer, families, families)
        yield name, average_precisions(Ranking(profiles.families, values, signed=True), truths)


def approximation(profiles: Profiles) -> Rows:
    """Measure the error of the approximate `modified-runs` score, in log10, over all pairs."""
    families = len(profiles.families)
    exact, approximate = (
        scoring.score_rows(
            weighted_scorer(profiles, "modified-runs", runner=ONE_THREAD, max_exact_genomes=limit),
            families,
            families,
        )
        for limit in (len(profiles.organisms), 0)
    )
    error = np.abs(exact - approximate)
    for name, errors in (
        ("absolute", error),
        ("relative, score > 5", (error / exact.clip(5))[exact > 5]),
    ):
        median, high, largest = np.quantile(errors, (0.5, 0.99, 1))
        yield name, {"median": median, "99%": high, "maximum": largest}
    yield "exact score", {"median": np.median(exact), "maximum": exact.max()}


def main() -> None:
    """Print the table that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", choices=("methods", "candidates", "approximation"))
    parser.add_argument("--go", type=Path, help="folder with a GAF file of E. coli and go-basic")
    parser.add_argument("--cohort", default="profiles-985")
    options = parser.parse_args()
    profiles, tree = read_cohort(options.folder, options.cohort)
    rows = {
        "methods": methods(options.folder, options.go, profiles, tree),
        "candidates": candidates(options.folder, profiles, tree),
        "approximation": approximation(profiles),
    }[options.table]
    print(pd.DataFrame(dict(rows)).T.round(4).to_string())


if __name__ == "__main__":
    main()
