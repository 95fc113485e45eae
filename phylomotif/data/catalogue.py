"""Families that were made by clustering, and the sequences by which later genomes join them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Clustering:
    """How families were made.

    Two proteins belong together at `identity` percent, over `coverage` percent of both. `caller`
    names the program that found the genes, if any had to be found.
    """

    identity: float
    coverage: float
    sensitivity: float
    program: str
    caller: str | None = None


@dataclass(frozen=True)
class Catalogue:
    """The sequences of each family's `representatives`, and the `settings` that made them.

    `assigned` looks up the families that a study has for proteins with some checksums.
    """

    settings: Clustering | None = None
    representatives: Mapping[str, list[str]] = field(default_factory=dict)
    assigned: Callable[[Collection[str]], Mapping[str, str]] = lambda _: {}
