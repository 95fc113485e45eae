"""Choosing an edge threshold from families that are known to serve a trait.

This follows Schmidt et al. (2011). `api/sweep/run.py` finds the modules at each threshold, and this
file compares them.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

#: The edge scores that Schmidt et al. (2011) try: 999, and then 950 down to 500 in steps of 50.
EDGE_THRESHOLDS = (999, *range(950, 499, -50))
#: The modules that were found at one threshold, each as the ids of its families.
Modules = Collection[Collection[str]]


def compare_thresholds(
    modules: Mapping[int, Modules], known_families: Collection[str], min_share: float = 0.75
) -> pd.DataFrame:
    """Return a table with a row for each threshold, highest first.

    `modules` maps each threshold to its modules, given as family ids. Modules of one family do not
    depend on the edges, and are not counted.

    The column `chosen` marks the first threshold whose modules hold `min_share` of the
    `known_families`, if any does. The default share is the paper's. `change` is the rise in the
    number of families since the row before, and `largest_change` marks the first row with the
    largest rise or fall. It marks none if the number never changes.
    """
    rows = []
    for threshold in sorted(modules, reverse=True):
        linked = [module for module in modules[threshold] if len(module) > 1]
        families = {family for module in linked for family in module}
        rows.append((threshold, len(linked), len(families), len(families & set(known_families))))
    table = pd.DataFrame(rows, columns=["min_score", "modules", "families", "known"])
    table["known_share"] = table["known"] / len(set(known_families))
    table["change"] = np.diff(table["families"], prepend=table["families"][0])
    has_enough = table["known_share"] >= min_share
    table["chosen"] = has_enough & (table.index == has_enough.argmax())
    change = table["change"].abs()
    table["largest_change"] = (change > 0) & (table.index == change.argmax())
    return table
