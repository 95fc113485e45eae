"""Describing a family by what most of its genes are called."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from phylomotif.values import is_unset

_SAYS_NOTHING = re.compile(
    r"(?i)((conserved|unique|putative|predicted) )*"
    r"((hypothetical|uncharacteri[sz]ed|unknown) protein|protein of unknown function)"
)


def is_informative(product: str) -> bool:
    """Whether a product says more than "hypothetical protein" does."""
    return not _SAYS_NOTHING.fullmatch(product)


class Descriptions:
    """Counts the texts that genes give for the properties of their families."""

    def __init__(self) -> None:
        self._said: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, family: str, times: int = 1, /, **texts: str | None) -> None:
        for name, text in texts.items():
            if text:
                self._said[name][family, text] += times

    def table(self, families: Sequence[str]) -> pd.DataFrame:
        """`id`, and the commonest text of each property. "Hypothetical protein" comes last."""
        columns: dict[str, Sequence[str | None]] = {"id": families}
        for name, said in self._said.items():
            vague = {
                text: not is_informative(text)
                for text in {text for _, text in said}
                if not is_unset(text)
            }
            ranked = sorted((vague[t], -n, t, f) for (f, t), n in said.items() if t in vague)
            best = {family: text for _, _, text, family in reversed(ranked)}
            columns[name] = list(map(best.get, families))
        return pd.DataFrame(columns, dtype="str")
