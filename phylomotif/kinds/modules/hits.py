"""Joining the systems, modules and near misses of a run to the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bits, count, pack, unpack
from phylomotif.cypher import results
from phylomotif.data.dataset import Dataset
from phylomotif.kinds.reporting import Subject, p_text
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import with_bounds


def best_hits(subject: Subject, systems: pd.DataFrame, top: int) -> list[Hit]:
    """The best `top` of a run's `systems`, or its best modules if it has none."""
    label, table = ("System", systems) if len(systems) else ("Module", subject.stored)
    carriers = results.carriers(subject.study.db, subject.run.id, label, top)
    return [
        subject.hit(
            row["families"],
            carriers[row["rank"]],
            kind=label.lower(),
            rank=row["rank"],
            name=row.get("name") or ", ".join(subject.dataset.labels[f] for f in row["families"]),
            is_absent=row.get("direction") == "absent",
            verdict=_verdict(row),
        )
        for row in with_bounds(table.head(top), subject.replicates).to_dict("records")
    ]


def near_hits(subject: Subject, near: pd.DataFrame) -> list[Hit]:
    """Each near miss has the families of its system, and the carriers of its best candidate."""
    dataset, hits = subject.dataset, []
    for rank, row in enumerate(with_bounds(near, subject.replicates).to_dict("records"), 1):
        own = subject.ids(row["families"])
        rows = dataset.families.index.get_indexer(pd.Index(own))
        bits = np.bitwise_and.reduce(
            np.vstack([dataset.profiles.bits[rows], _links(dataset, own)[1]])
        )
        hit = subject.hit(
            subject.ids(row.get("members", row["families"])),
            dataset.organisms.index[unpack(bits, len(dataset.organisms))],
            kind="near miss",
            rank=rank,
            name=row.get("name", row["genes"]),
            is_absent=row.get("direction") == "absent",
            passes=False,
            verdict=f"NOT significant: adjusted {p_text(row)}. Its carriers are those of its best "
            f"candidate, {row['genes']}.",
        )
        hits.append(hit)
    return hits


def edges(hit: Hit, dataset: Dataset) -> pd.DataFrame:
    """How many `organisms` link `a` and `b`: of the positives, or for an absence the negatives."""
    pairs, carriers = _links(dataset, hit.families)
    organisms = count(carriers & pack(dataset.traits[0].positive ^ hit.is_absent))
    return pairs.assign(organisms=organisms)[organisms > 0]


def _links(dataset: Dataset, families: Sequence[str]) -> tuple[pd.DataFrame, Bits]:
    """The linked pairs among some families, and the organisms that link each."""
    if dataset.networks is None:
        return pd.DataFrame(columns=["a", "b"]), dataset.profiles.bits[:0]
    inside = dataset.families.index.isin(families)[dataset.networks.pairs].all(axis=1)
    ends = np.array(dataset.networks.families, object)[dataset.networks.pairs[inside]]
    return pd.DataFrame(ends, columns=["a", "b"]), dataset.networks.carriers[inside]


def _verdict(row: dict[Any, Any]) -> str:
    if "p_adjusted" not in row:
        return (
            f"The hypergeometric p, which ignores descent and the search, is {row['p_value']:.2g}."
        )
    return f"Significant beyond descent: adjusted {p_text(row)}."
