"""Rows of a trait sheet that match no organism."""

import pytest

from phylomotif.api.load.traits import read_trait_sheet
from phylomotif.errors import PhylomotifError
from tests.loaders.written import save, tsv


def sheet(tmp_path, cells):
    """Write a sheet of one trait, and return its path and the names of its rows."""
    names = [f"iso{i:03}" for i in range(len(cells))]
    rows = zip(names, cells, strict=True)
    return save(tmp_path / "t.tsv", tsv(("isolate", "res"), *rows)).path, names


@pytest.mark.parametrize(
    ("cells", "in_study", "loss"),
    [
        ([1] * 20 + [0] * 20, slice(24), "16 of its 20 labels 'no', and 0 of the 20 others"),
        (["R"] * 4 + ["S"] * 4, slice(4), "4 of its 4 labels 'S'"),
        ([">16"] * 20 + ["<=1"] * 20, slice(24), "16 of its 20 labels below >16"),
        (["R"] * 200 + ["S"] * 15, slice(20, 201), "14 of its 15 labels 'S', and 20 of the 200"),
        (["R"] * 40 + ["S"] * 40, slice(12, 44), "36 of its 40 labels 'S', and 12 of the 40"),
    ],
)
def test_a_loss_that_falls_mainly_on_one_class_is_refused(tmp_path, cells, in_study, loss):
    path, names = sheet(tmp_path, cells)
    with pytest.raises(PhylomotifError, match=f"mainly on one class.*{loss}.*--samples"):
        read_trait_sheet(path, names[in_study])
    cohort = names[in_study]
    assert list(read_trait_sheet(path, cohort, cohort=cohort)["res"]) == cohort


def test_a_sheet_may_cover_more_organisms_than_the_study(tmp_path, caplog):
    path, names = sheet(tmp_path, [0, 1] * 30)
    assert list(read_trait_sheet(path, names[:20])["res"]) == names[:20]
    assert "are left out" in caplog.text


def test_names_that_nearly_match_are_refused_even_if_the_loss_is_even(tmp_path):
    path, names = sheet(tmp_path, [0, 1] * 20)
    with pytest.raises(PhylomotifError, match=r"10 of 40 rows match no organism.*--samples"):
        read_trait_sheet(path, [*names[:30], *(f"{name}.fasta" for name in names[30:])])


def test_an_uneven_loss_of_batches_is_no_loss_of_labels(tmp_path):
    rows = [(f"iso{i:03}", i % 2, i // 20) for i in range(60)]
    path = save(tmp_path / "t.tsv", tsv(("isolate", "res", "batch"), *rows)).path
    assert len(read_trait_sheet(path, [row[0] for row in rows[:40]])["batch"]) == 40
