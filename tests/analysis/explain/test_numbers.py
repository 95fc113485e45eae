"""Routes to numbers that have outliers, a long tail or many zeros."""

import numpy as np
import pytest

from phylomotif.data.traits import Trait
from phylomotif.values import parse_measurement
from tests.analysis.explain.test_routes import found
from tests.analysis.strains import strains


def numbers(cells, **fields):
    return Trait(
        **{**vars(Trait.from_values("t", list(map(parse_measurement, cells.split())))), **fields}
    )


@pytest.mark.parametrize(("wild", "in_carrier"), [(-999, True), (-412.5, True), (3700, False)])
def test_one_wild_number_changes_neither_the_route_nor_its_effect(caplog, wild, in_carrier):
    gene = strains()[2]["a"]
    values = 10 + 2 * gene + np.random.default_rng(0).normal(0, 0.5, 400)
    values[np.flatnonzero(gene == in_carrier)[3]] = wild
    (route,) = found(values).itertuples()
    assert (route.families, route.effect_unit) == ("a", "value")
    assert route.effect_low < 2 < route.effect_high < 2.3
    assert f"'{wild}' lies far from all the other numbers" in caplog.text


@pytest.mark.parametrize(("genes", "noise"), [("d", 0), ("ab", 0), ("ab", 0.02)])
def test_a_trait_that_is_zero_without_its_genes_has_them_as_routes(genes, noise):
    rng = np.random.default_rng(0)
    carriers = np.any([strains()[2][gene] for gene in genes], axis=0)
    table = found(np.where(carriers, rng.lognormal(2, 2, 400), rng.normal(0, noise, 400)))
    assert sorted(table["families"]) == list(genes) and (table["effect"] > 0).all()
    assert table.attrs["positives"] > 0.85 * carriers.sum()


def test_a_background_above_zero_stays_below_the_split():
    rng, high = np.random.default_rng(0), np.arange(400) < 50
    counts = np.where(high, rng.poisson(30, 400), rng.poisson(1, 400))
    clipped = np.where(high, rng.lognormal(2, 0.7, 400), rng.normal(0, 0.02, 400).clip(0))
    for values in (counts, clipped):
        assert Trait("t", "numeric", values.astype(float)).positive.tolist() == high.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        "0.5 0.5 0.5 1 0.5 1 0.5 0.5 1 >256",
        "1.1 2.3 4.1 7.9 17 35 61 140 290 2500",
        "1.1 1.2 1.3 1.1 1.2 1.3 1.4 1.2 50 51 52",
        "0 0 0 0 0 0 0 0 0 7",
    ],
)
def test_a_rare_mic_a_long_tail_and_a_small_group_are_no_outliers(cells):
    assert not numbers(cells).outliers.any()


def test_two_spellings_of_a_dilution_have_one_rank():
    trait = numbers("<=0.03 0.12 0.125 0.25 1")
    assert trait.scores[1] == trait.scores[2] and trait.amounts[1] == trait.amounts[2] == -3


def test_a_recorded_split_is_kept():
    cells = "1 1 1 2 2 30 31 32"
    assert (numbers(cells).split_value, numbers(cells, positive_from="2").positive.sum()) == (
        "30",
        5,
    )
