"""Known answers on real data, and what must not change a result."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.find import find_modules
from phylomotif.analysis.pairs.scoring import find_pairs, rank_pairs
from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.backbone import lineage_tree
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.reading.source import Source
from validation import cog, pairs_accuracy

#: What was checked, what came out, and whether that is as it should be.
Check = tuple[str, str, bool]

RESISTANCES = {
    "cotrimoxazole": {"dfrA17"},
    "gentamicin": {"aac(3)-IId", "aac(3)-IIe"},
    "ceftriaxone": {"blaCTX-M-15", "blaCTX-M-27"},
}


def resistance(data: Path) -> Iterator[Check]:
    """The E. coli of Mills et al. (2022), which have resistance genes alone and no tree."""
    folder = data / "pangenomes/ecoli-mills"
    traits = pd.read_csv(folder / "traits.tsv", sep="\t", index_col=0)
    lineages = lineage_tree(read_organisms(Source(folder / "metadata.tsv")).table.set_index("id"))
    for how, tree in (("no tree", None), ("phylogroup and ST", lineages)):
        for drug, genes in RESISTANCES.items():
            trait = traits[drug].dropna()
            profiles = cog.matrix(folder / "genes.Rtab.gz").of_organisms(list(trait.index))
            found = find_modules(profiles, trait, tree=tree).query("direction == 'present'")
            ranks = found.set_index("families")["rank"].reindex(sorted(genes))
            told = ", ".join(f"{gene} at {rank:.0f}" for gene, rank in ranks.items())
            yield f"{drug}, {how}", f"{told}, of {len(found)}", bool(ranks.notna().all())


def motility(data: Path) -> Iterator[Check]:
    """Motility and its opposite in 487 genomes, with their gene neighbourhoods."""
    folder = data / "cog2020"
    profiles = cog.profiles(folder, cog.cohort(folder, "motility-487"))
    tree, networks = (
        cog.tree(folder, "wol", profiles.organisms),
        cog.neighbourhoods(folder, profiles),
    )
    motile, families = cog.trait(folder, "motile", profiles.organisms), cog.definitions(folder)
    known = set(families.index[families["category"].str.contains("N")])
    for name, trait, direction in (
        ("motile", motile, "present"),
        ("not motile", ~motile, "absent"),
    ):
        found = find_modules(profiles, trait, networks=networks, tree=tree)
        first = found.head(50).query("direction == @direction")["families"]
        good = sum(not known.isdisjoint(row.split(",")) for row in first)
        told = f"{len(found)} modules; {good} of the first 50 are {direction} and of COG category N"
        yield name, told, good >= 40


def pathways(data: Path) -> Iterator[Check]:
    """The average precision of pairs on COG's pathways."""
    folder = data / "cog2020"
    profiles, tree = pairs_accuracy.read_cohort(folder, "profiles-985")
    truth = {"all": pairs_accuracy.pathway_annotations(folder, profiles)["all"]}
    for how, given in (("GTDB's tree", tree), ("no tree", None)):
        ranking = rank_pairs(Dataset(profiles=profiles, tree=given))
        precision = pairs_accuracy.average_precisions(ranking, truth)["all"]
        yield f"pairs, {how}", f"average precision {precision:.3f}", precision >= 0.26


def shuffled(profiles: Profiles, tree: Tree, rng: np.random.Generator) -> tuple[Profiles, Tree]:
    """The same data with its rows, its columns and the children of each node in another order."""
    rows, columns = (rng.permutation(size) for size in profiles.shape)
    tips, sizes = len(tree.tips), tree.clade_sizes()
    order = np.lexsort((rng.random(len(sizes)), sizes))
    parent = np.append(np.argsort(order), -1)[tree.parent[order]]
    return (
        profiles.take_rows(rows).of_organisms([profiles.organisms[j] for j in columns]),
        Tree(tuple(tree.tips[i] for i in order[:tips]), parent, tree.length[order]),
    )


def invariance(data: Path) -> Iterator[Check]:
    """Each analysis of 141 genomes, before and after `shuffled`."""
    folder = data / "cog2020"
    profiles = cog.profiles(folder, cog.cohort(folder, "motility-141"))
    tree, trait = cog.tree(folder, "wol", profiles.organisms), cog.traits(folder)["motile"]
    analyses = {
        "modules": lambda p, t: find_modules(p, trait, tree=t, p_value=1),
        "pairs": lambda p, t: find_pairs(p, tree=t, top=100_000),
        "triplets": lambda p, t: find_triplets(p, t),
    }
    other, other_tree = shuffled(profiles, tree, np.random.default_rng(0))
    for name, analyse in analyses.items():
        for how, trees in (("a tree", (tree, other_tree)), ("no tree", (None, None))):
            one, two = analyse(profiles, trees[0]), analyse(other, trees[1])
            yield f"shuffled {name}, {how}", f"{len(one):,} rows compared", one.equals(two)
