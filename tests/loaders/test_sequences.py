"""GenBank, FASTA and GFF3 with DNA give the same proteins, and clustering gives them families."""

import io
import sys

import numpy as np
import pytest
from Bio import SeqIO

from phylomotif.data.catalogue import ClusteringSettings
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes import assemblies
from phylomotif.loaders.genomes.descriptions import FamilyDescriptions
from phylomotif.loaders.genomes.file_search import find_gene_files
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.genome_files import choose_genome_files
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.reading.source import Source
from phylomotif.sequences import relatedness
from phylomotif.sequences.mmseqs import MMseqs
from tests.loaders.written import save, tsv
from validation.sequences import CODON, coding_sequence, contig, fasta, genbank, mutated, proteins

PROTEINS = proteins(3, length=40)
BASES, PLACES = contig(PROTEINS)
TAGS = ["t1", "t2", "t3"]
GFF = "##gff-version 3\n" + tsv(
    *(
        ("c1", "x", "CDS", start, end, ".", strand, 0, f"ID={tag};product=enzyme {tag}")
        for tag, (start, end, strand) in zip(TAGS, PLACES, strict=True)
    )
)


def flat_file(*, translated, **options):
    features = [
        (
            f"{start}..{end}" if strand == "+" else f"complement({start}..{end})",
            {"locus_tag": tag, "product": f"enzyme {tag}"}
            | ({"translation": protein} if translated else {}),
        )
        for tag, protein, (start, end, strand) in zip(TAGS, PROTEINS, PLACES, strict=True)
    ]
    return genbank(BASES, features, **options)


def as_embl(text):
    head = f"LOCUS       c1 {len(BASES):>25} bp    DNA     linear   UNK 01-JAN-2020\n"
    return SeqIO.read(io.StringIO(head + text.partition("\n")[2]), "genbank").format("embl")


FAA = fasta({f"{t} enzyme {t} [Some bug]": p + "*" for t, p in zip(TAGS, PROTEINS, strict=True)})
GBK = flat_file(translated=True)
FORMS = {
    "GenBank": {"o.gbk": GBK},
    "GenBank without translations": {"o.gbff.gz": flat_file(translated=False)},
    "GenBank from Prokka": {"o.gbk": GBK.replace("c1 ", "NODE_1_length_500_cov_12.345678", 1)},
    "GFF3 with DNA": {"o.gff": GFF + "##FASTA\n" + fasta({"c1 a contig": BASES})},
    "GFF3 beside DNA": {"o.gff": GFF, "o.fna": fasta({"c1": BASES.lower()})},
    "GFF3 beside proteins": {"o_genomic.gff": GFF, "o_protein.faa": FAA, "pan.fa": ">x\nACGT\n"},
    "proteins": {"o.faa": FAA.replace("\n", "\r\n\r\n"), "o.fna": fasta({"c1": BASES})},
    "genes": {
        "o.ffn": fasta(
            {f"{t} enzyme {t}": coding_sequence(p) for t, p in zip(TAGS, PROTEINS, strict=True)}
        )
    },
}


def read_files(folder, files):
    for name, content in files.items():
        save(folder / name, content)
    ((organism, genome_files),) = choose_genome_files(
        find_gene_files([Source(folder)], None)[0], str
    ).items()
    return genome_files.read(organism, "cog", with_sequences=True)


@pytest.mark.parametrize("form", [*FORMS, "EMBL"])
@pytest.mark.filterwarnings("ignore::Bio.BiopythonParserWarning")
def test_each_form_gives_the_same_proteins(tmp_path, form):
    annotation = read_files(tmp_path, FORMS.get(form) or {"o.embl": as_embl(GBK)})
    assert [gene.protein for gene in annotation.genes] == PROTEINS
    assert not any(gene.is_partial for gene in annotation.genes)
    table = annotation.genome.proteins
    assert table[["id", "product"]].to_numpy().tolist() == [[t, f"enzyme {t}"] for t in TAGS]
    if form not in ("proteins", "genes"):
        assert list(map(tuple, table[["start", "end", "strand"]].to_numpy())) == PLACES


def test_genbank_keeps_old_tags_and_leaves_pseudogenes_out(tmp_path):
    features = [
        ("10..99", {"locus_tag": "A_RS1", "old_locus_tag": "A_1", "db_xref": "COG:COG0001"}),
        ("100..150", {"locus_tag": "A_RS2", "pseudogene": "unknown"}),
        (f"join(400..{len(BASES)},1..6)", {"protein_id": "WP_1.1"}),
        ("<200..300", {"protein_id": "WP_1.1"}),
    ]
    annotation = read_files(tmp_path, {"o.gb": genbank(BASES, features, shape="circular")})
    table = annotation.genome.proteins
    assert table["id"].tolist() == ["A_RS1", "WP_1.1", "c1_4"]
    assert table["position"].tolist() == [1, 3, 2] and annotation.genome.circular == {"c1": 3}
    assert (table["old_locus_tag"][0], table["families"][0]) == ("A_1", ("COG0001",))
    assert annotation.pseudogene_count == 1 and [gene.is_partial for gene in annotation.genes] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("is_split", [False, True])
def test_a_gene_may_span_the_origin(tmp_path, is_split):
    gene = coding_sequence(PROTEINS[0])
    bases = gene[50:] + "C" * 30 + gene[:50]
    start, size = len(bases) - 49, len(bases)
    spans = [(1, len(gene) - 50), (start, size)] if is_split else [(start, start + len(gene) - 1)]
    rows = [("c1", "x", "CDS", *span, ".", "+", 0, "ID=a") for span in spans]
    text = tsv(("c1", "x", "region", 1, size, ".", "+", ".", "Is_circular=true"), *rows)
    annotation = read_files(tmp_path, {"o.gff": text + fasta({"c1": bases})})
    assert annotation.genes[0].protein == PROTEINS[0]


def test_a_ptt_file_needs_none_of_the_sequences_beside_it(tmp_path):
    row = ("1..9", "+", 2, 7, "-", "t1", "-", "COG0001E", "enzyme")
    save(tmp_path / "o.ptt", "o\n1 proteins\nLocation\tStrand\t\n" + tsv(row))
    save(tmp_path / "o.faa", FAA)
    assert read_genomes([Source(tmp_path)]).family_ids == {"COG0001"}


def test_prodigal_headers_place_proteins(tmp_path):
    titles = ["k_7_1 # 2 # 124 # -1 # ID=1_1;partial=10", "k_7_2 # 200 # 322 # 1 # partial=00"]
    annotation = read_files(tmp_path, {"o.faa": fasta(dict(zip(titles, PROTEINS, strict=False)))})
    places = annotation.genome.proteins[["contig", "position", "strand"]].to_numpy().tolist()
    assert places == [["k_7", 1, "-"], ["k_7", 2, "+"]]
    assert [gene.is_partial for gene in annotation.genes] == [True, False]


@pytest.mark.parametrize("tryptophan", ["TGG", "TGA"])
def test_the_genes_of_an_assembly_are_found_under_its_genetic_code(tmp_path, tryptophan):
    planted = proteins(130, length=300)
    bases, _ = contig(planted, CODON | {"W": tryptophan})
    annotation = read_files(tmp_path, {"o.fa": fasta({"c1 circular=true": bases})})
    tails = {gene.protein[-150:] for gene in annotation.genes}
    assert sum(protein[-150:] in tails for protein in planted) >= 125
    assert annotation.genome.proteins["id"][0] == "c1_1" and "c1" in annotation.genome.circular


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"o.faa": FAA + ">t1\nMKK\n"}, "o.faa, line 7: 't1' is on line 1 too"),
        ({"o.faa": FAA + ">t4\n>t5\nMKK\n"}, "o.faa, line 7: the record lacks"),
        ({"o.faa": FAA + ">t4\nMK--K\n"}, "o.faa, line 8: '-' is no base"),
        ({"o.faa": FAA[:-9]}, "o.faa, line 6: .*cut short"),
        ({"o.fna": fasta({"c1": BASES, "c2": "ACQT"})}, r"o.fna, line \d+: 'c2' holds 'Q'"),
        ({"o.fna": fasta({"c1": "ACGT"})}, "o.fna, line 1: no gene is found"),
        ({"o.fna": ""}, "o.fna, line 1: empty"),
        ({"o.gbk": GBK[: GBK.index("ORIGIN")]}, "o.gbk, line 14: .*cut short"),
        ({"o.gbk": GBK[: GBK.index("      121")] + "//\n"}, "o.gbk, line 1: .*has 120 of its"),
        ({"o.gbk": GBK.replace("37..", "3x7..")}, "o.gbk, line 3: .*no location"),
        ({"o.gbk": GBK + GBK}, r"o.gbk, line \d+: 'c1' is on line 1 too"),
        ({"o.gbk": GBK.replace('"t2"', '"t1"')}, "o.gbk, line 7: the gene 't1' is on line 3"),
        ({"o.gff": GFF + fasta({"c1": BASES[:200]})}, "o.gff, line 3: 't2' ends at"),
        ({"o.gff": GFF, "o.fa": fasta({"c1": "TAAT" * 200})}, "line 2: .*hold stop codons"),
    ],
)
def test_damage_is_refused_with_its_line(tmp_path, files, message):
    with pytest.raises(PhylomotifError, match=message):
        read_files(tmp_path, files)


def test_more_than_a_genome_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(assemblies, "MAX_LETTERS", 100)
    with pytest.raises(PhylomotifError, match="line 3: over 100 letters"):
        read_files(tmp_path, {"o.fna": fasta({"c1": BASES})})


def test_a_missing_program_is_named_in_one_line(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrodigal", None)
    with pytest.raises(PhylomotifError, match=r"\A.*pip install pyrodigal\Z"):
        read_files(tmp_path, {"o.fna": fasta({"c1": BASES})})
    monkeypatch.undo()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PhylomotifError, match=r"\A.*apt install mmseqs2.*\Z"):
        read_genomes([Source(tmp_path)])


@pytest.mark.parametrize("change", [0.01, 0.1, 0.2])
def test_relatedness_follows_the_share_of_identical_amino_acids(change):
    rng, ancestor = np.random.default_rng(1), proteins(1000)
    a, b = ([mutated(protein, change, rng) for protein in ancestor] for _ in "ab")
    counted = np.mean(np.array(list("".join(a))) == np.array(list("".join(b))))
    estimate = relatedness.estimate_identity([relatedness.sketch(a), relatedness.sketch(b)])
    assert estimate == pytest.approx(100 * counted, abs=2)
    assert relatedness.estimate_identity([relatedness.sketch(a)]) is None


def test_a_family_is_named_for_its_commonest_product_that_says_something():
    descriptions = FamilyDescriptions()
    for product in ("hypothetical protein",) * 3 + ("pump", "kinase", "kinase"):
        descriptions.add("F1", name=product)
    descriptions.add("F2", name="Hypothetical protein")
    assert descriptions.table(["F1", "F2"])["name"].tolist() == ["kinase", "Hypothetical protein"]


@pytest.mark.usefixtures("mmseqs")
def test_mmseqs_may_be_given_nothing_but_a_repeat_which_it_masks():
    program, repeat = (
        MMseqs(ClusteringSettings(70, 80, 1, "MMseqs2"), threads=1),
        [("r", "SD" * 30)],
    )
    assert program.cluster(repeat) == {"r": ["r"]}
    assert program.best_hits([("p", PROTEINS[0])], repeat, are_partial=True) == {}


@pytest.mark.usefixtures("mmseqs")
def test_families_do_not_depend_on_the_order_of_files_or_on_threads(tmp_path):
    rng, ancestors, sources = np.random.default_rng(3), proteins(30, length=120), []
    for organism in "abcde":
        # Relatives are descriptions 70% alike, so a family's members depend on its representative.
        records = {f"p{n}": mutated(protein, 0.17, rng) for n, protein in enumerate(ancestors)}
        sources.append(save(tmp_path / f"{organism}.faa", fasta(records)))

    def families(files, threads):
        genomes = read_genomes(files, GeneOptions(identity=70, threads=threads))
        assigned = {genome.organism: genome.proteins["families"].tolist() for genome in genomes}
        assert len(ancestors) < len(genomes.family_ids) < len(ancestors) * len(sources)
        return assigned, genomes.catalogue.representatives

    assert families(sources, 1) == families(sources[::-1], 3)


@pytest.mark.usefixtures("mmseqs")
def test_three_chlamydiae_share_most_of_their_families(shared):
    genomes = read_genomes([Source(shared / "sequences/chlamydia/dna")], GeneOptions(threads=2))
    family_sets = [set().union(*genome.proteins["families"]) for genome in genomes]
    assert 800 <= len(set.intersection(*family_sets)) <= 950
