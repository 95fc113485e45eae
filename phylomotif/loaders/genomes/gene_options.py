"""The options of ``load genes`` that decide how files are read into genomes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal

from phylomotif.loaders.genomes.annotation import Scheme
from phylomotif.loaders.genomes.file_search import GeneFormat
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import SampleSheet


@dataclass(frozen=True)
class GeneOptions:
    """How to read genes. An option that is None is decided from the files.

    Attributes
    ----------
    format
        The format of the files, if it is not to be recognised.
    scheme
        The kind of families. By default they are KOs for KofamScan and DRAM, and COGs for
        eggNOG-mapper and for annotations. Annotations that name too few COGs are clustered.
    level
        A taxonomic level, whose orthologous groups in eggNOG are to be the families.
    order_from_ids
        Whether to infer gene order from the ids in a search that has no annotation beside it.
    organisms
        The organisms to keep, by their names after `renaming`. None keeps all.
    identity
        The identity in percent at which proteins are clustered. Giving one asks for clustering.
    sheet
        A sample sheet that gives the files and their organisms.
    references
        The files of a reference genome, and of proteins that name families.
    genes_only
        Whether to call no variants, even if the genomes are of one species.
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
    references: Sequence[Source] = ()
    genes_only: bool = False

    @property
    def scheme_in_files(self) -> Scheme | None:
        """The scheme whose families are to be read from the files, if the user chose one."""
        return None if self.scheme == "cluster" else self.scheme
