"""Describing each family by the commonest product, and the commonest symbol, among its genes."""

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
    """Counts the texts that genes offer for the properties of their families.

    The property ``name`` holds the product, such as "DNA gyrase subunit A", and ``gene`` holds the
    symbol, such as ``gyrA``. Resistance reports add ``pathway``, which holds the drug class.
    """

    def __init__(self) -> None:
        # For each property, this counts the genes with each pair of a family and a text.
        self._counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, family: str, gene_count: int = 1, /, **texts: str | None) -> None:
        """Count the texts that `gene_count` genes of a family share. Each keyword is a property."""
        for property_name, text in texts.items():
            if text:
                self._counts[property_name][family, text] += gene_count

    def table(self, families: Sequence[str]) -> pd.DataFrame:
        """Return a row for each family, with its ``id`` and the commonest text of each property.

        A placeholder such as ``-`` or ``NA`` is never taken, and a text such as "hypothetical
        protein" only if the family has no better one. A tie goes to the text that sorts first. A
        family with no usable text has a missing value. A property gets no column if every text that
        was offered for it was empty or None.
        """
        columns: dict[str, Sequence[str | None]] = {"id": families}
        for property_name, counts in self._counts.items():
            texts = {text for _, text in counts}
            placeholders = set(filter(is_unknown_or_dash, texts))
            vague = {text for text in texts - placeholders if not is_informative(text)}
            ranks = ((text in vague, -n, text, family) for (family, text), n in counts.items())
            # A family's best text comes last here, and so overwrites its others.
            worst_first = sorted(ranks, reverse=True)
            best = {family: text for _, _, text, family in worst_first if text not in placeholders}
            columns[property_name] = list(map(best.get, families))
        return pd.DataFrame(columns, dtype="str")
