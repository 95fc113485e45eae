"""The figures of a run's best systems: presence on the tree, links, and the order of genes."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from phylomotif.api.common.report_context import ReportContext
from phylomotif.api.modules.hits import links_within
from phylomotif.cypher import reads
from phylomotif.outputs import hit_plots
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.presence_plot import MAX_FAMILIES_DRAWN
from phylomotif.outputs.text import organism_names

_GENOMES_IN_GENE_ORDER = 4


def draw_systems(context: ReportContext, hits: Sequence[Hit]) -> dict[str, list[Picture]]:
    """Return the figures of each of these results, by its key."""
    read_proteins = cache(partial(reads.proteins, context.study.db))
    return {
        hit.key: [
            *context.presence_figures(hit, is_first=hit is hits[0]),
            *_network_figure(context, hit),
            *_gene_order_figure(context, hit, read_proteins),
        ]
        for hit in hits
    }


def _network_figure(context: ReportContext, hit: Hit) -> list[Picture]:
    """Draw the links between a result's families, or nothing if there are none."""
    if (links := links_within(hit, context.dataset)).empty:
        return []
    counted = "negatives" if hit.is_absent else "positives"
    caption = f"Links between the families. A line widens with the {counted} that have it."
    if len(hit.families) > MAX_FAMILIES_DRAWN:
        caption += f" The first {MAX_FAMILIES_DRAWN} families are drawn."
    return [Picture(f"{hit.key}-network", caption, hit_plots.draw_network(hit, links))]


def _gene_order_figure(
    context: ReportContext, hit: Hit, read_proteins: Callable[[str], pd.DataFrame]
) -> list[Picture]:
    """Draw the genes of a few carriers that have the expected label, evenly spaced on the tree."""
    dataset, tip_order = context.dataset, context.tree.order
    if dataset.networks is None:
        return []
    is_typical = hit.carriers & (dataset.traits[0].positive ^ hit.is_absent)
    sections = np.array_split(tip_order[is_typical[tip_order]], _GENOMES_IN_GENE_ORDER)
    genomes = dataset.organisms.iloc[[tips[len(tips) // 2] for tips in sections if len(tips)]]
    stretches = [
        (name, stretch)
        for organism, name in zip(genomes.index, organism_names(genomes), strict=True)
        if len(stretch := hit_plots.densest_window(read_proteins(organism), hit.families))
    ]
    if not stretches:
        return []
    caption = (
        "Gene order in carriers from across the tree: the stretch with the most of these "
        "families. A gap is a gene that was not loaded."
    )
    figure = hit_plots.draw_gene_order(hit, stretches, dataset.display_names)
    return [Picture(f"{hit.key}-genes", caption, figure)]
