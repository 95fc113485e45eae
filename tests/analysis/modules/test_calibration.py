"""A quick, seeded part of `python -m validation`."""

from dataclasses import replace

import pytest

from validation.error_rates import within_level
from validation.modules_calibration import candidates, clonal, false_alarms, power
from validation.simulators import FLIPPED_CLADES

SETTINGS = {
    **{
        tree: lambda setting, tree=tree: setting.given(tree)
        for tree in ("true", "inferred", "star", "phyla", "shuffled", "third lacking")
    },
    "incomplete": lambda setting: setting.incomplete(table=False),
    "flipped": lambda setting: replace(setting, models=(FLIPPED_CLADES,)),
}


def test_traits_with_no_cause_give_modules_at_most_at_the_level():
    alarms = {
        name: false_alarms(make(clonal(120, 900, seed, (6, 25))), 60, seed, 39)["alarm"].sum()
        for seed, (name, make) in enumerate(SETTINGS.items())
    }
    assert all(within_level(count, 60) for count in alarms.values()), alarms
    assert sum(alarms.values()) <= 0.05 * 60 * len(alarms)


@pytest.mark.parametrize("tree", ["true", "inferred"])
def test_a_plasmid_is_found_through_noise(tree):
    dataset = clonal(120, 900, 1, (6, 25)).given(tree).dataset
    plasmid = dataset.profiles.present[:3].all(axis=0)
    assert power(candidates(dataset), 0.85, 10, 1, plasmid, 99) >= 0.9
