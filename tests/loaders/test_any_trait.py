"""Reading traits that are numbers or classes, and sheets in the long layout."""

import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.traits.read_traits import read_traits
from phylomotif.values import Measurement
from tests.loaders.test_sheets import trait
from tests.loaders.written import save, tsv

ANTIBIOGRAM = tsv(
    ("Genome ID", "Antibiotic", "Resistant Phenotype", "Measurement Sign", "Measurement Value"),
    ("a", "meropenem", "Resistant", ">=", 16),
    ("a", "gentamicin", "Susceptible", "<=", 1),
    ("b", "Meropenem", "Susceptible", "", 0.25),
    ("b", "gentamicin", "not defined", ">", 8),
    ("c", "meropenem", "Susceptible", "=", 2),
    ("c", "meropenem", "susceptible", "", "2.0"),
)


def known_values(frame):
    """Return each trait's values by organism, without the unknown ones."""
    return {name: column.dropna().to_dict() for name, column in frame.items()}


def test_numbers_keep_their_censoring(tmp_path):
    assert trait(tmp_path, ["<=0.5", "≥ 32", ">32/16", "8/4", "1", "NA", "-"]) == [
        *(
            Measurement(0.5, "<="),
            Measurement(32, ">="),
            Measurement(32, ">"),
            Measurement(8),
            Measurement(1),
        ),
        *(None, None),
    ]


def test_counts_that_are_mostly_0_and_1_are_numbers(tmp_path):
    assert trait(tmp_path, [0, 1, 0, 1, 3]) == list(map(Measurement, [0, 1, 0, 1, 3]))


def test_classes_take_their_commonest_spelling(tmp_path):
    cells = ["Rod", "rod", "rod", "coccus", "not tested", "-"]
    assert trait(tmp_path, cells) == ["rod", "rod", "rod", "coccus", None, None]


def test_an_odd_column_is_named_and_stops_no_other(tmp_path, caplog):
    header = ("id", "motile", "odd", "ph", "twice", "twice", "note", "taxid", "strain name")
    rows = [(f"o{i}", i % 2, i % 2, 5 + i, 1, 0, "ab"[i % 2], 90 + i, f"K{i}") for i in range(8)]
    source = save(tmp_path / "t.tsv", tsv(header, *rows, ("o8", 1, "weak", 7, 1, 0, "a", 1, "x")))
    assert list(read_traits(source)) == ["motile", "ph"]
    assert "line 10: 'weak' in the column 'odd'" in caplog.text
    assert all(repr(name) in caplog.text for name in header[4:])
    assert list(read_traits(source, columns=["note"])) == ["note"]
    with pytest.raises(PhylomotifError, match="line 10: 'weak'"):
        read_traits(source, columns=["motile", "odd"])


def test_one_class_makes_every_drug_of_a_sheet_yes_or_no(tmp_path):
    source = save(tmp_path / "t.csv", "id,AMP,GEN,site\na,R,S,gut\nb,S,R,gut\nc,I,S,blood\n")
    assert known_values(read_traits(source, positive=["R"], negative=["S"])) == {
        "AMP": {"a": True, "b": False},
        "GEN": {"a": False, "b": True, "c": False},
    }


def test_a_long_sheet_gives_a_trait_for_each_drug(tmp_path):
    source = save(tmp_path / "t.tsv", ANTIBIOGRAM)
    assert known_values(read_traits(source)) == {
        "meropenem": {"a": "Resistant", "b": "Susceptible", "c": "Susceptible"},
        "gentamicin": {"a": "Susceptible"},
        "meropenem Measurement Value": {"a": (16, ">="), "b": (0.25, ""), "c": (2, "")},
        "gentamicin Measurement Value": {"a": (1, "<="), "b": (8, ">")},
    }
    calls = {"meropenem": {"a": True, "b": False, "c": False}, "gentamicin": {"a": False}}
    for columns in ([], ["resistant phenotype"]):
        assert known_values(read_traits(source, columns=columns, positive=["resistant"])) == calls
    assert known_values(read_traits(source, columns=["gentamicin"], threshold=4)) == {
        "gentamicin": {"a": False, "b": True}
    }


def test_rows_that_disagree_are_unknown_and_units_stay_apart(tmp_path, caplog):
    rows = [
        ("a", "x", 4, "mg/L"),
        ("a", "x", 8, "mg/L"),
        ("b", "x", 2, "mg/L"),
        ("b", "x", 21, "mm"),
    ]
    source = save(tmp_path / "t.tsv", tsv(("isolate", "drug", "value", "unit"), *rows))
    assert known_values(read_traits(source)) == {
        "x (mg/l)": {"b": (2, "")},
        "x (mm)": {"b": (21, "")},
    }
    assert "a, x (line 3)" in caplog.text


def test_a_long_sheet_with_unusual_names_asks_which_column_holds_the_values(tmp_path):
    rows = [(o, drug, "RS"[o == "a"], "lab 1") for o in "ab" for drug in ("tet", "amp")]
    source = save(tmp_path / "t.tsv", tsv(("isolate", "what", "call", "by"), *rows))
    with pytest.raises(PhylomotifError, match=r"each 'isolate' and 'what'.*--trait.*'call', 'by'"):
        read_traits(source)
    expected = pd.DataFrame({"tet": ["S", "R"], "amp": ["S", "R"]}, list("ab"), dtype=object)
    assert read_traits(source, columns=["call"]).equals(expected)


def test_a_letter_that_could_say_no_is_a_class_beside_another(tmp_path):
    assert trait(tmp_path, "FFFM") == list("FFFM")
