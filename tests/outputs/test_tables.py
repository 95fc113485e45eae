"""Tab-separated tables keep every value, and no cell of theirs is a formula."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from phylomotif.outputs.tables import as_tsv, write_tsv


def cells(text):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_text_comes_back_unchanged_unless_it_is_a_formula(dtype):
    plain = ["007", "NA", "1e5", " é ", 'say "x"', "a\tb", "a\nb", "a\rb", "it's", "a-b", ""]
    formulas = ["=1+1", "+1", "-x", "@x", " =x", "\t=x", "'=x"]
    table = pd.DataFrame({"=name": pd.Series([*plain, None, *formulas], dtype=dtype), "n": 1})
    expected = ["'=name", *plain, "", *(f"'{text}" for text in formulas)]
    assert [first for first, _ in cells(as_tsv(table))] == expected


def test_only_cells_that_need_it_are_quoted():
    table = pd.DataFrame({"a": ["x y", 'x"y', ""], "b": [("p", "q"), ["-r"], ()]})
    assert as_tsv(table) == 'a\tb\nx y\tp,q\n"x""y"\t\'-r\n\t\n'


def test_numbers_keep_every_digit_and_their_sign():
    numbers = [-0.1, 1 / 3, 1e-5, 5e-324, 1e22, np.inf]
    rows = cells(as_tsv(pd.DataFrame({"x": numbers}), header=False))
    assert [float(cell) for (cell,) in rows] == numbers
    table = pd.DataFrame(
        {
            "whole": pd.array([-(2**62) - 1, None], "Int64"),
            "gap": [np.nan, -1.0],
            "flag": [True, False],
            "mixed": pd.Series([-1, True], dtype=object),
        }
    )
    assert cells(as_tsv(table, header=False)) == [
        [str(-(2**62) - 1), "", "True", "-1"],
        ["", "-1.0", "False", "True"],
    ]


def test_chunks_share_one_header_and_a_failure_keeps_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr("phylomotif.outputs.tables._ROWS_AT_ONCE", 1)
    path, table = tmp_path / "out.tsv.gz", pd.DataFrame({"a": ["x", "y"], "n": [1, 2]})
    write_tsv(path, [table, table[:0], table[:1]])

    def failing():
        yield table
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_tsv(path, failing())
    assert gzip.decompress(path.read_bytes()) == b"a\tn\nx\t1\ny\t2\nx\t1\n"
    assert list(tmp_path.iterdir()) == [path]
