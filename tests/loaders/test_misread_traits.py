"""Cells and columns that look like something that they are not."""

import pytest

from phylomotif.api.load.traits import read_trait_sheet
from phylomotif.data.covariates import as_declared_type, resolve_covariate_type
from phylomotif.data.metadata import default_traits
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.values import Measurement, parse_measurement
from tests.loaders.written import save, tsv


@pytest.fixture
def read(tmp_path):
    """Read rows as a sheet of traits, in a study with no organisms."""
    return lambda *rows, **options: read_trait_sheet(
        save(tmp_path / "t.tsv", tsv(*rows)).path, (), **options
    )


@pytest.fixture
def column(read):
    """Read cells as the one trait of a sheet, and give each value as text or as a flag."""

    def values(cells, name="drug A", **options):
        rows = [(f"o{i}", cell) for i, cell in enumerate(cells)]
        return list(read(("isolate", name), *rows, **options)[name].values())

    return values


def numbers(cells):
    return list(map(parse_measurement, cells.split()))


@pytest.mark.parametrize("form", ["'{}'", "'{}", '="{}"', '"""{}"""', "“{}”", "{} mg/L", "{}µg/ml"])
def test_mics_in_quotes_or_with_their_unit_are_numbers(column, form):
    cells = "<=0.5 8/4 8/4 >32 2 2"
    assert column(map(form.format, cells.split())) == numbers(cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["04-Aug", "04-Aug", "16-Apr", "32/4"],
        ["2024-08-04", "2024-08-04 00:00:00", "2024-04-16", "2024-04-16"],
        ["8/4/2024", "<=2/4", "<=2/4", ">64/4"],
        ["04. Aug", "01. Mai", "Apr-32", "04. Aug"],
        ["45508", "16/8", "<=2/1", ">32/16"],
        ["45508", "45384", "45508", "45384"],
    ],
)
def test_mics_that_became_dates_are_refused(column, cells):
    with pytest.raises(PhylomotifError, match=r"line 2: .* a date\. Spreadsheets turn MICs"):
        column(cells)


def test_a_typeset_minus_is_a_minus(column):
    assert column(["\N{MINUS SIGN}2.5", "0.7"]) == numbers("-2.5 0.7")


def test_real_dates_counts_and_titres_are_no_damaged_mics(column):
    dates = ["2021-03-04", "2021-05-06"] * 2
    assert column(dates, "collection date") == dates
    for cells in ("45508 31007 52113 120", "<=8 64 16384 32768"):
        assert column(cells.split()) == numbers(cells)


def test_mics_that_share_a_cell_with_their_call_do_not_become_classes(column):
    with pytest.raises(PhylomotifError, match="'<=1 S' in the column 'drug A' is not a plain"):
        column(["<=1 S", "<=1 S", ">16 R", ">16 R"])


@pytest.mark.parametrize(("top", "breakpoint"), [("16", 32), ("2/38", 4), ("0.12", 0.25)])
def test_above_the_top_dilution_is_the_next_dilution_or_more(column, top, breakpoint):
    assert column([top, f">{top}"], threshold=breakpoint) == [False, True]
    with pytest.raises(PhylomotifError, match="either side"):
        column([top, f">{top}"], threshold=2 * breakpoint)


@pytest.mark.parametrize("spellings", [(0.12, 0.125), (0.06, 0.064), (0.015, 0.016), (0.03, 0.032)])
def test_two_spellings_are_one_dilution(column, spellings):
    cells = [0.004, *spellings, 0.5]
    assert len(set(column(cells))) == 3
    for threshold in spellings:
        assert column(cells, threshold=threshold) == [False, True, True, True]
        assert column([0.004, spellings[0]], threshold=threshold) == [False, True]


def test_other_numbers_are_taken_as_they_are(column):
    densities = "0.12 0.125 0.41 0.77 0.93"
    assert column(densities.split()) == numbers(densities)
    assert column(densities.split(), threshold=0.125) == [False, True, True, True, True]
    assert column(["0.12", "0.25"]) == numbers("0.12 0.25")
    with pytest.raises(PhylomotifError, match="either side"):
        column([">16", "5.3", "11.9"], threshold=32)


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ("3.1 4.7 5.2", "-999"),
        ("-3.1 0.4 2.2", "-9999.0"),
        ("11 23 35", "999"),
        ("<=0.5 2 >16", "-1"),
        ("<=0.5 2 >16", "99"),
        ("0 1 1 0", "-9"),
        ("R S R S", "-999"),
    ],
)
def test_a_code_for_a_missing_value_is_unknown(column, caplog, cells, code):
    assert column([code, *cells.split()]) == [None, *column(cells.split())]
    assert f"{code!r} is taken for a code for a missing value" in caplog.text


@pytest.mark.parametrize(
    "cells", ["-9 -6 -5 -4", "-1 0 1 2", "-1 1 2 4", "99 20 37 45", "999 400 1200"]
)
def test_a_number_that_fits_its_column_is_no_code(column, cells):
    assert column(cells.split()) == numbers(cells)


@pytest.mark.parametrize(
    "name", ["ST", "MLST (Achtman)", "sequence_type", "Batch no.", "plate", "BAPS"]
)
def test_types_and_batches_are_classes_and_are_not_tested_unasked(read, name):
    codes = ["131", "131.0", "-1", -1218, -1219, *range(1, 30)]
    sheet = read(("isolate", name, "invasive"), *((f"o{i}", c, i % 2) for i, c in enumerate(codes)))
    assert list(sheet[name].values()) == ["131", "131", None, *map(str, codes[3:])]
    assert default_traits(sheet) == ["invasive"]
    assert default_traits({name: sheet[name]}) == [name]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ST", "0 1 1 0"),
        ("CC", "<=0.25 0.5 >4 1"),
        ("CC50", "1.7 22.5 3.1 9"),
        ("growth in batch culture", "3 7 12 5"),
        ("biofilm plate", "0.31 0.77 1.2 0.5"),
        ("CFU replicate 2", "30 71 12 55"),
        ("1st passage", "3 7 12 5"),
    ],
)
def test_measurements_with_such_names_stay_traits(read, name, cells):
    rows = [(f"o{i}", cell, i % 2) for i, cell in enumerate(cells.split())]
    sheet = read(("isolate", name, "invasive"), *rows)
    assert not isinstance(sheet[name]["o0"], str) and name in default_traits(sheet)


def test_whole_numbers_are_not_guessed_to_be_amounts():
    codes = numbers("1 2 3 4 5 6") * 3
    assert resolve_covariate_type("batch", codes) == "batch:class"
    with pytest.raises(PhylomotifError, match=r"'wave:class' if .* 'wave:number' if"):
        resolve_covariate_type("wave", codes)
    for name, values in [("age", codes), ("wave:number", codes), ("wave", numbers("1.5 2 3") * 3)]:
        assert resolve_covariate_type(name, values) == name
    assert as_declared_type("wave:class", Measurement(3)) == "3"
    assert as_declared_type("batch:number", "3") == Measurement(3)


@pytest.mark.parametrize(
    ("heading", "measured_mark", "predicted_mark"),
    [
        ("Evidence", "Laboratory Method", "Computational Method"),
        ("genome_drug.evidence", "", "Computational Method"),
        ("laboratory_typing_method", "MIC", "Computational Prediction"),
        ("Computational Method", "", "AdaBoost Classifier"),
    ],
)
def test_predicted_rows_are_no_measurements(read, caplog, heading, measured_mark, predicted_mark):
    header = ("Genome ID", "Antibiotic", "Resistant Phenotype", heading)
    predicted = [(o, "amikacin", "Susceptible", predicted_mark) for o in ("9.1", "9.3")]
    rows = [
        ("9.1", "amikacin", "Resistant", measured_mark),
        ("9.2", "colistin", "Susceptible", measured_mark),
    ]
    assert read(header, *rows, *predicted) == {
        "amikacin": {"9.1": "Resistant", "9.2": None},
        "colistin": {"9.1": None, "9.2": "Susceptible"},
    }
    assert "2 of 4 rows are computational predictions" in caplog.text
    with pytest.raises(PhylomotifError, match="every row is a computational prediction"):
        read(header, *predicted)


@pytest.mark.parametrize(
    "species", [["Escherichia coli"] * 3, ["E. coli", "E. coli", "K. oxytoca"]]
)
@pytest.mark.parametrize("heading", ["id", "isolate", "Lab ID", "BioSample"])
def test_a_column_of_species_does_not_name_the_organisms(read, heading, species):
    rows = [(kind, o, drug, "R") for o, kind in zip("abc", species, strict=True) for drug in "xy"]
    sheet = read(("organism", heading, "antibiotic", "phenotype"), *rows)
    assert sheet == {drug: dict.fromkeys("abc", "R") for drug in "xy"}


def test_species_alone_are_refused_and_a_repeated_id_stays_an_error(read):
    with pytest.raises(PhylomotifError, match=r"holds species .* no column tells their isolates"):
        read(("organism", "drug", "phenotype"), *[("E. coli", "x", call) for call in "RSRS"])
    with pytest.raises(PhylomotifError, match="the organism 'a' is on line 2 too"):
        read(("organism", "id", "motile"), ("a", 1, 0), ("a", 2, 1), ("b", 3, 1))


def test_ids_need_not_come_first_or_have_a_usual_name(read):
    rows = [(("north", "south")[i % 2], f"s{i}", i // 3) for i in range(6)]
    assert list(read(("site", "lab number", "res"), *rows)["res"]) == [row[1] for row in rows]


def test_two_methods_for_one_drug_make_a_long_sheet(read):
    rows = [("a", "CLI", "0.12", "NA"), ("a", "CLI", "0.125", "NA"), ("a", "CLI", "NA", 30)]
    others = [(o, "CLI", ">4", "NA") for o in "bcde"]
    assert read(("id", "drug_agent", "mic", "disk"), *rows, *others) == {
        "CLI": {"a": Measurement(0.12), **dict.fromkeys("bcde", Measurement(4, ">"))}
    }


@pytest.mark.parametrize("call", ["nonsusceptible", "Non-susceptible", "NS"])
def test_nonsusceptible_is_not_taken_for_negative(column, call):
    with pytest.raises(PhylomotifError, match="--negative"):
        column(["resistant", call, "susceptible"], positive=["resistant"])


def test_the_output_of_mlst_is_named_and_its_alleles_are_no_traits(tmp_path, read):
    rows = [(f"{o}.fa", "saureus", st, "arcC(3)", "aroE(~3)", "glpF(1?)") for o, st in ("a8", "b5")]
    for separator in "\t,":
        source = save(tmp_path / "mlst.txt", tsv(*rows, ("c.fa", "-", "-"), separator=separator))
        with pytest.raises(PhylomotifError, match="the output of mlst"):
            read_trait_sheet(source.path, ())
        with pytest.raises(PhylomotifError, match="the output of mlst"):
            read_organisms(source)
    header = ("FILE", "SCHEME", "ST", "arcC")
    assert read(header, ("a", "saureus", 8, 3), ("b", "saureus", 5, 7)) == {
        "ST": {"a": "8", "b": "5"}
    }
