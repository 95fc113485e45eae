"""Reading, pruning and simulating on trees, and parsimony, against independent answers."""

from itertools import product

import dendropy
import numpy as np
import pytest

from phylomotif.data.newick import parse_newick, to_newick
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import ancestral_states, count_changes, count_gains
from phylomotif.descent.simulation import evolve
from phylomotif.errors import PhylomotifError
from tests import awkward
from validation.simulators import covariance


def distances(tree):
    shared = covariance(tree)
    return shared.diagonal()[:, None] + shared.diagonal() - 2 * shared


@pytest.mark.parametrize("seed", range(5))
def test_distances_of_a_subtree_equal_dendropy(seed):
    whole = awkward.tree(20, seed)
    tips = np.random.default_rng(seed).permutation(whole.tips)[:7].tolist()
    oracle = dendropy.Tree.get(data=to_newick(whole), schema="newick")
    matrix, taxon = oracle.phylogenetic_distance_matrix(), oracle.taxon_namespace.get_taxon
    expected = [[matrix.distance(taxon(a), taxon(b)) for b in tips] for a in tips]
    assert distances(whole.of_organisms(tips)) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("name", awkward.TREES)
def test_parsimony_equals_trying_every_ancestor(name):
    tree = awkward.odd_tree(name)
    assert np.isfinite(tree.length).all() and tree.length.sum() > 0
    rows = np.array(list(product([False, True], repeat=6)))
    for row, n_changes in zip(rows, count_changes(tree, rows), strict=True):
        inner = product([False, True], repeat=len(tree.parent) - 6)
        states = np.array([[*row, *rest] for rest in inner])
        assert n_changes == (states[:, :-1] != states[:, tree.parent[:-1]]).sum(axis=1).min()
    assert (ancestral_states(tree, rows)[:, :6] == rows).all()


def test_gains_count_separate_origins():
    rows = np.array([[1, 1, 0, 0, 0, 0], [1, 0, 1, 0, 0, 0], [1] * 6, [0] * 6], bool)
    assert count_gains(awkward.odd_tree("no lengths"), rows).tolist() == [1, 2, 1, 0]


def test_simulated_tips_differ_as_the_markov_process_says():
    tree = parse_newick("((a:1,b:2):1,c:4);").of_organisms("abc")
    rows = evolve(tree, np.full(40_000, 0.3), np.full(40_000, 1.0), np.random.default_rng(0))
    rate = 1 / (2 * 0.3 * 0.7 * 8)
    assert rows.mean(axis=0) == pytest.approx([0.3] * 3, abs=0.01)
    assert (rows[:, 0] != rows[:, 1]).mean() == pytest.approx(
        2 * 0.3 * 0.7 * (1 - np.exp(-3 * rate)), abs=0.01
    )


def test_the_inferred_tree_resembles_the_true_one():
    tree = awkward.tree(30)
    rows = evolve(tree, np.full(2000, 0.5), np.full(2000, 3.0), np.random.default_rng(0))
    inferred = Descent.fit(Profiles(range(2000), tree.tips, rows), None).tree
    assert np.corrcoef(distances(tree).ravel(), distances(inferred).ravel())[0, 1] > 0.9


def test_names_and_deep_ladders_survive_newick():
    tips = (*awkward.NAMES, "a_b", "A_B", *map(str, range(3000)))
    size = len(tips)
    parent = np.array([size, *range(size, 2 * size - 1), *range(size + 1, 2 * size - 1), -1])
    again = parse_newick(to_newick(Tree(tips, parent, np.ones(len(parent)))))
    assert sorted(again.tips) == sorted(tips)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("((a,b),c", "Newick"), ("(a,b,a);", "twice"), ("(a,b);(a,b);", "2 trees"), ("(a,);", "name")],
)
def test_a_bad_tree_is_explained(text, cause):
    with pytest.raises(PhylomotifError, match=cause):
        parse_newick(text)
