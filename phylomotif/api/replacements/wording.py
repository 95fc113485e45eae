"""Putting a run of `replacements` into words, for the terminal and the report."""

import pandas as pd

GAP_NOTE = "A gap is a genome that has the partner and neither side: a third gene may serve there."
#: A side of a group names at most this many genes, so that its row fits a terminal.
_MAX_NAMED = 6


def summarise_groups(table: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each group, with the genes of its two sides and its best pair's figures.

    `table` is that of `rank_replacements`, so it is sorted best first, and `c` is the partner.
    """
    groups, best_pairs = table.groupby("group"), table.drop_duplicates("group").set_index("group")
    columns = {
        "one": groups["gene_a"].agg(_list_genes),
        "other": groups["gene_b"].agg(_list_genes),
        "partner": best_pairs["gene_c"],
        **best_pairs[["score", "q_value", "gaps"]],
        "best candidate": best_pairs["candidate_genes"].str.split(", ").str[0],
    }
    return pd.DataFrame(columns).reset_index()


def _list_genes(genes: "pd.Series[str]") -> str:
    """Name the first `_MAX_NAMED` different genes, and say how many more there are."""
    names = list(dict.fromkeys(genes))
    rest = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + rest
