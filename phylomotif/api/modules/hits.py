"""Turning a run's systems, modules and near misses into the `Hit` objects that the report draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.api.common.report_context import ReportContext, meets_all_terms
from phylomotif.api.common.trait_report import p_value_text
from phylomotif.association.options import Support
from phylomotif.compute.arrays import Bits, Bools, count_bits, pack, unpack
from phylomotif.cypher import results
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import format_p_values


def significant_hits(context: ReportContext, systems: pd.DataFrame, top: int) -> list[Hit]:
    """Return the best `top` of a run's stored `systems`, or of its modules if it has no system."""
    label, table = ("System", systems) if len(systems) else ("Module", context.stored)
    carriers = results.carriers(context.study.db, context.run.id, label, top)
    return [
        context.make_hit(
            list(map(Term, row["families"])),
            carriers[row["rank"]],
            has_genes=_has_most_families if label == "System" else meets_all_terms,
            kind=label.lower(),
            rank=row["rank"],
            name=row.get("name")
            or ", ".join(context.dataset.display_names[f] for f in row["families"]),
            is_absent=row.get("direction") == "absent",
            significance_text=_significance_text(row),
        )
        for row in format_p_values(table.head(top), context.replicates).to_dict("records")
    ]


def near_miss_hit(context: ReportContext, rank: int, row: dict[Any, Any]) -> Hit:
    """Return a near miss with the families of its system and the carriers of its best candidate."""
    candidate = context.split_family_ids(row["families"])
    members = context.split_family_ids(row.get("members", row["families"]))
    is_carrier = _carriers(context.dataset, candidate, context.run.parameters["support"])
    return context.make_hit(
        list(map(Term, members)),
        context.dataset.organisms.index[is_carrier],
        has_genes=lambda present: meets_all_terms(present[np.isin(members, candidate)]),
        kind="near miss",
        rank=rank,
        name=row.get("name", row["genes"]),
        is_absent=row.get("direction") == "absent",
        is_significant=False,
        significance_text=f"NOT significant by itself: adjusted {p_value_text(row)}. Its "
        f"carriers are those of its best candidate, {row['genes']}.",
    )


def links_within(hit: Hit, dataset: Dataset) -> pd.DataFrame:
    """Count the `organisms` that link each pair `a`, `b` of a result's families.

    Only the positives are counted or, if the trait goes with the result's absence, the negatives.
    """
    pairs, carriers = _linked_pairs(dataset, hit.families)
    organisms = count_bits(carriers & pack(dataset.traits[0].positive ^ hit.is_absent))
    return pairs.assign(organisms=organisms)[organisms > 0]


def _has_most_families(present: Bools) -> Bools:
    """Mark the organisms with over half of a system's families, which would carry it if linked."""
    return np.asarray(2 * present.sum(axis=0) > len(present))


def _carriers(dataset: Dataset, families: list[str], support: Support) -> Bools:
    """Mark the organisms that carry a single family, or a module under this kind of support."""
    pairs, linked_in = _linked_pairs(dataset, families)
    if len(families) == 1:
        bits = dataset.profiles.bits[dataset.features.index.get_indexer(pd.Index(families))[0]]
    elif support == "whole":
        bits = np.bitwise_and.reduce(linked_in)
    else:
        links_of_each = (linked_in[(pairs == family).any(axis=1).to_numpy()] for family in families)
        bits = np.bitwise_or.reduce([np.bitwise_and.reduce(links) for links in links_of_each])
    return unpack(bits, len(dataset.organisms))


def _linked_pairs(dataset: Dataset, families: Sequence[str]) -> tuple[pd.DataFrame, Bits]:
    """Return the linked pairs among some families, and the organisms in which each is linked."""
    if dataset.networks is None:
        return pd.DataFrame(columns=["a", "b"]), dataset.profiles.bits[:0]
    is_inside = dataset.features.index.isin(families)[dataset.networks.pairs].all(axis=1)
    ends = np.array(dataset.networks.families, object)[dataset.networks.pairs[is_inside]]
    return pd.DataFrame(ends, columns=["a", "b"]), dataset.networks.carriers[is_inside]


def _significance_text(row: dict[Any, Any]) -> str:
    if "p_adjusted" in row:
        return f"Significant beyond descent: adjusted {p_value_text(row)}."
    return f"The hypergeometric p, which ignores descent and the search, is {row['p_value']:.2g}."
