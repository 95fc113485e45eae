"""The scores in STRING's files of links, whether between proteins or between families.

STRING scores each kind of evidence for a link, which it calls a channel, and combines the channels
into one score. A score is a probability times 1000. When the user drops a channel, the combined
score is computed again from the other channels.
"""

from collections.abc import Collection, Sequence

import numpy as np

from phylomotif.compute.arrays import Ints
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.source import Source
from phylomotif.values import parse_whole_number

#: The top of STRING's scale, which stands for a probability of 1.
MAX_SCORE = 1000
#: The channels, spelled as STRING's detailed files spell them.
_CHANNELS = (
    *("neighborhood", "fusion", "cooccurence", "coexpression"),
    *("experimental", "database", "textmining"),
)
_CHANNEL_SYNONYMS = {
    "experiments": "experimental",
    "cooccurrence": "cooccurence",
    "neighbourhood": "neighborhood",
}
#: STRING's prior probability that two proteins are linked. A test on one of STRING's files checks
#: that this value gives the file's combined scores to within 2 points of the 1000.
_PRIOR = 0.041


def channel_name(name: str) -> str:
    """Return the channel that a column or an option means, in its standard spelling.

    Evidence transferred from other species counts with its channel, so ``experiments_transferred``
    gives ``experimental``. A name that is no channel comes back in lower case.
    """
    name = name.lower().removesuffix("_transferred")
    return _CHANNEL_SYNONYMS.get(name, name)


def check_options(min_score: float, drop_channels: Collection[str]) -> None:
    """Refuse a minimum score that is not on STRING's scale, and a channel that STRING lacks."""
    if not 0 <= min_score <= MAX_SCORE or min_score != int(min_score):
        advice = "Give a whole number from 0 to 1000, such as 700 for 0.7."
        raise PhylomotifError(f"--min-score is {min_score}. {advice}")
    if unknown := [name for name in drop_channels if channel_name(name) not in _CHANNELS]:
        advice = f"Choose from {', '.join(_CHANNELS)}."
        raise PhylomotifError(f"{quoted(unknown)} is no channel. {advice}")


def combine_channels(scores: Ints) -> Ints:
    """Return STRING's combined score for each row of an array of shape (links, channels).

    With the prior p, each channel's score s becomes s' = max(0, s / 1000 - p) / (1 - p). The link
    then scores 1000 (p + (1 - p)(1 - prod(1 - s'))), or 0 if no channel is above the prior.
    """
    above_prior = np.maximum(0, scores / MAX_SCORE - _PRIOR) / (1 - _PRIOR)
    evidence = 1 - np.prod(1 - above_prior, axis=1)
    combined = np.rint(MAX_SCORE * (_PRIOR + (1 - _PRIOR) * evidence))
    return np.where(evidence > 0, combined, 0).astype(int)


class ScoreReader:
    """Reads the scores of one file's links, without the `dropped` channels.

    Attributes
    ----------
    is_recombined
        Whether the file has a column for a dropped channel, so that scores are combined anew.
    columns
        The indices of the columns to read: the remaining channels if `is_recombined`, and otherwise
        the file's own combined score.
    min_score
        The lowest score of a link that is kept. If scores are recombined it is at least 1, since
        a link that had only dropped evidence scores 0.
    """

    def __init__(
        self, source: Source, header: Sequence[str], min_score: float, dropped: Collection[str]
    ) -> None:
        names, dropped = list(map(channel_name, header)), set(map(channel_name, dropped))
        if dropped and set(_CHANNELS).isdisjoint(names):
            problem = "the file has no channels to drop. Use a detailed or full file."
            raise source.line_error(1, problem)
        self.source = source
        self.is_recombined = not dropped.isdisjoint(names)
        self.min_score = max(min_score, 1) if self.is_recombined else min_score
        if self.is_recombined:
            self.columns = [i for i, name in enumerate(names) if name in set(_CHANNELS) - dropped]
            problem = "no channel of this file would be left. Drop fewer."
        else:
            score_names = ("combined_score", "association_score", "score", "weight")
            self.columns = [names.index(name) for name in score_names if name in names][:1]
            problem = f"no column is called 'combined_score' among {quoted(header)}. Add it."
        if not self.columns:
            raise source.line_error(1, problem)

    def scores(self, lines: Sequence[int], columns: Sequence[Sequence[str]]) -> Ints:
        """Return each row's score, given the rows' line numbers and the cells of `self.columns`."""
        parsed = []
        for cells in columns:
            score_of = {cell: parse_whole_number(cell) for cell in dict.fromkeys(cells)}
            for cell, score in score_of.items():
                if score is None or score > MAX_SCORE:
                    problem = f"the score {cell[:40]!r} is no whole number from 0 to 1000. Mend it."
                    raise self.source.line_error(lines[cells.index(cell)], problem)
            parsed.append(np.fromiter(map(score_of.__getitem__, cells), np.int64, len(cells)))
        return combine_channels(np.column_stack(parsed)) if self.is_recombined else parsed[0]


def unique_links(ends: Ints, scores: Ints) -> tuple[Ints, Ints]:
    """Return each undirected link once, with its highest score, and without self-links.

    `ends` has the shape (links, 2), and holds the indices of the two nodes. In the result the lower
    index comes first, and the links are sorted.
    """
    low, high = np.sort(ends.astype(np.int64), axis=1).T
    # Each pair becomes one number. Sorting by it, and then by falling score, puts its best first.
    pair_keys = low << 32 | high
    order = np.lexsort((-scores, pair_keys))
    is_best_of_pair = np.diff(pair_keys[order], prepend=-1) != 0
    order = order[is_best_of_pair & (low != high)[order]]
    return np.column_stack([low[order], high[order]]), scores[order]
