"""The sentences with which the report answers for a run of `modules`.

A sentence is a list of pieces of text and of `Hit` objects, which the report shows as links.
"""

from typing import NamedTuple

from phylomotif.api.common.report_context import ReportContext
from phylomotif.api.common.trait_report import Row, p_value_text
from phylomotif.outputs.chapters import Sentence
from phylomotif.outputs.hits import Hit

#: The answer names up to three systems and three near misses, so that it stays a few lines long.
_MAX_NAMED = 3
#: Beside significant results, a near miss is named only if its adjusted p is at most
#: `_MAX_NEAR_MISS_P`, which is twice the usual level, and if there are fewer than `_MANY_RESULTS`
#: such results. Otherwise it is left to its table.
_MAX_NEAR_MISS_P, _MANY_RESULTS = 0.1, 10


class NearMiss(NamedTuple):
    """A near miss, with its `row` as `format_p_values` formats it and its p-value as a number.

    `see_also` names the significant results that share a family with it, and may be empty.
    """

    hit: Hit
    row: Row
    p_adjusted: float
    see_also: str


def best_results(context: ReportContext, hits: list[Hit], total: int, best_row: Row) -> Sentence:
    """Describe the strongest of `total` results, and name the next ones.

    `hits` are the stored results, best first. `best_row` is the row of the strongest system from
    `format_p_values`. It is empty under the paper's test, whose results are modules.
    """
    best = hits[0]
    opening = f"The one {best.kind} that goes with the trait is "
    if total > 1:
        opening = f"{total:,} {best.kind}s go with the trait. The strongest is "
    sentence = [opening, *_link(best)]
    # A name of the form "function: genes" already says what the system does.
    description = best_row.get("description")
    if description and ": " not in best.name and description not in best.name:
        sentence.append(f" ({description})")
    significance = f"; adjusted {p_value_text(best_row)}" if best_row else ""
    sentence.append(f". The {best.kind} itself is " if best.is_absent else ", which is ")
    sentence.append(f"{_carrier_counts(context, best)}{significance}.")
    # A carrier is expected to be positive, or negative if the trait goes with the result's absence.
    has_expected_label = context.dataset.traits[0].positive ^ best.is_absent
    if count := int((best.unlinked & has_expected_label).sum()):
        side = "negatives" if best.is_absent else "positives"
        genes = "All or most of its genes" if best.kind == "system" else "Its genes"
        sentence.append(f" {genes} are present, but not linked, in {count:,} more of the {side}.")
    for i, hit in enumerate(hits[1:_MAX_NAMED]):
        sentence += ["; then " if i else " Next is ", *_link(hit)]
    return [*sentence, "."] if len(hits) > 1 else sentence


def nearest_misses(context: ReportContext, misses: list[NearMiss], n_hits: int) -> list[Sentence]:
    """Return a list with one sentence on the best near misses, or an empty list if none is named.

    `n_hits` is the number of significant results. If it is 0, any adjusted p below 1 is good
    enough. A near miss that shares a family with a significant result is never named.
    """
    sentence: list[str | Hit] = []
    for hit, row, p, _ in [miss for miss in misses if not miss.see_also][:_MAX_NAMED]:
        if (p <= _MAX_NEAR_MISS_P and n_hits < _MANY_RESULTS) or (n_hits == 0 and p < 1):
            opening = "; " if sentence else "Nearest misses, which are NOT significant: "
            sentence += [opening, *_link(hit)]
            is_whole_system = len(hit.families) == len(context.split_family_ids(row["families"]))
            candidate = "" if is_whole_system else f"its best candidate, {row['genes']}, is "
            sentence.append(f" ({candidate}{_carrier_counts(context, hit)}; {p_value_text(row)})")
    return [[*sentence, "."]] if sentence else []


def _link(hit: Hit) -> list[str | Hit]:
    return ["the absence of ", hit] if hit.is_absent else [hit]


def _carrier_counts(context: ReportContext, hit: Hit) -> str:
    sides = (context.dataset.traits[0].positive, ~context.dataset.traits[0].positive)
    positives, negatives = (f"{(hit.carriers & side).sum():,} of {side.sum():,}" for side in sides)
    counts = f"in {positives} positives and {negatives} negatives"
    return f"present {counts}" if hit.is_absent else counts
