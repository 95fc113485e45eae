"""False calls that follow a batch are no cause of a trait that follows it too."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.association.candidates import Candidates
from phylomotif.association.options import Options
from phylomotif.association.significance import test_association as tree_test
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.descent.simulation import random_tree


def candidates(false_calls):
    """Each clade has a variant. One more is a cause, and the others are false calls of a batch."""
    rng = np.random.default_rng(0)
    tree = random_tree(tuple(f"s{j:03}" for j in range(300)), rng)
    in_batch, cause = rng.random((2, 300)) < 0.4
    artefacts = rng.random((false_calls, 300)) < np.where(in_batch, 0.7, 0.05)
    rows = np.vstack([cause, artefacts, tree.clade_members()[300:-1]])
    ids = [f"v{i:03}" for i in range(len(rows))]
    features = pd.DataFrame({"kind": "variant", "consequence": "synonymous", "gene": ids}, ids)
    features.loc["v000", "consequence"] = "missense"
    dataset = Dataset(profiles=Profiles(ids, tree.tips, rows), features=features, tree=tree)
    return Candidates.from_dataset(dataset, Options(), 3), in_batch, cause


@pytest.mark.parametrize(("false_calls", "is_recognised"), [(40, True), (5, False)])
def test_a_batch_is_recognised_by_its_many_genes_and_a_cause_still_passes(
    false_calls, is_recognised
):
    among, in_batch, cause = candidates(false_calls)
    assert len(among.batches) == is_recognised
    assert (tree_test(among, in_batch, Options(replicates=99)).best_p > 0.05) == is_recognised
    assert tree_test(among, cause, Options(replicates=99)).p_adjusted[0] <= 0.05
