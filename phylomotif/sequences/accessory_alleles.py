"""Naming the alleles of the genes that the reference lacks, from their proteins.

Each protein is compared with its family's first representative. A genome's calls are kept as
compressed JSON, which studies store: a list of [family, change, consequence]. The change is null if
the gene is cut by the end of a contig, and so has no call.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from phylomotif.data.variants import Locus, Variant
from phylomotif.sequences.gene_alignment import protein_effects

#: A gene is truncated if no copy has this share of the usual length. Gene callers often choose
#: another start codon, so a smaller loss is no evidence. The value is a judgement.
MIN_SHARE_OF_LENGTH = 0.8
#: A protein that differs at more than this share of its residues is one allele, and not a list of
#: changes, since it has come from elsewhere. The value is a judgement.
MAX_SHARE_CHANGED = 0.05
_TRUNCATED, _ALLELE = "truncated", "allele"

_Change = tuple[str, str]


@dataclass
class AlleleCaller:
    """Calls alleles in the families of `baselines`, which has the usual protein of each.

    Proteins are known by their checksums, and `read_protein` gives one's sequence.
    """

    baselines: Mapping[str, str]
    read_protein: Callable[[str], str]
    _changes: dict[str, list[_Change] | None] = field(default_factory=dict)

    def call(self, genes: Iterable[tuple[str | None, str, bool]]) -> bytes:
        """Return one genome's calls. A gene is its family, its checksum, and if it is partial."""
        whole, cut, present = defaultdict[str, set[_Change]](set), set(), set()
        for family, checksum, is_partial in genes:
            if family and family in self.baselines:
                present.add(family)
                if is_partial:
                    cut.add(family)
                elif (changes := self._changes_in(family, checksum)) is not None:
                    whole[family].update(changes)
        calls: list[Sequence[str | None]] = []
        for family in sorted(present):
            if family in whole:
                calls += [(family, *change) for change in sorted(whole[family])]
            else:
                calls.append((family, None, None) if family in cut else (family, *[_TRUNCATED] * 2))
        return zlib.compress(json.dumps(calls).encode(), 1)

    def _changes_in(self, family: str, checksum: str) -> list[_Change] | None:
        """Return the changes of a protein, or None if it is only a fragment."""
        if checksum not in self._changes:
            baseline, protein = self.baselines[family], self.read_protein(checksum)
            changes = None
            if len(protein) >= MIN_SHARE_OF_LENGTH * len(baseline):
                effects = protein_effects(baseline, protein)
                changes = [(effect.change, str(effect.consequence)) for effect in effects]
                if len(changes) > MAX_SHARE_CHANGED * len(baseline):
                    changes = [(f"allele {checksum[:6]}", _ALLELE)]
            self._changes[checksum] = changes
        return self._changes[checksum]


def joined_alleles(genomes: Iterable[bytes], locus_of: Callable[[str], Locus]) -> list[Variant]:
    """Join the calls of genomes, which become the organisms in the order given."""
    carriers = defaultdict[tuple[str, str, str], int](int)
    uncalled = defaultdict[str, int](int)
    for column, encoded in enumerate(genomes):
        for family, change, consequence in json.loads(zlib.decompress(encoded)):
            if change is None:
                uncalled[family] |= 1 << column
            else:
                carriers[family, change, consequence] |= 1 << column
    return [
        Variant(
            kind=_ALLELE if consequence == _ALLELE else "variant",
            change=change,
            consequence=None if consequence == _ALLELE else consequence,
            is_loss=consequence == _TRUNCATED,
            carriers=organisms,
            missing=uncalled[family],
            locus=locus_of(family),
        )
        for (family, change, consequence), organisms in sorted(carriers.items())
    ]
