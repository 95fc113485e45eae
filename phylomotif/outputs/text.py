"""Names and numbers as readers see them, in the terminal, the report and its figures."""

import re
from typing import TYPE_CHECKING

# Every command imports this module, and pandas is slow to import.
if TYPE_CHECKING:
    import pandas as pd

#: The control characters but for tab and newline, the marks that change the direction of writing,
#: and the two code points that are no characters.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out control characters, which terminals would obey and XML forbids, as escape codes."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def organism_names(organisms: "pd.DataFrame") -> list[str]:
    """Return each organism's name with spaces for its underscores, or its id if it has no name."""
    names = (name.replace("_", " ") if isinstance(name, str) else "" for name in organisms["name"])
    return [name or str(organism) for organism, name in zip(organisms.index, names, strict=True)]


def format_p_values(table: "pd.DataFrame", replicates: int | None) -> "pd.DataFrame":
    """Return the table with its adjusted p-values as text, and "≤" before one that is only a bound.

    If none of the `replicates` null traits reached a result's statistic, its adjusted p is
    1 / (replicates + 1), and more replicates might give a smaller one. The row's `p_across_traits`
    then gets the sign too. If `replicates` is None, the table is returned as it is.
    """
    if replicates is None or "p_adjusted" not in table:
        return table
    is_bound = table["p_adjusted"] * (replicates + 1) < 1 + 1e-6  # The excess allows for rounding.
    signs = ["≤" if bound else "" for bound in is_bound]
    shown = table.copy()
    for name in table.filter(["p_adjusted", "p_across_traits"]):
        shown[name] = [f"{sign}{p:.3g}" for sign, p in zip(signs, table[name], strict=True)]
    return shown


def merge_identical_profiles(modules: "pd.DataFrame") -> "pd.DataFrame":
    """Merge the rows of single families that have the same profile, since no test tells them apart.

    Such rows have the same value in the column `profile`. The first of them stays, and its `genes`
    become those of all, as in "motA = motB". A row with a blank `profile` stays as it is.
    """
    if "profile" not in modules or modules.empty:
        return modules
    groups = modules["profile"].astype(object).where(modules["profile"] != "", modules["rank"])
    genes = modules["genes"].groupby(groups, sort=False).agg(" = ".join)
    return modules[~groups.duplicated()].assign(genes=genes.to_numpy())
