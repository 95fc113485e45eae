"""What families and their absences are called."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.data.dataset import Dataset, family_ids
from phylomotif.data.names import Term, display_names
from phylomotif.errors import PhylomotifError
from phylomotif.outputs.figures import short_label
from tests import awkward


def test_families_that_would_share_a_name_are_told_apart():
    genes = {"g1": "bla", "g2": "Bla", "bla": None, "bla_1~~~bla": "bla_1~~~bla"}
    genes |= {"g3": "tetA", "g4": np.nan, "pic~~~sepA_1~~~sepA": ""}
    assert list(display_names(genes).values()) == [
        *("bla (g1)", "Bla (g2)", "bla", "bla_1~~~bla"),
        *("tetA", "g4", "pic/sepA"),
    ]


def test_a_family_has_one_name_in_every_part_of_a_study():
    families = pd.DataFrame({"gene": "bla"}, ["F000", "F002", "in another cohort"])
    profiles = awkward.profiles(4, 4)
    whole = Dataset(profiles=profiles, features=families)
    assert list(whole.display_names.values()) == ["bla (F000)", "F001", "bla (F002)", "F003"]
    assert whole.take(np.array([2]), np.arange(4)).display_names == {"F002": "bla (F002)"}
    cohort = Dataset(profiles=profiles.take_rows(np.array([0])), features=families)
    assert cohort.display_names == {"F000": "bla (F000)"}
    assert family_ids(whole.features, "bla (F002)") == ["F002"]
    with pytest.raises(PhylomotifError, match="names the families 'F000', 'F002'"):
        family_ids(whole.features, "bla")


def test_namesakes_stay_apart_where_a_figure_shortens_them():
    names = display_names({"group_10411": "aac(6')-Ib", "group_10412": "aac(6')-Ib"}).values()
    assert [short_label(name, 14) for name in names] == ["aac(6'…_10411)", "aac(6'…_10412)"]
    assert short_label("no aac(6')-Ib-cr5", 14) == "no aac(6')-Ib…"


@pytest.mark.parametrize("term", [Term("a"), Term("a", True), Term("!b"), Term("!b", True)])
def test_a_term_is_read_back_from_its_signed_id(term):
    assert Term.from_signed_id(term.signed_id, {"a", "!b"}) == term
