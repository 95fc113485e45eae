"""Habits of laboratories' sheets: spelled-out calls, columns of signs, row numbers and codes."""

import pytest

from phylomotif.api.load.traits import read_trait_sheet
from phylomotif.errors import PhylomotifError
from phylomotif.values import Measurement
from tests.loaders.written import save, tsv

ORGANISMS = [f"iso{letter}" for letter in "abcdefgh"]
MICS = [0.5, 0.5, 1, 2, 4, 4, 1, 2]
SIGNS = ["<=", "≤", "=", "", ">", "=", "=", "="]


def read(folder, columns, **options):
    """Write these columns as a sheet, and return each trait's values as they are read back."""
    rows = zip(ORGANISMS, *columns.values(), strict=True)
    path = save(folder / "t.tsv", tsv(("isolate", *columns), *rows)).path
    sheet = read_trait_sheet(path, ORGANISMS, **options)
    return {name: list(values.values()) for name, values in sheet.items()}


def test_a_call_and_its_letter_are_one_class(tmp_path):
    calls = {"tet": ["R", "Resistant", "r", "R", "Susceptible", "sensitive", "S", "S"]}
    assert read(tmp_path, calls) == {"tet": [*"RRRRSSSS"]}
    for positive in ("R", "resistant"):
        assert read(tmp_path, calls, positive=positive) == {"tet": [True] * 4 + [False] * 4}


@pytest.mark.parametrize("order", [("age", "CIP sign", "CIP MIC"), ("CIP MIC", "CIP sign", "age")])
def test_a_column_of_signs_censors_the_mics_beside_it(tmp_path, order):
    columns = {"age": [31, 47, 22, 68, 54, 39, 75, 29], "CIP sign": SIGNS, "CIP MIC": MICS}
    traits = read(tmp_path, {name: columns[name] for name in order})
    assert list(map(str, traits.pop("CIP MIC"))) == [
        "<=0.5",
        "<=0.5",
        "1",
        "2",
        ">4",
        "4",
        "1",
        "2",
    ]
    assert traits == {"age": list(map(Measurement, columns["age"]))}


def test_signs_between_two_columns_of_numbers_must_name_theirs(tmp_path):
    with pytest.raises(PhylomotifError, match="may belong to 'AMP' or to 'CIP'"):
        read(tmp_path, {"AMP": MICS, "sign": SIGNS, "CIP": MICS})


def test_row_numbers_are_no_trait_but_ranks_are(tmp_path):
    shuffled = [3, 1, 8, 2, 7, 5, 4, 6]
    columns = {"#": shuffled, "No.": shuffled, "line": range(1, 9), "virulence rank": shuffled}
    assert list(read(tmp_path, columns)) == ["virulence rank"]


def test_nine_is_unknown_only_beside_two_answers(tmp_path):
    traits = read(tmp_path, {"tet": [1, 0, 9, 1, 0, 9, 0, 0], "flagella": [1, 0, 9, 1, 4, 9, 0, 2]})
    assert traits["tet"] == [True, False, None, True, False, None, False, False]
    assert traits["flagella"][2] == Measurement(9)
