"""The names of changes, against a twin that edits the genome and translates each gene again."""

import numpy as np
import pytest
from Bio.Seq import Seq

from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.reference import read_reference
from phylomotif.sequences.calls import DELETION, Change, normalised
from phylomotif.sequences.consequences import annotate
from phylomotif.sequences.pooling import pools_of
from tests.variant_files import (
    CONTIG,
    GENES,
    GENOME,
    S91F,
    W10_STOP,
    other_strand,
    random_bases,
    snp,
    write_reference,
)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return read_reference([Source(write_reference(tmp_path_factory.mktemp("ref") / "r.gff"))])


def edited(genome, changes):
    for _, position, ref, alt, _ in sorted(changes, reverse=True):
        assert genome.startswith(ref, position - 1)
        genome = genome[: position - 1] + alt + genome[position - 1 + len(ref) :]
    return genome


def naive_protein_changes(snps):
    """Translate each gene before and after the SNPs, and list the residues that differ."""
    found = set()
    for name, first, last, strand, _ in GENES[:2]:
        genes = [genome[first - 1 : last] for genome in (GENOME, edited(GENOME, snps))]
        genes = [other_strand(gene) if strand == "-" else gene for gene in genes]
        pairs = enumerate(zip(*(Seq(gene).translate(11) for gene in genes), strict=True), 1)
        found |= {f"T_{name}:{old}{i}{new}" for i, (old, new) in pairs if old != new and i > 1}
    return found


def names(reference, *changes):
    """Annotate changes that one organism has, and return each id's consequence and loss."""
    variants = annotate([(Change(CONTIG, *change), 1, 0) for change in changes], reference)
    return {variant.id: (variant.consequence, variant.is_loss) for variant in variants}


@pytest.mark.parametrize("seed", range(5))
def test_each_organism_has_the_protein_changes_that_its_own_genome_gives(reference, seed):
    rng, organisms = np.random.default_rng(seed), 12
    # The SNPs are dense, so that many codons have two or three.
    positions = [*rng.choice(range(304, 400), 60, False), *rng.choice(range(1201, 1300), 60, False)]
    alleles = rng.choice(3, (len(positions), organisms), p=[0.5, 0.3, 0.2])
    calls = [
        (Change(CONTIG, *snp(int(position), allele)), carriers, 0)
        for position, row in zip(positions, alleles, strict=True)
        for allele in (1, 2)
        if (carriers := sum(1 << int(j) for j in np.flatnonzero(row == allele)))
    ]
    variants = [v for v in annotate(calls, reference) if v.consequence != "synonymous"]
    for j in range(organisms):
        expected = naive_protein_changes([c for c, carriers, _ in calls if carriers >> j & 1])
        assert {v.id for v in variants if v.carriers >> j & 1} == expected != set()


@pytest.mark.parametrize("seed", range(3))
def test_all_spellings_of_an_indel_become_the_leftmost_that_gives_the_same_genome(seed):
    rng = np.random.default_rng(seed)
    genome, spellings = "G" + "".join(rng.choice(list("AT"), 60)), {}
    for _ in range(300):
        position, length = int(rng.integers(2, 50)), int(rng.integers(1, 4))
        ref = genome[position - 1 : position + length + 1]
        inserted = ref[0] + "".join(rng.choice(list("AT"), length)) + ref[1:]
        change = Change(CONTIG, position, ref, rng.choice([ref[0] + ref[-1], inserted]))
        (short,) = normalised(change, genome)
        assert edited(genome, [short]) == edited(genome, [change])
        assert spellings.setdefault(edited(genome, [change]), short) == short
    assert len(spellings) < 200


def test_changes_are_named_as_the_field_does_on_both_strands(reference):
    assert names(reference, S91F) == {"T_fwdA:S91F": ("missense", False)}
    assert names(reference, W10_STOP) == {"T_revB:W10*": ("stop_gained", True)}
    assert names(reference, (303, "G", "A")) == {"T_fwdA:c.3G>A": ("synonymous", False)}
    assert names(reference, (302, "T", "C")) == {"T_fwdA:M1?": ("start_lost", True)}
    _, ref, alt = change = snp(286)
    assert names(reference, change) == {f"T_fwdA:c.-15{ref}>{alt}": ("upstream", False)}
    _, ref, alt = change = snp(1815)
    assert list(names(reference, change)) == [
        f"T_revB:c.-15{other_strand(ref)}>{other_strand(alt)}"
    ]
    _, ref, alt = change = snp(2450)
    assert names(reference, change) == {f"T_rrs:n.50{ref}>{alt}": ("non_coding", False)}
    _, ref, alt = change = snp(3100)
    assert names(reference, change) == {f"chr:g.3100{ref}>{alt}": ("intergenic", False)}


def deletion(position, length):
    return position, GENOME[position - 1 : position + length], GENOME[position - 1]


def test_an_indel_is_a_loss_only_if_it_costs_a_tenth_of_the_protein(reference):
    assert names(reference, deletion(570, 1)) == {"T_fwdA:S91fs": ("frameshift", True)}
    assert list(names(reference, deletion(880, 1)).values()) == [("frameshift", False)]
    assert names(reference, deletion(570, 3)) == {
        "T_fwdA:c.271_273del": ("inframe_deletion", False)
    }
    assert list(names(reference, deletion(570, 90)).values()) == [("deletion", True)]
    insertion = 570, GENOME[569], GENOME[569] + random_bases(900, np.random.default_rng(0))
    assert names(reference, insertion) == {"T_fwdA:c.270_271ins(900)": ("insertion", True)}
    assert names(reference, (250, "", DELETION, 700)) == {"T_fwdA:deleted": ("deletion", True)}
    restored = names(reference, deletion(570, 1), deletion(580, 2))
    assert set(restored.values()) == {("frame_restored", False)}


def test_pools_join_rare_changes_and_losses_but_no_silent_or_common_ones(reference):
    everyone = 2**100 - 1
    calls = [
        (S91F, 2**40 - 1),  # This one is common.
        (deletion(400, 1), 1 << 50),
        (deletion(700, 1), (2**20 - 1) << 60),
        ((303, "G", "A"), 1 << 51),  # This one is silent.
        (deletion(501, 3), everyone ^ 1 << 52),  # The reference has the rare allele here.
        (snp(286), 1 << 53),
        (snp(280), 1 << 54),
    ]
    variants = annotate([(Change(CONTIG, *change), c, 0) for change, c in calls], reference)
    assert {pool.label("fwdA"): pool.carriers for pool in pools_of(variants, 100)} == {
        "fwdA loss of function": 1 << 50 | (2**20 - 1) << 60,
        "any rare change in fwdA": 1 << 50 | 1 << 52,
        "any rare change in the fwdA promoter": 1 << 53 | 1 << 54,
    }
