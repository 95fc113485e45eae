"""Whether the variants that are called from assemblies are the planted and the published ones."""

import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import phylomotif as pm
from phylomotif.data.catalogue import ClusteringSettings
from phylomotif.data.variants import Variant
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.reference import read_reference
from phylomotif.sequences.assembly_calls import AssemblyCaller, joined_calls
from phylomotif.sequences.consequences import annotate
from phylomotif.sequences.mmseqs import MMseqs
from phylomotif.sequences.reference import Reference, ReferenceGene, reverse_complement
from validation.real_answers import Check
from validation.variants import read_vcf, references, temporary_study

KINDS = ("stop", "frameshift", "insertion", "insertion between contigs", "promoter", "contig break")
#: An insertion sequence duplicates this many bases of its target. An assembly of short reads has
#: `OVERHANG` of its bases at the end of each neighbouring contig.
INSERTION_LENGTH, DUPLICATED, OVERHANG = 1200, 9, 55
BREAK = "|"


class Planted(NamedTuple):
    """A change that puts `new` in the place of the reference's bases from `start` to `stop`."""

    kind: str
    gene: ReferenceGene
    start: int
    stop: int
    new: str


def plant(kind: str, gene: ReferenceGene, genome: str, mobile: str, rng) -> Planted:
    """Make one change in the middle half of a gene, or in the 40 bases before it."""
    (first, last), codons = gene.parts[0], len(gene.bases) // 3
    offset = 3 * int(rng.integers(codons // 4, 3 * codons // 4))
    at = last - offset - 3 if gene.is_reversed else first - 1 + offset
    if kind == "promoter":
        distance = int(rng.integers(5, 40))
        at = last - 1 + distance if gene.is_reversed else first - 1 - distance
        return Planted(kind, gene, at, at + 1, "ACGT"["ACGT".find(genome[at]) - 1])
    target = genome[at - DUPLICATED : at]
    removed, new = {
        "stop": (3, gene.on_own_strand("TAA")),
        "frameshift": [(1, ""), (0, "A"), (2, "")][rng.integers(3)],
        "insertion": (0, mobile + target),
        "insertion between contigs": (0, mobile[:OVERHANG] + BREAK + mobile[-OVERHANG:] + target),
        # Neighbouring contigs may abut, leave a gap, or overlap, and a scaffold has a run of N.
        "contig break": [
            (0, BREAK),
            (80, BREAK),
            (0, BREAK + genome[at - 55 : at]),
            (50, "N" * 100),
        ][rng.integers(4)],
    }[kind]
    return Planted(kind, gene, at, at + removed, new)


def assembly_with(genome: str, changes: list[Planted], rng) -> list[str]:
    """Return the contigs of a genome with these changes, in random order and on random strands."""
    parts, done = [], 0
    for change in sorted(changes, key=lambda change: change.start):
        parts += [genome[done : change.start], change.new]
        done = change.stop
    contigs = "".join([*parts, genome[done:]]).split(BREAK)
    return [
        reverse_complement(contigs[i]) if rng.random() < 0.5 else contigs[i]
        for i in rng.permutation(len(contigs))
    ]


def called(contigs: list[str], reference: Reference, caller: AssemblyCaller) -> list[Variant]:
    return annotate(joined_calls([caller.call(contigs)], reference), reference)


def is_found(change: Planted, variants: list[Variant]) -> bool:
    """Tell whether a promoter's change is called in its place, or else the gene is broken."""
    if change.kind == "promoter":
        return any(v.position == change.stop and v.alt == change.new for v in variants)
    return any(v.is_loss and v.locus.id == change.gene.locus.id for v in variants)


def planted_changes(species: str, data: Path, seed: int) -> Iterator[Check]:
    """Plant 25 changes of each kind in random genes of 8 copies of a real genome.

    The genes have 300 bases or more, and lie apart. Each copy also has 1,000 random SNPs elsewhere.
    """
    rng = np.random.default_rng(seed)
    reference = read_reference(list(map(Source, references(data / "variants" / species))))
    ((_, genome),) = reference.contigs.items()
    genes = [g for g in reference.genes if g.code and len(g.parts) == 1 and len(g.bases) >= 300]
    genes = sorted((g for g in genes if g.parts[0][0] > 1000), key=lambda gene: gene.parts)
    caller, found, tried = AssemblyCaller([genome]), Counter(), Counter()
    for copy in range(8):
        mobile, apart = "".join(rng.choice(list("ACGT"), INSERTION_LENGTH)), genes[copy % 3 :: 3]
        chosen = [apart[i] for i in rng.permutation(len(apart))[: 25 * len(KINDS)]]
        changes = [plant(KINDS[i % 6], gene, genome, mobile, rng) for i, gene in enumerate(chosen)]
        is_free = np.ones(len(genome), bool)
        for gene in chosen:
            is_free[gene.parts[0][0] - 100 : gene.parts[0][1] + 100] = False
        snps = [
            Planted("", genes[0], at, at + 1, "ACGT"["ACGT".find(genome[at]) - 1])
            for at in rng.choice(np.flatnonzero(is_free), 1000, replace=False).tolist()
        ]
        variants = called(assembly_with(genome, changes + snps, rng), reference, caller)
        tried.update(change.kind for change in changes)
        found.update(change.kind for change in changes if is_found(change, variants))
    for kind in KINDS:
        holds = found[kind] == 0 if kind == "contig break" else found[kind] >= 0.95 * tried[kind]
        yield f"planted in {species}, {kind}", f"{found[kind]} of {tried[kind]} called", holds


def unpack_gonococci(data: Path, folder: Path) -> Path:
    archive = data / "variants/gonococcus-gisp/assemblies.tar.zst"
    with subprocess.Popen(["zstd", "-dc", "--long=27", archive], stdout=subprocess.PIPE) as zstd:
        subprocess.run(["tar", "x", "-C", folder], stdin=zstd.stdout, check=True)
    return folder / "assemblies"


def gonococci(data: Path) -> Iterator[Check]:
    """Load the real assemblies with their reference, and check the study."""
    folder = data / "variants/gonococcus-gisp"
    with tempfile.TemporaryDirectory() as unpacked, temporary_study() as study:
        pm.load_genes(study, unpack_gonococci(data, Path(unpacked)), reference=references(folder))
        pm.load_traits(study, folder / "traits.tsv")
        yield from gonococcal_calls(study, folder)
        yield from gonococcal_answers(study)


def gonococcal_calls(study: pm.Study, folder: Path) -> Iterator[Check]:
    """Compare the calls with those of Ma et al. (2020), of Grad et al. (2016), and of the VCF.

    A genome with no call counts as a disagreement, unless the other source has none either.
    """

    def calls_of(variant: str) -> pd.Series:
        return pm.query(study, "variant-carriers", {"variant": variant}).set_index("organism")[
            "call"
        ]

    published = pd.read_csv(folder / "published-calls.tsv.gz", sep="\t", index_col=0)
    for gene, column, residue in (
        ("gyrA", "GyrA_91", "S"),
        ("gyrA", "GyrA_95", "D"),
        ("parC", "ParC_87", "S"),
    ):
        theirs, site = published[column].dropna(), f"{gene} {residue}{column[5:]}"
        ours = pd.Series(residue, theirs.index)
        labels = pm.query(study, "gene-variants", {"family": gene})["variant"]
        for label in labels[labels.str.fullmatch(rf"{site}\D")]:
            calls = calls_of(label).map({"carrier": label[-1], "not called": "?"})
            ours.update(calls)
        share = (ours == theirs).mean()
        yield (
            f"calls at {site}",
            f"{(ours == theirs).sum():,} of {len(theirs):,} agree",
            share >= 0.99,
        )
    is_mosaic = pd.read_csv(folder / "metadata.tsv", sep="\t", index_col=0)["mosaic.penA"].dropna()
    ours = calls_of("penA G545S").reindex(is_mosaic.index).fillna("reference")
    agree = ours == np.where(is_mosaic == 1, "carrier", "reference")
    yield (
        "penA G545S and mosaic penA",
        f"{agree.sum():,} of {len(agree):,} agree",
        agree.mean() >= 0.97,
    )
    vcf = read_vcf(folder)
    (in_vcf,) = (variant for variant in vcf.variants if variant.position == 1_212_535)
    is_carrier = np.array([in_vcf.carriers >> j & 1 for j in range(len(vcf.organisms))], bool)
    has = (calls_of(in_vcf.id).reindex(vcf.organisms) == "carrier").to_numpy()
    told = (
        f"{has[is_carrier].sum()} of {is_carrier.sum()} carriers, {has[~is_carrier].sum()} others"
    )
    yield "the 23S change", told, has[is_carrier].mean() >= 0.9 and has[~is_carrier].mean() <= 0.01


def gonococcal_answers(study: pm.Study) -> Iterator[Check]:
    """Check the routes, and count the first replacements whose two families are homologous.

    That is so if their representatives align at 70% identity, over any length.
    """
    known = {
        "ciprofloxacin": "gyrA S91F",
        "azithromycin": "23S rRNA n.2597C>T",
        "cefixime": "penA ",
    }
    routes = pm.explain(study, trait=list(known))
    markers = pd.DataFrame(routes.attrs["lineage_associated"], columns=["trait", "genes"])
    for trait, cause in known.items():
        first = [
            *routes["genes"][routes["trait"] == trait],
            *markers["genes"][markers["trait"] == trait],
        ]
        yield trait, str(first[:2])[:150], any(cause in genes for genes in first[:1])
    pairs = pm.replacements(study, top=100).head(100)[["a", "b"]].to_numpy().tolist()
    proteins = pm.representatives(study).set_index("id")["sequence"]
    used = [(family, proteins[family]) for family in sorted({f for pair in pairs for f in pair})]
    search = MMseqs(ClusteringSettings(70, 0, 7.5, ""), study.threads)
    matches = {frozenset(hit[:2]) for hit in search.hits(used, used, are_partial=False)}
    count = sum(frozenset(pair) in matches for pair in pairs)
    yield "homologous replacements", f"{count} of the first {len(pairs)}", count <= 10
