"""Describing families by their neighbours along contigs, or along the fragments of a pangenome."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

#: A named gene that is more than this many genes away says little about a family.
MAX_GENES_APART = 10
#: The neighbourhood of a gene has this many on each side.
GENES_IN_NEIGHBOURHOOD = 5


def nearest_named(
    orders: Iterable[Sequence[str | None]], gene_names: Mapping[Any, str]
) -> dict[str, str]:
    """Return the nearest gene name for each family that `gene_names` lacks, if one is near.

    Each of the `orders` lists the families along a contig, with None for a gene that has none. Of
    names that are equally near, the one that sorts first is taken.
    """
    nearest: dict[str, tuple[int, str]] = {}
    for order in orders if gene_names else ():
        for direction in (order, order[::-1]):
            name, distance = "", MAX_GENES_APART
            for family in direction:
                distance += 1
                if family and family in gene_names:
                    name, distance = gene_names[family], 0
                elif family and distance <= MAX_GENES_APART:
                    nearest[family] = min(nearest.get(family, (distance, name)), (distance, name))
    return {family: name for family, (_, name) in nearest.items()}


def neighbourhoods(orders: Iterable[Sequence[str]]) -> dict[str, str]:
    """Return for each family its neighbours and itself in order, with tabs between."""
    return {
        family: "\t".join(
            order[max(i - GENES_IN_NEIGHBOURHOOD, 0) : i + GENES_IN_NEIGHBOURHOOD + 1]
        )
        for order in orders
        for i, family in enumerate(order)
        if len(order) > 1
    }
