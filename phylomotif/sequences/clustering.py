"""Making gene families from protein sequences, and adding new proteins to existing families.

A protein is known here by the checksum of its sequence, so identical proteins count once. A few
of a family's proteins are its representatives. A study stores them, so that the proteins of later
genomes can be matched to the same families.
"""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from phylomotif.compute.arrays import Array
from phylomotif.data.catalogue import Catalogue, ClusteringSettings
from phylomotif.notices import log
from phylomotif.sequences import mmseqs, relatedness

#: Shorter proteins get no family, because they hardly hold a k-mer from which MMseqs2 could start
#: a search. The exact value is a judgement.
MIN_PROTEIN_LENGTH = 15
#: Two proteins are forms of one gene if they align over this percentage of the shorter. It is low
#: because the end of a frameshifted protein matches nothing. The value is a judgement.
MIN_COVERAGE_OF_FRAGMENT = 50


class _Preset(NamedTuple):
    """The settings for genomes whose amino-acid identity is `min_genome_identity` or more.

    Two proteins belong together if they reach `identity` over `coverage` of their lengths. Both
    identities and the coverage are percentages. `sensitivity` is MMseqs2's option ``-s``. A family
    gets up to `max_representatives`, since one protein cannot stand for a diverse family.
    """

    name: str
    min_genome_identity: float
    identity: float
    coverage: float
    sensitivity: float
    max_representatives: int


#: No one threshold suits all studies. At 25% identity an acquired resistance gene can fall into
#: the family of its housekeeping relative, and at 70% two phyla share almost nothing. The values
#: are judgements. validation/clustering.py compares the resulting families with OrthoFinder's
#: groups and with COGs.
_PRESETS = (
    _Preset("one species", 90, identity=70, coverage=80, sensitivity=4, max_representatives=1),
    _Preset("close species", 75, identity=50, coverage=80, sensitivity=4, max_representatives=4),
    _Preset("distant species", 0, identity=25, coverage=70, sensitivity=6, max_representatives=8),
)
SPECIES_IDENTITY = _PRESETS[0].identity


def protein_checksum(protein: str) -> str:
    """Return sixteen letters and digits that identify a sequence. Studies store these."""
    digest = hashlib.blake2b(protein.encode(), digest_size=10).digest()
    return base64.b32encode(digest).decode().lower()


def choose_settings(
    identity: float | None, sketches: Sequence[Array], program: str, is_one_species: bool = False
) -> ClusteringSettings:
    """Return the settings for clustering at `identity` percent.

    If `identity` is None, it is chosen to suit the genomes, each of which has a
    `relatedness.sketch` in `sketches`. A single genome gets the preset for one species. `program`
    is the name and version of MMseqs2, which is only recorded.
    """
    if identity:
        preset = _preset_for(identity)
        return ClusteringSettings(identity, preset.coverage, preset.sensitivity, program)
    estimate = relatedness.estimate_identity(sketches)
    if is_one_species:
        preset, reason = _PRESETS[0], "The genomes' DNA is of one species"
    elif estimate is None:
        preset, reason = _PRESETS[0], "One genome cannot tell what will follow"
    else:
        preset = next(preset for preset in _PRESETS if estimate >= preset.min_genome_identity)
        reason = f"The genomes' proteins are about {estimate:.0f}% alike"
    choice = f"families are made as for {preset.name}, at {preset.identity:g}% identity"
    log.info(f"{reason}, so {choice}. --identity sets another.")
    return ClusteringSettings(preset.identity, preset.coverage, preset.sensitivity, program)


class FamilyAssigner:
    """Gives each protein a family: one of those in `catalogue` if it matches, or else a new one.

    `read_sequence` takes a checksum and returns its protein, so the sequences may stay on disk.

    Attributes
    ----------
    families
        The id of each protein's family, by the protein's checksum. `assign` fills it.
    new_representatives
        The sequences of each family's representatives, for the families that have none in the
        catalogue.
    """

    def __init__(
        self, catalogue: Catalogue, program: mmseqs.MMseqs, read_sequence: Callable[[str], str]
    ) -> None:
        self.families: dict[str, str] = {}
        self.new_representatives: dict[str, list[str]] = {}
        self._clustered: set[str] = set()
        self._catalogue, self._program, self._read_sequence = catalogue, program, read_sequence
        # This has the family and the sequence of every representative, old or new, by checksum.
        self._representatives = {
            protein_checksum(protein): (family, protein)
            for family, proteins in catalogue.representatives.items()
            for protein in proteins
        }

    def assign(self, checksums: Set[str], complete: Set[str]) -> None:
        """Find the families of the proteins with these `checksums`.

        A protein that the study already has keeps its family. Any other joins the family of
        the representative that it matches best, and those that match none are clustered. The
        `complete` proteins go first, so that the fragment of a gene that runs off its contig
        joins the family of the whole gene. They are a subset of `checksums`.
        """
        for checksum in checksums & self._representatives.keys():
            self.families[checksum], _ = self._representatives[checksum]
        self.families.update(self._catalogue.families_by_checksum(checksums))
        # An interrupted load has stored its genomes, but not their families' representatives.
        unrepresented = defaultdict(list)
        for checksum, family in self.families.items():
            if family not in self._catalogue.representatives:
                unrepresented[family].append(checksum)
        for family, members in unrepresented.items():
            self._add_family(family, members)
        self._match_or_cluster(complete, are_partial=False)
        self._match_or_cluster(checksums, are_partial=True)

    def join_fragments(self, gene_counts: Mapping[str, int], complete: Set[str]) -> None:
        """Join each new family to a commoner one of which it is a part, or which is a part of it.

        Within a species these are the forms of one gene, broken by a stop or read from another
        start. A family joins only its best match, so a rare fusion cannot unite two genes. Each new
        family is then named after its commonest protein. `gene_counts` counts each protein's genes.
        """
        members = defaultdict(list)
        for checksum, family in self.families.items():
            if family in self._clustered:
                members[family].append(checksum)
        if not members:
            return
        usual = {
            family: max(checksums, key=lambda c: (c in complete, gene_counts[c], c))
            for family, checksums in sorted(members.items())
        }
        # A family that the study has already never changes, so it counts as the commonest.
        weights = {f: (sum(map(gene_counts.__getitem__, c)), f) for f, c in members.items()}
        queries = {family: self._read_sequence(checksum) for family, checksum in usual.items()}
        earlier = {f: p for f, p in sorted(self._representatives.values()) if f not in members}
        search = replace(self._program, settings=replace(self._program.settings, coverage=0))
        hits = search.hits(queries.items(), (earlier | queries).items(), are_partial=False)
        joins: dict[str, str] = {}
        for hit in sorted(hits, key=lambda hit: (hit.bits, hit.target)):
            is_commoner = hit.target in earlier or weights[hit.target] > weights[hit.query]
            if is_commoner and hit.coverage_of_shorter >= MIN_COVERAGE_OF_FRAGMENT:
                joins[hit.query] = hit.target
        representatives = {f: self.new_representatives.pop(f) for f in members}
        for family in sorted(members, key=weights.__getitem__, reverse=True):
            root = family
            while root in joins:
                root = joins[root]
            if root in members:
                root = _family_id(usual[root])
                proteins = [*self.new_representatives.get(root, ()), queries[family]]
                self.new_representatives[root] = [
                    *dict.fromkeys(proteins + representatives[family])
                ]
            self.families.update(dict.fromkeys(members[family], root))

    def _match_or_cluster(self, checksums: Set[str], *, are_partial: bool) -> None:
        """Assign those of these proteins that have no family yet.

        MMseqs2 gets its input sorted by checksum, so that the order of the genomes has no effect.
        """
        unassigned = sorted(checksums - self.families.keys())
        if unassigned and self._representatives:
            queries = ((checksum, self._read_sequence(checksum)) for checksum in unassigned)
            representatives = sorted(self._representatives.items())
            targets = ((checksum, protein) for checksum, (_, protein) in representatives)
            hits = self._program.best_hits(queries, targets, are_partial=are_partial)
            for query, hit in hits.items():
                self.families[query], _ = self._representatives[hit.target]
            unassigned = [checksum for checksum in unassigned if checksum not in hits]
        if unassigned:
            proteins = ((checksum, self._read_sequence(checksum)) for checksum in unassigned)
            for representative, members in self._program.cluster(proteins).items():
                self._add_family(_family_id(representative), members)
                self._clustered.add(_family_id(representative))

    def _add_family(self, family: str, members: Collection[str]) -> None:
        """Record a family's members, and choose its representatives.

        The first is the member that gave the family its id, if that is among `members`. The others
        are taken in order of checksum, which is as good as random but repeatable.
        """
        count = _preset_for(self._program.settings.identity).max_representatives
        ranked = sorted(members, key=lambda member: (_family_id(member) != family, member))
        self.new_representatives[family] = list(map(self._read_sequence, ranked[:count]))
        for checksum, protein in zip(ranked, self.new_representatives[family], strict=False):
            self._representatives[checksum] = (family, protein)
        self.families.update(dict.fromkeys(members, family))


def _preset_for(identity: float) -> _Preset:
    """Return the strictest preset whose identity is not above this one, or else the loosest."""
    return next((preset for preset in _PRESETS if identity >= preset.identity), _PRESETS[-1])


def _family_id(checksum: str) -> str:
    """Name a family after its first representative, so that ids need no counter across loads."""
    return f"fam_{checksum[:10]}"
