"""Checking assemblies before anything is fitted to them, and telling if they are of one species.

The limits here are conventions or judgements, and were not fitted.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple, Self

import numpy as np

from phylomotif.compute.arrays import Array, Floats
from phylomotif.compute.reuse import digest
from phylomotif.errors import quoted
from phylomotif.sequences.kmers import nucleotide_identity, sketch
from phylomotif.sequences.reference import reverse_complement

#: Genomes of one species have an ANI of about 95% or more (Jain et al. 2018). The estimate from
#: k-mers is lower, since it counts accessory genes as differences.
MIN_IDENTITY_WITHIN_SPECIES = 0.93
#: A study is of one species if at least this share of its genomes is.
MIN_SHARE_OF_SPECIES = 0.8
#: A genome is called contaminated from this multiple of its species' median size up, and incomplete
#: below the reciprocal.
MAX_SIZE_RATIO = 1.35
#: A genome is badly fragmented if its N50 is below this many bases, so that many genes are cut.
MIN_N50 = 5000
#: At most this many genomes are compared with each other, evenly spaced by name.
_MAX_GENOMES_COMPARED = 100


class AssemblySummary(NamedTuple):
    """What the checks need to know of an assembly.

    `checksum` is a hash of its sequences, whatever their names, order and strands. Half of its
    `size` is in contigs of `n50` bases or more.
    """

    checksum: str
    size: int
    n50: int
    sketch: Array

    @classmethod
    def of(cls, contigs: Collection[str]) -> Self:
        """Summarise an assembly."""
        lengths = np.sort([len(bases) for bases in contigs])[::-1]
        n50 = lengths[np.searchsorted(lengths.cumsum(), lengths.sum() / 2)]
        strands = sorted(min(bases, reverse_complement(bases)) for bases in contigs)
        checksum = digest("\n".join(strands).encode())
        return cls(checksum, int(lengths.sum()), int(n50), sketch(contigs))


@dataclass(frozen=True)
class GenomeChecks:
    """The outcome of checking assemblies. Each list has the names of organisms, in order.

    Attributes
    ----------
    of_species
        Those of the species of the reference, or else of the most typical genome.
    copies
        The groups that have the same sequences.
    """

    summaries: Mapping[str, AssemblySummary]
    of_species: list[str]
    too_large: list[str]
    too_small: list[str]
    fragmented: list[str]
    copies: list[list[str]]

    @classmethod
    def of(cls, summaries: Mapping[str, AssemblySummary], reference: Array | None = None) -> Self:
        """Check these assemblies. `reference` is the sketch of the reference, if there is one."""
        names = sorted(summaries)
        if reference is None:
            sample, identities = _pairwise_identities(summaries, names)
            # A contaminated genome is like two species, so among equals the smaller one is taken.
            relatives = (identities >= MIN_IDENTITY_WITHIN_SPECIES).sum(axis=1)
            sizes = [summaries[name].size for name in sample]
            typical = [i for i in np.argsort(sizes) if relatives[i] >= np.median(relatives)]
            reference = summaries[sample[typical[(len(typical) - 1) // 2]]].sketch
        of_species = [
            name
            for name in names
            if nucleotide_identity(summaries[name].sketch, reference) >= MIN_IDENTITY_WITHIN_SPECIES
        ]
        # Sizes say nothing across species, nor which of two genomes is the odd one.
        are_comparable = len(of_species) >= max(MIN_SHARE_OF_SPECIES * len(names), 3)
        sizes_by_name = {name: summaries[name].size for name in of_species if are_comparable}
        usual = median(sizes_by_name.values() or [0])
        by_checksum = defaultdict(list)
        for name in names:
            by_checksum[summaries[name].checksum].append(name)
        return cls(
            summaries,
            of_species,
            too_large=[n for n, size in sizes_by_name.items() if size >= usual * MAX_SIZE_RATIO],
            too_small=[n for n, size in sizes_by_name.items() if size < usual / MAX_SIZE_RATIO],
            fragmented=[
                n for n in names if summaries[n].n50 < min(MIN_N50, summaries[n].size / 10)
            ],
            copies=[group for group in by_checksum.values() if len(group) > 1],
        )

    @property
    def is_one_species(self) -> bool:
        """Whether nearly all the genomes are of one species."""
        return len(self.of_species) >= MIN_SHARE_OF_SPECIES * len(self.summaries)

    @property
    def strangers(self) -> list[str]:
        """The genomes that are not `of_species`."""
        return sorted(self.summaries.keys() - set(self.of_species))

    def warnings(self) -> list[str]:
        """Name the suspect genomes, other than the `strangers`, and say what to do."""
        way_out = "They are kept; --organisms leaves some out."
        findings = {
            f"are over {MAX_SIZE_RATIO} times as large as the others, and may be contaminated": (
                self.too_large
            ),
            "are much smaller than the others, and may be incomplete": self.too_small,
            f"are badly fragmented, with an N50 below {MIN_N50:,}": self.fragmented,
            "have the same sequences, and may have been given twice": [
                " = ".join(group) for group in self.copies
            ],
        }
        return [
            f"These genomes {finding}: {quoted(names, 50)}. {way_out}"
            for finding, names in findings.items()
            if names
        ]

    def best_and_diverse(self, count: int) -> tuple[str, list[str]]:
        """Return a genome that suits as a reference, and `count` that span the species' diversity.

        The first is the least fragmented among the more typical half. Each of the others is the
        farthest from those before it, so a clone that was often sampled has few.
        """
        suspect = {*self.too_large, *self.too_small, *self.fragmented}
        good = [name for name in self.of_species if name not in suspect] or self.of_species
        sample, identities = _pairwise_identities(self.summaries, good)
        typicality = identities.mean(axis=1)
        typical = np.flatnonzero(typicality >= np.median(typicality)).tolist()
        chosen = [max(typical, key=lambda i: self.summaries[sample[i]].n50)]
        while len(chosen) < min(count, len(sample)):
            nearest = identities[chosen].max(axis=0)
            nearest[chosen] = np.inf
            chosen.append(int(nearest.argmin()))
        return sample[chosen[0]], [sample[i] for i in chosen]


def _pairwise_identities(
    summaries: Mapping[str, AssemblySummary], names: Sequence[str]
) -> tuple[Sequence[str], Floats]:
    """Return a sample of the `names`, and the identity of each pair in it."""
    sample = names[:: math.ceil(len(names) / _MAX_GENOMES_COMPARED)]
    sketches, identities = [summaries[name].sketch for name in sample], np.eye(len(sample))
    for i, j in zip(*np.triu_indices(len(sample), 1), strict=True):
        identities[i, j] = identities[j, i] = nucleotide_identity(sketches[i], sketches[j])
    return sample, identities
