"""Reading text files and workbooks as tables, however they were saved."""

import gzip
import io

import openpyxl
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.reading import table, text
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import read_table
from tests import awkward
from tests.loaders.written import save, tsv

ROWS = [["organism", "motile", "size"], ["007", "1", "2"], ["café", "0", "3"], ["NA", "1", "4"]]
CLEAN = tsv(*ROWS)
WAYS_TO_SAVE = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "commas": CLEAN.replace("\t", ","),
    "semicolons": "sep=;\n" + CLEAN.replace("\t", ";"),
    "spaces": CLEAN.replace("\t", "  "),
    "padded": CLEAN.replace("\t", " \t "),
    "quoted": tsv(*([f'"{cell}"' for cell in row] for row in ROWS), separator=","),
    "trailing tab": CLEAN.replace("\n", "\t\n"),
    "trailing tab in the header": CLEAN.replace("\n", "\t\n", 1),
    "empty rows": CLEAN.replace("\n", "\n\n \n\t\t\n"),
    "title": "Strains, 2024\n\n" + CLEAN,
    "padded title": "Strains\t\t\nExported\ttoday\t\n" + CLEAN,
    "totals": CLEAN + "Total\t2\t9\n",
    "code fence": f"```\n{CLEAN}```\n",
}


def cells(source):
    """Return the header and the rows of a table."""
    opened = read_table(source)
    return [opened.header, *(row for _, row in opened.rows)]


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def test_a_workbooks_notes_give_way_to_its_data(tmp_path):
    book = workbook(README=[["author", "year"], ["the lab", 2024]], AST=ROWS)
    assert cells(save(tmp_path / "t.xlsx", book)) == ROWS


@pytest.mark.parametrize("name", ["t.txt", "t.txt.gz"])
@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way, name):
    assert cells(save(tmp_path / name, WAYS_TO_SAVE[way])) == ROWS


def test_awkward_ids_come_back_unchanged(tmp_path):
    rows = [["id", "x"], *([name, "1"] for name in (*awkward.NAMES, '"a" b', "#7", "x" * 300_000))]
    assert cells(save(tmp_path / "t.tsv", tsv(*rows))) == rows


def test_a_header_from_r_is_not_shifted(tmp_path):
    assert cells(save(tmp_path / "t.tsv", CLEAN.removeprefix("organism\t"))) == [
        ["", "motile", "size"],
        *ROWS[1:],
    ]


def test_rows_keep_their_line_numbers(tmp_path):
    opened = read_table(save(tmp_path / "t.csv", 'Title\n\nid,x\na,"two\nlines"\n\nb,1\nc,1\n'))
    assert list(opened.rows) == [(4, ["a", "two\nlines"]), (7, ["b", "1"]), (8, ["c", "1"])]


def test_a_workbook_gives_its_first_table_or_the_sheet_named(tmp_path):
    typed = [[None, "organism", "motile", "size"], [None, "007", 1, 2.0], [None, "café", 0, 3]]
    data = workbook(notes=[["Read me"]], first=[[], *typed], second=[["id", "x"], ["a", True]])
    source = save(tmp_path / "t.XLSX", data)
    assert cells(source) == ROWS[:3]
    assert cells(Source(source.path, sheet="second")) == [["id", "x"], ["a", "True"]]
    with pytest.raises(PhylomotifError, match=r"no sheet 'third'.*'second'"):
        cells(Source(source.path, sheet="third"))
    with pytest.raises(PhylomotifError, match=r"t\.xlsx is damaged"):
        cells(save(tmp_path / "t.xlsx", data[:-200]))


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    source = save(tmp_path / "t.tsv", CLEAN.encode("cp1252"))
    with pytest.raises(PhylomotifError, match=r"t\.tsv, line 3: .*--encoding windows-1252"):
        cells(source)
    assert cells(Source(source.path, "windows-1252")) == ROWS
    with pytest.raises(PhylomotifError, match="not an encoding"):
        cells(Source(source.path, "klingon"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file is empty"),
        ("id\tx\n", "line 1: there are no rows"),
        (CLEAN + "e\t1", "line 5: 2 cells"),
        (CLEAN + "e\t1\t2\t3\n", "line 5: 4 cells"),
        ("gene\ta\nf1\t1\t0\nf2\t0\t1\n", "line 2: 3 cells"),
        ('id,x\n"a,1\nb,1\n', "line 2: a cell opens with a quote"),
        (CLEAN + "\0\0\0", "line 5: a zero byte"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-6], "line 5: the gzip data is damaged"),
        (
            gzip.compress(CLEAN.encode(), mtime=0)[:-8] + bytes(8),
            "line 5: the gzip data is damaged",
        ),
    ],
)
def test_damage_is_refused_with_its_place(tmp_path, content, message):
    with pytest.raises(PhylomotifError, match=rf"t\.txt, {message}"):
        cells(save(tmp_path / "t.txt", content))


def test_lines_survive_any_block_size(tmp_path, monkeypatch):
    source = save(tmp_path / "t.txt", "é1\r\n\r\n日本\rlast".encode("utf-16"))
    for size in range(1, 12):
        monkeypatch.setattr(text, "_BLOCK", size)
        assert list(source.lines()) == [(1, "é1"), (2, ""), (3, "日本"), (4, "last")]


def test_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 6)
    with pytest.raises(PhylomotifError, match="line 4: over 6 cells"):
        read_table(save(tmp_path / "t.tsv", CLEAN)).read_columns()
    monkeypatch.setattr(text, "MAX_LINE_LENGTH", 10)
    with pytest.raises(PhylomotifError, match="line 2: over 10 characters"):
        list(save(tmp_path / "t.tsv", "a\n" + "x" * 11).lines())


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(PhylomotifError, match=r"Cannot read .*gone\.tsv"):
        cells(Source(tmp_path / "gone.tsv"))
