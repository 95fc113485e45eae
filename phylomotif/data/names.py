"""The names by which tables, figures and reports show a family, or the absence of one."""

import re
from collections import Counter
from collections.abc import Container, Mapping
from typing import NamedTuple, Self

#: The prefixes that mark a family as absent: one for its display name, and one for its id.
ABSENT_NAME, ABSENT_ID = "no ", "!"


class Term(NamedTuple):
    """One condition of a result: that a family is present, or that it is absent."""

    family: str
    is_absent: bool = False

    def name(self, labels: Mapping[str, str]) -> str:
        """Return the term in words, such as ``no CyoA``. `labels` has the display names by id."""
        return ABSENT_NAME + labels[self.family] if self.is_absent else labels[self.family]

    @property
    def signed_id(self) -> str:
        """The term as tables and the graph store it, such as ``!COG1622`` for an absence."""
        return ABSENT_ID + self.family if self.is_absent else self.family

    @classmethod
    def from_signed_id(cls, text: str, families: Container[str]) -> Self:
        """Read a `signed_id`. The ids of all `families` are needed, as one may begin with ``!``."""
        return cls(text) if text in families else cls(text.removeprefix(ABSENT_ID), True)


def display_names(genes: Mapping[str, object]) -> dict[str, str]:
    """Return a unique name for each family id. `genes` has each id's gene name, or else any blank.

    A family is called by its gene, or by its id if it has none. Families that would share a name,
    in any letter case, are told apart by their ids: ``PstA (COG0581)`` and ``PstA (COG4985)``.
    """
    full_names = {f: gene if isinstance(gene, str) and gene else f for f, gene in genes.items()}
    names = {family: short_name(name) for family, name in full_names.items()}
    n_uses = Counter(name.casefold() for name in names.values())
    for family, name in names.items():
        if n_uses[name.casefold()] > 1:
            # An id that already spells out the name, as Panaroo's do, is enough by itself.
            names[family] = family if short_name(family) == name else f"{name} ({family})"
    return names


def short_name(name: str) -> str:
    """Shorten a name that Panaroo merged, as ``pic~~~sepA_1~~~sepA`` to ``pic/sepA``.

    Each part loses a copy number such as ``_1``, and repeated parts are dropped. A name without
    ``~~~`` is returned as it is.
    """
    if "~~~" not in name:
        return name
    names = dict.fromkeys(re.sub(r"_\d{1,2}$", "", part) for part in name.split("~~~") if part)
    return "/".join(names) or name
