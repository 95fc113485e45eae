"""The report's heat map of traits by systems."""

from collections.abc import Sequence

from phylomotif.analysis.modules.across import alike_systems
from phylomotif.cypher import results
from phylomotif.cypher.connection import Database
from phylomotif.outputs.chapters import Chapter
from phylomotif.outputs.heat_map import HeatMap

#: The map has the best systems of each trait: about so many rows, but at least two for each.
_ROWS = 30


def heat_map(db: Database, chapters: Sequence[Chapter]) -> HeatMap | None:
    """None unless several traits were tested, and one has a system.

    Runs of format 1 have their statistics on another scale, and get no column.
    """
    tested = {
        str(c.run.trait): c
        for c in chapters
        if c.run.kind == "modules" and c.run.has_significance and c.run.format > 1
    }
    tables = {trait: results.nodes(db, c.run.id, "System") for trait, c in tested.items()}
    groups = alike_systems({t: own.assign(members=own["families"]) for t, own in tables.items()})
    if len(tested) < 2 or not groups:
        return None
    best = max(_ROWS // len(tested), 2)
    shown = [group for group in groups if min(s["rank"] for s in group.values()) <= best]
    shown.sort(key=lambda group: list(tested).index(next(iter(group))))
    hits = {t: {h.rank: h for h in c.hits if h.passes} for t, c in tested.items()}
    rows = [
        (
            next(iter(group.values()))["name"],
            {
                t: (hits[t][s["rank"]], s["signed"])
                for t, s in group.items()
                if s["rank"] in hits[t]
            },
        )
        for group in shown
    ]
    note = (
        "The statistic of each system for each trait: blue if the trait goes with its presence, "
        "and red if with its absence. Traits share a row only if their systems have nearly the "
        "same families. A blank means that the trait has no such system, though it may have some "
        "of these families in another row."
    )
    if len(shown) < len(groups):
        note += f" These are the best {best} of each trait: {len(shown):,} of {len(groups):,} rows."
    return HeatMap(list(tested), rows, note)
