"""The report's chapter on a run of `modules`, and its heat map of systems by traits."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from phylomotif.analysis.modules.result import ModulesFacts
from phylomotif.analysis.modules.shared_systems import group_matching_systems
from phylomotif.api.common import trait_report
from phylomotif.api.common.report_context import MAX_ROWS, ReportContext, object_column
from phylomotif.api.modules.answer import NearMiss, best_results, nearest_misses
from phylomotif.api.modules.hits import draw_systems, near_miss_hit, significant_hits
from phylomotif.api.modules.storage import read_systems
from phylomotif.association.gene_count import gene_count_caution
from phylomotif.association.wording import lineage_sentences
from phylomotif.cypher import results
from phylomotif.cypher.connection import Database
from phylomotif.data.names import Term
from phylomotif.outputs import hit_plots
from phylomotif.outputs.chapters import Chapter, FamiliesCell, Listing
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.heat_map import HeatMap
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import format_p_values, merge_identical_profiles

#: The heat map fits on a page if it has about `_USUAL_ROWS` rows, which the traits share equally.
#: It grows beyond that if a trait would have fewer than `_MIN_SYSTEMS_PER_TRAIT`.
_USUAL_ROWS, _MIN_SYSTEMS_PER_TRAIT = 30, 2

#: How many systems get figures by default, if the report is on one trait and if it is on several.
#: Drawing takes most of a report's time, and figures most of its size.
DRAWN_FOR_ONE_TRAIT, DRAWN_FOR_SEVERAL_TRAITS = 10, 3
#: The columns of evidence that the tables of systems, near misses and modules all have.
_EVIDENCE = ["direction", "positives", "negatives", "gains", "p_adjusted", "p_across_traits"]


def chapter(context: ReportContext) -> Chapter:
    """Write the answer, the tables of systems, near misses and modules, and their figures."""
    run, facts = context.run, context.run.facts_as(ModulesFacts)
    title = "Systems" if run.used_tree_test else "Modules"
    cautions = trait_report.trait_cautions(facts)
    systems, system_count = read_systems(context.study.db, run)
    if "survives_gene_count" in systems and not systems["survives_gene_count"].all():
        failing = systems["name"][~systems["survives_gene_count"]]
        cautions.append(gene_count_caution(failing.tolist()))
    long_facts = ["null_maxima", "near_misses", "lineage_associated"]
    start = context.start_chapter(title, cautions, long_facts)
    # The chapter on the trait's routes has the lineage markers and any advice, if there is one.
    has_routes_chapter = any(
        (other.kind, other.trait, other.fingerprint) == ("explain", run.trait, run.fingerprint)
        for other in context.reported_runs
    )
    if has_routes_chapter:
        facts = replace(facts, lineage_associated=())
    hits = significant_hits(context, systems, MAX_ROWS)
    misses = _near_misses(context, facts, hits)
    if hits:
        best_rows = format_p_values(systems.head(1), context.replicates).to_dict("records")
        # An old run may not know how many systems it found, and the paper's test has only modules.
        total = system_count or len(systems) or run.found
        answer = best_results(context, hits, total, best_rows[0] if best_rows else {})
    elif run.found:
        answer = ["No module was stored (--top)."]
    elif has_routes_chapter and run.used_tree_test:
        answer = ["No system is significant."]
    else:
        answer = [trait_report.why_nothing_was_found(facts)]
    methods = trait_report.tree_test_methods if run.used_tree_test else _paper_methods
    miss_hits = [miss.hit for miss in misses]
    return replace(
        start,
        answer=[
            answer,
            *nearest_misses(context, misses, len(hits)),
            *([s] for s in lineage_sentences(facts)),
        ],
        methods=start.methods + methods(context, facts),
        listings=[
            _systems_listing(context, systems, system_count, hits),
            replace(_misses_listing(context, facts, misses), is_folded=bool(hits)),
            trait_report.lineage_listing(context, facts),
            _modules_listing(context, hits),
        ],
        pictures=_null_distribution_figure(context, facts),
        tree=context.tree,
        hits=hits + miss_hits,
        hit_pictures=draw_systems(context, (hits or miss_hits)[: _number_to_draw(context)]),
    )


def _number_to_draw(context: ReportContext) -> int:
    if context.draw is not None:
        return context.draw
    traits = {run.trait for run in context.reported_runs if run.kind == context.run.kind}
    return DRAWN_FOR_SEVERAL_TRAITS if len(traits) > 1 else DRAWN_FOR_ONE_TRAIT


def _near_misses(context: ReportContext, facts: ModulesFacts, hits: list[Hit]) -> list[NearMiss]:
    """Return the near misses, each with the significant results that share a family with it."""
    if not facts.near_misses:
        return []
    significant, misses = _significant_families(context, hits), []
    rows = format_p_values(pd.DataFrame(facts.near_misses), context.replicates).to_dict("records")
    for i, row in enumerate(rows):
        hit = near_miss_hit(context, i + 1, row)
        titles = ", ".join(title for title, families in significant if families & set(hit.families))
        if titles:
            note = f"It shares a gene with the significant {titles}."
            hit = replace(hit, significance_text=f"{hit.significance_text} {note}")
        misses.append(NearMiss(hit, row, facts.near_misses[i]["p_adjusted"], titles))
    return misses


def _significant_families(context: ReportContext, hits: list[Hit]) -> list[tuple[str, set[str]]]:
    """Return the title and the families of each significant result that is reported for the trait.

    The routes and systems of the report's other runs count too, because a gene that fails by itself
    can pass as a route. A route's families here include its equivalents.
    """
    significant = [(hit.title, set(hit.families)) for hit in hits]
    names, trait = context.dataset.display_names, context.run.trait
    others = [run for run in context.reported_runs if run is not context.run and run.trait == trait]
    for run in others:
        for label in ("Route", "System"):
            for row in results.nodes(context.study.db, run.id, label).to_dict("records"):
                equivalents = [Term.from_signed_id(e, names) for e in row.get("equivalents", ())]
                families = {*row["families"], *(term.family for term in equivalents)}
                significant.append((f"{label.lower()} {row['rank']}", families))
    return significant


def _counts_note(context: ReportContext) -> str:
    """Explain the columns `positives` and `negatives`."""
    (trait,) = context.dataset.traits
    note = (
        f"Positives and negatives count the carriers among {trait.positive.sum():,} organisms with "
        f"the trait and {(~trait.positive).sum():,} without."
    )
    if context.run.used_tree_test:
        note += (
            " The direction says whether the trait goes with the genes' presence or their absence; "
            "the counts are of carriers either way."
        )
    if trait.kind == "numeric":
        split = trait.split_value
        note += f" The numbers themselves were tested; positives are those from {split} up."
    return note


def _systems_listing(
    context: ReportContext, systems: pd.DataFrame, total: int | None, hits: list[Hit]
) -> Listing:
    """Make the table of systems. `total` is how many the run found, or None if that is unknown."""
    # Without systems the `hits` are modules, which do not belong in this table.
    table = systems.head(MAX_ROWS).assign(system=object_column(hits if len(systems) else []))
    note = (
        f"A system is the families that come and go together. {_counts_note(context)} Gains are "
        "independent origins of the genes."
    )
    if any(hit.unlinked.any() for hit in hits):
        note += " A genome that has the genes, but not the links between them, is no carrier."
    if total is None:
        note += " Only the systems of the stored modules are listed."
    elif total > len(table):
        note += f" These are the best {len(table):,} of {total:,}; --top stores more."
    table = table.drop(columns="families").rename(columns={"size": "families"})
    columns = ["rank", "system", "description", "families", *_EVIDENCE]
    return context.listing("Systems", note, table.filter(columns), label="System")


def _misses_listing(context: ReportContext, facts: ModulesFacts, misses: list[NearMiss]) -> Listing:
    note = (
        "These are NOT significant by themselves: they are leads. Each is the best candidate of "
        "its system that did not pass. The q value is the share of false leads to expect down to "
        "that candidate."
    )
    if any(miss.see_also for miss in misses):
        note += (
            " Some have a gene of a significant result, which “see also” names. A route is tested "
            "among the organisms that have no other route, where a rare cause stands out better."
        )
    table = pd.DataFrame(facts.near_misses).assign(
        system=object_column([miss.hit for miss in misses]),
        families=object_column([FamiliesCell(miss.hit.families) for miss in misses]),
        see_also=[miss.see_also for miss in misses],
    )
    columns = ["system", "description", "families", *_EVIDENCE, "q_value", "see_also"]
    listing = context.listing("Near misses", note, table.filter(columns))
    return replace(listing, significant_rows=0, browser_url=None)


def _modules_listing(context: ReportContext, hits: list[Hit]) -> Listing:
    """Make the table of modules. The `hits` are systems, or under the paper's test the modules."""
    run, modules = context.run, context.stored.head(MAX_ROWS)
    note = "Single families, and sets that are linked to each other in their carriers. "
    note += _counts_note(context)
    if len(modules) < run.found:
        note += f" These are the best {len(modules):,} of {run.found:,}; --out writes all."
    table = merge_identical_profiles(modules)
    families = list(table["families"])
    if len(table) < len(modules):
        note += " Where a row of size 1 has several families, their profiles are identical."
        # Summing the lists of families joins them. The profile of a larger module is blank.
        by_profile = modules.groupby("profile")["families"].sum()
        rows = zip(table["profile"], families, strict=True)
        families = [by_profile[profile] if profile else ids for profile, ids in rows]
    table = table.assign(families=object_column(list(map(FamiliesCell, families))))
    if run.used_tree_test:
        by_rank = {hit.rank: hit for hit in hits}
        table["system"] = object_column([by_rank.get(rank) for rank in table.get("system", ())])
        columns = ["rank", "families", "size", "system", *_EVIDENCE, "effect", "statistic"]
    else:
        table["module"] = object_column(hits)
        columns = ["rank", "module", "size", *_EVIDENCE, "p_value"]
    listing = context.listing("Modules", note, table.filter(columns))
    return replace(listing, is_folded=run.used_tree_test)


def _null_distribution_figure(context: ReportContext, facts: ModulesFacts) -> list[Picture]:
    if not facts.null_maxima or facts.level is None:
        return []
    caption = (
        "The stored modules, against what the same search finds for traits that were simulated on "
        "the tree and have no cause."
    )
    statistics = list(context.stored.get("statistic", []))
    figure = hit_plots.draw_null_distribution(facts.null_maxima, statistics, facts.level)
    return [Picture(f"{context.run.id}-null", caption, figure)]


def _paper_methods(context: ReportContext, facts: ModulesFacts) -> list[str]:
    """Describe the paper's test, in a sentence for the methods section of a paper."""
    parameters = context.run.parameters
    level = parameters.get("p_value") or facts.level
    criterion = f"a hypergeometric p of {level:g} or less" if level else "the hypergeometric test"
    if (alpha := parameters.get("alpha")) is not None:
        criterion = f"at least {alpha} positive and at most {parameters['beta']} negative carriers"
    return [
        f"Modules ({trait_report.module_definition(context.run)}) were selected by {criterion}, "
        "with no correction for descent or for the search."
    ]


def overview(db: Database, chapters: Sequence[Chapter]) -> HeatMap | None:
    """Return the heat map of systems by traits, or None if there is no system or only one trait.

    Only runs of the tree test get a column. A run of format 1, which the first release stored, gets
    none, because its statistics are on another scale.
    """
    by_trait = {str(c.run.trait): c for c in chapters if c.run.used_tree_test and c.run.format > 1}
    systems = {trait: results.nodes(db, c.run.id, "System") for trait, c in by_trait.items()}
    groups = group_matching_systems(systems)
    if len(by_trait) < 2 or not groups:
        return None
    top, traits = max(_USUAL_ROWS // len(by_trait), _MIN_SYSTEMS_PER_TRAIT), list(by_trait)
    shown = [group for group in groups if min(system.rank for system in group) <= top]
    # A group's first system is its strongest, which gives the row its place and its name.
    shown.sort(key=lambda group: traits.index(group[0].trait))
    hits = {(t, hit.rank): hit for t, c in by_trait.items() for hit in c.hits if hit.is_significant}
    rows = []
    for group in shown:
        listed = [system for system in group if (system.trait, system.rank) in hits]
        cells = {s.trait: (hits[s.trait, s.rank], s.statistic) for s in listed}
        rows.append((group[0].name, cells))
    note = (
        "The statistic of each system for each trait: blue if the trait goes with its presence, "
        "and red if with its absence. Traits share a row only if their systems have nearly the "
        "same families. A blank means that the trait has no such system, though it may have some "
        "of these families in another row."
    )
    if len(shown) < len(groups):
        note += f" These are the best {top} of each trait: {len(shown):,} of {len(groups):,} rows."
    return HeatMap(traits, rows, note)
