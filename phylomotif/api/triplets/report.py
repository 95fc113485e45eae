"""The report's chapter on a run of `triplets`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets.table import COUNT_COLUMNS, COUNTS_NOTE, breaking_states
from phylomotif.api.common.report_context import MAX_ROWS, ReportContext, object_column
from phylomotif.association.options import FDR_LEVEL
from phylomotif.cypher import results
from phylomotif.outputs.chapters import Chapter, FamiliesCell, HighlightedCount

_NOTE = (
    f"{COUNTS_NOTE} The columns c, a and b have all families with that profile. Shaded counts "
    "break the rule as it is worded: “c if …” allows c without the condition, and “c only if …” "
    "allows the condition without c."
)


def chapter(context: ReportContext) -> Chapter:
    """Return the run's answer, its methods, and its table of rules."""
    run, start = context.run, context.start_chapter("Logic triplets")
    table = context.stored.head(MAX_ROWS)
    answer = context.count_sentence("rules among three families")
    subject = "Logic relations among three families"
    if run.used_tree_test:
        note = "The q value is the expected share of false rules. Variants fit the rule too."
        columns = ["rank", "rule", "kind", "c", "a", "b", "q_value", *COUNT_COLUMNS, "variants"]
        method = (
            f"{subject} (Cui et al. 2011) were scored by the partial "
            "correlations of their contrasts, and judged at a false discovery rate of 0.05 that "
            f"was estimated from {run.parameters['replicates']} searches with decoy families "
            f"simulated on the tree (seed {run.seed})."
        )
        if len(table) and table["q_value"].iloc[0] <= FDR_LEVEL:
            answer += f" The best is “{table['rule'].iloc[0]}”."
    else:
        note = "Delta u is what the rule explains of c beyond a or b alone."
        columns = ["rank", "rule", "c", "a", "b", "delta_u", "holds", *COUNT_COLUMNS]
        score = "raw ΔU" if run.parameters["raw"] else "balanced ΔU"
        method = f"{subject} were ranked by their {score} (Cui et al. 2011)."
    table = _for_display(context, table) if len(table) else table
    listing = context.ranked_listing("Triplets", f"{_NOTE} {note}", table.filter(columns))
    return replace(start, answer=[[answer]], methods=[*start.methods, method], listings=[listing])


def _for_display(context: ReportContext, table: pd.DataFrame) -> pd.DataFrame:
    """List all families in each role and in `variants`, and mark the counts that break a rule."""
    members = defaultdict[tuple[int, str], list[str]](list)
    for rank, role, family in sorted(results.triplet_roles(context.study.db, context.run.id)):
        members[rank, role].append(family)
    columns = {}
    for role in "abc":
        # The family that names the profile comes first.
        rows = zip(table["rank"], table[role], strict=True)
        families = [dict.fromkeys([first, *members[rank, role]]) for rank, first in rows]
        columns[role] = object_column(list(map(FamiliesCell, families)))
    # Under the paper's test, a rule reads "iff" whichever direction holds. So does any rule that
    # was stored in the first format of the graph.
    is_qualified = context.run.used_tree_test and context.run.format > 1
    claims = np.where(is_qualified, table["holds"].to_numpy(object), "iff")
    is_breaking = breaking_states(table["type"].to_numpy(int), claims)
    for state, name in enumerate(COUNT_COLUMNS):
        counts = zip(table[name], is_breaking[:, state], strict=True)
        cells = [HighlightedCount(n) if n and breaks else n for n, breaks in counts]
        columns[name] = object_column(cells)
    # Only the tree test has the columns `a_variants`, `b_variants` and `c_variants`.
    variants = []
    for ids_by_role in table.filter(like="_variants").to_numpy().tolist():
        stand_ins = (family for ids in ids_by_role for family in context.split_family_ids(ids))
        variants.append(FamiliesCell(dict.fromkeys(stand_ins)))
    return table.assign(**columns, variants=object_column(variants))
