"""Inferring, completing and checking trees."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.compute.arrays import pack, transpose, unpack
from phylomotif.data.newick import parse_newick
from phylomotif.data.tree import Tree
from phylomotif.descent import inference
from phylomotif.descent.backbone import backbone_of, lineage_tree
from phylomotif.descent.completeness import estimate_completeness
from phylomotif.descent.model import Descent, TreeCheck
from phylomotif.descent.neighbour_joining import NO_CLADE, neighbour_joining
from phylomotif.descent.parsimony import (
    ancestral_states,
    changes_per_branch,
    count_changes,
    expected_families,
)
from phylomotif.descent.simulation import evolve
from phylomotif.errors import with_flags
from tests import awkward
from validation import poor_trees
from validation.real_answers import shuffled
from validation.simulators import clonal_species, covariance, make_incomplete

TREE = awkward.tree(80)
PROFILES = pm.Profiles(
    [f"F{i:04}" for i in range(1500)],
    TREE.tips,
    evolve(TREE, np.full(1500, 0.5), np.full(1500, 4.0), np.random.default_rng(0)),
)


def clades(tree):
    below = [{tip} for tip in tree.tips] + [set() for _ in tree.parent[len(tree.tips) :]]
    for node, parent in enumerate(tree.parent[:-1]):
        below[parent] |= below[node]
    return {frozenset(clade) for clade in below if 1 < len(clade) < len(tree.tips)}


def splits(tree):
    everyone, first = frozenset(tree.tips), min(tree.tips)
    sides = (everyone - clade if first in clade else clade for clade in clades(tree))
    return {side for side in sides if 1 < len(side) < len(everyone) - 1}


def naive_joining(distance, tips):
    """Follow Saitou and Nei (1987) literally: always join the best of all pairs."""
    nodes, parent = list(range(len(tips))), np.full(2 * len(tips) - 1, -1)
    while len(nodes) > 1:
        mean = distance.sum(axis=1) / max(len(nodes) - 2, 1)
        criterion = distance - mean - mean[:, None] + np.diag(np.full(len(nodes), np.inf))
        i, j = sorted(np.unravel_index(criterion.argmin(), criterion.shape))
        parent[[nodes[i], nodes[j]]] = nodes[i] = parent.size + 1 - len(nodes)
        distance[i] = distance[:, i] = (distance[i] + distance[j] - distance[i, j]) / 2
        distance = np.delete(np.delete(distance, j, 0), j, 1)
        del nodes[j]
    return Tree(tips, parent, parent * 0.0)


@pytest.mark.parametrize("tips", [2, 3, 4, 9, 40])
def test_neighbour_joining_recovers_a_tree_without_a_clock(tips):
    rng, tree = np.random.default_rng(0), awkward.tree(tips)
    shared = covariance(replace(tree, length=rng.lognormal(0, 1, len(tree.parent))))
    distance = shared.diagonal()[:, None] + shared.diagonal() - 2 * shared
    parent = neighbour_joining(
        distance.astype(np.float32), np.full(tips, NO_CLADE), np.empty(0, int)
    )
    naive = naive_joining(distance, tree.tips)
    assert splits(replace(tree, parent=parent)) == splits(naive) == splits(tree)


@pytest.mark.parametrize("size", [*awkward.SIZES, 300])
def test_distances_equal_their_definition(size):
    rows = awkward.profiles(200, size).present
    weights = 2.0 ** np.random.default_rng(0).integers(-6, 1, 200)
    shared = np.log(rows.T * weights @ rows + weights.mean() / 2)
    expected = shared.diagonal()[:, None] + shared.diagonal() - 2 * shared
    assert inference.distances(pack(rows), weights, size) == pytest.approx(expected, abs=1e-5)


def test_among_few_profiles_a_plasmid_weighs_less_than_the_markers_of_clades():
    markers = np.array(
        [[tip in clade for tip in TREE.tips] for clade in clades(TREE) if len(clade) > 9]
    )
    factors = inference.compatibility_weights(
        pack(np.vstack([np.arange(80) % 2 == 0, markers])), 80
    )
    assert factors[0] < factors[1:].min() / 2


def branch_changes(tree, rows):
    states = ancestral_states(tree, rows)
    return states[:, :-1] != states[:, tree.parent[:-1]]


@pytest.mark.parametrize("shape", [(0, 5), (1, 1), (7, 64), (65, 130), (200, 9)])
def test_packed_rows_transpose_as_plain_ones_do(shape):
    rows = np.random.default_rng(0).random(shape) < 0.5
    assert np.array_equal(transpose(pack(rows), shape[1]), pack(rows.T))


@pytest.mark.parametrize("tips", [2, 3, 30])
def test_parsimony_on_words_equals_that_on_single_rows(tips):
    tree, rows = awkward.tree(tips), np.random.default_rng(0).random((4200, tips)) < 0.4
    assert (
        changes_per_branch(tree, pack(rows.T)).tolist()
        == branch_changes(tree, rows).sum(axis=0).tolist()
    )
    expected = unpack(expected_families(tree, pack(rows.T)), len(rows))
    for tip in range(tips):
        if_present, if_absent = (
            np.where(np.arange(tips) == tip, x, rows[-90:]) for x in (True, False)
        )
        assert np.array_equal(
            expected[tip, -90:], count_changes(tree, if_present) < count_changes(tree, if_absent)
        )


def test_the_two_counts_of_changes_agree():
    tree, rows = poor_trees.degrade_tree(TREE, "genera", None), PROFILES.present[:200]
    assert count_changes(tree, rows).tolist() == branch_changes(tree, rows).sum(axis=1).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_any_backbone_is_kept_whatever_the_genes_say(seed):
    rng = np.random.default_rng(seed)
    unrelated = poor_trees.degrade_tree(awkward.tree(80, seed + 1), "genera", rng)
    backbone = backbone_of(unrelated, rng.choice(TREE.tips, 50, replace=False).tolist())
    tree = Descent.fit(PROFILES, replace(backbone, trusted=True)).tree
    assert len(tree.parent) == 159 and clades(backbone) <= clades(tree.of_organisms(backbone.tips))


@pytest.mark.parametrize("kind", [*poor_trees.KINDS, "resolved at random"])
def test_a_poor_tree_is_repaired_with_a_notice(kind, caplog):
    caplog.set_level("INFO", "phylomotif")
    descent = Descent.fit(PROFILES, poor_trees.degrade_tree(TREE, kind, np.random.default_rng(0)))
    descent.log_tree_check()
    assert len(splits(descent.tree) & splits(TREE)) >= 0.85 * len(splits(TREE))
    notice = {
        "true": "",
        "inferred": "inferred from gene content",
        "shuffled": "was set aside",
        "resolved at random": "was set aside",
        "tenth swapped": "were moved",
        "third lacking": "the 26 organisms that the tree lacks",
    }.get(kind, "splits that the tree leaves open")
    assert notice in caplog.text and bool(caplog.text) == (kind != "true")
    assert (
        (descent.simulation_trees == [descent.tree])
        if kind == "true"
        else len(descent.simulation_trees) == 4
    )


def test_the_caution_spells_its_option_for_each_front_end_and_keeps_braces_in_names():
    (caution,) = TreeCheck(explained=1.0, moved=["{a}"]).cautions()
    assert "`trusted`" in str(caution) and "--trusted" in with_flags(caution)
    assert "'{a}'" in with_flags(caution)
    assert TreeCheck(explained=1.0).cautions() == []


def test_a_subset_of_the_model_prunes_its_trees_and_infers_none(monkeypatch):
    descent = Descent.fit(PROFILES, None)
    trees = [*descent.alternative_trees, *descent.simulation_trees]
    monkeypatch.delattr(inference, "distances")
    subset = descent.of_organisms(np.arange(0, 80, 2))
    expected = [clades(tree.of_organisms(TREE.tips[::2])) for tree in trees]
    assert list(map(clades, [*subset.alternative_trees, *subset.simulation_trees])) == expected


def test_a_trusted_tree_and_one_that_random_genes_cannot_judge_are_kept():
    wrong = poor_trees.degrade_tree(TREE, "shuffled", np.random.default_rng(0))
    assert clades(Descent.fit(PROFILES, replace(wrong, trusted=True)).tree) == clades(wrong)
    assert clades(Descent.fit(awkward.profiles(1500, 80), wrong).tree) == clades(wrong)


def test_clades_on_branches_of_no_length_are_not_believed():
    tree = parse_newick("(((a:1,b:1):0,c:1):1,((d:1,e:1):1,f:1):0);")
    assert clades(backbone_of(tree, "abcdef")) == {frozenset("abc"), frozenset("de")}


def test_a_tree_with_other_names_is_refused():
    with pytest.raises(pm.PhylomotifError, match="names agree"):
        Descent.fit(PROFILES, parse_newick("(a,b,o000);"))


def test_lineages_make_a_coarse_tree():
    rows = {
        **dict.fromkeys("abc", ("B2", "131")),
        "d": ("A", "131"),
        "e": (None, "131"),
        **dict.fromkeys("fg", ("B2", "73")),
        "h": ("B2", None),
        **dict.fromkeys("ij", ("D", None)),
        "k": (None, None),
    }
    table = pd.DataFrame(rows, index=["phylogroup", "st"]).T
    tree = lineage_tree(table)
    assert "".join(tree.tips) == "abcdefgij"
    assert clades(tree) == set(map(frozenset, ["abcde", "fg", "abcdefg", "ij"]))
    assert lineage_tree(table[:3]) is None and lineage_tree(table[[]]) is None
    two = pd.DataFrame({"species": list("xxyy"), "st": ["1"] * 4}, index=list("abcd"))
    assert clades(lineage_tree(two)) == {frozenset("ab"), frozenset("cd")}


def test_completeness_is_estimated_unless_the_genomes_have_few_families():
    rng = np.random.default_rng(0)
    share = rng.uniform(0.6, 1, 80)
    estimate = estimate_completeness(TREE, make_incomplete(PROFILES, share, rng).bits)
    assert np.corrcoef(estimate, share)[0, 1] > 0.85
    assert estimate_completeness(TREE, PROFILES.bits[:40]) is None


@pytest.mark.parametrize("kind", ["true", "genera", "tenth swapped", "inferred"])
def test_the_order_of_rows_columns_and_children_changes_no_result(kind):
    rng = np.random.default_rng(0)
    profiles, _, tree = clonal_species(70, 90, rng)
    a, b = rng.random((2, 25, 70)) < 0.5
    rows = np.vstack([profiles.present, a, b, a | b])
    profiles = pm.Profiles([f"F{i:04}" for i in range(len(rows))], profiles.organisms, rows)
    trait = pd.Series(profiles.present[0], profiles.organisms)
    links = np.array(profiles.families).reshape(-1, 3)[:, :2]
    tree = poor_trees.degrade_tree(tree, kind, rng)

    def results(profiles, tree):
        pairs = pd.Index(profiles.families).get_indexer(links.ravel()).reshape(-1, 2)
        networks = pm.Networks.from_shared(profiles, pairs)
        yield pm.find_modules(
            profiles, trait, networks=networks, tree=tree, p_value=1, replicates=19
        )
        yield pm.find_pairs(profiles, tree=tree)
        yield pm.find_triplets(
            profiles, tree, pm.Settings(replicates=3, min_cell=2, min_delta_u=0.1)
        )

    other, other_tree = shuffled(profiles, tree or TREE, rng)
    for one, two in zip(results(profiles, tree), results(other, tree and other_tree), strict=True):
        assert len(one) > 20
        pd.testing.assert_frame_equal(one, two, check_exact=True)
