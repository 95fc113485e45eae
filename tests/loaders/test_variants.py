"""Reading variants from each form that people have, without a study."""

import gzip

import cyvcf2
import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord

from phylomotif.data import variants as limits
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.matrices.matrix import StudyNames
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.variants.formats import variant_files
from phylomotif.loaders.variants.read_variants import VariantReader
from phylomotif.loaders.variants.reference import read_reference
from tests.loaders.written import save
from tests.variant_files import (
    CONTIG,
    GENES,
    GENOME,
    S91F,
    W10_STOP,
    other_strand,
    random_bases,
    snp,
    write_fasta,
    write_reference,
    write_vcf,
)

SAMPLES = list("abcd")


@pytest.fixture
def reference(tmp_path_factory):
    return [Source(write_reference(tmp_path_factory.mktemp("reference") / "r.gff"))]


def read(path, format=None, **options):
    """Return each variant's calls as a text, with 1 for a carrier and . for no call."""
    found = {format: [Source(path)]} if format else variant_files(Source(path), holds_variants=True)
    ((format, sources),) = found.items()
    variants = VariantReader(known=StudyNames(set(SAMPLES), set(), Renaming()), **options).read(
        format, sources, "x"
    )
    columns = np.argsort(variants.organisms).tolist()
    return {
        v.id: "".join("." if v.missing >> j & 1 else str(v.carriers >> j & 1) for j in columns)
        for v in variants.variants
        if not v.members
    }


def test_several_alleles_ploidies_and_filters(tmp_path, reference, caplog):
    rows = [
        (572, "C", "T,A", ["1", "2/2", "0|1", "./."]),
        (*W10_STOP, "1100", "LowQual"),
        (*snp(3000), "0000"),
    ]
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, rows)
    assert read(path, references=reference) == {"T_fwdA:S91F": "101.", "T_fwdA:S91Y": "010."}
    assert "1 of 3 records" in caplog.text and "'LowQual'" in caplog.text
    assert read(path, references=reference, mixed_calls="unknown")["T_fwdA:S91F"] == "10.."
    assert read(path, references=reference, mixed_calls="reference")["T_fwdA:S91F"] == "100."
    assert read(path, references=reference, kept_filters=["LowQual"])["T_revB:W10*"] == "1100"
    assert read(path) == {"chr:g.572C>T": "101.", "chr:g.572C>A": "010."}


def test_bcf_gzip_and_a_file_for_each_sample_give_what_one_vcf_gives(tmp_path, reference):
    rows = [(*S91F, "1010"), (*W10_STOP, "0111")]
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, rows)
    expected = {"T_fwdA:S91F": "1010", "T_revB:W10*": "0111"}
    (tmp_path / "calls.vcf.gz").write_bytes(gzip.compress(path.read_bytes()))
    writer = cyvcf2.Writer(str(tmp_path / "calls.bcf"), records := cyvcf2.VCF(str(path)), "wb")
    for record in records:
        writer.write_record(record)
    writer.close()
    for j, name in enumerate(SAMPLES):
        (folder := tmp_path / "snippy" / name).mkdir(parents=True)
        own = [(*row[:3], ["1/1"]) for row in rows if row[3][j] == "1"]
        write_vcf(folder / "snps.vcf", ["snps"], own)
        write_vcf(folder / "snps.raw.vcf", ["snps"], [(*snp(100), ["1/1"])])
    for name in ("calls.vcf", "calls.vcf.gz", "calls.bcf", "snippy"):
        assert read(tmp_path / name, references=reference) == expected


def test_a_merged_file_without_reference_calls_stops_and_asks(tmp_path):
    path = write_vcf(tmp_path / "merged.vcf", SAMPLES, [(*S91F, "1..."), (*W10_STOP, ".11.")])
    with pytest.raises(PhylomotifError, match="--missing-calls reference"):
        read(path)
    assert read(path, missing_calls="reference")["chr:g.572C>T"] == "1000"
    assert read(path, missing_calls="unknown")["chr:g.572C>T"] == "1..."


def test_a_deletion_is_a_feature_and_a_mask_removes_its_regions(tmp_path, reference):
    header = '##INFO=<ID=END,Number=1,Type=Integer,Description="End">'
    rows = [(250, GENOME[249], "<DEL>", "0011", ".", "END=950"), (*W10_STOP, "1000")]
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, rows, header)
    assert read(path, references=reference) == {"T_fwdA:deleted": "0011", "T_revB:W10*": "1000"}
    for start, kept in ((1770, False), (1771, True)):
        mask = save(tmp_path / "mask.bed", f"{CONTIG}\t{start}\t1800\n")
        assert ("T_revB:W10*" in read(path, references=reference, mask=mask)) == kept


def test_a_swapped_ref_is_mended_and_the_wrong_reference_refused(tmp_path, reference, caplog):
    rows = [(*snp(position), "0100") for position in range(3000, 3030)]
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, [(572, "T", "C", "110."), *rows])
    assert read(path, references=reference)["T_fwdA:S91F"] == "001."
    assert "1 SNPs were rewritten" in caplog.text
    other = write_fasta(tmp_path / "other.fna", {CONTIG: GENOME[1:] + "A"})
    with pytest.raises(PhylomotifError, match="the genome against which"):
        read(path, references=[Source(other)])


def test_genbank_gives_the_names_that_gff_gives(tmp_path):
    features = [
        SeqFeature(
            SimpleLocation(first - 1, last, int(f"{strand}1")),
            kind,
            qualifiers={"locus_tag": f"T_{name}", "gene": name},
        )
        for name, first, last, strand, kind in GENES
    ]
    record = SeqRecord(Seq(GENOME), CONTIG, CONTIG, features=features)
    record.annotations["molecule_type"] = "DNA"
    SeqIO.write(record, tmp_path / "r.gbk", "genbank")
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, [(*S91F, "1010"), (*W10_STOP, "0111")])
    assert set(read(path, references=[Source(tmp_path / "r.gbk")])) == {
        "T_fwdA:S91F",
        "T_revB:W10*",
    }


@pytest.mark.parametrize(
    ("key", "annotation"),
    [
        ("ANN", "T|missense_variant|MODERATE|fwdA|T_fwdA|transcript|x|y|1/1|c.272C>T|p.Ser91Phe"),
        ("BCSQ", "missense|fwdA|T_fwdA|protein_coding|+|91S>91F|572C>T"),
    ],
)
def test_annotations_name_the_changes_without_a_reference(tmp_path, key, annotation):
    header = f'##INFO=<ID={key},Number=.,Type=String,Description="Effects">'
    rows = [(*S91F, "1010", ".", f"{key}={annotation}")]
    assert read(write_vcf(tmp_path / "a.vcf", SAMPLES, rows, header)) == {"T_fwdA:S91F": "1010"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t0\t1\t1\t1\n", "\t0\t1\t1\n", "line 6: 12 columns"),
        ("\t0\t1\t1\t1\n", "\t0\t1\t1\t1", "line 6: the file is cut short"),
        ("\t0\t1\t1\t1\n", "\t0\t1\t1\t2\n", "line 6: a genotype names allele 2"),
        ("\t0\t1\t1\t1\n", "\t0\t1\t1\tx\n", "line 6: htslib cannot read"),
        ("\t572\t", "\tfive\t", "line 5: "),
        ("\tc\td", "\tc\tc", "line 4: the sample 'c' is empty or repeated"),
    ],
)
def test_a_damaged_vcf_is_refused_with_its_line(tmp_path, old, new, message):
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, [(*S91F, "1010"), (*W10_STOP, "0111")])
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(PhylomotifError, match=f"calls.vcf, {message}"):
        read(path)


def test_too_many_variants_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CALLS", 7)
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, [(*S91F, "1010"), (*W10_STOP, "0111")])
    with pytest.raises(PhylomotifError, match="the limit for 4 organisms"):
        read(path)


def with_base(bases, position, base):
    return bases[: position - 1] + base + bases[position:]


def test_a_core_alignment_has_no_call_at_a_gap_or_an_n(tmp_path, reference):
    genomes = {
        name: with_base(GENOME, 572, base) for name, base in zip(SAMPLES, "TCN-", strict=True)
    }
    path = write_fasta(tmp_path / "core.full.aln", {"Reference": GENOME} | genomes)
    assert read(path, references=reference) == {"T_fwdA:S91F": "10.."}
    write_fasta(path, genomes | {"e": GENOME[:-1]})
    with pytest.raises(PhylomotifError, match="line 9: 'e' has 3,199 letters"):
        read(path)


def test_gene_alignments_aligned_or_not_and_proteins_from_a_given_residue(tmp_path):
    gene = GENOME[300:900]
    changed = with_base(gene, 272, "T")
    (folder := tmp_path / "panaroo").mkdir()
    write_fasta(folder / "fwdA.aln.fas", {"a;1": gene, "_R_b;2": gene, "c;3": changed})
    unaligned = {"a": gene, "b": gene, "c": changed, "d": gene[:270] + gene[271:]}
    write_fasta(folder / "other.fna", unaligned)
    calls = read(folder)
    assert sorted(id for id in calls if calls[id] == "0001")[0] == "fwdA:deleted"
    assert calls["fwdA:S91F"] == calls["other:S91F"] == "0010"
    assert [calls[id] for id in calls if id.endswith("fs")] == ["0001"]
    proteins = dict(zip(SAMPLES, ["MKTLEW", "MKTLEW", "MKALEW", "MKXLEW"], strict=True))
    path = write_fasta(tmp_path / "pbp.aln.faa", proteins)
    assert read(path, first_residues={"pbp": 336}) == {"pbp:T338A": "001."}


def test_allele_numbers_with_the_marks_of_chewbbaca(tmp_path):
    text = "FILE\tx.fasta\ty.fasta\na\t1\t3\nb\tINF-2\t3\nc\t2\t3\nd\tLNF\t3\n"
    path = save(tmp_path / "results_alleles.tsv", text).path
    assert read(path) == {"x:allele_1": "100.", "x:allele_2": "011."}
    save(path, text.replace("c\t2", "c\ttwo"))
    with pytest.raises(PhylomotifError, match="line 4: 'two' is no allele number"):
        read(path)


def test_copies_are_rounded_and_depths_divided_by_each_median(tmp_path):
    copies = np.array([[1.1, 0.9, 0.1], [2.9, 1.1, 0.9], [1.8, 1.0, 1.0], [np.nan, 1.0, 1.0]])
    for scale in ([1, 1, 1, 1], [30, 50, 20, 80]):
        rows = [
            ",".join([name, *map(str, row * factor), *[str(factor)] * 4])
            for name, row, factor in zip(SAMPLES, copies, scale, strict=True)
        ]
        path = save(tmp_path / "copies.csv", "\n".join(["id,CUP1,x,y,h,i,j,k", *rows, ""])).path
        assert read(path, "copies") == {
            "CUP1:copies>=2": "011.",
            "CUP1:copies>=3": "010.",
            "y:copies>=1": "0111",
        }


def test_unitigs_in_both_forms_are_placed_on_either_strand(tmp_path, reference):
    placed, foreign = other_strand(GENOME[550:600]), random_bases(40, np.random.default_rng(0))
    table = f"Unitig_sequence\ta\tb\tc\td\n{placed}\t1\t1\t0\t0\n{foreign}\t0\t1\t1\t1\n"
    sparse = f"{placed} | a:1 b:1\n{foreign} | b:1 c:1 d:1\n"
    calls = read(save(tmp_path / "u.rtab", table).path, references=reference)
    assert calls == read(save(tmp_path / "u.pyseer", sparse).path, references=reference)
    assert {id.split(":")[0]: text for id, text in calls.items()} == {
        "T_fwdA": "1100",
        "sequence": "0111",
    }
    with pytest.raises(PhylomotifError, match="line 2: 'c' is not like sample:1"):
        read(save(tmp_path / "u.pyseer", sparse.replace("c:1", "c")).path)


def test_a_reference_may_have_genes_without_an_id_and_rrna_is_named_by_its_size(tmp_path):
    path = write_reference(tmp_path / "r.gff")
    text = path.read_text().replace("ID=T_fwdA;locus_tag=T_fwdA;gene=fwdA;", "")
    path.write_text(text.replace("gene=rrs;product=product of rrs", "product=16S ribosomal RNA"))
    loci = {gene.locus.id: gene.locus.name for gene in read_reference([Source(path)]).genes}
    assert loci == {"chr_301": None, "T_revB": "revB", "T_rrs": "16S rRNA"}


def test_a_table_of_unitigs_may_have_spaces_between_its_many_columns(tmp_path):
    names, rng = [f"s{j}" for j in range(300)], np.random.default_rng(0)
    rows = [" ".join([random_bases(31, rng), *"01" * 150]) for _ in range(8)]
    path = tmp_path / "unitigs.Rtab"
    path.write_text("\n".join([" ".join(["pattern_id", *names]), *rows, ""]))
    assert [calls.count("1") for calls in read(path).values()] == [150] * 8


def test_alignments_that_name_genes_and_not_organisms_are_refused(tmp_path):
    for gene in ("one", "two"):
        sequences = {f"{gene}_{j}": GENOME[300:900] for j in range(4)}
        write_fasta(tmp_path / f"{gene}.aln", sequences)
    with pytest.raises(PhylomotifError, match="their 8 sequences have 8"):
        read(tmp_path)


def test_blank_lines_may_end_a_vcf(tmp_path):
    path = write_vcf(tmp_path / "calls.vcf", SAMPLES, [(*S91F, "1010")])
    path.write_text(path.read_text() + "\n  \n")
    assert read(path) == {"chr:g.572C>T": "1010"}


def test_ids_may_come_last_and_an_allele_with_a_comma_for_thousands_is_refused(tmp_path):
    path = tmp_path / "alleles.tsv"
    path.write_text("adk\tFILE\n1\ta\n1\tb\n1200\tc\n1,2\td\n")
    assert read(path, "alleles") == {"adk:allele_1": "110.", "adk:allele_1200": "001."}
    path.write_text("FILE\tadk\na\t1\nb\t1,200\n")
    with pytest.raises(PhylomotifError, match="line 3: '1,200' is no allele number"):
        read(path, "alleles")


@pytest.mark.parametrize(("zeros", "expected"), [(1, ".1"), (8, "01")])
def test_a_rare_zero_is_no_call_and_a_common_one_is_an_allele(tmp_path, zeros, expected):
    numbers = [0] * zeros + [1, 2] * 20
    rows = "".join(f"s{j:02}\t{number}\n" for j, number in enumerate(numbers))
    path = save(tmp_path / "alleles.tsv", f"isolate\tadk\n{rows}").path
    assert read(path, "alleles")["adk:allele_1"][zeros - 1 :].startswith(expected)
