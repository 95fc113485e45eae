"""Whether triplets and replacements find textbook alternatives in 985 genomes of COG 2020.

`alternatives.tsv` lists pairs of COGs that do one job, and is model-labelled.
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from phylomotif.analysis.replacements.find import find_replacements
from phylomotif.analysis.triplets import Settings, find_triplets
from validation import cog, pairs_accuracy
from validation.real_answers import Check

MEP, MEVALONATE = {"Dxr", "IspD", "IspF", "IspG", "IspH"}, {"HMG1", "MVD1", "ERG12"}


def replacements(data: Path) -> Iterator[Check]:
    folder = data / "cog2020"
    profiles, tree = pairs_accuracy.read_cohort(folder, "profiles-985")
    table, genes = find_replacements(profiles, tree=tree), cog.definitions(folder)["gene"]
    known = pd.read_csv(folder / "alternatives.tsv", sep="\t")
    first = {frozenset(pair) for pair in table[["a", "b"]].head(200).to_numpy()}
    hits = sum(frozenset(pair) in first for pair in known[["a", "b"]].to_numpy())
    told = f"{hits} of {len(known)}; {table.attrs['significant']:,} pairs are significant"
    yield "alternatives in the first 200 replacements", told, hits >= 17
    named = table.assign(**{role: table[role].map(genes) for role in "abc"})
    for pair, partner in (({"AroD", "AroQ"}, "AroE"), ({"QueG", "QueH"}, "QueA")):
        rows = named[named["a"].isin(pair) & named["b"].isin(pair)]
        told = f"{rows['c'].tolist()} at rank {rows['rank'].tolist()}"
        yield f"the partner of {' and '.join(sorted(pair))}", told, rows["c"].tolist() == [partner]
    ends = named[["a", "b"]]
    rows = named[ends.isin(MEP).any(axis=1) & ends.isin(MEVALONATE).any(axis=1)]
    told = f"{len(rows)} pairs in the groups {sorted(set(rows['group']))}"
    yield "MEP against mevalonate", told, rows["group"].nunique() == 1


def triplets(data: Path) -> Iterator[Check]:
    folder = data / "cog2020"
    profiles, tree = pairs_accuracy.read_cohort(folder, "profiles-985")
    families = cog.definitions(folder)
    table = find_triplets(profiles, tree, names=families["gene"].to_dict())
    first, motility = (
        table[["a", "b", "c"]].head(100),
        families.index[families["category"].str.contains("N")],
    )
    used, moving = first.stack().nunique(), first.isin(motility).any(axis=1).sum()
    significant = (table["q_value"] <= 0.05).sum()
    told = f"{used} families; {moving} with a motility gene; {significant:,} significant"
    yield "the first 100 triplets", told, used >= 150 and moving <= 15
    table = find_triplets(profiles, tree, Settings(families=("COG1651",)))
    rows = table[table[["a", "b"]].isin(["COG1495", "COG4243"]).all(axis=1)]
    told = f"{rows[['rank', 'rule', 'support', 'q_value']].to_numpy().tolist()} of {len(table)}"
    yield "DsbA iff DsbB or VKOR, among DsbA's triplets", told, len(rows) == 1
