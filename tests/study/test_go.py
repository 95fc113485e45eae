"""`load go`, from files to the families' processes."""

import pytest

from phylomotif.cypher.go import family_terms
from tests.loaders.test_go import OBO, go, row

GAF = row("P1", 6, synonyms="b1") + row("P2", 2, synonyms="b2") + row("P3", 0, synonyms="b3")


@pytest.fixture
def load(cli, tmp_path):
    """Loads GAF text into a study in which b2 is a fused gene, and two organisms have a gene x."""
    header = "gene\tcontig\tposition\tfamilies\n"
    (tmp_path / "coli.tsv").write_text(
        f"{header}b1\tc\t1\tF1\nb2\tc\t2\tF1,F2\nb3\tc\t3\tF3\nx\tc\t4\tF4\n"
    )
    (tmp_path / "other.tsv").write_text(f"{header}x\tc\t1\tF3\ny\tc\t2\tF1\n")
    (tmp_path / "go.obo").write_text(OBO)
    cli("load", "genes", "coli.tsv", "other.tsv")

    def run(text, *arguments, code=0):
        (tmp_path / "genes.gaf").write_text(text)
        return cli("load", "go", "genes.gaf", "go.obo", *arguments, code=code)

    return run


def test_families_take_their_genes_terms_and_a_change_needs_replace(study, load):
    expected = {"F1": set(map(go, (2, 4, 5, 6))), "F2": {go(2)}}
    assert "2 families: 1 added" in load(GAF).out
    assert "1 unchanged" in load(GAF).out
    assert "--replace" in load(row("b2", 3), code=1).err
    assert family_terms(study.db) == expected
    assert "removed 5 family annotations" in load(row("b2", 3), "--replace").out
    assert family_terms(study.db) == {"F1": {go(3)}, "F2": {go(3)}}
    assert study.db.column("MATCH (p:Process) RETURN p.name") == ["term 3"]


def test_the_organism_must_be_clear(study, load):
    assert "Choose with --organism" in load(row("x", 2), code=1).err
    assert "'nobody'" in load(row("nobody", 2), code=1).err
    assert "no proteins of 'typo'" in load(GAF, "--organism", "typo", code=1).err
    assert "no process to a family of 'other'" in load(GAF, "--organism", "other", code=1).err
    assert family_terms(study.db) == {}
    load(row("x", 2), "--organism", "other")
    load(row("x", 3), "--organism", "coli")
    assert family_terms(study.db) == {"F3": {go(2)}, "F4": {go(3)}}
