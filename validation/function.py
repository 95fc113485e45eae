"""How often `family-function` names a family's pathway first, beside its best pair alone.

    python -m validation.function COG_FOLDER [--cohort profiles-305]

The query never reads a family's own pathway, so each is hidden in turn. Both methods are judged on
every family of the cohort that has a pathway, and no answer counts as wrong.
"""

import argparse
import logging
import tempfile
from collections import Counter
from pathlib import Path

import pandas as pd

import phylomotif as pm
from phylomotif.cypher.cookbook import recipes
from validation import cog


def hits(study: pm.Study, pathway: dict[str, str], ranking: pd.DataFrame) -> Counter[str]:
    """The best pair is the highest of sign 1 whose partner has a pathway, significant or not."""
    partner, counts = {}, Counter[str]()
    for a, b in ranking[ranking[["a", "b"]].isin(pathway.keys()).all(axis=1)][["a", "b"]].values:
        partner.setdefault(a, b)
        partner.setdefault(b, a)
    recipe = recipes()["family-function"]
    for family, truth in pathway.items():
        rows = study.db.read(recipe.text, **recipe.defaults, family=family)
        counts.update(families=1, answered=bool(rows), paired=family in partner)
        counts["right by the query"] += bool(rows) and rows[0]["function"] == truth
        counts["right by the best pair"] += pathway.get(partner.get(family)) == truth
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cohort", default="profiles-305")
    given = parser.parse_args()
    folder, organisms = given.folder, cog.cohort(given.folder, given.cohort)
    logging.disable()
    profiles = cog.profiles(folder, organisms)
    named = cog.definitions(folder).loc[
        list(profiles.where(profiles.carriers > 0).families), "pathway"
    ]
    with tempfile.TemporaryDirectory() as name, pm.Study(name, create=True) as study:
        try:
            pm.load_genes(study, folder / "genes", organisms=organisms)
            pm.load_families(study, folder / "cog-20.def.tab.gz")
            pm.load_tree(study, folder / "tree-gtdb.nwk")
            pm.pairs(study)
            pm.triplets(study)
            pm.replacements(study)
            ranking = pm.find_pairs(profiles, tree=cog.tree(folder, "gtdb", organisms), sign=1)
            print(dict(hits(study, named[named != ""].to_dict(), ranking)))
        finally:
            pm.stop_server(study)


if __name__ == "__main__":
    main()
