"""Naming a system, as in "flagellar: FliG, FlhA, FliP and 20 more".

A system's *drivers* are its strongest families. Its *theme* is a phrase that their descriptions
share and that few other families have. The name gives the theme and then a few drivers, first those
that the theme describes. The thresholds below are judgements of what reads well. They affect names,
and which parts `systems.join_coevolving` joins, but no p-value.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.compute.arrays import Floats, Ints

#: A family drives a system if its statistic is at least this share of the strongest family's.
MIN_DRIVER_STRENGTH = 0.5
#: A theme must describe at least this share of the families that it is sought for, with each
#: weighted by its squared statistic. For a name, those families are the drivers.
MIN_THEME_WEIGHT = 1 / 3
#: A phrase is too common to be a theme if its uses outside those families exceed this share of all
#: the families in the dataset.
MAX_THEME_FREQUENCY = 0.02
#: A longer phrase replaces a theme that it contains if it keeps this share of the theme's weight.
MIN_WEIGHT_OF_LONGER_PHRASE = 0.75
#: To keep a name short, its theme has at most `_MAX_THEME_WORDS` words, and it lists at most
#: `_MAX_GENES_IN_NAME` genes.
_MAX_THEME_WORDS, _MAX_GENES_IN_NAME = 4, 3
#: A theme neither begins nor ends with one of these words, or with one of under four letters.
_VAGUE_WORD = re.compile(
    r"(associated|binding|chain|components?|conserved|containing|dependent|domain|family|from"
    r"|hypothetical|involved|large|like|predicted|probable|protein|putative|related|small|specific"
    r"|stage|subunit|superfamily|system|type|uncharacteri[sz]ed|with|alpha|beta|gamma|.{,3})"
)
#: Unrelated families share these words, so a theme needs another word besides them.
_GENERAL_WORD = re.compile(
    r"(acid|assembly|ATPase|biosynthesis|cell|complex|dehydrogenase|enzyme|factor|Fe-S|hydrolase"
    r"|kinase|maturation|membrane|modification|oxidase|oxide|oxidoreductase|permease|phosphatase"
    r"|reductase|regulator|regulatory|resistance|synthase|synthetase|transcriptional|transferase"
    r"|transport|transporter)"
)


@dataclass(frozen=True)
class SystemNamer:
    """Names systems from the display name and the description of every family in the dataset.

    Its methods take a system's `families` as positions in those two lists, ordered by falling
    `strengths`, which are their statistics when each is tested alone. A description that is not
    text, such as NaN, counts as missing. The `silent` changes are named last.
    """

    gene_names: Sequence[str]
    descriptions: Sequence[object]
    silent: Container[int] = ()

    def name(self, families: Ints, strengths: Floats) -> tuple[str, str]:
        """Return the system's name, and the description of the first family that it names."""
        driver_count = max(int((strengths >= MIN_DRIVER_STRENGTH * strengths[0]).sum()), 1)
        drivers = families[:driver_count].tolist()
        theme = self._best_theme(drivers, strengths[:driver_count])
        drivers.sort(
            key=lambda family: (family in self.silent, theme not in self._phrases_of(family))
        )
        genes = list(dict.fromkeys(self.gene_names[f] for f in drivers[:_MAX_GENES_IN_NAME]))
        name, description = ", ".join(genes), self.descriptions[drivers[0]]
        if theme and theme not in genes:
            name = f"{theme}: {name}"
        if len(families) > len(genes):
            name += f" and {len(families) - len(genes)} more"
        return name, description if isinstance(description, str) else ""

    def theme_stems(self, families: Ints, strengths: Floats) -> set[str]:
        """Return the possible themes without their endings, so "flagellar" matches "flagellin"."""
        return {re.sub("(a|ar|in|um|s)$", "", t) for t in self._theme_weights(families, strengths)}

    def _best_theme(self, drivers: list[int], strengths: Floats) -> str:
        """Return the phrase that best describes two or more drivers, or "" if none does."""
        weights = {
            phrase: weight
            for phrase, weight in self._theme_weights(np.array(drivers), strengths).items()
            if sum(phrase in self._phrases_of(family) for family in drivers) > 1
        }
        best = max(weights, key=weights.__getitem__, default="")
        min_weight = MIN_WEIGHT_OF_LONGER_PHRASE * weights.get(best, 0)
        longer = (phrase for phrase in weights if best in phrase and weights[phrase] >= min_weight)
        return max(longer, key=len, default="")

    def _theme_weights(self, families: Ints, strengths: Floats) -> dict[str, float]:
        """Return each phrase that could be a theme, with its weighted share of `families`."""
        weights, uses_in_system = defaultdict[str, float](float), Counter[str]()
        # The floor gives a family with a zero or negative statistic almost no weight, and keeps the
        # sum above zero.
        squares = np.maximum(strengths, 1e-3) ** 2
        for family, weight in zip(families.tolist(), squares / squares.sum(), strict=True):
            for phrase in self._phrases_of(family):
                weights[phrase] += weight
                uses_in_system[phrase] += 1
        max_other_uses = MAX_THEME_FREQUENCY * len(self.descriptions)
        return {
            phrase: round(weight, 6)
            for phrase, weight in weights.items()
            if weight >= MIN_THEME_WEIGHT - 1e-9
            and self._uses_in_dataset[phrase] - uses_in_system[phrase] <= max_other_uses
        }

    def _phrases_of(self, family: int) -> Iterable[str]:
        return self._phrases_by_description.get(self.descriptions[family], ())

    @cached_property
    def _phrases_by_description(self) -> Mapping[object, Mapping[str, None]]:
        return {text: _phrases_in(text) for text in set(self.descriptions) if isinstance(text, str)}

    @cached_property
    def _uses_in_dataset(self) -> Counter[str]:
        return Counter(p for f in range(len(self.descriptions)) for p in self._phrases_of(f))


def genes_in_name(name: str) -> list[str]:
    """Return the genes that the name of a system spells out."""
    return re.sub(r" and \d+ more$", "", name.rpartition(": ")[2]).split(", ")


def _phrases_in(description: str) -> Mapping[str, None]:
    """Return, as an ordered set, the runs of words in a description that could be themes.

    A run stays within one clause. Ordinary words lose their capital letter, and acronyms keep it.
    """
    phrases: dict[str, None] = {}
    for clause in re.split(r", |[;:()\[\]]|-(?:specific|associated|related)\b", description):
        words = [re.sub("^[A-Z][a-z]{3}", lambda m: m[0].lower(), w) for w in clause.split()]
        specific = [i for i, word in enumerate(words) if not _VAGUE_WORD.fullmatch(word)]
        for i, first in enumerate(specific):
            for last in specific[i : i + _MAX_THEME_WORDS]:
                inside = (words[position] for position in specific[i:] if position <= last)
                is_short = last - first < _MAX_THEME_WORDS
                if is_short and not all(map(_GENERAL_WORD.fullmatch, inside)):
                    phrases[" ".join(words[first : last + 1])] = None
    return phrases
