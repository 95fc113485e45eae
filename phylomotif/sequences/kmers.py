"""Sampling the k-mers of DNA, by which genomes are compared and placed without alignment.

A k-mer is sampled if its hash is small (FracMinHash; Irber et al. 2022). All genomes therefore
sample the same k-mers, on either strand.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from phylomotif.compute.arrays import Array, Bools, Ints, compiled

#: A k-mer of this length is almost never in a bacterial genome twice by chance.
KMER_LENGTH = 24
#: One k-mer in this many is sampled, which gives some thousands for a genome.
SAMPLING_INTERVAL = 400
#: This is 2^64 divided by the golden ratio, the usual factor of Knuth's multiplicative hash.
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_MAX_HASH = np.uint64(2**64 // SAMPLING_INTERVAL)
#: The number of each letter: 0 to 3 for A, C, G and T, and 4 for any other.
BASE_NUMBERS = np.full(256, 4, np.uint8)
BASE_NUMBERS[list(b"ACGT")] = range(4)


class Kmers(NamedTuple):
    """Sampled k-mers, each with the index of its first base.

    A k-mer and its reverse complement have one code. `is_forward` tells which of them is there.
    """

    codes: Array
    starts: Ints
    is_forward: Bools


def base_numbers(bases: str) -> Array:
    """Return the `BASE_NUMBERS` of DNA in capitals."""
    return np.frombuffer(bases.encode().translate(BASE_NUMBERS.tobytes()), np.uint8)


def sample_kmers(bases: str) -> Kmers:
    """Return the sampled k-mers of a sequence in order. None has an ambiguous base."""
    codes, places = _scan(base_numbers(bases))
    return Kmers(codes, places >> 1, places & 1 == 1)


def unique_kmers(bases: str) -> Kmers:
    """Return the sampled k-mers that a sequence has only once, sorted by code."""
    kmers = sample_kmers(bases)
    _, first, counts = np.unique(kmers.codes, return_index=True, return_counts=True)
    return Kmers(*(column[first[counts == 1]] for column in kmers))


def sketch(contigs: Iterable[str]) -> Array:
    """Return the sorted codes of a genome's distinct sampled k-mers."""
    return np.unique(sample_kmers("N".join(contigs)).codes)


def nucleotide_identity(one: Array, other: Array) -> float:
    """Estimate from two sketches the average nucleotide identity (ANI), from 0 to 1.

    Genomes of identity p share p^k of their k-mers. The share is of the smaller sketch, so that an
    incomplete or a contaminated genome is still recognised.
    """
    shared = len(np.intersect1d(one, other, assume_unique=True))
    return float((shared / max(min(len(one), len(other)), 1)) ** (1 / KMER_LENGTH))


@compiled
def _scan(numbers: Array) -> tuple[Array, Ints]:
    """Return the sampled codes, and for each twice its start, plus 1 if it is forward."""
    codes, places, count = np.empty(len(numbers), np.uint64), np.empty(len(numbers), np.int64), 0
    forward, reverse, length = 0, 0, 0
    for i in range(len(numbers)):
        base: Any = np.int64(numbers[i])
        length = 0 if base > 3 else length + 1
        forward = (forward << 2 | base & 3) & (4**KMER_LENGTH - 1)
        reverse = reverse >> 2 | (3 - base & 3) << (2 * KMER_LENGTH - 2)
        # The added 1 keeps a run of A, whose code is 0, from always being sampled.
        code = np.uint64(min(forward, reverse) + 1)
        if code * HASH_FACTOR < _MAX_HASH and length >= KMER_LENGTH and forward != reverse:
            codes[count], places[count] = code, 2 * (i + 1 - KMER_LENGTH) + (forward < reverse)
            count += 1
    return codes[:count].copy(), places[:count].copy()
