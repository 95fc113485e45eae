"""How closely genomes are related, from the words of amino acids that their proteins share."""

from collections.abc import Iterable, Sequence

import numpy as np

from phylomotif.compute.arrays import Array

WORD = 8
#: One word in so many is kept, chosen by its hash.
_ONE_IN = 128
_MOST_GENOMES = 100


def sketch(proteins: Iterable[str]) -> Array:
    """A sorted sample of a proteome's words, which is the same sample in every proteome."""
    letters = np.frombuffer("\0".join(proteins).encode() + bytes(WORD), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(letters, WORD)
    words = np.ascontiguousarray(windows).view("<u8").ravel()
    is_kept = words * np.uint64(0x9E3779B97F4A7C15) < np.uint64(2**64 // _ONE_IN)
    return np.unique(words[is_kept][windows[is_kept].all(axis=1)])


def identity(sketches: Sequence[Array]) -> float | None:
    """The percent of identical amino acids that nine in ten pairs of genomes reach, roughly.

    Proteins of identity p share p to the power `WORD` of their words. Genes that one genome lacks
    lower the estimate a little. None if there is no pair to tell by.
    """
    filled = [own for own in sketches if len(own)]
    filled = filled[:: 1 + (len(filled) - 1) // _MOST_GENOMES or 1]
    shares = [
        len(np.intersect1d(a, b, assume_unique=True)) / min(len(a), len(b))
        for at, a in enumerate(filled)
        for b in filled[:at]
    ]
    return 100 * float(np.quantile(shares, 0.1)) ** (1 / WORD) if shares else None
