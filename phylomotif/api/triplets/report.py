"""The report's chapter on a run of `triplets`."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from phylomotif.analysis.triplets.table import COUNTS, breaking_cells
from phylomotif.api.common.reporting import LEVEL, MOST_ROWS, Subject, cells
from phylomotif.cypher import results
from phylomotif.outputs.chapters import Chapter, Families, Marked

_NOTE = (
    "A rule names c, then a, then b; each column has all families with that profile. The eight "
    "counts are organisms by presence of a, b and c: n101 has a and c but not b. Shaded counts "
    "break the rule as it is worded: “c if …” allows c without the condition, and “c only if …” "
    "allows the condition without c."
)


def chapter(subject: Subject) -> Chapter:
    run, outlined = subject.run, subject.outline("Logic triplets")
    table, told = subject.stored.head(MOST_ROWS), subject.significance("rules among three families")
    if run.has_significance:
        note = " The q value is the expected share of false rules. Variants fit in near-copies."
        columns = ["rank", "rule", "kind", *"cab", "q_value", *COUNTS, "variants"]
        method = (
            "Logic relations among three families (Cui et al. 2011) were scored by the partial "
            "correlations of their contrasts, and judged at a false discovery rate of 0.05 that "
            f"was estimated from {run.parameters['replicates']} searches with decoy families "
            f"simulated on the tree (seed {run.seed})."
        )
        if len(table) and table["q_value"].iloc[0] <= LEVEL:
            told += f" The best is “{table['rule'].iloc[0]}”."
    else:
        note = " Delta u is what the rule explains of c beyond a or b alone."
        columns = ["rank", "rule", *"cab", "delta_u", "holds", *COUNTS]
        method = (
            "Logic relations among three families were ranked by their "
            f"{'raw' if run.parameters['raw'] else 'balanced'} ΔU (Cui et al. 2011)."
        )
    table = _with_cells(subject, table) if len(table) else table
    return replace(
        outlined,
        answer=[[told]],
        methods=[*outlined.methods, method],
        listings=[subject.ranked_listing("Triplets", _NOTE + note, table.filter(columns))],
    )


def _with_cells(subject: Subject, table: pd.DataFrame) -> pd.DataFrame:
    members = defaultdict[tuple[int, str], list[str]](list)
    for rank, role, family in sorted(results.triplet_roles(subject.study.db, subject.run.id)):
        members[rank, role].append(family)
    columns = {}
    for role in "abc":
        rows = zip(table["rank"], table[role], strict=True)
        columns[role] = cells([Families(dict.fromkeys([f, *members[r, role]])) for r, f in rows])
    # Under the paper's test, and in format 1, a rule reads "iff" whichever direction holds.
    is_qualified = subject.run.has_significance and subject.run.format > 1
    claims = np.where(is_qualified, table["holds"].to_numpy(object), "iff")
    breaking = breaking_cells(table["type"].to_numpy(int), claims)
    for name, breaks in zip(COUNTS, breaking.T, strict=True):
        counts = zip(table[name], breaks, strict=True)
        columns[name] = cells([Marked(n) if n and is_broken else n for n, is_broken in counts])
    lists = table.filter(like="_variants").to_numpy().tolist()
    others = [dict.fromkeys(f for text in row for f in subject.ids(text)) for row in lists]
    return table.assign(**columns, variants=cells(list(map(Families, others))))
