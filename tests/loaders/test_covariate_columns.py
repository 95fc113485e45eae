"""Reading the columns that are named as covariates."""

import pytest

from phylomotif.api.load.traits import read_trait_sheet
from phylomotif.errors import PhylomotifError
from phylomotif.values import Measurement
from tests.loaders.written import save, tsv

ORGANISMS = [f"o{i}" for i in range(8)]


@pytest.fixture
def sheet(tmp_path):
    header = ("isolate", "mic", "species", "shipment", "age")
    rows = [(f"o{i}", 2**i, "AB"[i % 2], i % 3 + 1 if i else "pilot", 30 + i) for i in range(8)]
    return save(tmp_path / "t.tsv", tsv(header, *rows)).path


def test_a_covariate_is_read_though_it_would_be_left_out(sheet):
    assert list(read_trait_sheet(sheet, ORGANISMS)) == ["mic", "age"]
    read = read_trait_sheet(sheet, ORGANISMS, covariates=["species", "shipment:class", "tet(A)"])
    assert list(read) == ["mic", "age", "species", "shipment"]
    assert [read["shipment"][organism] for organism in ORGANISMS[:3]] == ["pilot", "2", "3"]
    with pytest.raises(PhylomotifError, match="line 2: 'pilot' in the column 'shipment'"):
        read_trait_sheet(sheet, ORGANISMS, covariates=["shipment:number"])


def test_a_covariate_is_not_converted(sheet):
    read = read_trait_sheet(sheet, ORGANISMS, covariates=["age", "shipment:class"], threshold=4)
    assert {name: values["o2"] for name, values in read.items()} == {
        "mic": True,
        "age": Measurement(32),
        "shipment": "3",
    }


def test_a_covariate_of_a_long_sheet_is_a_column_or_a_drug(tmp_path):
    header = ("isolate", "drug", "call", "ward")
    rows = [(o, drug, "RS"[o == "a"], f"{o} wing") for o in "ab" for drug in ("tet", "amp")]
    path = save(tmp_path / "t.tsv", tsv(header, *rows)).path
    assert read_trait_sheet(path, "ab", traits=["tet"], covariates=["ward", "amp"]) == {
        "tet": {"a": "S", "b": "R"},
        "ward": {"a": "a wing", "b": "b wing"},
        "amp": {"a": "S", "b": "R"},
    }
    save(path, tsv(header, *rows, ("a", "gen", "S", "annexe")))
    with pytest.raises(PhylomotifError, match=r"line 6: 'a' has 'annexe'.*'a wing' on line 2"):
        read_trait_sheet(path, "ab", covariates=["ward"])
