"""Names and numbers as readers see them, in the terminal, the report and its figures."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out the control characters, which a terminal would obey and XML cannot hold."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def organism_names(organisms: "pd.DataFrame") -> list[str]:
    """Each organism's name with spaces for its underscores, or else its id."""
    return [
        name.replace("_", " ") if isinstance(name, str) and name else str(organism)
        for organism, name in organisms["name"].items()
    ]


def with_bounds(table: "pd.DataFrame", replicates: int | None) -> "pd.DataFrame":
    """Adjusted p-values as text. One that no replicate reached is only a bound."""
    if replicates is None or "p_adjusted" not in table:
        return table
    is_bound = table["p_adjusted"] * (replicates + 1) < 1 + 1e-6
    columns = {
        name: [f"{'≤' * bound}{p:.3g}" for p, bound in zip(column, is_bound, strict=True)]
        for name, column in table.filter(["p_adjusted", "p_across_traits"]).items()
    }
    return table.assign(**{str(name): cells for name, cells in columns.items()})


def one_row_each(modules: "pd.DataFrame") -> "pd.DataFrame":
    """The first row of the single families with each profile, with the `genes` of them all."""
    if "profile" not in modules or modules.empty:
        return modules
    keys = modules["profile"].astype(object).where(modules["profile"] != "", modules["rank"])
    genes = modules["genes"].groupby(keys, sort=False).agg(" = ".join)
    return modules[~keys.duplicated()].assign(genes=genes.to_numpy())
