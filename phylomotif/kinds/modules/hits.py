"""Joining the best systems or modules of a run to the data."""

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bools, count, pack
from phylomotif.cypher import reads, results
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import INFERRED
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.outputs.hits import Hit
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.selection import stored_tree


def tree_to_show(study: Study, run: Run, dataset: StoredDataset) -> tuple[str, Tree]:
    """The name and tree of a run's figures: the test's, or else a stored one with all its tips."""
    cohort = dataset.profiles.organisms
    if run.has_significance or not dataset.tree:
        stored = {} if run.has_significance else reads.trees(study.db)
        for name, node in stored.items():
            if set((tree := stored_tree(node)).tips).issuperset(cohort):
                return name, tree.of_organisms(cohort)
        descent = Descent.fit(dataset.profiles, dataset.tree)
        name = str(dataset.selection.tree) if descent.backbone else INFERRED
        if descent.backbone and descent.familiar_tree is descent.tree:
            name += ", completed by gene content"
        return name, descent.familiar_tree
    return str(dataset.selection.tree), dataset.tree


def best_hits(study: Study, run: Run, dataset: StoredDataset, top: int) -> list[Hit]:
    """The best `top` systems of a run, or its best modules if it has no systems."""
    label, table = "System", results.nodes(study.db, run.id, "System")
    if table.empty:
        label, table = "Module", results.nodes(study.db, run.id, "Module")
    carriers = results.carriers(study.db, run.id, label, top)
    row_of = {family: i for i, family in enumerate(dataset.profiles.families)}
    labels, hits = dataset.labels, []
    for found in table.head(top).to_dict("records"):
        rows = [row_of[family] for family in found["families"]]
        names = [labels[family] for family in found["families"]]
        is_absent = found.get("direction") == "absent"
        hit = Hit(
            kind=label.lower(),
            rank=found["rank"],
            name=found.get("name") or ", ".join(names),
            families=found["families"],
            labels=names,
            present=dataset.profiles.where(np.array(rows)).present,
            carriers=np.array([o in carriers[found["rank"]] for o in dataset.profiles.organisms]),
            edges=_edges(dataset, rows, dataset.traits[0].positive ^ is_absent),
            is_absent=is_absent,
        )
        hits.append(hit)
    return hits


def _edges(dataset: StoredDataset, rows: list[int], counted: Bools) -> pd.DataFrame:
    if dataset.networks is None:
        return pd.DataFrame(columns=["a", "b", "organisms"])
    member = np.zeros(len(dataset.networks.families), bool)
    member[rows] = True
    inside = member[dataset.networks.pairs].all(axis=1)
    a, b = np.array(dataset.networks.families, object)[dataset.networks.pairs[inside].T]
    organisms = count(dataset.networks.carriers[inside] & pack(counted))
    return pd.DataFrame({"a": a, "b": b, "organisms": organisms})[organisms > 0]
