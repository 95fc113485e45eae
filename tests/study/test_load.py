"""The load commands, on a real Neo4j."""

import pytest

from tests import awkward
from tests.loaders.written import (
    cds,
    eggnog,
    gff,
    save,
    string_info,
    string_links,
    string_mappings,
    tsv,
)

PROFILES = "MATCH (f)-[r:PRESENT_IN]->(o) RETURN f.id, o.id, r.copies"
TRAITS = "MATCH (o)-[h:HAS_TRAIT]->(t) RETURN o.id, t.name, h.value"
LINKS = (
    "MATCH (o)<-[:IN_ORGANISM]-(p)-[r:ASSOCIATED {network: 'string'}]-(q) WHERE p.id < q.id "
    "RETURN o.id, p.id, q.id, r.score"
)
GENES = "gene\tcontig\tposition\tfamilies\nb_1\tc\t1\tCOG0001\nb_2\tc\t2\tCOG0002\n"


def rows(study, query):
    return sorted(tuple(record) for record in study.db.read(query))


def everything(study):
    nodes = study.db.column("MATCH (n) RETURN [labels(n), properties(n)]")
    return sorted(map(str, nodes)), study.db.column("MATCH ()-[r]->() RETURN count(r)")


@pytest.fixture
def file(tmp_path):
    return lambda name, content: save(tmp_path / name, content).path


def test_awkward_ids_join_across_files_and_loads_repeat(cli, study, file):
    names = awkward.NAMES
    quoted = ",".join("'" + name.replace("'", "''") + "'" for name in names)
    matrix = [(name, *(int(other == name) for other in names)) for name in names]
    loads = [
        ("organisms", file("o.tsv", tsv(("organism", "name"), *((n, n) for n in names)))),
        ("profiles", file("p.tsv", tsv(("family", *names), *matrix))),
        ("families", file("f.tsv", tsv(("id", "name"), *((n, n) for n in names)))),
        ("traits", file("t.tsv", tsv(("organism", "x"), *((n, int(n < "a")) for n in names)))),
        ("tree", file("t.nwk", f"({quoted});")),
        ("family-links", file("l.tsv", "group1\tgroup2\tcombined_score\n007\tNA\t900\n")),
    ]
    for load in loads:
        assert "are not in the study" not in cli("load", *load).err
    assert rows(study, PROFILES) == sorted((name, name, 1) for name in names)
    assert rows(study, TRAITS) == sorted((name, "x", name < "a") for name in names)
    assert rows(study, "MATCH (a)-[r:LINKED]->(b) RETURN a.name, b.name, r.score") == [
        ("007", "NA", 900)
    ]
    before = everything(study)
    for load in loads:
        assert ": 0 added" in cli("load", *load).out
    assert everything(study) == before


def test_names_that_differ_are_shown_and_can_be_joined(cli, study, file):
    cli("load", "profiles", file("p.csv", "gene,a,b,c\nf,1,1,0\ng,0,1,1\n"))
    traits = file("t.csv", "id,x\na.fa,1\nb.fa,0\nz.fa,1\n")
    assert "try --strip-suffix '.fa'" in cli("load", "traits", traits, code=1).err
    notices = cli("load", "traits", traits, "--strip-suffix", ".fa").err
    assert "'z'" in notices and "'c'" in notices
    cli("load", "traits", traits, "--strip-suffix", ".fa", "--rename", file("r.csv", "z,c\n"))
    assert rows(study, TRAITS) == [("a", "x", True), ("b", "x", False), ("c", "x", True)]
    cli("load", "organisms", file("q.tsv", "Bin Id\tCompleteness\na\t91.5\nelse\t50\n"))
    completeness = rows(study, "MATCH (o:Organism) RETURN o.id, o.completeness")
    assert completeness == [("a", 91.5), ("b", None), ("c", None)]


def test_a_refused_load_leaves_the_study_as_it_was(cli, study, file, tmp_path):
    cli("load", "genes", file("a.tsv", GENES))
    before = everything(study)
    file("more/b.tsv", GENES)
    cut = file("more/c.tsv.gz", GENES)
    cut.write_bytes(cut.read_bytes()[:-5])
    other = file("other/a.tsv", GENES.replace("COG0002", "COG0003"))
    refusals = {
        "c.tsv.gz, line 4": ("genes", tmp_path / "more"),
        "--replace": ("genes", other),
        "--window is -1": ("genes", other, "--window", -1),
        "one scheme of families": ("profiles", file("k.csv", "gene,z\nK00001,1\n")),
        "--strip-suffix '.fna'": ("genes", file("a.fna.tsv", GENES)),
        "None of the": ("tree", file("t.nwk", "(x,y);")),
    }
    for message, load in refusals.items():
        assert message in cli("load", *load, code=1).err
    assert everything(study) == before
    assert "1 replaced" in cli("load", "genes", other, "--replace").out


def test_a_bad_file_makes_no_workspace(run_cli, file, tmp_path):
    result = run_cli("--workspace", "new", "load", "traits", file("t.csv", "id,x\na,1\nb"), code=1)
    assert "t.csv, line 3" in result.err
    assert not (tmp_path / "new").exists()


def test_genes_without_order_get_a_profile_and_no_network(cli, study, file):
    result = cli("load", "genes", file("o.emapper.annotations", eggnog({"p1": 1, "p2": 1})))
    assert "no gene order" in result.err
    assert rows(study, PROFILES) == [("COG0001", "o", 2)]
    assert rows(study, "MATCH (o)-[:HAS_NETWORK]->() RETURN o.id") == []


def test_string_species_are_found_by_taxid_in_files_of_all_species(cli, study, file, tmp_path):
    scores = {("p", "q"): 700, ("p", "r"): 300}
    file(
        "s/protein.links.v12.0.txt",
        string_links(1, scores) + string_links(2, scores).split("\n", 1)[1],
    )
    file("s/COG.mappings.v12.0.txt", string_mappings((f"{t}.p", "COG0001") for t in (1, 2)))
    assert "--taxid" in cli("load", "string", tmp_path / "s", code=1).err
    cli("load", "organisms", file("o.csv", "organism,taxid\nE. coli,2\n"))
    cli("load", "string", tmp_path / "s")
    assert rows(study, LINKS) == [("E. coli", "p", "q", 700)]
    assert rows(study, PROFILES) == [("COG0001", "E. coli", 1)]


def test_string_links_join_genes_already_loaded(cli, study, file, tmp_path):
    file("s/7.protein.links.v12.0.txt", string_links(7, {("b1", "b2"): 700, ("b1", "b9"): 800}))
    file("s/7.protein.info.v12.0.txt", string_info(7, ["b1", "b2", "b9"]))
    cli("load", "genes", file("a.tsv", GENES))
    assert "Nothing gives the families" in cli("load", "string", tmp_path / "s", code=1).err
    result = cli("load", "string", tmp_path / "s", "--rename", file("r.tsv", "7\ta\n"))
    assert "1 of the 2 links" in result.err
    assert rows(study, LINKS) == [("a", "b_1", "b_2", 700)]
    assert rows(study, "MATCH (n:Network) RETURN n.name") == [("neighbourhood",), ("string",)]


def test_string_joins_by_old_locus_tags(cli, study, file, tmp_path):
    def refseq(old):
        tags = (
            f"ID=B_RS{n};db_xref=COG:COG000{n}" + f";old_locus_tag=x{n}%2Cb{n}" * old for n in "12"
        )
        return file("a.gff", gff(*(cds("c", 1 + 400 * i, tag) for i, tag in enumerate(tags))))

    file("s/7.protein.links.v12.0.txt", string_links(7, {("b1", "b2"): 700}))
    load = ("load", "string", tmp_path / "s", "--rename", file("r.tsv", "7\ta\n"))
    cli("load", "genes", refseq(old=False))
    assert "no old_locus_tag" in cli(*load, code=1).err
    cli("load", "genes", refseq(old=True), "--replace")
    cli(*load)
    assert rows(study, LINKS) == [("a", "B_RS1", "B_RS2", 700)]


def test_tips_that_iq_tree_renamed_take_their_organisms_names(cli, study, file):
    cli("load", "organisms", file("o.txt", "run#1\nrun#2\nother\n"))
    assert "'run_1' is 'run#1'" in cli("load", "tree", file("t.nwk", "((run_1,run_2),other);")).err
    assert study.db.column("MATCH (t:Tree) RETURN t.newick") == ["('other',('run#1','run#2'));"]


def test_blast_hits_become_profiles(cli, study, file, tmp_path):
    for name, evalue in (("a", 1e-9), ("b", 1e-3)):
        file(f"hits/{name}.tsv", tsv(("q", "s", *[1] * 8, evalue, 50)))
    assert "1 of 2 hits" in cli("load", "blast", tmp_path / "hits", "--evalue", "1e-5").err
    assert rows(study, PROFILES) == [("q", "a", 1)]


def test_scoary_example(cli, study, shared, tmp_path):
    folder = shared / "formats/scoary"
    cli("load", "profiles", folder / "Gene_presence_absence.csv.gz")
    cli("load", "traits", folder / "Tetracycline_resistance.csv")
    cli("load", "tree", folder / "ExampleTree.nwk")
    gene, *counts = (folder / "expected_top_hit.tsv").read_text().splitlines()[1].split("\t")[:5]
    cli("modules", "--trait", "Tetracycline_resistance", "--out", "modules.tsv")
    header, best = (tmp_path / "modules.tsv").read_text().splitlines()[:2]
    assert best.split("\t")[header.split("\t").index("families")] == gene
    table = study.db.column(
        "MATCH (o)-[h:HAS_TRAIT]->(:Trait {name: 'Tetracycline_resistance'}) "
        "WITH EXISTS { (:Family {id: $gene})-[:PRESENT_IN]->(o) } AS present, "
        "h.value AS resistant, count(*) AS isolates "
        "RETURN isolates ORDER BY present DESC, resistant DESC",
        gene=gene,
    )
    assert table == list(map(int, counts))
