"""Telling whether one file holds several genomes, and which genome each gene belongs to.

Several genomes that are read as one would give an organism that has every family, so such a file
must be split or refused. There are two kinds of evidence. One is the number of copies of marker
genes, which a prokaryote has once. The other is the prefixes of the genes' ids, as in ``binA_7``
and ``binB_7``. A sample sheet overrides both.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, takewhile
from math import isclose
from statistics import median_low

import numpy as np

from phylomotif.data.genome import Genome
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.file_names import has_prefix
from phylomotif.loaders.genomes.annotation import Annotation, Gene
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.samples import USE_A_SHEET
from phylomotif.notices import log

#: The markers are universal single-copy ribosomal proteins. Each has its COG and its KO here.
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
#: This captures the marker's name in a product such as "50S ribosomal protein L2".
_RIBOSOMAL_PRODUCT = re.compile(r"ribosomal (?:subunit )?protein u?([LS]\d+)p?(?: \(.*\))?$")
#: The active site of RNA polymerase's largest subunit is the marker among unnamed proteins.
_POLYMERASE_MOTIF = "NADFDGD"
#: A file that joins all the others has half of all the genes in the load. It may miss that half by
#: this fraction, since calling genes twice does not give quite the same ones. It is a judgement.
_JOINED_FILE_TOLERANCE = 0.02

_CONTIG_WORDS = r"contig|scaf|node|ctg|tig|edge|chr|plasmid|k\d{2,3}_"
#: These capture the genome in ids such as ``binA|gene7``, ``binA_contig3_7`` and ``binA_7``.
_PREFIX_PATTERNS = (
    re.compile(r"(?:gnl\|)?([^|#]+)[|#].+"),
    re.compile(rf"(.+?)[_.-](?:{_CONTIG_WORDS}).*", re.IGNORECASE),
    re.compile(r"(.+)_\d+"),
)
#: A prefix of this form names a contig, a plasmid, an accession or a database, and not a genome.
_NOT_A_GENOME = re.compile(
    rf"(?i:(.*[_.|-])?({_CONTIG_WORDS}).*|(c|k|u|utg|seq|sequence|fragment)?[_.-]?\d+[lc]?)"
    r"|p[A-Z\d].*|([A-Z]{2}_)?[A-Z]{0,6}\d{5,}\.\d+|[A-Z]P|sp|tr|gi|lcl|ref|gb|emb|dbj|fig"
)
#: If no markers are found, prefixes are taken for genomes if all begin with one of these words.
_GENOME_WORD = re.compile(r"bin|mag|genome|iso|strain|sample|GC[AF]_", re.IGNORECASE)


def infer_organisms(
    genome: Genome, source: Source, is_only_file: bool, genes: Iterable[Gene] = ()
) -> list[str]:
    """Return the organism of each gene if the ids show several genomes, or else an empty list.

    The prefixes of the ids are taken for organisms if their number roughly agrees with the markers'
    copy number, or if no markers are found and every prefix begins with a word such as "bin".

    Otherwise the file is taken for one genome, unless it `is_only_file` of the load. Such a file is
    refused if it has several copies of the markers, or has several prefixes and no markers. `genes`
    supplies the sequences in which `_count_marker_copies` may look for a motif.
    """
    ids = genome.proteins["id"].tolist()
    attempts = (_genome_prefixes(ids, pattern, genome.organism) for pattern in _PREFIX_PATTERNS)
    prefix_lists = list(filter(None, attempts))
    if not prefix_lists and not is_only_file:
        return []
    copies = _count_marker_copies(genome, genes)
    for prefixes in prefix_lists:
        names = set(prefixes)
        # The two counts need agree only within about a factor of two, because genomes from
        # metagenomes may each lack half of the markers. The factor is a judgement.
        markers_agree = copies > 1 and copies / 2 <= len(names) <= 2 * copies + 1
        if markers_agree or (copies == 0 and all(map(_GENOME_WORD.match, names))):
            return prefixes
    if copies == 0 and prefix_lists and is_only_file:
        raise _several_genomes_error(source, _describe_prefixes(prefix_lists[0]))
    if copies > 1 and is_only_file:
        evidence = f"it has {copies:,} copies of genes that a prokaryote has once"
        raise _several_genomes_error(source, evidence)
    return []


def require_single_genomes(
    annotations: Iterable[Annotation], is_only_file: bool
) -> Iterator[Annotation]:
    """Yield the annotations, and refuse one that holds several genomes.

    Once all are yielded, the largest is also refused if it seems to join all the others: it has
    half of all the genes, and several copies of the markers.
    """
    gene_counts = []
    largest = None
    for annotation in annotations:
        source = annotation.source
        if prefixes := infer_organisms(annotation.genome, source, is_only_file, annotation.genes):
            raise _several_genomes_error(source, _describe_prefixes(prefixes))
        gene_counts.append(len(annotation.genes))
        if largest is None or len(annotation.genes) > len(largest.genes):
            largest = annotation
        yield annotation
    # Of only two files, the larger has about half of all genes without being a join.
    if largest is None or len(gene_counts) <= 2:
        return
    has_half = isclose(2 * len(largest.genes), sum(gene_counts), rel_tol=_JOINED_FILE_TOLERANCE)
    if has_half and _count_marker_copies(largest.genome, largest.genes) > 1:
        raise PhylomotifError(
            f"{largest.source} has several genomes, and as many genes as the other files together, "
            f"so each genome would count twice. Remove it, or {USE_A_SHEET}."
        )


def match_organisms(genome: Genome, source: Source, organisms: Collection[str]) -> list[str]:
    """Return the organism of each gene, in a file that a sample sheet gives to several `organisms`.

    A gene belongs to the organism with the longest name that begins its id and is followed by a
    separator. A gene that matches none gets "". An organism that gets no gene is refused.
    """
    matches = []
    for gene_id in genome.proteins["id"]:
        prefixes = (gene_id[: separator.start()] for separator in re.finditer(r"[\W_]", gene_id))
        matches.append(max((name for name in prefixes if name in organisms), key=len, default=""))
    if unmatched_count := matches.count(""):
        message = "%s: %d genes are of no organism in the sheet, and are left out."
        log.warning(message, source, unmatched_count)
    if missing := sorted(set(organisms).difference(matches)):
        raise PhylomotifError(
            f"The sample sheet gives {source} to several organisms, but no gene's id begins with "
            f"{quoted(missing)}. Give each organism its own file, or the name that begins its ids."
        )
    return matches


def split(genome: Genome, gene_organisms: Sequence[str]) -> Iterator[Genome]:
    """Split a genome by the organism of each gene. A gene whose organism is "" is dropped."""
    for organism, proteins in genome.proteins.groupby(np.array(gene_organisms), sort=False):
        if organism:
            yield Genome(str(organism), proteins.reset_index(drop=True))


def select_by_sheet(
    genomes: Iterable[Genome], source: Source, organisms: Sequence[str]
) -> Iterator[Genome]:
    """Yield the genomes of those `organisms` for which a sample sheet lists this table.

    The table's rows name its genomes. If the table has one genome, and the sheet lists the table
    for one organism, the sheet's name replaces the table's. Otherwise each organism must have rows.
    """
    names = []
    for genome in genomes:
        names.append(genome.organism)
        if genome.organism in organisms:
            yield genome
    if len(names) == len(organisms) == 1 and names != organisms:
        yield replace(genome, organism=organisms[0])
    elif missing := [organism for organism in organisms if organism not in names]:
        raise PhylomotifError(
            f"The sample sheet gives {source} to {quoted(missing, 3)}, but its rows name "
            f"{quoted(names, 3)}. Give each organism its own file, or the name that the rows have."
        )
    elif unlisted := [name for name in names if name not in organisms]:
        log.warning("%s: %s are not in the sheet, and are left out.", source, quoted(unlisted))


def _genome_prefixes(ids: Sequence[str], pattern: re.Pattern[str], organism: str) -> list[str]:
    """Return the prefix that `pattern` finds in each id, if these may name several genomes.

    The list is empty if some id does not match, or if the prefixes seem to name something else.
    """
    prefixes = [match[1] for match in takewhile(bool, map(pattern.fullmatch, ids)) if match]
    if len(prefixes) < len(ids):
        return []
    names = set(prefixes)
    are_parts_of_organism = all(has_prefix(name, organism) for name in names)
    are_contigs = are_parts_of_organism or any(map(_NOT_A_GENOME.fullmatch, names))
    # An id such as ``dnaA|b3702`` begins with its own gene's name, so that few prefixes repeat.
    are_genes = len(names) > len(ids) / 2
    return [] if len(names) < 2 or are_contigs or are_genes else prefixes


def _count_marker_copies(genome: Genome, genes: Iterable[Gene]) -> int:
    """Estimate the number of genomes as the median number of copies of the markers.

    Markers are found by their families, or by their products if no family is a marker. If the
    median is 0, the proteins of `genes` with the polymerase's motif are counted instead. A result
    of 0 means that there is no evidence.
    """
    families = chain.from_iterable(genome.proteins["families"])
    counts = Counter(filter(None, map(_MARKER_OF_FAMILY.get, families)))
    if not counts and "product" in genome.proteins:
        matches = map(_RIBOSOMAL_PRODUCT.search, genome.proteins["product"].dropna())
        counts = Counter(match[1] for match in matches if match)
    copies = median_low(counts[marker] for marker in _MARKERS)
    return copies or sum(_POLYMERASE_MOTIF in gene.protein for gene in genes if gene.protein)


def _describe_prefixes(prefixes: Sequence[str]) -> str:
    return f"its genes' ids begin with {quoted(dict.fromkeys(prefixes), 3)}"


def _several_genomes_error(source: Source, evidence: str) -> PhylomotifError:
    advice = f"Split it into a file for each genome. If it is one genome, {USE_A_SHEET}."
    return PhylomotifError(f"{source} seems to hold several genomes, because {evidence}. {advice}")
