"""The report's chapter on a run of `modules`."""

from dataclasses import replace

import pandas as pd

from phylomotif.api.common.reporting import MOST_ROWS, Subject, cells, p_text, why_nothing
from phylomotif.api.modules import system_figures
from phylomotif.api.modules.hits import best_hits, near_hits
from phylomotif.api.modules.methods import paper_methods, tree_test_methods
from phylomotif.api.modules.storage import systems
from phylomotif.cypher import results
from phylomotif.data.names import Term
from phylomotif.outputs import hit_plots
from phylomotif.outputs.chapters import Chapter, Families, Listing, Sentence
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import one_row_each, with_bounds

_COUNTS = ["direction", "positives", "negatives", "gains", "p_adjusted", "p_across_traits"]
#: The answer names so many systems and near misses. Beside findings, a near miss needs this p,
#: and beside so many it is left to its table.
_MOST_TOLD, _NEAR, _MANY = 3, 0.1, 10


def chapter(subject: Subject) -> Chapter:
    run, (trait,) = subject.run, subject.dataset.traits
    outlined, found = (
        subject.outline("Systems" if run.has_significance else "Modules"),
        systems(subject.study.db, run),
    )
    near = pd.DataFrame(run.facts.get("near_misses", []))
    hits, misses = best_hits(subject, found, MOST_ROWS), near_hits(subject, near)
    sides = (
        f"Positives and negatives count the carriers among {trait.positive.sum():,} organisms with "
        f"the trait and {(~trait.positive).sum():,} without."
    )
    if run.has_significance:
        sides += (
            " The direction says whether the trait goes with the genes' presence or their absence; "
            "the counts are of carriers either way."
        )
    if trait.kind == "numeric":
        sides += f" The numbers themselves were tested; positives are those from {trait.split} up."
    elsewhere = _significant_elsewhere(subject, hits, misses)
    misses = [
        replace(miss, verdict=f"{miss.verdict} It shares a gene with the significant {titles}.")
        if titles
        else miss
        for miss, titles in zip(misses, elsewhere, strict=True)
    ]
    drawn = (hits or misses)[: subject.draw]
    return replace(
        outlined,
        answer=[
            _answer(subject, found, hits),
            *_nearest(subject, near, misses, elsewhere, len(hits)),
        ],
        methods=outlined.methods
        + (tree_test_methods(subject) if run.has_significance else paper_methods(subject)),
        listings=[
            _systems(subject, found, hits, sides),
            _near_misses(subject, near, misses, elsewhere, is_folded=bool(hits)),
            _modules(subject, hits, sides),
        ],
        pictures=_against_null(subject),
        tree=subject.tree,
        hits=hits + misses,
        portraits=system_figures.of(subject, drawn),
    )


def _answer(subject: Subject, found: pd.DataFrame, hits: list[Hit]) -> Sentence:
    run = subject.run
    if not hits:
        return ["No module was stored (--top)." if run.found else why_nothing(run)]
    best, total = hits[0], found.attrs["found"] or len(found) or run.found
    first = with_bounds(found.head(1), subject.replicates).to_dict("records")
    about = "".join(f" ({row['description']})" for row in first if row.get("description"))
    sure = "".join(f"; adjusted {p_text(row)}" for row in first)
    told: list[str | Hit] = [
        f"{total:,} {best.kind}s go with the trait. The strongest is "
        if total > 1
        else f"The one {best.kind} that goes with the trait is ",
        *_named(best),
        about * (": " not in best.name),
        f". The {best.kind} itself is " if best.is_absent else ", which is ",
        f"{_counted(subject, best)}{sure}.",
    ]
    expected = subject.dataset.traits[0].positive ^ best.is_absent
    if apart := int((best.apart & expected).sum()):
        side = "negatives" if best.is_absent else "positives"
        genes = "All or most of its genes" if best.kind == "system" else "Its genes"
        told.append(f" {genes} are present, but not linked, in {apart:,} more of the {side}.")
    for i, hit in enumerate(hits[1:_MOST_TOLD]):
        told += ["; then " if i else " Next is ", *_named(hit)]
    return [*told, "." * (len(hits) > 1)]


def _significant_elsewhere(subject: Subject, hits: list[Hit], misses: list[Hit]) -> list[str]:
    """For each near miss, the significant results of the same answer that have one of its families.

    A gene that fails by itself can still be a route, which is tested given the other routes.
    """
    results_of = [(hit.title, set(hit.families)) for hit in hits]
    for run in subject.siblings if misses else ():
        for label in ("Route", "System"):
            for row in results.nodes(subject.study.db, run.id, label).to_dict("records"):
                equivalents = row.get("equivalents", ())
                terms = [Term.from_signed_id(text, subject.dataset.labels) for text in equivalents]
                families = {*row["families"], *(term.family for term in terms)}
                results_of.append((f"{label.lower()} {row['rank']}", families))
    return [
        ", ".join(title for title, families in results_of if not families.isdisjoint(miss.families))
        for miss in misses
    ]


def _nearest(
    subject: Subject, near: pd.DataFrame, misses: list[Hit], elsewhere: list[str], found: int
) -> list[Sentence]:
    """The more was `found`, the less a near miss deserves a place in the answer."""
    rows, told = with_bounds(near, subject.replicates).to_dict("records"), list[str | Hit]()
    for i in [i for i, titles in enumerate(elsewhere) if not titles][:_MOST_TOLD]:
        p, miss = near["p_adjusted"][i], misses[i]
        if (p <= _NEAR and found < _MANY) or (not found and p < 1):
            told += ["; " if told else "Nearest misses, which are NOT significant: ", *_named(miss)]
            is_whole = len(miss.families) == len(subject.ids(rows[i]["families"]))
            candidate = "" if is_whole else f"its best candidate, {rows[i]['genes']}, is "
            told.append(f" ({candidate}{_counted(subject, miss)}; {p_text(rows[i])})")
    return [[*told, "."]] if told else []


def _named(hit: Hit) -> Sentence:
    return ["the absence of " * hit.is_absent, hit]


def _counted(subject: Subject, hit: Hit) -> str:
    positive = subject.dataset.traits[0].positive
    sides = [f"{(hit.carriers & side).sum():,} of {side.sum():,}" for side in (positive, ~positive)]
    return f"{'present ' * hit.is_absent}in {sides[0]} positives and {sides[1]} negatives"


def _systems(subject: Subject, found: pd.DataFrame, hits: list[Hit], sides: str) -> Listing:
    note = (
        f"A system is the families that come and go together. {sides} Gains are independent "
        "origins of the genes."
    )
    if any(hit.apart.any() for hit in hits):
        note += " A genome that has the genes, but not the links between them, is no carrier."
    if (total := found.attrs["found"]) is None:
        note += " Only the systems of the stored modules are listed."
    elif total > min(len(found), MOST_ROWS):
        note += (
            f" These are the best {min(len(found), MOST_ROWS):,} of {total:,}; --top stores more."
        )
    table = found.head(MOST_ROWS).assign(system=cells(hits if len(found) else []))
    table = table.rename(columns={"families": "ids", "size": "families"})
    columns = ["rank", "system", "description", "families", *_COUNTS]
    return subject.listing("Systems", note, table.filter(columns), label="System")


def _near_misses(
    subject: Subject,
    near: pd.DataFrame,
    misses: list[Hit],
    elsewhere: list[str],
    *,
    is_folded: bool,
) -> Listing:
    note = (
        "These are NOT significant by themselves: they are leads. Each is the best candidate of "
        "its system that did not pass. The q value is the share of false leads to expect down to "
        "that candidate."
    )
    if any(elsewhere):
        note += (
            " Some have a gene of a significant result, which “see also” names. A route is tested "
            "among the organisms that have no other route, where a rare cause stands out better."
        )
    table = near.assign(
        system=cells(misses),
        members=cells([Families(miss.families) for miss in misses]),
        see_also=elsewhere,
    )
    table = table.filter(["system", "description", "members", *_COUNTS, "q_value", "see_also"])
    listing = subject.listing("Near misses", note, table.rename(columns={"members": "families"}))
    return replace(listing, passing=0, address=None, is_folded=is_folded)


def _modules(subject: Subject, hits: list[Hit], sides: str) -> Listing:
    run, stored = subject.run, subject.stored.head(MOST_ROWS)
    note = f"Single families, and sets that are linked to each other in their carriers. {sides}"
    if len(stored) < run.found:
        note += f" These are the best {len(stored):,} of {run.found:,}; --out writes all."
    table = one_row_each(stored)
    if len(table) < len(stored):
        note += " Where a row of size 1 has several families, their profiles are identical."
        alike = stored.groupby("profile")["families"].sum()
        rows = zip(table["profile"], table["families"], strict=True)
        table["families"] = cells([alike[profile] if profile else own for profile, own in rows])
    table = table.assign(families=cells(list(map(Families, table["families"]))))
    if run.has_significance:
        by_rank = {hit.rank: hit for hit in hits}
        table["system"] = cells([by_rank.get(rank) for rank in table.get("system", ())])
        columns = ["rank", "families", "size", "system", *_COUNTS, "effect", "statistic"]
    else:
        table["module"] = cells(hits)
        columns = ["rank", "module", "size", *_COUNTS, "p_value"]
    listing = subject.listing("Modules", note, table.filter(columns))
    return replace(listing, is_folded=run.has_significance)


def _against_null(subject: Subject) -> list[Picture]:
    facts = subject.run.facts
    if not facts.get("null_maxima"):
        return []
    observed = list(subject.stored.get("statistic", []))
    caption = (
        "The stored modules, against what the same search finds for traits that were simulated on "
        "the tree and have no cause."
    )
    figure = hit_plots.against_null(facts["null_maxima"], observed, facts["level"])
    return [Picture(f"{subject.run.id}-null", caption, figure)]
