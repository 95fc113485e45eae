"""Joining the systems, modules and near misses of a run to the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.options import Support
from phylomotif.api.common.reporting import Subject, meets_all, p_text
from phylomotif.compute.arrays import Bits, Bools, count, pack, unpack
from phylomotif.cypher import results
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import with_bounds


def best_hits(subject: Subject, systems: pd.DataFrame, top: int) -> list[Hit]:
    """The best `top` of a run's `systems`, or its best modules if it has none."""
    label, table = ("System", systems) if len(systems) else ("Module", subject.stored)
    carriers = results.carriers(subject.study.db, subject.run.id, label, top)
    return [
        subject.hit(
            list(map(Term, row["families"])),
            carriers[row["rank"]],
            has_genes=_has_most if label == "System" else meets_all,
            kind=label.lower(),
            rank=row["rank"],
            name=row.get("name") or ", ".join(subject.dataset.labels[f] for f in row["families"]),
            is_absent=row.get("direction") == "absent",
            verdict=_verdict(row),
        )
        for row in with_bounds(table.head(top), subject.replicates).to_dict("records")
    ]


def _has_most(present: Bools) -> Bools:
    """With over half of a system's families, only the want of links keeps one from carrying it."""
    return np.asarray(2 * present.sum(axis=0) > len(present))


def near_hits(subject: Subject, near: pd.DataFrame) -> list[Hit]:
    """Each near miss has the families of its system, and the carriers of its best candidate."""
    rows = with_bounds(near, subject.replicates).to_dict("records")
    return [_near_hit(subject, rank, row) for rank, row in enumerate(rows, 1)]


def _near_hit(subject: Subject, rank: int, row: dict[Any, Any]) -> Hit:
    candidate = subject.ids(row["families"])
    members = subject.ids(row.get("members", row["families"]))
    carriers = _carriers(subject.dataset, candidate, subject.run.parameters["support"])
    return subject.hit(
        list(map(Term, members)),
        subject.dataset.organisms.index[carriers],
        has_genes=lambda present: meets_all(present[np.isin(members, candidate)]),
        kind="near miss",
        rank=rank,
        name=row.get("name", row["genes"]),
        is_absent=row.get("direction") == "absent",
        passes=False,
        verdict=f"NOT significant by itself: adjusted {p_text(row)}. Its carriers are those of its "
        f"best candidate, {row['genes']}.",
    )


def _carriers(dataset: Dataset, families: list[str], support: Support) -> Bools:
    """The organisms that carry a single family or a module."""
    pairs, links = _links(dataset, families)
    if len(families) == 1:
        bits = dataset.profiles.bits[dataset.families.index.get_indexer(pd.Index(families))[0]]
    elif support == "whole":
        bits = np.bitwise_and.reduce(links)
    else:
        stars = (links[(pairs == centre).any(axis=1).to_numpy()] for centre in families)
        bits = np.bitwise_or.reduce([np.bitwise_and.reduce(star) for star in stars])
    return unpack(bits, len(dataset.organisms))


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
