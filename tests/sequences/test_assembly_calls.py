"""Calling variants from assemblies, beside aligning each contig whole, and checking the genomes."""

import mappy
import numpy as np
import pyrodigal
import pytest

from phylomotif.data.variants import Locus
from phylomotif.sequences import gene_calling, kmers
from phylomotif.sequences.accessory_alleles import AlleleCaller, joined_alleles
from phylomotif.sequences.assembly_calls import AssemblyCaller, joined_calls, read_calls
from phylomotif.sequences.calls import Calls, Change
from phylomotif.sequences.genome_checks import AssemblySummary, GenomeChecks
from phylomotif.sequences.reference import Reference
from phylomotif.sequences.ribosomal_rna import ribosomal_genes
from tests.simulated_species import reference
from tests.variant_files import CONTIG, other_strand, random_bases
from validation.assemblies import KINDS, Planted, assembly_with, called, is_found, plant
from validation.sequences import proteins

GENOME = reference().contigs[CONTIG]


def with_snps(bases, share, rng):
    letters = np.array(list(bases))
    for at in np.flatnonzero(rng.random(len(bases)) < share):
        letters[at] = "ACGT"["ACGT".index(letters[at]) - 1]
    return "".join(letters)


def changes_in(*genomes, contigs=None):
    contigs = contigs or {CONTIG: GENOME}
    caller = AssemblyCaller(list(contigs.values()))
    return list(joined_calls(map(caller.call, genomes), Reference(contigs)))


def test_sampled_kmers_equal_the_definition():
    bases, expected = GENOME[:9000] + "N" + GENOME[9000:20000], []
    for start in range(len(bases) - kmers.KMER_LENGTH + 1):
        if "N" not in (word := bases[start : start + kmers.KMER_LENGTH]):
            digits = (
                w.translate(str.maketrans("ACGT", "0123")) for w in (word, other_strand(word))
            )
            forward, reverse = (int(text, 4) for text in digits)
            code = min(forward, reverse) + 1
            if code * int(kmers.HASH_FACTOR) % 2**64 < 2**64 // kmers.SAMPLING_INTERVAL:
                expected.append((code, start, forward < reverse))
    assert len(expected) > 20
    assert list(zip(*(a.tolist() for a in kmers.sample_kmers(bases)), strict=True)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_pieces_give_the_changes_of_aligning_the_whole_contig(seed):
    rng = np.random.default_rng(seed)
    changed = GENOME[:100] + with_snps(GENOME[100:-100], 0.01, rng) + GENOME[-100:]
    for at in range(100_000, 1000, -5000):
        changed = changed[:at] + random_bases(rng.integers(4), rng) * 2 + changed[at + 7 :]
    (hit,), naive = mappy.Aligner(seq=GENOME, preset="asm20").map(changed), Calls(reference())
    r, q = hit.r_st, hit.q_st
    for length, operation in hit.cigar:
        r_next, q_next = r + length * (operation != 1), q + length * (operation != 2)
        anchor = GENOME[r - 1] if operation else ""
        ref, alt = anchor + GENOME[r:r_next], anchor + changed[q:q_next]
        naive.add(Change(CONTIG, r + 1 - len(anchor), ref, alt), 0b11)
        r, q = r_next, q_next
    assert len(naive.carriers) > 1000
    assert changes_in([changed], [other_strand(changed)]) == list(naive)


def test_planted_changes_are_found_and_a_break_between_contigs_is_no_loss():
    rng, genes = np.random.default_rng(0), reference().genes[2:98:2]
    mobile = random_bases(1200, rng)
    changes = [plant(KINDS[i % 6], gene, GENOME, mobile, rng) for i, gene in enumerate(genes)]
    variants = called(assembly_with(GENOME, changes, rng), reference(), AssemblyCaller([GENOME]))
    assert [is_found(c, variants) for c in changes] == [c.kind != "contig break" for c in changes]
    assert {v.locus.id for v in variants if v.is_loss} <= {gene.locus.id for gene in genes}


def test_a_mosaic_allele_and_a_deletion_are_called_and_a_gap_has_no_call():
    mosaic = GENOME[:30_000] + with_snps(GENOME[30_000:32_000], 0.12, np.random.default_rng(0))
    mosaic += GENOME[32_000:]
    with_gap, deleted = [GENOME[:29_000], GENOME[33_000:]], [GENOME[:29_000] + GENOME[33_000:]]
    calls = changes_in([mosaic], with_gap, deleted)
    (deletion, carriers, _), *snps = calls
    assert (deletion.alt, deletion.length, carriers) == ("<DEL>", 4000, 0b100)
    assert {(carriers, missing) for _, carriers, missing in snps} == {(0b001, 0b010)}
    assert len(snps) > 0.95 * sum(a != b for a, b in zip(mosaic, GENOME, strict=True))


def test_a_collapsed_repeat_is_called_in_each_copy_and_on_the_right_contig():
    repeat = random_bases(3000, np.random.default_rng(1))
    contigs = {"one": GENOME[:20_000] + repeat, "two": repeat + GENOME[20_000:40_000]}
    changed = repeat[:1499] + "ACGT"["ACGT".index(repeat[1499]) - 1] + repeat[1500:]
    calls = changes_in([GENOME[:20_000], changed, GENOME[20_000:40_000]], contigs=contigs)
    assert [change[:2] for change, _, _ in calls] == [("one", 21_500), ("two", 1500)]


def test_proteins_equal_those_of_pyrodigal():
    contigs = {"cut": GENOME[500:60_000].replace("GCTGCTGCT", "GCTNCTGCT"), "rest": GENOME[60_000:]}
    assembly = gene_calling.Assembly(contigs)
    model, genes = gene_calling.train_and_call(assembly)
    found = (
        g
        for bases in contigs.values()
        for g in pyrodigal.GeneFinder(model, mask=True).find_genes(bases)
    )
    expected = [gene.translate(include_stop=False) for gene in found]
    assert list(gene_calling.proteins_of(assembly, genes)) == expected and len(expected) > 100
    assert not all(gene.has_start for gene in genes)


def test_odd_genomes_are_named():
    rng, foreign = np.random.default_rng(0), reference(seed=1).contigs[CONTIG]
    genomes = {f"s{j}": [with_snps(GENOME, 0.003, rng)] for j in range(6)}
    genomes |= {
        "again": [other_strand(genomes["s0"][0])],
        "foreign": [foreign],
        "mixed": [GENOME, foreign],
        "shattered": [GENOME[at : at + 1500] for at in range(0, len(GENOME), 1500)],
        "half": [GENOME[:50_000]],
    }
    checks = GenomeChecks.of({name: AssemblySummary.of(dna) for name, dna in genomes.items()})
    assert checks.is_one_species and checks.strangers == ["foreign"]
    assert (checks.too_large, checks.too_small) == (["mixed"], ["half"])
    assert (checks.fragmented, checks.copies) == (["shattered"], [["again", "s0"]])
    assert {*checks.best_and_diverse(20)[1]} == {"again", *(f"s{j}" for j in range(6))}


def test_an_accessory_gene_has_alleles_and_is_truncated_only_away_from_a_contigs_end():
    (usual,) = proteins(1)
    versions = {"usual": usual, "changed": usual[:9] + "W" + usual[10:], "short": usual[:80]}
    caller = AlleleCaller({"tem": usual}, versions.__getitem__)
    genomes = [
        [("tem", "changed", False)],
        [("tem", "short", False)],
        [("tem", "short", True)],
        [("tem", "short", False), ("tem", "usual", False)],
        [("core", "short", False)],
    ]
    variants = joined_alleles(map(caller.call, genomes), Locus)
    assert {v.id: (v.carriers, v.missing, v.is_loss) for v in variants} == {
        f"tem:{usual[9]}10W": (0b001, 0b100, False),
        "tem:truncated": (0b010, 0b100, True),
    }


def test_both_sides_of_an_insertion_are_aligned_in_a_large_genome():
    """There, minimap2's joining of chains across long gaps drops the shorter side."""
    rng = np.random.default_rng(0)
    genome, places = random_bases(400_000, rng), range(5000, 400_000, 40_000)
    changes = [
        Planted("", None, at, at, random_bases(1200, rng) + genome[at - 9 : at]) for at in places
    ]
    calls = AssemblyCaller([genome]).call(assembly_with(genome, changes, rng))
    found = list(read_calls(calls, [CONTIG]))
    assert [change.alt for change in found] == ["<INS>"] * len(places)
    assert all(abs(change.position - at) < 15 for change, at in zip(found, places, strict=True))


def test_a_mixed_sample_has_no_call_where_its_genomes_differ():
    shared, own = (
        plant("promoter", reference().genes[i], GENOME, "", np.random.default_rng(i))
        for i in (10, 20)
    )
    rng = np.random.default_rng(0)
    mixed = [*assembly_with(GENOME, [shared], rng), *assembly_with(GENOME, [shared, own], rng)]
    found = read_calls(AssemblyCaller([GENOME]).call(mixed), [CONTIG])
    assert [(c.position, c.alt) for c in found] == [(shared.stop, shared.new), (own.stop, "?")]


@pytest.mark.parametrize("is_reversed", [False, True])
def test_ribosomal_rna_is_numbered_from_its_motif(is_reversed):
    rng = np.random.default_rng(0)
    gene = random_bases(2653, rng) + "AGTACGAGAGGACCGG" + random_bases(235, rng)
    contig = random_bases(100, rng) + gene + random_bases(50, rng)
    (found,) = ribosomal_genes({CONTIG: other_strand(contig) if is_reversed else contig})
    assert (found.bases, found.locus.name, found.is_reversed) == (gene, "23S rRNA", is_reversed)
