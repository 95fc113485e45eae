"""Reading stored replacements back, and summing them up by group."""

import pandas as pd

_MOST_NAMED = 6


def by_group(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each group, with the genes of its two sides and the figures of its best pair."""

    def side(genes: "pd.Series[str]") -> str:
        names = list(dict.fromkeys(genes))
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        return ", ".join(names[:_MOST_NAMED]) + more

    groups, best = table.groupby("group"), table.drop_duplicates("group").set_index("group")
    columns = {
        "one": groups["gene_a"].agg(side),
        "other": groups["gene_b"].agg(side),
        "partner": best["gene_c"],
        **best[["score", "q_value", "gaps"]],
        "best candidate": best["candidate_genes"].str.split(", ").str[0],
    }
    return pd.DataFrame(columns).reset_index()
