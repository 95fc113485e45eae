"""The genomes that a load has read, which wait on disk to be stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from phylomotif.data.assemblies import GenomeCalls, Segment
from phylomotif.data.catalogue import Catalogue
from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError
from phylomotif.loaders import samples
from phylomotif.loaders.genomes.species import Species
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.spool import Spool


@dataclass
class Genomes:
    """The genomes of a load, kept on disk. They can be iterated over, or looked up by organism.

    Attributes
    ----------
    family_definitions
        Each family's ``id``, with any product (``name``) and symbol (``gene``). It is None unless a
        family table or clustering gave the families.
    catalogue
        The settings and the new representatives, if the families were made by clustering.
    family_ids
        Every family that some gene has.
    total_copies
        The sum of each organism's copy numbers. A gene with two families counts twice.
    species, calls
        The reference and the genomes that were called against it, and the calls of each of those.
    segments
        The DNA around an example of each family, all under the name "".
    """

    family_definitions: pd.DataFrame | None = None
    catalogue: Catalogue | None = None
    family_ids: set[str] = field(default_factory=set)
    total_copies: dict[str, int] = field(default_factory=dict)
    species: Species | None = None
    calls: Spool[GenomeCalls] = field(default_factory=Spool)
    segments: Spool[Segment] = field(default_factory=Spool)
    _spool: Spool[Genome] = field(default_factory=Spool)
    # Each tuple has an organism, and its numbers of genes, of genes with a family, of genes with a
    # position, and of pseudogenes.
    _counts: list[tuple[str, int, int, int, int]] = field(default_factory=list)

    def add(self, genome: Genome, pseudogenes: int = 0) -> None:
        """Keep a genome. `pseudogenes` is the number of pseudogenes that its reader left out."""
        families = genome.proteins["families"].tolist()
        assigned = sum(map(bool, families))
        placed = len(genome.proteins[["contig", "position"]].dropna())
        self.family_ids.update(*set(families))
        self.total_copies[genome.organism] = sum(map(len, families))
        self._spool.add(genome.organism, genome)
        self._counts.append((genome.organism, len(families), assigned, placed, pseudogenes))

    def add_checked(self, genome: Genome, source: Source, pseudogenes: int = 0) -> None:
        """Keep a genome, but refuse a repeated organism, or a genome with no gene in a family."""
        if genome.organism in self._spool.names():
            raise samples.duplicate_organism_error(genome.organism, source, "an earlier file")
        if not any(genome.proteins["families"]):
            raise PhylomotifError(
                f"No gene of {genome.organism!r} in {source} has a family, so every family would "
                "count as absent. Add its sequences or its eggNOG-mapper file, give --families "
                "TABLE or another --scheme, or leave it out with --organisms."
            )
        self.add(genome, pseudogenes)

    def __getitem__(self, organism: str) -> Genome:
        return next(self._spool.get(organism))

    def __iter__(self) -> Iterator[Genome]:
        return map(self.__getitem__, self._spool.names())

    def summary(self) -> pd.DataFrame:
        """Return each organism's numbers of genes and of pseudogenes.

        Of its genes, ``assigned`` have a family, and ``placed`` have a position on a contig.
        ``assigned_share`` is the fraction that has a family.
        """
        columns = ["organism", "genes", "assigned", "placed", "pseudogenes"]
        frame = pd.DataFrame(self._counts, columns=columns)
        frame.insert(3, "assigned_share", (frame["assigned"] / frame["genes"]).round(3))
        return frame
