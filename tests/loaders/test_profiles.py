"""Matrices, long tables, pangenome tables and BLAST hits."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.matrices.read_profiles import read_profiles
from phylomotif.loaders.reading.source import Source
from tests import awkward
from tests.loaders.written import save, tsv

EXPECTED = {"a": {"f1": 2, "f2": 0}, "b": {"f1": 1, "f2": 1}}
LAYOUTS = {
    "families as rows": "Gene\ta\tb\nf1\t2\t1\nf2\t0\t1\n",
    "organisms as rows": "genome,f1,f2\na,2,0\nb,1,1\n",
    "from R": '"a" "b"\n"f1" 2 1\n"f2" 0 1\n',
    "from pandas": ",a,b\nf1,2.0,1.0\nf2,0.0,1.0\n",
    "ids last": "a,b,family\n2,1,f1\n0,1,f2\n",
    "metadata": "cog,about,a,Length,b,Total\nf1,kinase,2,300,1,3\nf2,,0,90,1,1\nTotal,,2,,2,4\n",
    "words": "family;a;b\nf1;2;yes\nf2;FALSE;+\n",
    "long": "genome\tgene\tfamily\na\tx\tf1\na\ty\tf1\nb\tx\tf1\nb\ty\tf2\n",
    "long with counts": "family,organism,hits\nf1,a,2\nf2,a,0\nf1,b,1\nf2,b,1\n",
    "Roary": 'Gene,Non-unique Gene name,Annotation,No. isolates,QC,a,b\nf1,,x,2,,"p\tq",r\n'
    "f2,,y,1,,,s\n",
    "Panaroo": "Gene,Non-unique Gene name,Annotation,a,b\nf1,,x;y,p;q,r\nf2,,y,,s\n",
    "Orthogroups": "Orthogroup\ta\tb\nf1\tp, q\tr\nf2\t\ts\n",
    "GeneCount": "Orthogroup\ta\tb\tTotal\nf1\t2\t1\t3\nf2\t0\t1\t1\n",
    "N0": "HOG\tOG\tGene Tree Parent Clade\ta\tb\nf1\tOG1\tn0\tp, q\tr\nf2\tOG1\tn1\t\ts\n",
}


def frame(counts):
    return pd.DataFrame(counts.copies, counts.families["id"].tolist(), counts.organisms)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_counts(tmp_path, layout):
    assert frame(read_profiles(save(tmp_path / "p.txt", LAYOUTS[layout]))).to_dict() == EXPECTED


@pytest.mark.parametrize("summary", [np.sum, np.count_nonzero])
def test_a_column_of_totals_is_no_genome_under_any_name(tmp_path, summary):
    copies = np.random.default_rng(0).integers(0, 3, (30, 4))
    rows = [(f"f{i}", *row, summary(row)) for i, row in enumerate(copies)]
    counts = read_profiles(save(tmp_path / "p.tsv", tsv(("gene", *"abcd", "Gesamt"), *rows)))
    assert (counts.organisms, counts.copies.tolist()) == (list("abcd"), copies.tolist())


def test_known_names_outweigh_the_corner_cell(tmp_path):
    source = save(tmp_path / "p.csv", "gene,f1,f2\na,2,0\nb,1,1\n")
    for options in ({"organisms": ["a"]}, {"families": ["f2"]}, {"rows": "organisms"}):
        assert frame(read_profiles(source, **options)).to_dict() == EXPECTED


def test_a_wide_matrix_that_names_neither_side_is_refused(tmp_path):
    source = save(tmp_path / "p.csv", ",f1,f2,f3\na,2,0,1\nb,1,1,1\n")
    with pytest.raises(PhylomotifError, match=r"line 1: .*2 rows.*3 columns.*--rows"):
        read_profiles(source)
    assert read_profiles(source, rows="organisms").organisms == ["a", "b"]


@pytest.mark.parametrize("limit", [2, 10, 1000])
@pytest.mark.parametrize("separator", ",\t")
def test_random_matrices_equal_what_pandas_wrote(tmp_path, limit, separator):
    copies = np.random.default_rng(limit).integers(0, limit, (70, len(awkward.NAMES)))
    written = pd.DataFrame(copies, [*awkward.NAMES, *map(str, range(60))], awkward.NAMES)
    written.rename_axis("family").to_csv(tmp_path / "p.txt", sep=separator)
    assert frame(read_profiles(Source(tmp_path / "p.txt"))).astype(int).equals(written)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gene,a,b\nf1,1,NA\nf2,1,1\n", "line 2: 'NA' in the column 'b' is a missing value"),
        ("gene,a,b\nf1,11,\nf2,1,1\n", "line 2: '' in the column 'b' is a missing value"),
        ("gene,a,b\nf1,1,1\nf2,0.5,1\n", "line 3: '0.5' in the column 'a' is no count"),
        ("gene,a,b\nf1,1,1\nf2,-1,1\n", "line 3: '-1'"),
        ("gene,a,b\nf1,1,1\nf2,70000,1\n", "line 3: '70000'"),
        ("gene,a,b\nf1,1,1\nf1,0,1\n", "line 3: the row 'f1' is on line 2 too"),
        ("gene,a,a\nf1,1,1\n", "line 1: the column 'a' is twice"),
        ("f1,1,0\nf2,0,1\n", "line 1: this is a row of values"),
        ("gene,a,b\nf1,0,0\n", "no family is present"),
        ("family,genome,count\nf,a,1\ng,a,1\nf,a,2\n", "line 4: 'f' in 'a' is on line 2 too"),
    ],
)
def test_bad_profiles_are_refused(tmp_path, content, message):
    with pytest.raises(PhylomotifError, match=message):
        read_profiles(save(tmp_path / "p.csv", content))


@pytest.mark.parametrize("layout", ["families as rows", "long"])
def test_the_limit_on_cells(tmp_path, monkeypatch, layout):
    monkeypatch.setattr("phylomotif.loaders.matrices.counts.MAX_MATRIX_CELLS", 3)
    with pytest.raises(PhylomotifError, match="over 3 pairs"):
        read_profiles(save(tmp_path / "p.txt", LAYOUTS[layout]))


def hits(*rows):
    """Return the text of -outfmt 6 for (query, subject, e-value) triples."""
    return tsv(*((q, s, 50, 9, 0, 0, 1, 9, 1, 9, e, " 40") for q, s, e in rows))


HITS_IN_A = [("f1", "a|p", 0.0), ("f1", "a|p", 1e-9), ("f1", "a|q", 0.01), ("f2", "a|p", 0.011)]
HITS_IN_B = [("f1", "b|r", 1e-5), ("f2", "b|s", 1e-5)]


def test_blast_counts_distinct_subjects_within_the_cut(tmp_path):
    save(tmp_path / "hits/a.m8.gz", hits(*HITS_IN_A))
    outfmt_7 = "# BLASTP\n# Fields: evalue, query id, subject id\n" + tsv(
        *((e, q, s) for q, s, e in HITS_IN_B)
    )
    save(tmp_path / "hits/b.tsv", outfmt_7)
    one_file = [save(tmp_path / "all.tsv", hits(*HITS_IN_A, *HITS_IN_B))]
    assert frame(read_blast([Source(tmp_path / "hits")])).to_dict() == EXPECTED
    assert frame(read_blast(one_file, separator="|")).to_dict() == EXPECTED
    subjects = {subject: subject[0] for _, subject, _ in HITS_IN_A + HITS_IN_B}
    assert frame(read_blast(one_file, subjects=subjects)).to_dict() == EXPECTED
    assert frame(read_blast(one_file, subjects=subjects, evalue=1e-6)).sum().tolist() == [1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: no hits"),
        (hits(*HITS_IN_B)[:-2], "line 2: .*cut short"),
        ("q\ts\t1\n", "line 1: not"),
    ],
)
def test_bad_hits_are_refused(tmp_path, content, message):
    with pytest.raises(PhylomotifError, match=message):
        read_blast([save(tmp_path / "a.tsv", content)])
