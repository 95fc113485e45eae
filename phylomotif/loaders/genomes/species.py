"""Deciding whether a load is of one species, and against which reference it is called."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec

from phylomotif.data.variants import Locus
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.assemblies import gene_caller
from phylomotif.loaders.genomes.assembly_work import Assemblies
from phylomotif.loaders.variants.reference import read_reference
from phylomotif.notices import log
from phylomotif.sequences import gene_calling
from phylomotif.sequences.assembly_calls import read_calls
from phylomotif.sequences.gene_calling import Assembly
from phylomotif.sequences.genome_checks import MIN_SHARE_OF_SPECIES, GenomeChecks
from phylomotif.sequences.kmers import sketch
from phylomotif.sequences.reference import Reference, ReferenceGene, genetic_code, spliced
from phylomotif.sequences.ribosomal_rna import ribosomal_genes

#: A reference that is chosen from the study gets the majority's base among this many diverse
#: genomes. The number is a judgement.
GENOMES_FOR_CONSENSUS = 15


@dataclass(frozen=True)
class EarlierGenomes:
    """What a study says about the variants of further genomes.

    `reference` is the one on which its assemblies were called. The study `lacks_calls` if it began
    without one, so that later genomes would be the only ones with variants.
    """

    reference: Reference | None = None
    lacks_calls: bool = False


@dataclass(frozen=True)
class Species:
    """The genomes of a load that get variants, which are its `members`, and their reference.

    Attributes
    ----------
    is_new
        Whether the study does not have this reference yet.
    taken_from
        The organism whose genome became the reference, if the user gave none.
    has_own_genes
        Whether the reference came with its genes. If not, they were found here, and their ids mean
        nothing to a reader.
    """

    reference: Reference
    members: list[str]
    is_new: bool = True
    taken_from: str | None = None
    has_own_genes: bool = True


def find_species(
    assemblies: Assemblies, given: Reference | None, earlier: EarlierGenomes, *, wants_calls: bool
) -> Species | None:
    """Check the genomes, and return those that get variants. `given` is the user's reference."""
    summaries, known = assemblies.summaries, earlier.reference or given
    if not summaries:
        return None
    checks = GenomeChecks.of(summaries, sketch(known.contigs.values()) if known else None)
    for warning in checks.warnings():
        log.warning("%s", warning)
    if not wants_calls:
        return None
    if given and (earlier.lacks_calls or (known and known.contigs != given.contigs)):
        raise PhylomotifError(
            "The study's genomes were not called against this --reference. Drop it, or start anew "
            "with `analyse --replace` or in another --workspace."
        )
    is_species = len(checks.of_species) >= MIN_SHARE_OF_SPECIES * len(assemblies.files)
    if given and not (is_species or earlier.reference):
        if not checks.is_one_species and GenomeChecks.of(summaries).is_one_species:
            raise PhylomotifError(
                f"The reference is not of the species of {quoted(checks.strangers)}. Give another, "
                "or none, or add --genes-only to take only names from it."
            )
        log.warning("The genomes are not all DNA of one species, so no variants are called.")
    if earlier.lacks_calls or not (is_species or earlier.reference) or not _has_minimap(known):
        return None
    if others := sorted(assemblies.files.keys() - set(checks.of_species)):
        log.warning(
            "These genomes are of another species, or have no DNA: %s. They get no variants, so "
            "`analyse` and the tests of traits leave them out.",
            quoted(others, 50),
        )
    if earlier.reference:
        return Species(earlier.reference, checks.of_species, is_new=False)
    name = None
    if given is None:
        name, diverse = checks.best_and_diverse(GENOMES_FOR_CONSENSUS)
        contigs, files = _consensus(assemblies, name, diverse), assemblies.files[name]
        is_bare = assemblies.is_bare(name)
        given = Reference(contigs) if is_bare else read_reference([files.best.source], dna=contigs)
        log.warning(
            "Variants are called against %r, with the majority's base at each SNP. --reference "
            "gives the field's own names and numbering.",
            name,
        )
    if given.genes:
        return Species(given, checks.of_species, taken_from=name)
    gene_caller("The reference")
    return Species(_with_genes(given.contigs), checks.of_species, True, name, has_own_genes=False)


def _has_minimap(reference: Reference | None) -> bool:
    """Tell whether variants can be called. If a reference says that they must be, refuse."""
    if find_spec("mappy"):
        return True
    advice = "needs minimap2: pip install mappy. --genes-only does without variants."
    if reference:
        raise PhylomotifError(f"Calling variants against the reference {advice}")
    log.warning("The genomes are of one species, but calling their variants %s", advice)
    return False


def _consensus(assemblies: Assemblies, name: str, voters: list[str]) -> dict[str, str]:
    """Return a genome's contigs with each SNP that most of the `voters` have.

    The genome's own mutations would otherwise be named backwards, as F91S for S91F.
    """
    contigs = assemblies.dna(name).contigs
    votes = Counter(
        change
        for calls in assemblies.calls(contigs, voters)
        for change in read_calls(calls, list(contigs))
        if change.is_snp
    )
    edited = {contig: bytearray(bases.encode()) for contig, bases in contigs.items()}
    for change, count in votes.items():
        if 2 * count > len(voters):
            edited[change.contig][change.position - 1] = ord(change.alt)
    return {contig: bases.decode() for contig, bases in edited.items()}


def _with_genes(contigs: Mapping[str, str]) -> Reference:
    """Return a reference with the rRNA genes and the whole coding genes that these contigs have."""
    names, genes = list(contigs), list(ribosomal_genes(contigs))
    rnas = Reference(contigs, list(genes))
    for gene in gene_calling.train_and_call(Assembly(contigs))[1]:
        contig, parts = names[gene.contig], [(gene.start, gene.end)]
        middle = (gene.start + gene.end) // 2
        is_in_rna = any(rna.offset(middle) for rna in rnas.genes_near(contig, middle, middle))
        if gene.has_start and gene.has_stop and not is_in_rna:
            bases, code = spliced(contigs[contig], parts, gene.is_reversed), gene.genetic_code
            locus = Locus(f"{contig}_{gene.start}")
            genes.append(
                ReferenceGene(locus, contig, parts, gene.is_reversed, bases, genetic_code(code))
            )
    return Reference(contigs, genes)
