"""Reading the Gene Ontology and its annotations, and matching proteins to them."""

import gzip

import numpy as np
import pytest

from phylomotif.data.ontology import match_proteins, share_a_term, term_bits
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.annotations.go import read_annotations, read_ontology


def go(number):
    return f"GO:{number:07}"


def stanza(number, *lines, namespace="biological_process"):
    """Return the block of an OBO file that defines one term."""
    head = ["[Term]", f"id: {go(number)}", f"name: term {number}", f"namespace: {namespace}"]
    return "\n".join([*head, *lines]) + "\n\n"


# Terms 0 to 6 form a chain from the root, in which the number is the depth.
OBO = "".join(
    [
        "format-version: 1.2\nontology: go\n\n",
        stanza(0),
        *(stanza(n, f"is_a: {go(n - 1)} ! term {n - 1}") for n in range(1, 6)),
        stanza(6, f"relationship: part_of {go(5)} ! term 5", f"alt_id: {go(66)}"),
        stanza(7, f"is_a: {go(1)}", f"relationship: regulates {go(6)}"),
        stanza(8, "is_obsolete: true", f"replaced_by: {go(5)}"),
        stanza(9, "is_obsolete: true"),
        stanza(10, namespace="molecular_function"),
        stanza(11, f"is_a: {go(0)}", f"is_a: {go(4)}"),
        stanza(12, f"is_a: {go(11)}"),
        "[Typedef]\nid: part_of\nname: part of\n",
    ]
)


def row(gene, term, *, symbol="", qualifier="", aspect="P", synonyms=""):
    """Return one line of a GAF file."""
    fields = ["DB", gene, symbol or gene, qualifier, go(term), "PMID:1", "IDA", "", aspect, ""]
    return "\t".join([*fields, synonyms, "protein", "taxon:1", "20200101", "DB", "", ""]) + "\n"


@pytest.fixture
def ontology(tmp_path):
    path = tmp_path / "go.obo.gz"
    path.write_bytes(gzip.compress(OBO.encode()))
    return read_ontology(path)


def annotations(tmp_path, ontology, *rows):
    path = tmp_path / "genes.gaf"
    path.write_text("!gaf-version: 2.2\n" + "".join(rows))
    return read_annotations(path, ontology)


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [
        ([6], [4, 5, 6]),
        ([66], [4, 5, 6]),
        ([8], [4, 5]),
        ([2], [2]),
        ([7], [7]),
        ([12], [4, 12]),
        ([0, 9, 10, 99], []),
    ],
)
def test_a_gene_has_its_own_terms_and_their_deep_ancestors(ontology, annotated, expected):
    assert ontology.with_ancestors(map(go, annotated)) == set(map(go, expected))


def test_rows_that_give_no_process_are_left_out_and_counted(tmp_path, ontology, caplog):
    caplog.set_level("INFO", "phylomotif")
    (gene,) = annotations(
        tmp_path,
        ontology,
        row("P1", 66, qualifier="involved_in"),
        row("P1", 2, qualifier="NOT|involved_in"),
        row("P1", 9),
        row("P1", 10, aspect="F", synonyms="b0001|old"),
    )
    assert (gene.terms, gene.synonyms) == ({go(6)}, {"b0001", "old"})
    assert "1 NOT" in caplog.text
    assert go(9) in caplog.text


def test_an_id_beats_a_symbol_and_a_symbol_beats_a_synonym(tmp_path, ontology):
    genes = annotations(
        tmp_path,
        ontology,
        row("P1", 1, symbol="abc", synonyms="xyz|b1"),
        row("P2", 2, symbol="xyz", synonyms="P1|b2"),
    )
    assert match_proteins(genes, ["P1", "xyz", "b1", "b3"]) == {
        "P1": {go(1)},
        "xyz": {go(2)},
        "b1": {go(1)},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\tc\n", "line 2: 3 tab-separated"),
        (row("P1", 1).replace(go(1), "K00001"), "line 2: 'K00001'"),
        (row("P1", 1)[:-1], "cut short"),
        (row("P1", 10, aspect="F"), "no gene with a biological process"),
    ],
)
def test_bad_annotations_are_refused(tmp_path, ontology, text, message):
    with pytest.raises(PhylomotifError, match=message):
        annotations(tmp_path, ontology, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [("[Term]\nid: GO:1\nnonsense\n", "line 3: 'nonsense'"), (row("P1", 1), "no term")],
)
def test_a_bad_ontology_is_refused(tmp_path, text, message):
    (tmp_path / "go.obo").write_text(text)
    with pytest.raises(PhylomotifError, match=message):
        read_ontology(tmp_path / "go.obo")


@pytest.mark.parametrize("size", [2, 3])
def test_shared_terms_equal_set_intersection(size):
    rng = np.random.default_rng(size)
    families = [f"F{i}" for i in range(20)]
    terms = {family: set(map(go, rng.integers(150, size=25))) for family in families[1:]}
    groups = rng.integers(20, size=(200, size))
    expected = [bool(set.intersection(*(terms.get(families[i], set()) for i in g))) for g in groups]
    assert 0 < sum(expected) < len(expected)
    assert share_a_term(term_bits(families, terms), groups).tolist() == expected
