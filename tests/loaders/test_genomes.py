"""Gene tables, GFF3, eggNOG-mapper, ptt, NCBI's COG assignments, and joining them."""

import pytest

from phylomotif.data.genome import neighbourhood_links
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from tests import awkward
from tests.loaders.written import cds, cog_csv, eggnog, gff, plain_gff, save, tsv


def families(genome):
    return dict(zip(genome.proteins["id"], genome.proteins["families"], strict=True))


def neighbours(genome, window=1):
    ids = genome.proteins["id"].tolist()
    return {"-".join(sorted((ids[a], ids[b]))) for a, b in neighbourhood_links(genome, window).ends}


def test_a_gene_table_keeps_ids_and_leaves_gaps_unplaced(tmp_path):
    rows = [(name, "NA", i, name) for i, name in enumerate(awkward.NAMES)]
    content = tsv(("Gene", "contig", "position", "families"), *rows, ("x", "NA", "NA", "F1, F2"))
    (genome,) = read_genomes([save(tmp_path / "E. coli.tsv.gz", content)])
    assert genome.organism == "E. coli"
    assert families(genome) == {name: (name,) for name in awkward.NAMES} | {"x": ("F1", "F2")}
    assert genome.proteins["contig"].tolist() == ["NA"] * len(rows) + [None]


def test_one_table_may_hold_several_organisms_and_order_by_start(tmp_path):
    content = (
        "genome,locus_tag,start,COG,circular\n"
        "o1,c,900,COG0003,yes\no2,a,5,COG0001,no\no1,a,5,COG0001,yes\no1,b,70,NA,yes\n"
    )
    first, second = read_genomes([save(tmp_path / "all.csv", content)])
    assert families(first) == {"c": ("COG0003",), "a": ("COG0001",), "b": ()}
    assert (neighbours(first), second.organism) == ({"a-c"}, "o2")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,c,1,F\na,c,2,G\n", "line 3: the gene 'a' is on line 2 too"),
        ("a,c,1,F\nb,c,1.000,G\n", "line 3: the position '1.000'"),
        ("a,c,1,COG0001\nb,c,2,cog0001\n", "line 3: the family 'cog0001' is spelled"),
        ("a,c,1,\nb,c,2,\n", "No gene of 'g'"),
        ("a,c,1,NA\nb,c,2,NA\n", "No gene of 'g'"),
    ],
)
def test_bad_gene_tables_are_refused(tmp_path, rows, message):
    with pytest.raises(PhylomotifError, match=message):
        read_genomes([save(tmp_path / "g.csv", "gene,contig,position,families\n" + rows)])


def test_contigs_that_look_alike_stay_apart_and_are_named(tmp_path, caplog):
    source = save(tmp_path / "g.csv", "gene,contig,position,families\na,Rv,1,F\nb,RV,2,G\n")
    assert neighbours(read_genomes([source])["g"]) == set()
    assert "line 3: the contig 'RV' is spelled 'Rv' on line 2" in caplog.text


ANNOTATED = gff(
    cds("ring", 1, "ID=ring;Is_circular=true", kind="region", end=5000),
    cds("ring", 2000, "ID=c;Dbxref=COG:COG0003,KEGG:K00003,COG:J"),
    cds("ring", 1, "ID=gene-a;locus_tag=a", kind="gene"),
    cds("ring", 1, "ID=cds-WP_1.1;Parent=gene-a;protein_id=WP_1.1;db_xref=COG:COG0001"),
    cds("ring", 400, "ID=cds-WP_1.1;Parent=gene-a;protein_id=WP_1.1"),
    cds("ring", 800, "ID=p;pseudo=true;Dbxref=COG:COG0009"),
    cds("ring", 900, "ID=t", kind="tRNA"),
    cds("ring", 1200, "ID=b;product=x%2C y%3B z;Dbxref=COG:COG0002"),
    cds("ring", 3000, "ID=d;Dbxref=COG:COG0004;Note=like COG0005"),
    cds("line", 1, "ID=e;Dbxref=COG:COG0001"),
    cds("line", 500, "ID=f"),
    cds("line", 900, "ID=g;Dbxref=COG:COG0001"),
)


def test_gff_neighbours_wrap_on_rings_and_never_cross_contigs(tmp_path):
    genomes = read_genomes([save(tmp_path / "o.gff3", ANNOTATED)])
    proteins = genomes["o"].proteins.set_index("id")
    assert neighbours(genomes["o"]) == {"a-b", "b-c", "c-d", "a-d"}
    assert proteins.loc["a", ["start", "end", "strand"]].tolist() == [1, 699, "+"]
    assert proteins.loc["b", "product"] == "x, y; z"
    assert proteins.loc["d", "families"] == ("COG0004",)
    counts = genomes.summary()[["genes", "assigned", "pseudogenes"]]
    assert counts.to_numpy().tolist() == [[7, 6, 1]]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, ("COG0007",)),
        ({"level": "1239"}, ("1T7",)),
        ({"level": "firmicutes"}, ("1T7",)),
        ({"scheme": "ko"}, ("K00007",)),
        ({"scheme": "pfam"}, ("Dom7", "Shared")),
    ],
)
def test_eggnog_gives_the_families_by_any_name_of_a_gene(tmp_path, choices, expected):
    save(tmp_path / "o/genomic.gff", ANNOTATED)
    save(tmp_path / "o.emapper.annotations", eggnog({"WP_1.1": 7, "b": 7, "p": 9}))
    save(tmp_path / "traits.csv", "organism,x\no,1\n")
    (genome,) = read_genomes([Source(tmp_path)], GeneOptions(**choices))
    assigned = {gene: ids for gene, ids in families(genome).items() if ids}
    assert (genome.organism, assigned) == ("o", {"a": expected, "b": expected})


def test_eggnog_alone_has_no_order_unless_asked(tmp_path):
    queries = {"k1_1": 1, "k1_2": 2, "k1_4": 3, "k2_5": 4}
    source = save(tmp_path / "o.emapper.annotations", eggnog(queries))
    assert neighbours(read_genomes([source])["o"]) == set()
    assert neighbours(read_genomes([source], GeneOptions(order_from_ids=True))["o"]) == {
        "k1_1-k1_2"
    }


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"o.gff": plain_gff("ab").split("##FASTA")[0]}, "No gene of 'o'"),
        ({"o.gff": plain_gff("ab").split("\n##FASTA")[0][:-4]}, "line 3: .*cut short"),
        ({"o.gff": gff(cds("c", 1, "ID=a"), ("c", "x", "CDS"))}, "line 3: 3 columns"),
        ({"o.gff": ""}, "o.gff, line 1: empty"),
        (
            {"o.gff": gff(cds("c", 1, "ID=x;locus_tag=a"), cds("c", 900, "ID=y;locus_tag=a"))},
            "line 3: the gene 'a' is on line 2 too",
        ),
        ({"o.gff": plain_gff("ab"), "o.gff3": plain_gff("ab")}, "are both 'o'"),
        ({"o.gff": plain_gff("ab"), "o.annotations": eggnog({"z": 1})}, "has 'z'.*has 'a', 'b'"),
        ({"o.annotations": eggnog({"a": 1}).split("## 1 q")[0]}, "line 5: the file stops"),
        (
            {
                "o.gff": plain_gff("a"),
                "p.gff": plain_gff("a"),
                "o.v2.annotations": eggnog({"a": 1}),
            },
            "--strip-suffix '.v2'",
        ),
        ({"o.ptt": "t\n2 proteins\nLocation\tStrand\t\n1..9\t+\n"}, "line 4: .*says 2 proteins"),
        ({"o.tsv": "gene\tfamilies\na\tF\n", "p.tsv": "a\tF\nb\tG\n"}, "p.tsv, line 1: no column"),
    ],
)
def test_bad_folders_are_refused(tmp_path, files, message):
    for name, content in files.items():
        save(tmp_path / name, content)
    with pytest.raises(PhylomotifError, match=message):
        read_genomes([Source(tmp_path)])


def test_a_pangenome_gives_the_families(tmp_path):
    sources = [save(tmp_path / f"{o}.gff", plain_gff([f"{o}1", f"{o}2", f"{o}3"])) for o in "op"]
    table = save(
        tmp_path / "gene_presence_absence.csv",
        "Gene,Non-unique Gene name,Annotation,o.fa,p.fa\n"
        "flgB,,rod,o1;o3,p1_len\ngroup_1,,,o2,1_refound_7\ngroup_2,,,0_refound_2_stop,p2\n",
    )
    with pytest.raises(PhylomotifError, match=r"--strip-suffix '\.fa'"):
        read_genomes(sources, families=table)
    genomes = read_genomes([*sources, table], GeneOptions(renaming=Renaming(suffixes=(".fa",))))
    assert families(genomes["o"]) == {"o1": ("flgB",), "o2": ("group_1",), "o3": ("flgB",)}
    assert families(genomes["p"])["1_refound_7"] == ("group_1",)
    assert neighbours(genomes["p"], 5) == {"p1-p2"}
    named, unnamed = (
        row.dropna().to_dict() for _, row in genomes.family_definitions[:2].iterrows()
    )
    assert named == {"id": "flgB", "name": "rod", "gene": "flgB"}
    assert unnamed == {"id": "group_1", "near": "flgB"}


def test_cog_assignments_are_ordered_by_locus_tag(tmp_path):
    tags = [f"X_RS{n:05}" for n in (5, 10, 15, 20, 30)]
    rows = [(tag, "GCF_1.1", "COG0001") for tag in reversed(tags)]
    rows += [("b1", "GCF_2.1", "COG0001"), (tags[4], "GCF_1.1", "COG0002")]
    rows += [(f"WP_00{n}.1", "GCF_1.1", "COG0002") for n in (1, 2)]
    source = save(tmp_path / "cog-20.cog.csv", cog_csv(rows).replace("\n", ",\n", 1))
    (genome,) = read_genomes([source], GeneOptions(organisms=["GCF_1.1"]))
    assert families(genome)[tags[4]] == ("COG0001", "COG0002")
    pairs = [(0, 1), (1, 2), (2, 3), (4, 4)]
    assert neighbours(genome) == {f"{tags[a]}-{tags[b]}" for a, b in pairs}
