"""Giving genomes their families by clustering, when no file names the families.

This module keeps the genomes and their proteins on disk while all of them are read. The clustering
itself is in `phylomotif.sequences.clustering`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import pandas as pd

from phylomotif.compute.arrays import Array
from phylomotif.data.catalogue import Catalogue
from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.annotation import Annotation
from phylomotif.loaders.genomes.descriptions import FamilyDescriptions
from phylomotif.loaders.genomes.protein_frames import with_column
from phylomotif.loaders.reading.spool import Spool
from phylomotif.notices import log
from phylomotif.sequences import clustering, mmseqs, relatedness
from phylomotif.sequences.accessory_alleles import AlleleCaller

#: The checksums of all distinct proteins are held in memory. This round number bounds that memory.
MAX_DISTINCT_PROTEINS = 5_000_000
#: A genome draws a warning if less than this fraction of its genes is in families that the study
#: or another genome has, since it may be of an unintended species. The value is a judgement.
_MIN_SHARED_FRACTION = 1 / 3


#: A genome that awaits its families, the symbol of each of its genes, and its pseudogene count.
#: Last come the rows of its partial genes.
_StoredGenome = tuple[Genome, list[str | None], int, set[int]]


class Proteomes:
    """Gathers the proteins of many genomes, and gives the genomes families.

    Call `add` for each genome, then `cluster`, then `genomes`, and last `definitions`.

    `catalogue` has the families that the study already has, if any. `identity` is the threshold in
    percent, or None to take the study's or one that suits the genomes. If they are known to
    be of one species, the forms of a broken gene are joined into one family.

    `cluster` sets `program`, and the `representatives` of all families, old and new.
    """

    program: mmseqs.MMseqs
    representatives: dict[str, list[str]]

    def __init__(
        self, catalogue: Catalogue, identity: float | None, is_one_species: bool = False
    ) -> None:
        if identity and catalogue.settings and identity != catalogue.settings.identity:
            raise PhylomotifError(
                f"The study's families were made at {catalogue.settings.identity:g}% identity, and "
                "new genomes join them at the same. Leave --identity out, or use another "
                "--workspace."
            )
        self._catalogue, self._identity, self._is_one_species = catalogue, identity, is_one_species
        # Asking now makes a missing MMseqs2 show before the genomes are read, which is slow.
        self._program = mmseqs.version()
        self._gene_caller: str | None = None
        self._descriptions = FamilyDescriptions()
        # These two are keyed by organism.
        self._genomes: Spool[_StoredGenome] = Spool()
        self._sketches: dict[str, Array] = {}
        # These three know a protein by its checksum. They hold its sequence, whether it is the
        # protein of at least one gene that is not partial, and (after `cluster`) its family's id.
        self._proteins: Spool[str] = Spool()
        self._complete: set[str] = set()
        self._families: dict[str, str] = {}
        self._gene_counts = Counter[str]()

    def add(self, annotation: Annotation) -> None:
        """Keep a genome, and those of its proteins that no earlier genome has.

        A protein that is missing or too short to cluster gets no checksum, and so no family.
        """
        organism, genes = annotation.genome.organism, annotation.genes
        # Any character that is no letter, such as an internal stop, becomes the unknown residue X.
        proteins = [re.sub("[^A-Z]", "X", (gene.protein or "").upper()) for gene in genes]
        checksums: list[str | None] = [None] * len(genes)
        for row, protein in enumerate(proteins):
            if len(protein) >= clustering.MIN_PROTEIN_LENGTH:
                checksums[row] = checksum = clustering.protein_checksum(protein)
                if checksum not in self._proteins.names():
                    self._proteins.add(checksum, protein)
                if not genes[row].is_partial:
                    self._complete.add(checksum)
        if len(self._proteins.names()) > MAX_DISTINCT_PROTEINS:
            raise PhylomotifError(
                f"With {organism!r}, this load has over {MAX_DISTINCT_PROTEINS:,} distinct "
                "proteins. Load the genomes in batches: later ones join the first's families."
            )
        genome = with_column(annotation.genome, "checksum", checksums)
        symbols = [gene.symbol for gene in genes]
        partial = {row for row, gene in enumerate(genes) if gene.is_partial}
        self._genomes.add(organism, (genome, symbols, annotation.pseudogene_count, partial))
        self._gene_counts.update(filter(None, checksums))
        if not self._is_one_species:
            self._sketches[organism] = relatedness.sketch(proteins)
        self._gene_caller = self._gene_caller or annotation.gene_caller

    def cluster(self, threads: int) -> Catalogue:
        """Find every protein's family. Return the settings, and only the new representatives."""
        settings = self._catalogue.settings
        if settings is None:
            sketches = [self._sketches[organism] for organism in sorted(self._sketches)]
            settings = clustering.choose_settings(
                self._identity, sketches, self._program, self._is_one_species
            )
        self.program = mmseqs.MMseqs(settings, threads)
        assigner = clustering.FamilyAssigner(self._catalogue, self.program, self._read_protein)
        assigner.assign(self._proteins.names(), self._complete)
        # An identity that the user has raised above the usual is meant to keep alleles apart.
        if self._is_one_species and settings.identity <= clustering.SPECIES_IDENTITY:
            assigner.join_fragments(self._gene_counts, self._complete)
        self._families = assigner.families
        self.representatives = {**self._catalogue.representatives, **assigner.new_representatives}
        family_count = len(set(self._families.values()))
        log.info(
            f"{len(self._families):,} distinct proteins are in {family_count:,} families, "
            f"{len(assigner.new_representatives):,} of them new ({self._program}; "
            f"{settings.identity:g}% identity over {settings.coverage:g}% of their length)."
        )
        settings = replace(settings, caller=settings.caller or self._gene_caller)
        return Catalogue(settings, assigner.new_representatives)

    def genomes(self) -> Iterator[tuple[Genome, int]]:
        """Yield each genome with its families, together with its number of pseudogenes."""
        # This counts the genomes that have each family. None stands for genes without a family.
        genome_counts: Counter[str | None] = Counter()
        for genome, *_ in self._stored_genomes():
            genome_counts.update(set(map(self._families.get, genome.proteins["checksum"].tolist())))
        shared = {family for family, count in genome_counts.items() if family and count > 1}
        shared.update(self._catalogue.representatives)
        outliers = []
        for genome, symbols, pseudogene_count, _ in self._stored_genomes():
            families = list(map(self._families.get, genome.proteins["checksum"].tolist()))
            products = genome.proteins["product"].tolist()
            for family, product, symbol in zip(families, products, symbols, strict=True):
                if family:
                    self._descriptions.add(family, name=product, gene=symbol)
            if sum(family in shared for family in families) / len(families) < _MIN_SHARED_FRACTION:
                outliers.append(genome.organism)
            column = [(family,) if family else () for family in families]
            yield with_column(genome, "families", column), pseudogene_count
        are_several = len(self._genomes.names()) > 1 or self._catalogue.representatives
        if outliers and are_several:
            log.warning(
                f"Most genes of {quoted(outliers)} are in no other genome's families. Check that "
                "they are what they should be; a new study with a lower --identity would join more."
            )

    def alleles(self, baselines: Mapping[str, str]) -> Callable[[str], bytes]:
        """Return a function that calls an organism's alleles in the families of `baselines`."""
        caller = AlleleCaller(baselines, self._read_protein)

        def call(organism: str) -> bytes:
            genome, _, _, partial = next(self._genomes.get(organism))
            checksums = enumerate(genome.proteins["checksum"].tolist())
            return caller.call((self._families.get(c), c, i in partial) for i, c in checksums)

        return call

    def definitions(self) -> pd.DataFrame:
        """Return each family's id, commonest product (``name``) and commonest symbol (``gene``)."""
        return self._descriptions.table(sorted(set(self._families.values())))

    def _stored_genomes(self) -> Iterator[_StoredGenome]:
        return (next(self._genomes.get(organism)) for organism in self._genomes.names())

    def _read_protein(self, checksum: str) -> str:
        return next(self._proteins.get(checksum))
