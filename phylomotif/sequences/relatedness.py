"""Estimating the amino-acid identity of genomes from the k-mers that their proteins share.

Clustering uses the estimate to choose an identity threshold that suits the genomes. No alignment
is needed: each proteome is reduced to a sketch, which is a small sample of its k-mers.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from phylomotif.compute.arrays import Array
from phylomotif.sequences.kmers import HASH_FACTOR

#: Eight amino acids, of one byte each, fill a 64-bit integer exactly. `sketch` relies on that.
_KMER_LENGTH = 8
#: A sketch keeps one k-mer in this many, or about 8,000 from a proteome of a million residues.
#: The value trades speed against sampling error, and was not fitted.
_SAMPLING_INTERVAL = 128
#: All pairs of at most this many genomes are compared, which bounds the time at 4,950 pairs.
_MAX_GENOMES = 100
#: The threshold must suit the distant pairs too, but a few odd genomes should not decide it. So a
#: low quantile of the pairs is taken. The value is a judgement.
_QUANTILE = 0.1


def sketch(proteins: Iterable[str]) -> Array:
    """Return a sorted sample of a proteome's distinct k-mers, each packed into an integer.

    A k-mer's hash decides whether it is sampled, so all proteomes sample the same k-mers.
    """
    # Zero bytes separate the proteins, and pad a proteome that is shorter than a k-mer.
    residues = np.frombuffer("\0".join(proteins).encode() + bytes(_KMER_LENGTH), np.uint8)
    windows = np.lib.stride_tricks.sliding_window_view(residues, _KMER_LENGTH)
    kmers = np.ascontiguousarray(windows).view("<u8").ravel()
    # The product wraps around modulo 2^64, which makes it a hash.
    is_sampled = kmers * HASH_FACTOR < np.uint64(2**64 // _SAMPLING_INTERVAL)
    is_within_one_protein = windows[is_sampled].all(axis=1)
    return np.unique(kmers[is_sampled][is_within_one_protein])


def estimate_identity(sketches: Sequence[Array]) -> float | None:
    """Estimate the amino-acid identity, in percent, that nine in ten pairs of genomes reach.

    Proteins of identity p share about a fraction p^k of their k-mers, so the k-th root of the
    shared fraction estimates p. The fraction is that of the smaller sketch, and genes that the
    other genome lacks lower it. Of more than `_MAX_GENOMES` sketches, an evenly spaced sample is
    used. The result is None if fewer than two sketches hold any k-mer.
    """
    sketches = [kmers for kmers in sketches if len(kmers)]
    if len(sketches) < 2:
        return None
    shared_fractions = [
        len(np.intersect1d(first, second, assume_unique=True)) / min(len(first), len(second))
        for first, second in combinations(sketches[:: math.ceil(len(sketches) / _MAX_GENOMES)], 2)
    ]
    return 100 * math.pow(np.quantile(shared_fractions, _QUANTILE), 1 / _KMER_LENGTH)
