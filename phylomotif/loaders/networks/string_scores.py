"""STRING's files of links, between proteins or between families, and its combined score."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.reading.source import Source
from phylomotif.values import whole_number

CHANNELS = (
    *("neighborhood", "fusion", "cooccurence", "coexpression"),
    *("experimental", "database", "textmining"),
)
PRIOR = 0.041
_SPELLINGS = {
    "experiments": "experimental",
    "cooccurrence": "cooccurence",
    "neighbourhood": "neighborhood",
}


def channel(name: str) -> str:
    """The channel of a column or an option: ``experiments_transferred`` is ``experimental``."""
    name = name.lower().removesuffix("_transferred")
    return _SPELLINGS.get(name, name)


def check_options(min_score: float, without: Collection[str]) -> None:
    """Refuse a score off STRING's scale, and a channel that it lacks."""
    if not 0 <= min_score <= 1000 or min_score != int(min_score):
        raise PhylomotifError(
            f"--min-score is {min_score}. Give a whole number from 0 to 1000, such as 700 for 0.7."
        )
    if unknown := [name for name in without if channel(name) not in CHANNELS]:
        raise PhylomotifError(f"{some(unknown)} is no channel. Choose from {', '.join(CHANNELS)}.")


def combine(channels: Ints) -> Ints:
    """STRING's combined score of each row of channel scores, or 0 where none has evidence."""
    above_prior = np.maximum(0, channels / 1000 - PRIOR) / (1 - PRIOR)
    evidence = 1 - np.prod(1 - above_prior, axis=1)
    return np.where(evidence > 0, np.rint(1000 * (PRIOR + (1 - PRIOR) * evidence)), 0).astype(int)


@dataclass(frozen=True)
class Scoring:
    """The columns that give a link's score: the combined score, or the channels to combine."""

    source: Source
    columns: list[int]
    recombined: bool

    @classmethod
    def of(cls, source: Source, header: Sequence[str], without: Collection[str]) -> "Scoring":
        """Find the columns by name, leaving out the channels in `without`."""
        names, dropped = [channel(name) for name in header], set(map(channel, without))
        if dropped and set(CHANNELS).isdisjoint(names):
            raise source.fault(1, "the file has no channels to drop. Use a detailed or full file.")
        if dropped.intersection(names):
            kept = [i for i, name in enumerate(names) if name in CHANNELS and name not in dropped]
            if not kept:
                raise source.fault(1, "no channel of this file would be left. Drop fewer.")
            return cls(source, kept, True)
        for name in ("combined_score", "association_score", "score", "weight"):
            if name in names:
                return cls(source, [names.index(name)], False)
        raise source.fault(1, f"no column is called 'combined_score' among {some(header)}. Add it.")

    def scores(self, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> Ints:
        """The score of each row, given the cells of `self.columns`."""
        values = []
        for cells in columns:
            meaning = {cell: whole_number(cell) for cell in dict.fromkeys(cells)}
            for cell, value in meaning.items():
                if value is None or value > 1000:
                    raise self.source.fault(
                        lines[cells.index(cell)],
                        f"the score {cell[:40]!r} is no whole number from 0 to 1000. Mend it.",
                    )
            values.append(np.fromiter(map(meaning.__getitem__, cells), np.int64, len(cells)))
        return combine(np.column_stack(values)) if self.recombined else values[0]


def each_once(ends: Ints, scores: Ints) -> tuple[Ints, Ints]:
    """Each unordered pair once, sorted, with its best score. Loops are left out."""
    low, high = np.sort(ends.astype(np.int64), axis=1).T
    codes = low << 32 | high
    order = np.lexsort((-scores, codes))
    order = order[(np.diff(codes[order], prepend=-1) != 0) & (low != high)[order]]
    return np.column_stack([low[order], high[order]]), scores[order]
