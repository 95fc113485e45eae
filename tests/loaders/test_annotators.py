"""What Bakta, Prokka, PGAP, RAST, ENA and DRAM write is read alike in each of their formats."""

from collections import Counter
from typing import NamedTuple

import pytest
from Bio.Seq import reverse_complement

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes import dram
from phylomotif.loaders.genomes.family_assignment import match_gene_names
from phylomotif.loaders.genomes.fasta import read_fasta
from phylomotif.loaders.genomes.genbank import read_genbank
from phylomotif.loaders.genomes.gene_table import read_gene_table
from phylomotif.loaders.genomes.gff import read_gff
from phylomotif.loaders.reading.table import read_table
from tests.loaders.written import save, tsv
from validation.sequences import contig, fasta, genbank, proteins

PROTEINS = proteins(3, length=60)
BASES, PLACES = contig(PROTEINS)
FORMATS = ["GFF3", "GenBank", "EMBL"]


class Cds(NamedTuple):
    """A CDS, whose `location` is needed only where it has open ends."""

    start: int
    end: int
    strand: str
    qualifiers: dict
    location: str | None = None


def three_genes(*extra):
    """Return the three genes, each with the further qualifiers given for it."""
    return [
        Cds(*place, {"locus_tag": f"t{n}"} | (extra[n] if n < len(extra) else {}))
        for n, place in enumerate(PLACES)
    ]


def as_gff(features, bases, header=""):
    rows = []
    for n, (start, end, strand, qualifiers, _) in enumerate(features):
        text = ";".join(f"{key}={value.replace(';', '%3B')}" for key, value in qualifiers.items())
        text = text.replace("note=", "Note=").replace("db_xref=", "Dbxref=")
        rows.append(("c1", "x", "CDS", start, end, ".", strand, 0, f"ID=cds{n};{text}"))
    dna = "##FASTA\n" + fasta({"c1": bases}) if bases else ""
    return f"##gff-version 3\n{header}{tsv(*rows)}{dna}"


def as_genbank(features, bases):
    def location(feature):
        span = feature.location or f"{feature.start}..{feature.end}"
        return span if feature.strand == "+" else f"complement({span})"

    text = genbank(bases, [(location(feature), feature.qualifiers) for feature in features])
    return text.replace('/pseudo="True"', "/pseudo")


def as_embl(features, bases, head="ID   c1; ; linear; DNA; ; PRO; {} BP.\nXX\nAC   c1;"):
    table = as_genbank(features, bases).partition("ORIGIN")[0].splitlines()[2:]
    lines = [head.format(len(bases)), "XX", "FH   Key             Location/Qualifiers"]
    lines += [f"FT{line[2:]}" for line in table] + ["XX", f"SQ   Sequence {len(bases)} BP;"]
    lines += [f"     {bases[i : i + 60]:<66}{i + 60:>9}" for i in range(0, len(bases), 60)]
    return "\n".join([*lines, "//\n"])


def read(folder, form, features, bases=BASES, **options):
    write = {"GFF3": as_gff, "GenBank": as_genbank, "EMBL": as_embl}[form]
    reader = read_gff if form == "GFF3" else read_genbank
    return reader(save(folder / "o", write(features, bases)), "o", **options)


def column(annotation, name):
    return annotation.genome.proteins[name].tolist()


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(("scheme", "family"), [("cog", "COG0001"), ("ko", "K00001")])
def test_notes_give_families_but_their_sentences_do_not(tmp_path, form, scheme, family):
    features = three_genes(
        {"note": "COG:COG0001,COG:H,KEGG:K00001"},
        {"note": "similar to COG0002 and to the GenBank entry K00002"},
    )
    annotation = read(tmp_path, form, features, scheme=scheme)
    assert column(annotation, "families") == [(family,), (), ()]


def cut_at_both_ends(**marks):
    """Return the genes and bases of a contig that cuts off the first gene and the third."""
    first, last = PLACES[0][0] + 28, PLACES[2][1] - 29
    a, b, c = (
        feature._replace(start=feature.start - first + 1, end=feature.end - first + 1)
        for feature in three_genes(marks, {"pseudo": "True"}, marks)
    )
    bases = BASES[first - 1 : last]
    a = a._replace(start=3, location=f"<3..{a.end}")
    c = c._replace(end=len(bases) - 1, location=f"{c.start}..>{len(bases) - 1}")
    return [a, b, c], bases


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("with_sequences", [False, True])
def test_a_gene_that_the_contig_cuts_is_present(tmp_path, form, with_sequences):
    annotation = read(
        tmp_path, form, *cut_at_both_ends(pseudo="True"), with_sequences=with_sequences
    )
    assert (column(annotation, "id"), annotation.pseudogene_count) == (["t0", "t2"], 1)
    assert all(gene.is_partial for gene in annotation.genes)
    if with_sequences:
        assert [gene.protein for gene in annotation.genes] == [PROTEINS[0][10:], PROTEINS[2][:-9]]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "marks",
    [
        {"pseudogene": "unitary"},
        {"pseudo": "True", "note": "frameshifted; incomplete; missing C-terminus"},
    ],
)
def test_a_pseudogene_at_the_contigs_end_is_left_out(tmp_path, form, marks):
    (a, b, c), bases = cut_at_both_ends(**marks)
    annotation = read(tmp_path, form, [a, b._replace(qualifiers={"locus_tag": "t1"}), c], bases)
    assert (column(annotation, "id"), annotation.pseudogene_count) == (["t1"], 2)


@pytest.mark.parametrize(
    ("version", "expected_ids"), [("1.9.4", ["t1"]), ("1.10.0", ["t0", "t1", "t2"])], ids=str
)
def test_early_bakta_means_a_pseudogene_by_pseudo(tmp_path, version, expected_ids):
    (a, b, c), bases = cut_at_both_ends(pseudo="True")
    header = f"# Annotated with Bakta\n# Software: v{version}\n"
    header += f"##sequence-region c1 1 {len(bases)}\n"
    text = as_gff([a, b._replace(qualifiers={"locus_tag": "t1"}), c], "", header)
    assert column(read_gff(save(tmp_path / "o", text), "o"), "id") == expected_ids


@pytest.mark.parametrize("form", FORMATS)
def test_pfams_must_come_from_a_search_of_all_proteins(tmp_path, form):
    unknown = {"product": "hypothetical protein"}
    pfam = {"db_xref": "PFAM:PF01234.5"}
    from_bakta = three_genes(unknown | pfam, unknown | pfam, {"product": "kinase"})
    with pytest.raises(PhylomotifError, match=r"'kinase' has no Pfam.*hypothetical proteins only"):
        read(tmp_path, form, from_bakta, scheme="pfam")
    assert column(read(tmp_path, form, from_bakta), "id") == ["t0", "t1", "t2"]
    searched = read(
        tmp_path, form, three_genes(unknown, unknown, {"product": "x"} | pfam), scheme="pfam"
    )
    assert column(searched, "families") == [(), (), ("PF01234",)]


@pytest.mark.parametrize("form", FORMATS)
def test_isoforms_are_one_protein_that_answers_to_all_their_names(tmp_path, form):
    first, *others = three_genes({"protein_id": "NP_1.1", "db_xref": "COG:COG0001"})
    qualifiers = {"locus_tag": "t0", "protein_id": "YP_9.1", "db_xref": "COG:COG0009"}
    second = first._replace(start=first.start + 30, qualifiers=qualifiers)
    annotation = read(tmp_path, form, [first, second, *others], with_sequences=True)
    assert [gene.protein for gene in annotation.genes] == PROTEINS
    assert column(annotation, "families")[0] == ("COG0001", "COG0009")
    assert annotation.rows_by_name["NP_1.1"] == annotation.rows_by_name["YP_9.1"] == [0]
    with pytest.raises(PhylomotifError, match="the gene 't0' is on line"):
        read(tmp_path, form, three_genes({}, {}, {"locus_tag": "t0"}))


@pytest.mark.parametrize("key", ["locus_tag", "gene"])
def test_the_parts_of_one_gene_feature_are_one_protein(tmp_path, key):
    features = [(span, {key: "a"}) for span in ("1..90", "100..190", "300..390")]
    gene = f'     gene            1..190\n{"":21}/{key}="a"\n'
    if key == "locus_tag":
        features[2][1][key] = "b"
    text = genbank(BASES, features).replace("     CDS", f"{gene}     CDS", 1)
    annotation = read_genbank(save(tmp_path / "o", text), "o")
    assert (column(annotation, "start"), column(annotation, "end")) == ([1, 300], [190, 390])


@pytest.mark.parametrize("form", FORMATS)
def test_genes_answer_to_their_ids_at_rast(tmp_path, form):
    ids = [f"fig|6666666.1.peg.{n}" for n in (1, 2, 3)]
    features = [
        Cds(*place, {"db_xref": f"SEED:{id_}"}) for place, id_ in zip(PLACES, ids, strict=True)
    ]
    annotation = read(tmp_path, form, features)
    listed = [ids[0], ids[1], f"{ids[2]}|Rv0003|"]
    assert list(match_gene_names(annotation, listed, "table").values()) == [[0], [1], [2]]
    assert form == "GFF3" or column(annotation, "id") == ids


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("ID   XXX; XXX; circular; DNA; STD; PRO; {} BP.\nAC   XXX;\nAC * _NAME", ["a.1", "b"]),
        ("ID   XXX; XXX; circular; XXX; XXX; XXX; XXX.\nAC   ;\nAC * _NAME;", ["a.1", "b"]),
        ("ID   XXX; SV 1; circular; DNA; STD; PRO; {} BP.\nAC   XXX;", ["contig_1", "contig_2"]),
    ],
)
def test_a_submission_to_ena_names_its_contigs(tmp_path, head, names):
    text = "".join(
        as_embl([feature], BASES, head.replace("NAME", name))
        for feature, name in zip(three_genes(), ["a.1", "b"], strict=False)
    )
    annotation = read_genbank(save(tmp_path / "o", text), "o")
    assert column(annotation, "contig") == list(annotation.genome.circular) == names
    assert [gene.protein for gene in annotation.genes] == PROTEINS[:2]


@pytest.mark.parametrize("is_reversed", [False, True])
def test_the_genes_found_on_a_circular_contig_do_not_depend_on_its_origin(tmp_path, is_reversed):
    bases, places = contig(proteins(6, length=150))
    start, end, _ = places[2]

    def genes(origin, title="c1 circular=true"):
        rotated = bases[origin:] + bases[:origin]
        rotated = reverse_complement(rotated) if is_reversed else rotated
        return read_fasta(save(tmp_path / "o", fasta({title: rotated})), "o").genes

    whole = sorted(gene.protein for gene in genes(0))
    assert len(whole) == 6
    for origin in (start - 1, start, start + 100, end - 2, end):
        called = genes(origin)
        assert sorted(gene.protein for gene in called) == whole
        assert not any(gene.is_partial for gene in called)
        assert (called[-1].start <= len(bases) < called[-1].end) == (start <= origin < end)
    assert sum(gene.is_partial for gene in genes(start + 200, "c1")) == 2


@pytest.mark.parametrize("owner", ["input_fasta", "sample"])
def test_dram_2_is_ordered_by_its_ids_and_gives_the_kos_of_both_searches(tmp_path, owner):
    text = tsv(
        ("query_id", owner, "strandedness", "gene_number", "kegg_id", "kofam_id"),
        ("k_1_1", "a", 1, 1, "K00001", "K00001"),
        ("k_1_10", "a", -1, 2, "", "K00002"),
        ("k_1_2", "a", 1, 3, "K00003", ""),
        ("k_7_4", "b", 1, 1, "", "K00002"),
    )
    table = read_table(source := save(tmp_path / "raw-annotations.tsv", text))
    assert dram.is_dram(table)
    a, b = read_gene_table(dram.as_gene_table(table, None), "o", Counter())
    assert a.proteins[["contig", "position", "families"]].to_numpy().tolist() == [
        ["k_1", 1, ("K00001",)],
        ["k_1", 10, ("K00002",)],
        ["k_1", 2, ("K00003",)],
    ]
    assert (b.organism, b.proteins["contig"].tolist()) == ("b", ["k_7"])
    with pytest.raises(PhylomotifError, match="no column pfam_hits or pfam_id"):
        dram.as_gene_table(read_table(source), "pfam")
