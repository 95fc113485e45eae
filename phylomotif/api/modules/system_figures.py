"""The figures of a run's best systems."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from phylomotif.api.common.reporting import Subject
from phylomotif.api.modules.hits import edges
from phylomotif.cypher import reads
from phylomotif.outputs import hit_plots
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.presence_plot import MOST_FAMILIES
from phylomotif.outputs.text import organism_names

_CARRIERS_DRAWN = 4


def of(subject: Subject, hits: Sequence[Hit]) -> dict[str, list[Picture]]:
    """For each by its key: its presence on the tree, its network, and its genes' order."""
    proteins = cache(partial(reads.proteins, subject.study.db))
    return {
        hit.key: [
            *subject.on_the_tree(hit, is_first=hit is hits[0]),
            *_network(subject, hit),
            *_gene_order(subject, hit, proteins),
        ]
        for hit in hits
    }


def _network(subject: Subject, hit: Hit) -> list[Picture]:
    if (links := edges(hit, subject.dataset)).empty:
        return []
    caption = (
        "Links between the families. A line widens with the "
        f"{'negatives' if hit.is_absent else 'positives'} that have it."
    ) + f" The first {MOST_FAMILIES} families are drawn." * (len(hit.families) > MOST_FAMILIES)
    return [Picture(f"{hit.key}-network", caption, hit_plots.network(hit, links))]


def _gene_order(
    subject: Subject, hit: Hit, proteins: Callable[[str], pd.DataFrame]
) -> list[Picture]:
    """In a few carriers on the expected side, evenly spaced along the tree."""
    dataset, order = subject.dataset, subject.tree.order
    if dataset.networks is None:
        return []
    fitting = hit.carriers & (dataset.traits[0].positive ^ hit.is_absent)
    parts = np.array_split(order[fitting[order]], _CARRIERS_DRAWN)
    chosen = dataset.organisms.iloc[[part[len(part) // 2] for part in parts if len(part)]]
    stretches = [
        (name, stretch)
        for organism, name in zip(chosen.index, organism_names(chosen), strict=True)
        if len(stretch := hit_plots.richest_stretch(proteins(organism), hit.families))
    ]
    if not stretches:
        return []
    caption = (
        "Gene order in carriers from across the tree: the stretch with the most of these "
        "families. A gap is a gene that was not loaded."
    )
    figure = hit_plots.neighbourhoods(hit, stretches, dataset.labels)
    return [Picture(f"{hit.key}-genes", caption, figure)]
