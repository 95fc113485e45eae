"""The record of how proteins were clustered, by which later genomes join the same families."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ClusteringSettings:
    """The settings with which proteins were clustered into families.

    Attributes
    ----------
    identity, coverage
        Two proteins belong together if they are at least `identity` percent identical, over at
        least `coverage` percent of the length of both.
    sensitivity
        The sensitivity of the search by MMseqs2.
    program
        The program that clustered the proteins.
    caller
        The program that predicted the genes, or None if all genomes came with their genes.
    """

    identity: float
    coverage: float
    sensitivity: float
    program: str
    caller: str | None = None


@dataclass(frozen=True)
class Catalogue:
    """The families that clustering has made in a study so far.

    Attributes
    ----------
    settings
        The settings that made them, or None if nothing has been clustered.
    representatives
        For each family id, the protein sequences with which new proteins are compared.
    families_by_checksum
        A function that takes checksums of protein sequences, and returns the family of each one
        that the study already holds, by checksum. Unknown checksums are left out.
    """

    settings: ClusteringSettings | None = None
    representatives: Mapping[str, list[str]] = field(default_factory=dict)
    families_by_checksum: Callable[[Collection[str]], Mapping[str, str]] = lambda _: {}
