"""The tables of neighbouring tools, as they write them and as people save them again."""

import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders import organism_names
from phylomotif.loaders.annotations.families import read_families
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.matrices.read_profiles import read_profiles
from phylomotif.loaders.reading.source import Source
from tests.loaders.written import cds, eggnog, gff, plain_gff, save, tsv

AMR_3 = ("Name", "Protein identifier", "Contig id", "Gene symbol", "Sequence name", "Method")
AMR_4 = ("Protein id", "Contig id", "Element symbol", "Element name", "Class", "Method")
ABRICATE = ("#FILE", "SEQUENCE", "START", "END", "GENE", "%COVERAGE", "PRODUCT")
ANVIO = ("unique_id", "gene_cluster_id", "genome_name", "COG20_CATEGORY_ACC", "COG20_CATEGORY")
PIRATE = ("allele_name", "gene_family", "consensus_gene_name", "consensus_product", "threshold")
HITS = [("F1", "o1"), ("F1", "o1"), ("F1", "o2"), ("F2", "o2"), ("F3", "o1")]

#: Each says that o1 has the first family twice and the third, and o2 the first two.
PROFILES = {
    "amrfinder": [
        AMR_3,
        *((o, "NA", "c1", f, f"enzyme {f}", "PARTIALX") for f, o in HITS),
        AMR_3,
        ("o1", "NA", "c1", "F2", "enzyme F2", "INTERNAL_STOP"),
        ("o2", "NA", "c1", "gyrA_S83S", "GyrA [WILDTYPE]", "POINTX"),
    ],
    "abricate": [
        ABRICATE,
        *((f"{o}/contigs.fa", "c1", 1, 9, f, "99.5", f"enzyme {f}") for f, o in HITS),
    ],
    "abricate summary": [
        ("#FILE", "NUM_FOUND", "F1", "F2", "F3"),
        ("out/o1.tab", 2, "100.00;81.20", ".", "99.10"),
        ("out/o2.tab", 2, "100.00", "95.00", "."),
    ],
    "anvio": [
        (*ANVIO, "COG20_FUNCTION_ACC", "COG20_FUNCTION"),
        *((n, f, o, "V", "Defence", "COG1", f"enzyme {f}!!!x") for n, (f, o) in enumerate(HITS)),
    ],
    "pirate": [
        (*PIRATE, "o1", "o2"),
        ("F1_1", "F1", "abcA", "enzyme F1", 95, "o1_1;o1_2", "(o2_1:o2_2)"),
        ("F2_1", "F2", "NA", "enzyme F2", 98, "", "o2_3"),
        ("F3_1", "F3", "NA", "enzyme F3", 98, "o1_3", ""),
    ],
    "proteinortho": [
        ("# Species", "Genes", "Alg.-Conn.", "o1.faa", "o2.faa"),
        (2, 3, "0.5", "o1_1,o1_2", "o2_1"),
        (1, 1, 0, "*", "o2_3"),
        (1, 1, 0, "o1_3", "*"),
    ],
    "coinfinder": HITS,
}
EXPORT_STYLES = {
    "tabs": lambda rows: tsv(*rows),
    "semicolons": lambda rows: tsv(*([f'"{c}"' for c in r] for r in rows), separator=";"),
    "a title and gaps": lambda rows: "My results\n\n" + tsv(*rows).replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("form", EXPORT_STYLES)
@pytest.mark.parametrize("tool", PROFILES)
def test_each_tool_gives_the_same_profiles(tmp_path, tool, form):
    counts = read_profiles(save(tmp_path / "table.txt.gz", EXPORT_STYLES[form](PROFILES[tool])))
    assert counts.organisms == ["o1", "o2"]
    assert counts.copies.tolist() == [[2, 1], [0, 1], [1, 0]]
    ids = ["group_1", "group_2", "group_3"] if tool == "proteinortho" else ["F1", "F2", "F3"]
    assert counts.families["id"].tolist() == ids
    if tool in ("amrfinder", "abricate", "anvio", "pirate"):
        assert counts.families["name"].tolist() == [f"enzyme {family}" for family in ids]


@pytest.mark.parametrize("tool", PROFILES)
def test_a_damaged_row_is_refused_with_its_line(tmp_path, tool):
    rows = [*PROFILES[tool][:2], PROFILES[tool][2][:1], *PROFILES[tool][3:]]
    with pytest.raises(PhylomotifError, match=r"table.tsv, line 3: "):
        read_profiles(save(tmp_path / "table.tsv", tsv(*rows)))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*PROFILES["abricate summary"], ("o3", 1, "yes", ".", ".")], "line 4: 'yes' .* coverage"),
        ([*PROFILES["abricate summary"], ("o3", 1, "", ".", ".")], "line 4: '' .* coverage"),
        ([AMR_4, ("p", "c", "F1", "x", "NA", "EXACTX"), AMR_4], "line 3: another report begins"),
        ([("p1", "p1"), ("p1", "p2")], "line 1: .*--families"),
        ([("trait", "bug"), *HITS], "line 1: .*may be a header"),
        ([(o, f) for f, o in HITS], "nothing tells whether"),
    ],
)
def test_what_may_mislead_is_refused(tmp_path, rows, message):
    with pytest.raises(PhylomotifError, match=message):
        read_profiles(save(tmp_path / "table.tsv", tsv(*rows)))


@pytest.mark.parametrize("options", [{"rows": "organisms"}, {"organisms": ["o2"]}])
def test_two_columns_may_have_the_genome_first(tmp_path, options):
    counts = read_profiles(save(tmp_path / "t.tsv", tsv(*((o, f) for f, o in HITS))), **options)
    assert (counts.organisms, counts.copies.tolist()) == (["o1", "o2"], [[2, 1], [0, 1], [1, 0]])


@pytest.mark.parametrize(
    ("header", "hit"),
    [
        (AMR_4, ("NA", "c1", "tet(A)", "pump", "TETRACYCLINE", "EXACTX")),
        (ABRICATE, ("o2.fna", "c1", 1, 9, "tet(A)", "100", "pump")),
    ],
)
def test_a_folder_of_reports_keeps_the_genome_that_has_no_hit(tmp_path, header, hit):
    save(tmp_path / "o1.tsv", tsv(header))
    save(tmp_path / "o2.tsv", tsv(header, hit))
    save(tmp_path / "traits.csv", "organism,resistant\no1,0\n")
    counts = read_profiles(Source(tmp_path))
    assert (counts.organisms, counts.copies.tolist()) == (["o1", "o2"], [[0, 1]])


def test_the_raw_table_of_mills_gives_their_matrix(shared):
    folder = shared / "pangenomes/ecoli-mills"
    counts = read_profiles(Source(folder / "amrfinder.tsv.gz"))
    ours = pd.DataFrame(counts.copies > 0, counts.families["id"].tolist(), counts.organisms)
    theirs = pd.read_csv(folder / "genes.Rtab.gz", sep="\t", index_col=0) > 0
    assert ours.shape == theirs.shape and ours.reindex_like(theirs).equals(theirs)


def families_of(genomes):
    return {
        gene: families
        for genome in genomes
        for gene, families in genome.proteins[["id", "families"]].to_numpy()
        if families
    }


MEMBERS = [("F1", "o1_1"), ("F1", "o1_2"), ("F3", "o1_3"), ("F1", "o2_1"), ("F1", "o2_2")]
MEMBERS.append(("F2", "o2_3"))


@pytest.mark.parametrize(
    "rows",
    [
        MEMBERS,
        [("Clusters",), ("gene", "family"), *(row[::-1] for row in MEMBERS)],
        [(f, f"CDS_{n}", gene, "F" * (n == 2)) for n, (f, gene) in enumerate(MEMBERS)],
        PROFILES["pirate"],
    ],
    ids=["MMseqs2", "with a header", "PPanGGOLiN", "PIRATE"],
)
def test_tables_that_give_families_to_genes(tmp_path, rows):
    for o in ("o1", "o2"):
        save(tmp_path / f"gffs/{o}.gff", plain_gff([f"{o}_{n}" for n in (1, 2, 3)]))
    table = save(tmp_path / "families.tsv", tsv(*rows))
    genomes = read_genomes([Source(tmp_path / "gffs")], families=table)
    assert families_of(genomes) == {gene: (family,) for family, gene in MEMBERS}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*MEMBERS, ("F9", "o1_1")], "line 7: the gene 'o1_1' is in 'F1' and in 'F9'"),
        ([*MEMBERS, ("F9",)], "line 7: "),
        ([("F1", "x_1"), ("F1", "x_2")], "3 of the 3 genes in .* are not in"),
    ],
)
def test_clusters_that_do_not_fit_are_refused(tmp_path, rows, message):
    genes = save(tmp_path / "o1.gff", plain_gff(["o1_1", "o1_2", "o1_3"]))
    with pytest.raises(PhylomotifError, match=message):
        read_genomes([genes], families=save(tmp_path / "c.tsv", tsv(*rows)))


def test_orthofinder_rewrites_the_marks_in_ids(tmp_path):
    genes = save(tmp_path / "o.gff", gff(cds("c", 1, "ID=cds:a(1)"), cds("c", 400, "ID=cds:b2")))
    table = save(tmp_path / "g.tsv", tsv(("Orthogroup", "o"), ("OG1", "cds_a_1_, cds_b2")))
    assert set(families_of(read_genomes([genes], families=table))) == {"cds:a(1)", "cds:b2"}


KOFAM = {
    "mapper": "p1\tK00001\np1\tK00003\np2\np3\tK00002\n",
    "mapper-one-line": "KOs of strain 7\n\np2\np1\tK00001\tK00003\np3\tK00002\n",
    "detail": "# gene name  KO     thrshld  score   E-value KO definition\n#----- ---\n"
    "* p1         K00001  300.00  410.2    1e-120 a, b; c\n"
    "* p1         K00003  100.00  110.0     1e-20 three\n"
    "  p2         K00009       -   40.1     1e-09 nine\n"
    "* p3         K00002  200.00  250.0     1e-70 two\n",
    "detail-tsv": tsv(
        ("#", "gene name", "KO", "thrshld", "score", "E-value", '"KO definition"'),
        ("*", "p1", "K00001", 300, 410, "1e-120", '"one"'),
        ("*", "p1", "K00003", 100, 110, "1e-20", '"three"'),
        ("", "p1", "K00009", "", 40, "1e-09", '"nine"'),
        ("", "p2", "", "", "", "", ""),
        ("*", "p3", "K00002", 200, 250, "1e-70", '"two"'),
    ),
}


@pytest.mark.parametrize("with_gff", [False, True])
@pytest.mark.parametrize("form", KOFAM)
def test_kofamscan_gives_only_accepted_hits(tmp_path, form, with_gff):
    save(tmp_path / "o.kofam.txt", KOFAM[form])
    if with_gff:
        save(tmp_path / "o.gff", plain_gff(["p1", "p2", "p3"]))
    genomes = read_genomes([Source(tmp_path)], GeneOptions(scheme="ko" if with_gff else None))
    assert families_of(genomes) == {"p1": ("K00001", "K00003"), "p3": ("K00002",)}
    assert genomes.summary()[["organism", "genes", "placed"]].to_numpy().tolist() == [
        ["o", 3, 3 * with_gff]
    ]


@pytest.mark.parametrize("form", KOFAM)
def test_damage_to_kofamscan_is_refused(tmp_path, form):
    last = KOFAM[form].count("\n") + 1
    for ending in ("p4\tK000\n", "p4"):
        with pytest.raises(PhylomotifError, match=f"o.txt, line {last}: "):
            read_genomes([save(tmp_path / "o.txt", KOFAM[form] + ending)])


DRAM = [
    ("", "fasta", "scaffold", "gene_position", "strandedness", "rank", "ko_id", "pfam_hits"),
    ("a_c_1", "a", "c", 1, 1, "C", "K00001,K00002", "Kinase [PF00069.28]; Tail [PF00001.1]"),
    ("a_c_2", "a", "c", 2, -1, "E", "", ""),
    ("b_c_1", "b", "c", 7, 1, "C", "K00002", "Kinase [PF00069.28]"),
]


def test_dram_gives_many_genomes_in_order(tmp_path):
    source = save(tmp_path / "annotations.tsv", tsv(*DRAM))
    genomes = read_genomes([source])
    assert families_of(genomes) == {"a_c_1": ("K00001", "K00002"), "b_c_1": ("K00002",)}
    assert genomes["a"].proteins[["position", "strand"]].to_numpy().tolist() == [[1, "+"], [2, "-"]]
    pfams = families_of(read_genomes([Source(tmp_path)], GeneOptions(scheme="pfam")))
    assert pfams == {"a_c_1": ("PF00069", "PF00001"), "b_c_1": ("PF00069",)}
    with pytest.raises(PhylomotifError, match="line 5: the position 'x'"):
        read_genomes([save(source.path, tsv(*DRAM, ("b_c_2", "b", "c", "x", 1, "E", "", "")))])


def test_a_table_is_sent_to_the_load_that_reads_it(tmp_path):
    with pytest.raises(PhylomotifError, match=r"DRAM\. Give it to `load genes`"):
        read_profiles(save(tmp_path / "a.tsv", tsv(*DRAM)))
    with pytest.raises(PhylomotifError, match=r"AMRFinderPlus\. Give it to `load profiles`"):
        read_genomes([save(tmp_path / "b.tsv", tsv(*PROFILES["amrfinder"]))])


def test_annotations_of_representatives_name_their_families(tmp_path):
    text = eggnog({"fam_a": 1, "fam_b": 2}).replace('"', "")
    _, table = read_families(save(tmp_path / "r.emapper.annotations", text))
    assert table[["id", "name"]].to_numpy().tolist() == [
        ["fam_a", "odd protein 1"],
        ["fam_b", "odd protein 2"],
    ]
    assert table["gene"].isna().all()


NEXUS = """#NEXUS
begin taxa; dimensions ntax=3; taxlabels a_1 A_1 'c d'; end;
begin trees; translate 1 a_1, 2 A_1, 3 'c d';
tree one = [&R] ((1[&rate=1.5]:0.1,2:0.2)[&set={1,2}]:0.3,3:0.4);
end;
"""


def test_nexus_trees_are_translated(tmp_path):
    tree = read_tree(save(tmp_path / "t.nex", NEXUS))
    assert dict(zip(tree.tips, tree.length, strict=False)) == {"a_1": 0.1, "A_1": 0.2, "c d": 0.4}
    with pytest.raises(PhylomotifError, match=r"t.nex: line 5, .*NEXUS"):
        read_tree(save(tmp_path / "t.nex", NEXUS.replace("0.2)", "0.2")))


def test_only_tips_that_fit_one_name_are_matched():
    known = ["a#1", "b#1", "b+1", "c-1", "d_1", "d#1", "e_1"]
    assert organism_names.match_tip_names(["a_1", "b_1", "c_1", "d_1", "e#1"], known) == {
        "a_1": "a#1"
    }
