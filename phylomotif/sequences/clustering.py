"""Families from protein sequences: joining those that a study has, and clustering the rest."""

import base64
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from phylomotif.compute.arrays import Array
from phylomotif.data.catalogue import Catalogue, Clustering
from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.genomes.annotation import Annotation
from phylomotif.loaders.genomes.descriptions import Descriptions
from phylomotif.loaders.reading.spool import Spool
from phylomotif.notices import log
from phylomotif.sequences import mmseqs, relatedness

MOST_PROTEINS = 5_000_000
#: Shorter proteins have no word that a search could start from, and get no family.
SHORTEST = 15


class Scope(NamedTuple):
    """The settings for genomes that are at least `related` percent alike.

    `kept` is the most representatives that a family gets: wide families need several.
    """

    name: str
    related: float
    identity: float
    coverage: float
    sensitivity: float
    kept: int


SCOPES = (
    Scope("one species", 90, 70, 80, 4, 1),
    Scope("close species", 75, 50, 80, 4, 4),
    Scope("distant species", 0, 25, 70, 6, 8),
)


def _scope_at(identity: float) -> Scope:
    return next((scope for scope in SCOPES if identity >= scope.identity), SCOPES[-1])


def checksum(protein: str) -> str:
    """Sixteen letters and digits that stand for a sequence."""
    digest = hashlib.blake2b(protein.encode(), digest_size=10).digest()
    return base64.b32encode(digest).decode().lower()


def family_id(representative: str) -> str:
    """An id from the checksum of a family's first representative, which no later load can reuse."""
    return f"fam_{representative[:10]}"


class Proteomes:
    """Gathers genomes, with each distinct protein once and on disk, and gives them families."""

    def __init__(self, held: Catalogue, identity: float | None, threads: int) -> None:
        if identity and held.settings and identity != held.settings.identity:
            raise PhylomotifError(
                f"The study's families were made at {held.settings.identity:g}% identity, and new "
                "genomes join them at the same. Leave --identity out, or use another --workspace."
            )
        self._held, self._identity, self._threads = held, identity, threads
        self._program = mmseqs.version()
        self._caller: str | None = None
        self._sequences: Spool[str] = Spool()
        self._whole: set[str] = set()
        self._genomes: Spool[tuple[Genome, list[str | None], int]] = Spool()
        self._sketches: dict[str, Array] = {}
        self._family: dict[str, str] = {}
        self._about = Descriptions()

    def add(self, annotation: Annotation) -> None:
        genome, sums = annotation.genome, list[str | None]()
        proteins = [re.sub("[^A-Z]", "X", (g.sequence or "").upper()) for g in annotation.genes]
        for gene, protein in zip(annotation.genes, proteins, strict=True):
            sums.append(own := checksum(protein) if len(protein) >= SHORTEST else None)
            if own and own not in self._sequences.names():
                self._sequences.add(own, protein)
            if own and not gene.partial:
                self._whole.add(own)
        if len(self._sequences.names()) > MOST_PROTEINS:
            raise PhylomotifError(
                f"With {genome.organism!r}, this load has over {MOST_PROTEINS:,} distinct "
                "proteins. Load the genomes in batches: later ones join the first's families."
            )
        genome = replace(
            genome, proteins=genome.proteins.assign(checksum=pd.Series(sums, dtype=object))
        )
        symbols = [gene.symbol for gene in annotation.genes]
        self._genomes.add(genome.organism, (genome, symbols, annotation.left_out))
        self._sketches[genome.organism] = relatedness.sketch(proteins)
        self._caller = self._caller or annotation.caller

    def assign(self) -> Catalogue:
        """Find every protein's family, and give the representatives that the study must gain.

        A protein that the study has already gets the same family. Any other joins that of the
        representative that it matches best, and those that match none are clustered. Genes that
        run off their contig come last, so that a fragment joins the family of the whole gene.
        """
        held, names = self._held, self._sequences.names()
        settings = held.settings or self._settings()
        program = mmseqs.MMseqs(settings, self._threads)
        kept = _scope_at(settings.identity).kept
        targets = {
            checksum(own): (f, own) for f, all_ in held.representatives.items() for own in all_
        }
        gained: dict[str, list[str]] = {}

        def found(family: str, members: Collection[str]) -> None:
            chosen = sorted(members, key=lambda own: (family_id(own) != family, own))[:kept]
            gained[family] = [sequence for _, sequence in self._named(chosen)]
            targets.update(zip(chosen, ((family, own) for own in gained[family]), strict=True))
            self._family.update(dict.fromkeys(members, family))

        def place(proteins: Collection[str], *, are_partial: bool) -> None:
            if targets and (waiting := sorted(set(proteins).difference(self._family))):
                hits = program.best_hits(
                    self._named(waiting),
                    ((name, own) for name, (_, own) in sorted(targets.items())),
                    are_partial=are_partial,
                )
                self._family.update({own: targets[hit][0] for own, hit in hits.items()})
            if waiting := sorted(set(proteins).difference(self._family)):
                for first, members in program.cluster(self._named(waiting)).items():
                    found(family_id(first), members)

        self._family.update({own: targets[own][0] for own in names & targets.keys()})
        self._family.update(held.assigned(names))
        # A load that was cut short has stored genomes, but not their families' representatives.
        unrepresented = defaultdict(list)
        for own, family in self._family.items():
            if family not in held.representatives:
                unrepresented[family].append(own)
        for family, members in unrepresented.items():
            found(family, members)
        place(self._whole, are_partial=False)
        place(names, are_partial=True)
        log.info(
            "%s distinct proteins are in %s families, %s of them new (%s; %g%% identity over %g%% "
            "of their length).",
            f"{len(self._family):,}",
            f"{len(set(self._family.values())):,}",
            f"{len(gained):,}",
            *(self._program, settings.identity, settings.coverage),
        )
        return Catalogue(replace(settings, caller=settings.caller or self._caller), gained)

    def genomes(self) -> Iterator[tuple[Genome, int]]:
        """Each genome with its families, and its count of pseudogenes. `assign` comes first."""
        carriers = Counter[str | None]()
        for organism in self._genomes.names():
            sums = next(self._genomes.get(organism))[0].proteins["checksum"].tolist()
            carriers.update(set(map(self._family.get, sums)))
        shared = {*self._held.representatives, *(f for f, n in carriers.items() if f and n > 1)}
        strangers = []
        for organism in self._genomes.names():
            genome, symbols, pseudogenes = next(self._genomes.get(organism))
            sums, products = (genome.proteins[name].tolist() for name in ("checksum", "product"))
            families = list(map(self._family.get, sums))
            for family, product, symbol in zip(families, products, symbols, strict=True):
                if family:
                    self._about.add(family, name=product, gene=symbol)
            if 3 * sum(family in shared for family in families) < len(families):
                strangers.append(organism)
            lists = pd.Series([(family,) if family else () for family in families], dtype=object)
            yield replace(genome, proteins=genome.proteins.assign(families=lists)), pseudogenes
        if strangers and (len(self._sketches) > 1 or self._held.representatives):
            log.warning(
                "Most genes of %s are in no other genome's families. Check that they are what "
                "they should be; a new study with a lower --identity would join more.",
                some(strangers),
            )

    def definitions(self) -> pd.DataFrame:
        """Each family's commonest product and gene name, once all `genomes` are read."""
        return self._about.table(sorted(set(self._family.values())))

    def _named(self, checksums: Iterable[str]) -> Iterator[mmseqs.Named]:
        return ((own, next(self._sequences.get(own))) for own in checksums)

    def _settings(self) -> Clustering:
        if identity := self._identity:
            scope = _scope_at(identity)
        else:
            related = relatedness.identity([own for _, own in sorted(self._sketches.items())])
            scope = next(s for s in SCOPES if related is None or related >= s.related)
            identity = scope.identity
            log.info(
                "%s, so families are made as for %s, at %g%% identity. --identity sets another.",
                "One genome cannot tell what will follow"
                if related is None
                else f"The genomes' proteins are about {related:.0f}% alike",
                *(scope.name, identity),
            )
        return Clustering(identity, scope.coverage, scope.sensitivity, self._program)
