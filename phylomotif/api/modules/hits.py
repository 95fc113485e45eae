"""Making a `Hit` of each of a run's systems, modules and near misses, and drawing its figures."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from phylomotif.api.common.report_context import ReportContext, meets_all_terms
from phylomotif.api.common.trait_report import Row, p_value_text
from phylomotif.association.options import Support
from phylomotif.compute.arrays import Bits, Bools, count_bits, pack, unpack
from phylomotif.cypher import reads, results
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term
from phylomotif.outputs import hit_plots
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.presence_plot import MAX_FAMILIES_DRAWN
from phylomotif.outputs.text import format_p_values, organism_names

#: How many carriers the figure of gene order shows.
_GENOMES_IN_GENE_ORDER = 4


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


def near_miss_hit(context: ReportContext, rank: int, row: Row) -> Hit:
    """Return a near miss with the families of its system and the carriers of its best candidate.

    In the `row`, `families` are those of the best candidate, and `members` those of the whole
    system. A row without `members` is shown with the candidate's families alone.
    """
    candidate = context.split_family_ids(row["families"])
    members = context.split_family_ids(row["members"]) if "members" in row else candidate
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


def _has_most_families(present: Bools) -> Bools:
    """Given a system's families by organisms, mark the organisms that have over half of them."""
    return np.asarray(2 * present.sum(axis=0) > len(present))


def _carriers(dataset: Dataset, families: list[str], support: Support) -> Bools:
    """Mark the organisms that carry a single family, or a module under this kind of support.

    With whole support, a carrier has every link between the module's families. With partial
    support, it has every link of at least one of those families to the others.
    """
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
    """Return the linked pairs among some families, and the organisms in which each is linked.

    The table has the two family ids in its columns `a` and `b`. The array has a packed row of
    organisms for each row of the table.
    """
    if dataset.networks is None:
        return pd.DataFrame(columns=["a", "b"]), dataset.profiles.bits[:0]
    is_inside = dataset.features.index.isin(families)[dataset.networks.pairs].all(axis=1)
    ends = np.array(dataset.networks.families, object)[dataset.networks.pairs[is_inside]]
    return pd.DataFrame(ends, columns=["a", "b"]), dataset.networks.carriers[is_inside]


def _significance_text(row: Row) -> str:
    if "p_adjusted" in row:
        return f"Significant beyond descent: adjusted {p_value_text(row)}."
    return f"The hypergeometric p, which ignores descent and the search, is {row['p_value']:.2g}."


def draw_systems(context: ReportContext, hits: Sequence[Hit]) -> dict[str, list[Picture]]:
    """Return the figures of each result by its key: presence on the tree, links and gene order."""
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
    """Draw the links between a result's families, or nothing if there are none.

    Only the positives are counted or, if the trait goes with the result's absence, the negatives.
    """
    pairs, linked_in = _linked_pairs(context.dataset, hit.families)
    counts = count_bits(linked_in & pack(context.dataset.traits[0].positive ^ hit.is_absent))
    if (links := pairs.assign(organisms=counts)[counts > 0]).empty:
        return []
    counted = "negatives" if hit.is_absent else "positives"
    caption = f"Links between the families. A line widens with the {counted} that have it."
    if len(hit.families) > MAX_FAMILIES_DRAWN:
        caption += f" The first {MAX_FAMILIES_DRAWN} families are drawn."
    return [Picture(f"{hit.key}-network", caption, hit_plots.draw_network(hit, links))]


def _gene_order_figure(
    context: ReportContext, hit: Hit, read_proteins: Callable[[str], pd.DataFrame]
) -> list[Picture]:
    """Draw the order of a result's genes in a few carriers that are evenly spaced on the tree.

    The carriers are positives or, if the trait goes with the result's absence, negatives. Nothing
    is drawn if the run used no network.
    """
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
