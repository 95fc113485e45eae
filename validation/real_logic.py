"""Checking that replacements and triplets find textbook alternatives in 985 genomes of COG 2020.

`alternatives.tsv` lists pairs of COGs that do one job, and is model-labelled. Each function yields
its checks as a title, a summary and whether the check passed. The pass marks guard against
regressions: they lie somewhat short of the results in docs/validation/accuracy.md.
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from phylomotif.analysis.replacements.find import find_replacements
from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.settings import Settings
from validation import cog, pairs_accuracy
from validation.real_answers import Check

#: These two pathways are alternative routes to isoprenoid precursors.
MEP = {"Dxr", "IspD", "IspF", "IspG", "IspH"}
MEVALONATE = {"HMG1", "MVD1", "ERG12"}


def replacements(data: Path) -> Iterator[Check]:
    """Check the best pairs, two known partners, and that two whole pathways form one group."""
    folder = data / "cog2020"
    profiles, tree = pairs_accuracy.read_cohort(folder, "profiles-985")
    table, genes = find_replacements(profiles, tree=tree), cog.definitions(folder)["gene"]
    alternatives = pd.read_csv(folder / "alternatives.tsv", sep="\t")
    best = {frozenset(pair) for pair in table[["a", "b"]].head(200).to_numpy()}
    hits = sum(frozenset(pair) in best for pair in alternatives[["a", "b"]].to_numpy())
    summary = f"{hits} of {len(alternatives)}; {table.attrs['significant']:,} pairs are significant"
    yield "alternatives in the first 200 replacements", summary, hits >= 17
    named = table.assign(**{role: table[role].map(genes) for role in "abc"})
    for pair, partner in (({"AroD", "AroQ"}, "AroE"), ({"QueG", "QueH"}, "QueA")):
        rows = named[named["a"].isin(pair) & named["b"].isin(pair)]
        summary = f"{rows['c'].tolist()} at rank {rows['rank'].tolist()}"
        yield (
            f"the partner of {' and '.join(sorted(pair))}",
            summary,
            rows["c"].tolist() == [partner],
        )
    ends = named[["a", "b"]]
    rows = named[ends.isin(MEP).any(axis=1) & ends.isin(MEVALONATE).any(axis=1)]
    summary = f"{len(rows)} pairs in the groups {sorted(set(rows['group']))}"
    yield "MEP against mevalonate", summary, rows["group"].nunique() == 1


def triplets(data: Path) -> Iterator[Check]:
    """Check that no one system fills the best triplets, and seek the example of Cui et al. 2011."""
    folder = data / "cog2020"
    profiles, tree = pairs_accuracy.read_cohort(folder, "profiles-985")
    families = cog.definitions(folder)
    table = find_triplets(profiles, tree, names=families["gene"].to_dict())
    best = table[["a", "b", "c"]].head(100)
    motility = families.index[families["category"].str.contains("N")]
    n_families, n_motility = best.stack().nunique(), best.isin(motility).any(axis=1).sum()
    significant = (table["q_value"] <= 0.05).sum()
    summary = (
        f"{n_families} families; {n_motility} with a motility gene; {significant:,} significant"
    )
    yield "the first 100 triplets", summary, n_families >= 150 and n_motility <= 15
    # COG1651 is DsbA, COG1495 is DsbB, and COG4243 is VKOR.
    table = find_triplets(profiles, tree, Settings(families=("COG1651",)))
    rows = table[table[["a", "b"]].isin(["COG1495", "COG4243"]).all(axis=1)]
    summary = f"{rows[['rank', 'rule', 'support', 'q_value']].to_numpy().tolist()} of {len(table)}"
    yield "DsbA iff DsbB or VKOR, among DsbA's triplets", summary, len(rows) == 1
