"""The report's chapter on a run of `replacements`."""

from dataclasses import replace

from phylomotif.api.common.reporting import LEVEL, MOST_ROWS, Subject, cells
from phylomotif.api.pairs.report import TREE_METHOD
from phylomotif.outputs.chapters import Chapter, Families

_COLUMNS = ["rank", "group", "a", "b", "partner", "score", "q_value", "only_a", "only_b", "both"]
_COLUMNS += ["neither", "gaps", "candidates"]
_NOTE = (
    "One of a and b tends to go where the other comes, and the partner needs one of them. Pairs of "
    "one group are two systems that replace each other. Gaps have the partner but neither a nor b, "
    "and the candidates may do the job there."
)
_METHOD = "Significant pairs with a negative score were taken as replacements."


def chapter(subject: Subject) -> Chapter:
    table, outlined = subject.stored.head(MOST_ROWS), subject.outline("Replacements")
    told = subject.significance("pairs that stand in for each other")
    if len(table) and len(best := table[table["q_value"] <= LEVEL].drop_duplicates("group")[:3]):
        told += f" The best are {'; '.join(best['gene_a'] + ' or ' + best['gene_b'])}."
    families = {
        name: cells([Families(subject.ids(text)) for text in column.fillna("")])
        for name, column in table.filter(["a", "b", "partner", "candidates"]).items()
    }
    table = table.assign(**{str(name): own for name, own in families.items()}).filter(_COLUMNS)
    return replace(
        outlined,
        answer=[[told]],
        methods=[*outlined.methods, TREE_METHOD, _METHOD],
        listings=[subject.ranked_listing("Replacements", _NOTE, table)],
    )
