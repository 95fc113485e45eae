"""The report's chapter on a run of `replacements`."""

from dataclasses import replace

from phylomotif.api.common.report_context import MAX_ROWS, ReportContext, object_column
from phylomotif.api.pairs.report import TREE_METHOD
from phylomotif.api.replacements.wording import GAP_NOTE
from phylomotif.association.options import FDR_LEVEL
from phylomotif.outputs.chapters import Chapter, FamiliesCell

_COLUMNS = ["rank", "group", "a", "b", "partner", "score", "q_value", "only_a", "only_b", "both"]
_COLUMNS += ["neither", "gaps", "candidates"]
_NOTE = (
    "One of a and b tends to be lost where the other is gained, and the partner needs one of them. "
    f"Pairs of one group are two systems that replace each other. {GAP_NOTE} The candidates are "
    "families that may be that gene."
)
_METHOD = "Significant pairs with a negative score were taken as replacements."


def chapter(context: ReportContext) -> Chapter:
    """Return the run's answer, methods and table.

    The answer names the best pair of each of the first three groups that are significant.
    """
    table, start = context.stored.head(MAX_ROWS), context.start_chapter("Replacements")
    answer = context.count_sentence("pairs that stand in for each other")
    if len(table) and table["q_value"].min() <= FDR_LEVEL:
        best = table[table["q_value"] <= FDR_LEVEL].drop_duplicates("group").head(3)
        answer += f" The best are {'; '.join(best['gene_a'] + ' or ' + best['gene_b'])}."
    table = table.filter(_COLUMNS)
    for name in table.filter(["a", "b", "partner", "candidates"]).columns:
        ids = map(context.split_family_ids, table[name].fillna(""))
        table[name] = object_column(list(map(FamiliesCell, ids)))
    methods = [*start.methods, TREE_METHOD, _METHOD]
    listing = context.ranked_listing("Replacements", _NOTE, table)
    return replace(start, answer=[[answer]], methods=methods, listings=[listing])
