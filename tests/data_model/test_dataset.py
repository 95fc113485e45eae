"""The alignment of a dataset's parts, and the kinds of its features."""

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.data.dataset import FEATURE_KINDS, Dataset
from phylomotif.data.traits import Trait
from tests import awkward


def test_a_dataset_is_sliced_as_one():
    profiles = awkward.profiles(9, 70)
    links = np.array([[3, 4], [4, 8], [1, 8]])
    dataset = Dataset(
        profiles=profiles,
        features=pd.DataFrame({"gene": ["eight", "stray"]}, index=["F008", "X"]),
        traits=(Trait("t", "binary", np.arange(70) > 64),),
        covariates=(Trait("c", "numeric", np.arange(70.0)),),
        networks=pm.Networks.from_shared(profiles, links),
    )
    columns = np.array([69, 2, 64, *range(10, 30)])
    part = dataset.take(np.array([8, 4, 1]), columns)
    assert np.array_equal(part.profiles.present, profiles.present[[8, 4, 1]][:, columns])
    assert list(part.display_names.values()) == ["eight", "F004", "F001"]
    assert tuple(part.organisms.index) == part.profiles.organisms
    assert part.traits[0].values.sum() == 1 and part.covariates[0].values.tolist() == list(columns)
    expected = pm.Networks.from_shared(part.profiles, np.array([[1, 0], [2, 0]]))
    assert np.array_equal(part.networks.pairs, expected.pairs)
    assert np.array_equal(part.networks.carriers, expected.carriers)


def test_rows_are_genes_by_default_and_gene_profiles_are_then_no_copy():
    dataset = Dataset(profiles=awkward.profiles(9, 70))
    assert dataset.features["kind"].tolist() == ["gene"] * 9
    assert dataset.gene_profiles is dataset.profiles


def test_gene_profiles_leave_out_every_other_kind_also_after_slicing():
    profiles = awkward.profiles(9, 70)
    # F000 is said to be a gene, F007 has a blank kind, and F008 is not in the table.
    table = pd.DataFrame({"kind": [*FEATURE_KINDS, None], "gene": "gyrA"}, profiles.families[:8])
    dataset = Dataset(profiles=profiles, features=table)
    assert dataset.profiles is profiles
    assert dataset.gene_profiles.families == ("F000", "F007", "F008")
    assert np.array_equal(dataset.gene_profiles.present, profiles.present[[0, 7, 8]])

    part = dataset.take(np.array([8, 1, 0]), np.arange(5))
    assert part.features["kind"].tolist() == ["gene", "variant", "gene"]
    assert part.features.loc["F001", "gene"] == "gyrA"
    assert np.array_equal(part.gene_profiles.present, profiles.present[[8, 0], :5])
    assert dataset.take(np.array([1, 2]), np.arange(5)).gene_profiles.shape == (0, 5)


def test_an_unknown_kind_is_refused():
    with pytest.raises(pm.PhylomotifError, match=r"'snp'.*'variant'"):
        Dataset(profiles=awkward.profiles(9, 5), features=pd.DataFrame({"kind": {"F000": "snp"}}))
