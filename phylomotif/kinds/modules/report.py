"""The report's chapter on a run of `modules`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from phylomotif.arguments import as_flags
from phylomotif.cypher import reads
from phylomotif.cypher.runs import Run
from phylomotif.data.tree import Tree
from phylomotif.kinds.modules.hits import best_hits, tree_to_show
from phylomotif.kinds.modules.storage import systems
from phylomotif.kinds.reporting import best_results, listing, outline
from phylomotif.notices import track
from phylomotif.outputs import hit_plots
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.report import Chapter, Listing, Picture, Portrait
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_CARRIERS_DRAWN = 4


def chapter(study: Study, run: Run, dataset: StoredDataset, draw: int) -> Chapter:
    (trait,), facts, modules = dataset.traits, run.facts, best_results(study, run, dataset)
    outlined = outline(study, run, dataset, f"Modules for the trait “{trait.title}”")
    tree_name, tree = tree_to_show(study, run, dataset)
    found = systems(study.db, run)
    found["function of the first family"] = [
        dataset.families.loc[own[0], "name"] for own in found["families"]
    ]
    positives, negatives = int(trait.positive.sum()), int((~trait.positive).sum())
    carriers = (
        "Positives and negatives count carriers with and without the trait, "
        f"of {positives:,} and {negatives:,}. The direction says "
        "whether the trait goes with their presence or their absence."
    )
    if trait.kind == "numeric":
        carriers += (
            f" The numbers themselves were tested; positives are those from {trait.split} up."
        )
    total = found.attrs["found"]
    unlisted = " Only the systems of the stored modules are listed." if total is None else ""
    counts = [
        "direction",
        "size",
        "positives",
        "negatives",
        "gains",
        "p_adjusted",
        "p_across_traits",
    ]
    listings = [
        listing(
            study,
            run,
            "Systems",
            f"Overlapping modules, gathered; size counts families. {carriers} Gains are "
            "independent origins on the tree. P adjusted accounts for descent and for the "
            f"search. The best {min(draw, len(found))} are drawn below.{unlisted}",
            found,
            ["rank", "name", "function of the first family", "modules", *counts],
            total or 0,
        ),
        listing(
            study,
            run,
            "Modules",
            f"Families that are linked to each other in their carriers. {carriers} P value is "
            "the uncorrected hypergeometric one.",
            modules,
            ["rank", "genes", "system", *counts, "q_value", "effect", "statistic", "p_value"],
            run.found,
        ),
    ]
    if near := facts.get("near_misses"):
        note = "These are NOT significant. They are the best candidates that did not pass."
        listings.append(
            Listing("Near misses", note, pd.DataFrame(near).filter(["genes", *counts, "q_value"]))
        )
    pictures = []
    if facts.get("null_maxima"):
        figure = hit_plots.against_null(
            facts["null_maxima"], list(modules.get("statistic", [])), facts["level"]
        )
        caption = (
            "The stored modules, against what the same search finds for traits that were "
            "simulated on the tree and have no cause."
        )
        pictures.append(Picture(f"{run.id}-null", caption, figure))
    proteins = cache(partial(reads.proteins, study.db))
    hits = best_hits(study, run, dataset, draw)
    lack = "the absence of " if hits and hits[0].is_absent else ""
    best = f" The best {hits[0].kind} is {lack}“{hits[0].name}”." if hits else ""
    return replace(
        outlined,
        summary=outlined.summary + best,
        cautions=outlined.cautions + _cautions(run),
        listings=listings,
        pictures=pictures,
        portraits=[
            _portrait(run, hit, tree, tree_name, dataset, proteins)
            for hit in track(hits, "Drawing", len(hits))
        ],
    )


def _cautions(run: Run) -> list[str]:
    facts = run.facts
    cautions = {
        as_flags(f"No modules: {facts.get('empty')}"): facts.get("empty"),
        "The trait changed too few times on the tree for any test to tell cause from descent.": (
            facts.get("too_few_changes")
        ),
        "The trait tracks gene count, so results may reflect genome size or quality.": (
            facts.get("gene_count_p", 1) <= 0.05
        ),
        "Some neighbourhoods were too dense to search in full; the parameters below name them.": (
            facts.get("narrowed")
        ),
    }
    return [text for text, applies in cautions.items() if applies]


def _portrait(
    run: Run,
    hit: Hit,
    tree: Tree,
    tree_name: str,
    dataset: StoredDataset,
    proteins: Callable[[str], pd.DataFrame],
) -> Portrait:
    stem, trait = f"{run.id}-{hit.kind}-{hit.rank}", dataset.traits[0].positive
    cut = len(hit.families) > hit_plots.MOST_FAMILIES
    first = f" The first {hit_plots.MOST_FAMILIES} families are drawn." if cut else ""
    pictures = [
        Picture(
            f"{stem}-presence",
            f"Each column is an organism, ordered by the tree “{tree_name}”.{first}",
            hit_plots.presence(hit, dataset, tree),
        )
    ]
    if not hit.edges.empty:
        caption = (
            "Links between the families. A line widens with the "
            f"{'negatives' if hit.is_absent else 'positives'} that have it, up to "
            f"{hit.edges['organisms'].max():,}.{first}"
        )
        pictures.append(Picture(f"{stem}-network", caption, hit_plots.network(hit)))
    stretches = [
        (name, stretch)
        for organism, name in _spread_carriers(hit, tree, dataset)
        if len(stretch := hit_plots.richest_stretch(proteins(organism), hit.families))
    ]
    if stretches:
        caption = (
            "Gene order in carriers from across the tree: the stretch with the most of these "
            "families (blue). A gap is a gene that was not loaded."
        )
        figure = hit_plots.neighbourhoods(hit, stretches, dataset.labels)
        pictures.append(Picture(f"{stem}-genes", caption, figure))
    families = dataset.families.loc[hit.families].rename_axis("family").reset_index()
    return Portrait(
        title=f"{hit.kind.capitalize()} {hit.rank} – {hit.name}{' (absent)' * hit.is_absent}",
        summary=f"Carried by {(hit.carriers & trait).sum():,} of {trait.sum():,} organisms with "
        f"the trait and {(hit.carriers & ~trait).sum():,} of {(~trait).sum():,} without it.",
        families=families.dropna(axis=1, how="all").assign(
            positives=hit.present[:, trait].sum(axis=1),
            negatives=hit.present[:, ~trait].sum(axis=1),
        ),
        pictures=pictures,
    )


def _spread_carriers(hit: Hit, tree: Tree, dataset: StoredDataset) -> list[tuple[str, str]]:
    """The ids and names of a few carriers on the expected side, evenly spaced along the tree."""
    order = tree.tip_order()
    parts = np.array_split(
        order[(hit.carriers & (dataset.traits[0].positive ^ hit.is_absent))[order]], _CARRIERS_DRAWN
    )
    chosen = dataset.organisms["name"].iloc[[part[len(part) // 2] for part in parts if len(part)]]
    return [(str(o), name if isinstance(name, str) else str(o)) for o, name in chosen.items()]
