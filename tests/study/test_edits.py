"""Corrections by a load, and edits in Cypher: nothing is lost, and the graph agrees with itself."""

import pytest

import phylomotif as pm
from tests.loaders.written import save, tsv
from tests.study.test_load import PROFILES, TRAITS, rows

GRAPH = """
MATCH (a)-[r]->(b)
RETURN [x IN [a, r, b] | [k IN keys(x) | k + '=' + toString(x[k])]], type(r)"""
MODULES = ("modules", "--trait", "x", "--test", "paper", "--alpha", 1, "--beta", 9)


def graph(study):
    return sorted((*map(sorted, parts), kind) for parts, kind in study.db.read(GRAPH))


@pytest.fixture
def loaded(cli, study, tmp_path):
    """Four organisms in which F1 and F2 are neighbours; `a` and `b` have the trait."""
    for o in "abcd":
        genes = [(f"{o}{i}", "c", place, f"F{i}") for i, place in enumerate((1, 2, 90), 1)]
        save(tmp_path / f"genes/{o}.tsv", tsv(("gene", "contig", "position", "families"), *genes))
    pm.load_genes(study, tmp_path / "genes")
    pm.load_traits(study, save(tmp_path / "t.csv", "id,x\na,1\nb,1\nc,0\nd,0\n").path)
    return study


@pytest.mark.parametrize(
    "edit",
    [
        "MATCH (p:Protein)-->(:Organism {id: 'a'}) DETACH DELETE p",
        "MATCH (p:Protein {id: 'a1'}) SET p.position = 'first'",
        "MATCH (:Protein {id: 'a1'})-[r:IN_FAMILY]->() DELETE r",
        "MATCH (:Protein {id: 'a1'})-[r:ASSOCIATED]-() SET r.score = 5",
        "MATCH (:Protein {id: 'a1'})-[r:ASSOCIATED]-() DELETE r",
        "MATCH (:Organism {id: 'a'})-[r:HAS_NETWORK]->() DELETE r",
        "MATCH (:Family {id: 'F1'})-[r:PRESENT_IN]->(:Organism {id: 'a'}) DELETE r",
        "MATCH (f:Family {id: 'F1'}), (o:Organism {id: 'a'}) CREATE (f)-[:PRESENT_IN]->(o)",
    ],
)
def test_a_load_sees_an_edit_and_restores_it_when_told(loaded, cli, edit):
    before = graph(loaded)
    loaded.db.write(edit)
    assert "--replace" in cli("load", "genes", "genes", code=1).err
    assert "3 unchanged, 1 replaced" in cli("load", "genes", "genes", "--replace").out
    assert graph(loaded) == before
    cli(*MODULES)


def test_edited_family_links_are_restored(loaded, cli, tmp_path):
    save(tmp_path / "l.tsv", "group1\tgroup2\tcombined_score\nF1\tF2\t900\nF2\tF3\t800\n")
    cli("load", "family-links", "l.tsv")
    before = graph(loaded)
    loaded.db.write("MATCH ()-[r:LINKED {score: 800}]->() DELETE r")
    cli("load", "family-links", "l.tsv", "--replace")
    assert graph(loaded) == before


def carriers(study):
    options = pm.Options(test="paper", alpha=1, beta=9)
    return pm.modules(study, "x", options).loc[0, ["positives", "negatives"]].tolist()


def test_a_carrier_has_the_families_of_its_module(loaded, cli, tmp_path, caplog):
    assert carriers(loaded) == [2, 2]
    save(tmp_path / "p.csv", "gene,c,d\nF1,0,1\nF2,1,1\nF3,1,1\n")
    cli("load", "profiles", "p.csv", "--replace")
    assert carriers(loaded) == [2, 1]
    assert "the profile lacks, in 'c'" in caplog.text


@pytest.mark.parametrize("deleted", ["<-[r:PRESENT_IN]-()", "<-[:IN_ORGANISM]-(r)"])
def test_deleted_genes_are_not_measured_rather_than_absent(loaded, cli, deleted):
    loaded.db.write(f"MATCH (:Organism {{id: 'a'}}){deleted} DETACH DELETE r")
    assert "Left out 1 organism " in cli(*MODULES).err


def test_correcting_one_trait_value_keeps_the_others(loaded, cli, tmp_path):
    save(tmp_path / "fix.csv", "id,x\na,0\nb,NA\n")
    assert "makes 'b' unknown" in cli("load", "traits", "fix.csv", code=1).err
    cli("load", "traits", "fix.csv", "--replace")
    assert rows(loaded, TRAITS) == [(o, "x", False) for o in "acd"]
    assert "--replace" in cli("load", "traits", "fix.csv", "--drop-others", code=1).err
    cli("load", "traits", "fix.csv", "--replace", "--drop-others")
    assert rows(loaded, TRAITS) == [("a", "x", False)]


def test_correcting_one_family_does_not_delete_the_profile(loaded, cli, tmp_path):
    save(tmp_path / "fix.csv", "gene,a\nF1,2\n")
    before = rows(loaded, PROFILES)
    assert "--keep-others" in cli("load", "profiles", "fix.csv", "--replace", code=1).err
    cli("load", "profiles", "fix.csv", "--replace", "--keep-others")
    assert rows(loaded, PROFILES) == [("F1", "a", 2), *before[1:]]
    cli("load", "profiles", "fix.csv", "--replace", "--drop-others")
    assert [row for row in rows(loaded, PROFILES) if row[1] == "a"] == [("F1", "a", 2)]


MATCH_A = "MATCH (o:Organism {id: 'a'}) "


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        (MATCH_A + "MATCH (o)-[h:HAS_TRAIT]->() SET h.value = 'false'", "from the Organism 'a'"),
        (MATCH_A + "MATCH (t:Trait) CREATE (o)-[:HAS_TRAIT {value: false}]->(t)", "contradicted"),
        (MATCH_A + "SET o.completeness = 'high'", "Organism 'a' has completeness = 'high'"),
        (MATCH_A + "SET o.id = 7", "Organism 7 has id = 7"),
        ("CREATE (:Family {gene: 'narG'})", "Family 'narG' has no id"),
        ("MATCH (f:Family {id: 'F1'}) SET f.gene = 5", "Family 'F1' has gene = 5"),
        (MATCH_A + "CREATE (:family {id: 'F9'})-[:PRESENT_IN]->(o)", "from the family 'F9'"),
        (MATCH_A + "MATCH (f {id: 'F1'}) CREATE (o)-[:PRESENT_IN]->(f)", "to the Family 'F1'"),
        ("MATCH ({id: 'a1'})-[r:ASSOCIATED]-() SET r.score = '900'", "Protein 'a1'"),
        ("MATCH (n:Network) SET n.parameters = 'x'", "Network 'neighbourhood' has parameters"),
        ("CREATE (:Tree {name: 'mine', newick: '(a,b'})", "Tree 'mine'"),
    ],
)
def test_an_edit_that_cannot_be_read_is_named(loaded, cli, edit, named):
    loaded.db.write(edit)
    assert named in cli("modules", "--trait", "x", "--min-score", 1, code=1).err


def test_a_load_mends_a_trait_value_that_is_text(loaded, cli):
    before = graph(loaded)
    loaded.db.write(MATCH_A + "MATCH (o)-[h:HAS_TRAIT]->() SET h.value = 'true'")
    assert "Organism 'a'" in cli("query", "traits", code=1).err
    cli("load", "traits", "t.csv", "--replace")
    assert graph(loaded) == before


def test_one_id_or_a_number_serves_for_a_list_of_ids(study, tmp_path):
    matrix = save(tmp_path / "p.csv", "gene,11,12,13,14\nnarG,1,0,1,0\n7,1,1,0,0\nx,1,0,0,1\n")
    assert pm.load_profiles(study, matrix.path, organisms="11")["organism"].tolist() == ["11"]
    pm.load_profiles(study, matrix.path)
    for family in ("narG", 7):
        pairs = pm.pairs(study, method="jaccard", families=family, organisms=[11, 12, 13])
        assert pairs["a"].tolist() == [str(family)] * 2
    assert pm.query(study, "family", {"family": 7})["family"].tolist() == ["7"]
    assert len(pm.export(study, tmp_path, formats="tsv")) == 1
