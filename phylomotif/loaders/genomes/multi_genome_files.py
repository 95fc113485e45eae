"""Telling whether one file holds the genes of several genomes, and whose each gene is.

The evidence is the copies of genes that a prokaryote has once, and the prefixes of the genes' ids.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import isclose
from statistics import median_low

import numpy as np

from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.file_names import extends
from phylomotif.loaders.genomes.annotation import Annotation
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.samples import USE_A_SHEET
from phylomotif.notices import log

#: Universal single-copy ribosomal proteins, with their COG and KO.
_MARKERS = {
    "L1": ("COG0081", "K02863"),
    "L2": ("COG0090", "K02886"),
    "L3": ("COG0087", "K02906"),
    "L5": ("COG0094", "K02931"),
    "L11": ("COG0080", "K02867"),
    "L13": ("COG0102", "K02871"),
    "S2": ("COG0052", "K02967"),
    "S7": ("COG0049", "K02992"),
    "S9": ("COG0103", "K02996"),
}
_MARKER_OF_FAMILY = {family: name for name, families in _MARKERS.items() for family in families}
_RIBOSOMAL = re.compile(r"ribosomal (?:subunit )?protein u?([LS]\d+)p?(?: \(.*\))?$")
#: The active site of RNA polymerase's largest subunit, which finds it among unnamed proteins.
_POLYMERASE_MOTIF = "NADFDGD"

_CONTIG_WORDS = r"contig|scaf|node|ctg|tig|edge|chr|plasmid|k\d{2,3}_"
#: Where an id may give its genome: ``binA|gene7``, ``binA_contig3_7`` and ``binA_7``.
_PREFIXES = (
    re.compile(r"(?:gnl\|)?([^|#]+)[|#].+"),
    re.compile(rf"(.+?)[_.-](?:{_CONTIG_WORDS}).*", re.IGNORECASE),
    re.compile(r"(.+)_\d+"),
)
#: A prefix that names a contig, a plasmid, an accession or a database.
_NO_GENOME = re.compile(
    rf"(?i:(.*[_.|-])?({_CONTIG_WORDS}).*|(c|k|u|utg|seq|sequence|fragment)?[_.-]?\d+[lc]?)"
    r"|p[A-Z\d].*|([A-Z]{2}_)?[A-Z]{0,6}\d{5,}\.\d+|[A-Z]P|sp|tr|gi|lcl|ref|gb|emb|dbj|fig"
)
_GENOME_WORD = re.compile(r"bin|mag|genome|iso|strain|sample|GC[AF]_", re.IGNORECASE)


def owners(
    genome: Genome, source: Source, *, is_only_file: bool, proteins: Iterable[str] = ()
) -> list[str]:
    """The genome of each gene if the ids show several, or else an empty list.

    A file among others is likely to be one genome, so it needs more evidence than an only file.
    An only file that has several genomes, and whose ids do not tell them apart, is refused.
    """
    ids = genome.proteins["id"].tolist()
    readings = list(filter(None, (_prefixes(ids, form, genome.organism) for form in _PREFIXES)))
    if not readings and not is_only_file:
        return []
    copies = _genomes_in(genome, proteins)
    for prefixes in readings:
        names = set(prefixes)
        # Genomes from metagenomes may each lack half of the markers.
        if copies > 1 and copies / 2 <= len(names) <= 2 * copies + 1:
            return prefixes
        if copies == 0 and all(map(_GENOME_WORD.match, names)):
            return prefixes
    if copies == 0 and readings and is_only_file:
        raise _several(source, _beginnings(readings[0]))
    if copies > 1 and is_only_file:
        raise _several(source, f"it has {copies:,} copies of genes that a prokaryote has once")
    return []


def checked(
    annotations: Iterable[tuple[Source, Annotation]], *, is_only_file: bool
) -> Iterator[tuple[Source, Annotation]]:
    """Pass on annotations, and refuse one that has several genomes or is all the others joined."""
    sizes, largest = [], None
    for source, annotation in annotations:
        genome, proteins = annotation.genome, _proteins(annotation)
        if found := owners(genome, source, is_only_file=is_only_file, proteins=proteins):
            raise _several(source, _beginnings(found))
        sizes.append(len(annotation.genes))
        if largest is None or sizes[-1] > len(largest[1].genes):
            largest = source, annotation
        yield source, annotation
    if largest and len(sizes) > 2 and isclose(2 * max(sizes), sum(sizes), rel_tol=0.02):
        source, annotation = largest
        if _genomes_in(annotation.genome, _proteins(annotation)) > 1:
            raise PhylomotifError(
                f"{source} has several genomes, and as many genes as the other files together, so "
                f"each genome would count twice. Remove it, or {USE_A_SHEET}."
            )


def _proteins(annotation: Annotation) -> Iterator[str]:
    return (gene.sequence for gene in annotation.genes if gene.sequence)


def owners_among(genome: Genome, source: Source, organisms: Collection[str]) -> list[str]:
    """The organism that begins each gene's id, in a file that a sheet gives to several."""
    found = []
    for gene in genome.proteins["id"]:
        starts = (gene[: mark.start()] for mark in re.finditer(r"[\W_]", gene))
        found.append(max((start for start in starts if start in organisms), key=len, default=""))
    if strangers := found.count(""):
        log.warning(
            "%s: %d genes are of no organism in the sheet, and are left out.", source, strangers
        )
    if lacking := sorted(set(organisms).difference(found)):
        raise PhylomotifError(
            f"The sample sheet gives {source} to several organisms, but no gene's id begins with "
            f"{some(lacking)}. Give each organism its own file, or the name that begins its ids."
        )
    return found


def split(genome: Genome, organisms: Sequence[str]) -> Iterator[Genome]:
    """A genome for each of the genes' `organisms`, among which "" stands for none."""
    for organism, proteins in genome.proteins.groupby(np.array(organisms), sort=False):
        if organism:
            yield Genome(str(organism), proteins.reset_index(drop=True))


def listed(genomes: Iterable[Genome], source: Source, organisms: Sequence[str]) -> Iterator[Genome]:
    """The genomes of a table with a column of organisms, which a sheet gives to `organisms`.

    A table of one genome takes the sheet's name. Of a table of several, the sheet chooses some.
    """
    found = []
    for genome in genomes:
        found.append(genome.organism)
        if genome.organism in organisms:
            yield genome
    if len(found) == len(organisms) == 1 and found != organisms:
        yield replace(genome, organism=organisms[0])
    elif lacking := [organism for organism in organisms if organism not in found]:
        raise PhylomotifError(
            f"The sample sheet gives {source} to {some(lacking, 3)}, but its rows name "
            f"{some(found, 3)}. Give each organism its own file, or the name that the rows have."
        )
    elif others := [organism for organism in found if organism not in organisms]:
        log.warning("%s: %s are not in the sheet, and are left out.", source, some(others))


def _beginnings(prefixes: Sequence[str]) -> str:
    return f"its genes' ids begin with {some(dict.fromkeys(prefixes), 3)}"


def _several(source: Source, evidence: str) -> PhylomotifError:
    return PhylomotifError(
        f"{source} seems to hold several genomes, because {evidence}. Split it into a file for "
        f"each genome. If it is one genome, {USE_A_SHEET}."
    )


def _prefixes(ids: Sequence[str], form: re.Pattern[str], organism: str) -> list[str]:
    """The prefix of each id, if all have one of this form and these may name several genomes."""
    prefixes = []
    for gene in ids:
        if not (parts := form.fullmatch(gene)):
            return []
        prefixes.append(parts[1])
    names = set(prefixes)
    are_contigs = any(map(_NO_GENOME.fullmatch, names)) or all(extends(n, organism) for n in names)
    # An id such as ``dnaA|b3702`` begins with its own gene's name.
    are_genes = 2 * len(names) > len(ids)
    return [] if len(names) < 2 or are_contigs or are_genes else prefixes


def _genomes_in(genome: Genome, proteins: Iterable[str]) -> int:
    """The median number of copies of the markers, by families, products or else sequences."""
    families = chain.from_iterable(genome.proteins["families"])
    counts = Counter(filter(None, map(_MARKER_OF_FAMILY.get, families)))
    if not counts and "product" in genome.proteins:
        named = map(_RIBOSOMAL.search, genome.proteins["product"].dropna())
        counts = Counter(name[1] for name in named if name)
    copies = median_low(counts[marker] for marker in _MARKERS)
    return copies or sum(_POLYMERASE_MOTIF in protein for protein in proteins)
