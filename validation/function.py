"""Measuring how often the query `family-function` names a family's pathway first.

    python -m validation.function COG_FOLDER [--cohort profiles-305]

The baseline is to take the pathway of the family's best pair. The query never reads a family's own
pathway, so this is a leave-one-out test. Both methods are judged on every family of the cohort that
has a pathway, and a missing answer counts as a wrong one.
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


def count_right(study: pm.Study, pathway: dict[str, str], ranking: pd.DataFrame) -> Counter[str]:
    """Count the right answers of both methods. `ranking` holds the pairs of sign 1, best first.

    A family's best pair is the first whose other family has a pathway, significant or not.
    """
    partner, counts = {}, Counter[str]()
    for a, b in ranking[ranking[["a", "b"]].isin(pathway.keys()).all(axis=1)][["a", "b"]].values:
        partner.setdefault(a, b)
        partner.setdefault(b, a)
    recipe = recipes()["family-function"]
    for family, truth in pathway.items():
        rows = study.db.read(recipe.text, **recipe.defaults, family=family)
        counts.update(families=1, answered=bool(rows), paired=family in partner)
        counts["right by the query"] += bool(rows) and rows[0]["function"] == truth
        counts["answered by a category"] += bool(rows) and "COG category" in rows[0]["function"]
        counts["right by the best pair"] += pathway.get(partner.get(family)) == truth
    return counts


def main() -> None:
    """Load the cohort into a temporary study, run the three analyses, and print the counts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cohort", default="profiles-305")
    arguments = parser.parse_args()
    folder, organisms = arguments.folder, cog.cohort(arguments.folder, arguments.cohort)
    logging.disable()
    profiles = cog.profiles(folder, organisms)
    occurring = list(profiles.take_rows(profiles.carrier_counts > 0).families)
    pathway = cog.definitions(folder).loc[occurring, "pathway"]
    with tempfile.TemporaryDirectory() as workspace, pm.Study(workspace, create=True) as study:
        try:
            pm.load_genes(study, folder / "genes", organisms=organisms)
            pm.load_families(study, folder / "cog-20.def.tab.gz")
            pm.load_tree(study, folder / "tree-gtdb.nwk")
            pm.pairs(study)
            pm.triplets(study)
            pm.replacements(study)
            ranking = pm.find_pairs(profiles, tree=cog.tree(folder, "gtdb", organisms), sign=1)
            print(dict(count_right(study, pathway[pathway != ""].to_dict(), ranking)))
        finally:
            pm.stop_server(study)


if __name__ == "__main__":
    main()
