"""The options of a load of genes."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from phylomotif.loaders.genomes.annotation import Scheme
from phylomotif.loaders.genomes.file_search import GeneFormat
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.sample_sheet import SampleSheet


@dataclass(frozen=True)
class Choices:
    """How to read genes. `organisms` keeps only those; `scheme` and `level` pick the families.

    With no `scheme`, they are the usual ones of the files, and else come from clustering at
    `identity` percent, or at one that suits the genomes. A `sheet` gives the files and organisms.
    """

    format: GeneFormat | None = None
    scheme: Scheme | Literal["cluster"] | None = None
    level: str | None = None
    order_from_ids: bool = False
    organisms: Collection[str] | None = None
    renaming: Renaming = field(default_factory=Renaming)
    identity: float | None = None
    threads: int = 1
    sheet: SampleSheet | None = None

    @property
    def named(self) -> Scheme | None:
        """The scheme, if it is one that files name."""
        return None if self.scheme == "cluster" else self.scheme
