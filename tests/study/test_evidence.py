"""What is shown as evidence has passed its test, and names its run."""

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.api.modules import storage
from phylomotif.cypher.cookbook import recipes
from phylomotif.cypher.store_tables import store_traits, store_tree
from phylomotif.descent.simulation import random_tree
from phylomotif.study.loading import store_profiles

RESULTS = """
UNWIND ['known', 'member', 'shunned', 'noise', 'x', 'y'] AS id
CREATE (f:Family {id: id, category: CASE id WHEN 'known' THEN 'N' ELSE 'S' END})
WITH collect(f) AS fs
WITH fs[0] AS known, fs[1] AS member, fs[2] AS shunned, fs[3] AS noise, fs[4] AS x, fs[5] AS y
CREATE (m:Run {id: 'modules-1', number: 1, kind: 'modules', trait: 't'}),
       (t:Run {id: 'triplets-3', number: 3, kind: 'triplets'}),
       (m)-[:FOUND]->(:Module {rank: 1, p_adjusted: 0.001})-[:CONTAINS]->(known),
       (m)-[:FOUND]->(:Module {rank: 2, p_adjusted: 0.03})-[:CONTAINS]->(member),
       (known)-[:COEVOLVES {run: 'pairs-2', rank: 1, q_value: 0.01, sign: 1}]->(member),
       (known)-[:COEVOLVES {run: 'pairs-2', rank: 2, q_value: 0.02, sign: -1}]->(shunned),
       (known)-[:COEVOLVES {run: 'pairs-2', rank: 3, q_value: 1.0, sign: 1}]->(noise),
       (known)-[:COEVOLVES {run: 'pairs-4', rank: 1, score: 0.9}]->(noise)
FOREACH (r IN [m, t] | SET r += {parameters: '{"test": "tree"}', selection: '{}', facts: '{}',
                                 found: 2, stored: 2})
WITH * UNWIND [[1, 0.04, shunned, x], [2, 1.0, noise, y]] AS row
WITH *, row[2] AS a, row[3] AS b
CREATE (t)-[:FOUND]->(n:Triplet {rank: row[0], q_value: row[1], type: 3, rule: a.id + '|' + b.id}),
       (n)-[:INPUT {role: 'a'}]->(a), (n)-[:INPUT {role: 'b'}]->(b), (n)-[:OUTPUT]->(known)"""


@pytest.fixture
def results(study):
    study.db.write(RESULTS)
    return study


def test_a_family_shows_only_what_passed_with_its_sign(results):
    found = pm.query(results, "family", {"family": "known"})
    assert found[["kind", "run", "p_adjusted", "q_value", "sign"]].to_numpy().tolist()[1:] == [
        ["module", "modules-1", 0.001, None, None],
        ["pair", "pairs-2", None, 0.01, 1],
        ["pair", "pairs-2", None, 0.02, -1],
        ["triplet", "triplets-3", None, 0.04, None],
    ]
    assert pm.query(results, "family", {"family": "noise"})["kind"].tolist() == ["family"]
    assert len(pm.query(results, "family", {"family": "noise", "level": "1"})) == 3
    assert pm.query(results, "family-roles", {"family": "known"})["triplets"].tolist() == [1]


def test_unknown_families_need_significant_evidence_and_show_their_own_module(results):
    found = pm.query(results, "uncharacterised")
    columns = ["family", "evidence", "best_module", "sign", "pair_q_value", "triplet_q_value"]
    assert found[columns].to_numpy().tolist() == [
        ["member", ["module", "pair"], 2, 1, 0.01, None],
        ["shunned", ["pair", "triplet"], None, -1, 0.02, 0.04],
    ]


def test_a_run_of_the_papers_test_gives_no_evidence(results):
    results.db.write("""MATCH (r:Run {kind: 'modules'}) SET r.parameters = '{"test": "paper"}'""")
    with pytest.raises(pm.PhylomotifError, match="paper's test"):
        pm.query(results, "uncharacterised")


def test_every_recipe_on_a_run_names_it():
    assert all("run.id AS run" in r.text for r in recipes().values() if "run" in r.parameters)


@pytest.fixture
def three_causes(study):
    """A trait that any of three families gives, so that it has three systems."""
    present = np.random.default_rng(0).random((30, 200)) < 0.2
    counts = pd.DataFrame(present * 1).add_prefix("o").rename("F{}".format)
    store_profiles(study, counts)
    store_traits(study.db, {"x": counts[:3].any().to_dict()})
    store_tree(study.db, "any", random_tree(tuple(counts.columns), np.random.default_rng(0)))
    return study


def test_systems_beyond_the_stored_modules_are_kept_or_counted(
    three_causes, cli, tmp_path, monkeypatch
):
    cli("modules", "--trait", "x", "--replicates", 99, "--top", 1)
    assert sorted(pm.systems(three_causes)["name"]) == ["F0", "F1", "F2"]
    monkeypatch.setattr(storage, "DEFAULT_TOP", 2)
    assert "best 2 of 3 systems" in cli("modules", "--trait", "x", "--replicates", 99).err
    assert "only 2 of 3 systems" in cli("report", "--out", "r.html", "--draw", 0).err
    assert (tmp_path / "r.html").read_text().count("These are the best 2 of 3;") == 2
    three_causes.db.write("""MATCH (r:Run) SET r.facts = replace(r.facts, '"systems"', '"x"')""")
    cli("report", "--out", "r.html", "--draw", 0)  # As for a run of 0.1.0, which kept no count.
    assert "Only the systems of the stored modules" in (tmp_path / "r.html").read_text()


def test_a_search_of_one_family_does_not_displace_the_whole_one(three_causes, cli, tmp_path):
    cli("pairs", "--method", "jaccard")
    cli("pairs", "--method", "jaccard", "--family", "F1")
    assert "'pairs-1', 'pairs-2'" in cli("report", "--out", "r.html").err
    page = (tmp_path / "r.html").read_text()
    assert "435 pairs" in page and "pairs of F1 only" in page


@pytest.mark.parametrize(
    "arguments",
    [
        ("modules", "--tree", "a", "--tree", "b"),
        ("load", "traits", "t.csv", "--threshold=1", "--threshold", 2),
        ("--workspace", "a", "runs", "--workspace", "b"),
    ],
)
def test_an_option_of_one_value_is_not_taken_twice(run_cli, arguments):
    assert "is given twice" in run_cli(*arguments, code=2).err


def test_the_opposite_trait_has_three_absent_systems(three_causes, cli):
    three_causes.db.write("MATCH ()-[h:HAS_TRAIT]->() SET h.value = NOT h.value")
    cli("modules", "--trait", "x", "--replicates", 99)
    assert pm.systems(three_causes)["direction"].tolist() == ["absent"] * 3
