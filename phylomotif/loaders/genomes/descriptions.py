"""Describing each family by the product or the name that most of its genes have."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from phylomotif.values import is_unknown_or_dash

_UNKNOWN_FUNCTION = re.compile(
    r"(?i)((conserved|unique|putative|predicted) )*"
    r"((hypothetical|uncharacteri[sz]ed|unknown) protein|protein of unknown function)"
)


def is_informative(product: str) -> bool:
    """Tell whether a product says more than "hypothetical protein" does."""
    return not _UNKNOWN_FUNCTION.fullmatch(product)


class FamilyDescriptions:
    """Counts the texts that genes offer for their families' properties, such as ``name``."""

    def __init__(self) -> None:
        # For each property, this counts the genes with each pair of a family and a text.
        self._counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, family: str, gene_count: int = 1, /, **texts: str | None) -> None:
        """Count the texts of one or more genes of a family. Each keyword names a property."""
        for property_name, text in texts.items():
            if text:
                self._counts[property_name][family, text] += gene_count

    def table(self, families: Sequence[str]) -> pd.DataFrame:
        """Return a row for each family, with its ``id`` and the commonest text of each property.

        A text such as "hypothetical protein" is taken only if there is no other. A tie goes to the
        text that sorts first.
        """
        columns: dict[str, Sequence[str | None]] = {"id": families}
        for property_name, counts in self._counts.items():
            texts = {text for _, text in counts}
            blank = set(filter(is_unknown_or_dash, texts))
            vague = {text for text in texts - blank if not is_informative(text)}
            ranks = ((text in vague, -n, text, family) for (family, text), n in counts.items())
            # A family's best text comes last here, and so overwrites its others.
            worst_first = sorted(ranks, reverse=True)
            best = {family: text for _, _, text, family in worst_first if text not in blank}
            columns[property_name] = list(map(best.get, families))
        return pd.DataFrame(columns, dtype="str")
