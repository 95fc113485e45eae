"""Telling genomes from matrices, and reading several tables as one."""

import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.input_kinds import classify_inputs
from phylomotif.loaders.matrices.read_profiles import read_and_join, read_profiles
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from tests.loaders.written import save

REPORT = "Element symbol\tElement name\n"
FILES = {
    "genomes/a.gff": "##gff-version 3\n",
    "tables/a.tsv": "gene\tfamilies\ng1\tCOG0001\n",
    "reports/a.tsv": REPORT + "tet(A)\tpump\n",
    "reports/b.tsv": REPORT,
    "matrix.csv": "family,a,b,c\nF1,1,0,1\nF2,0,1,1\n",
    "more.csv": "family,b,a\nF2,0,1\nF3,2,0\n",
    "others.csv": "family,x,y\nF1,1,0\nF2,1,1\n",
    "panaroo.csv": "Gene,Non-unique Gene name,Annotation,a\nF1,,pump,g1\n",
    "clusters.tsv": "g1\tg1\ng1\tg2\n",
    "about.csv": "Notes on families\nFamily;Description\nF1;pump\n",
}


@pytest.fixture
def source(tmp_path):
    for name, text in FILES.items():
        save(tmp_path / name, text)
    return lambda name: Source(tmp_path / name)


@pytest.mark.parametrize(
    ("inputs", "families", "has_genes", "assigns"),
    [
        ("genomes", "panaroo.csv", True, True),
        ("genomes", "clusters.tsv", True, True),
        ("genomes/a.gff panaroo.csv", "about.csv", True, False),
        ("tables", "about.csv", True, False),
        ("tables/a.tsv", "about.csv", True, False),
        ("reports", "about.csv", False, False),
        ("panaroo.csv", "about.csv", False, False),
        ("matrix.csv reports/a.tsv", "panaroo.csv", False, False),
    ],
)
def test_each_input_finds_its_load(source, inputs, families, has_genes, assigns):
    table = source(families)
    recognised = classify_inputs(list(map(source, inputs.split())), table)
    assert recognised == ((has_genes, table, None) if assigns else (has_genes, None, table))


def read_joined(source, *names):
    counts = read_and_join(list(map(source, names)), read_profiles, Renaming())
    return counts.organisms, dict(zip(counts.families["id"], counts.copies.tolist(), strict=True))


def test_tables_add_families_and_reports_add_organisms(source, caplog):
    both = read_joined(source, "matrix.csv", "more.csv")
    assert both == (["a", "b"], {"F1": [1, 0], "F2": [1, 1], "F3": [0, 2]})
    assert "a table lacks: 'c'" in caplog.text and "'F2' are in several" in caplog.text
    assert read_joined(source, "reports/a.tsv", "reports/b.tsv") == (["a", "b"], {"tet(A)": [1, 0]})
    assert read_joined(source, "more.csv", "reports")[1]["tet(A)"] == [0, 1]
    with pytest.raises(PhylomotifError, match="no organism in common"):
        read_joined(source, "matrix.csv", "others.csv")
