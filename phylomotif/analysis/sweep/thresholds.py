"""Choosing an edge threshold from a list of known families, as Schmidt et al. (2011) do."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

THRESHOLDS = (999, *range(950, 499, -50))


def compare_thresholds(
    modules: Mapping[int, Collection[Collection[str]]], known: Collection[str], share: float = 0.75
) -> pd.DataFrame:
    """One row for each threshold of `modules`, highest first.

    Modules of one family do not depend on the edges, and are not counted. `chosen` marks the
    first threshold whose modules hold `share` of the `known` families. `largest_change` marks the
    first whose number of families differs most from that of the threshold before it.
    """
    rows = []
    for threshold in sorted(modules, reverse=True):
        linked = [module for module in modules[threshold] if len(module) > 1]
        families = {family for module in linked for family in module}
        rows.append((threshold, len(linked), len(families), len(families.intersection(known))))
    table = pd.DataFrame(rows, columns=["min_score", "modules", "families", "known"])
    table["known_share"] = table["known"] / len(set(known))
    table["change"] = np.diff(table["families"], prepend=table["families"][0])
    change, enough = table["change"].abs(), table["known_share"] >= share
    table["chosen"] = enough & (table.index == enough.argmax())
    table["largest_change"] = (change > 0) & (table.index == change.argmax())
    return table
