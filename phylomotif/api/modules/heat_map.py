"""The report's heat map of systems by traits, which shows what several traits have in common."""

from collections.abc import Sequence

from phylomotif.analysis.modules.shared_systems import group_matching_systems
from phylomotif.cypher import results
from phylomotif.cypher.connection import Database
from phylomotif.outputs.chapters import Chapter
from phylomotif.outputs.heat_map import HeatMap

#: The map fits on a page with about 30 rows, but it shows at least two systems of each trait.
_USUAL_ROWS, _MIN_SYSTEMS_PER_TRAIT = 30, 2


def overview(db: Database, chapters: Sequence[Chapter]) -> HeatMap | None:
    """Return the heat map for the chapters of `modules`, if several traits and a system are there.

    A run of format 1 has its statistics on another scale, so it gets no column.
    """
    by_trait = {str(c.run.trait): c for c in chapters if c.run.used_tree_test and c.run.format > 1}
    groups = group_matching_systems(
        {t: results.nodes(db, c.run.id, "System") for t, c in by_trait.items()}
    )
    if len(by_trait) < 2 or not groups:
        return None
    top, traits = max(_USUAL_ROWS // len(by_trait), _MIN_SYSTEMS_PER_TRAIT), list(by_trait)
    shown = [group for group in groups if min(system.rank for system in group) <= top]
    shown.sort(key=lambda group: traits.index(group[0].trait))
    hits = {(t, hit.rank): hit for t, c in by_trait.items() for hit in c.hits if hit.is_significant}
    rows = []
    for group in shown:
        listed = [system for system in group if (system.trait, system.rank) in hits]
        rows.append(
            (group[0].name, {s.trait: (hits[s.trait, s.rank], s.statistic) for s in listed})
        )
    note = (
        "The statistic of each system for each trait: blue if the trait goes with its presence, "
        "and red if with its absence. Traits share a row only if their systems have nearly the "
        "same families. A blank means that the trait has no such system, though it may have some "
        "of these families in another row."
    )
    if len(shown) < len(groups):
        note += f" These are the best {top} of each trait: {len(shown):,} of {len(groups):,} rows."
    return HeatMap(traits, rows, note)
