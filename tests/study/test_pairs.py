"""`pairs` and its `evaluate`, from the command line to the graph."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.pairs.options import METHODS
from phylomotif.analysis.pairs.scoring import find_pairs
from phylomotif.api.evaluate import evaluate
from phylomotif.api.pairs.run import pairs
from phylomotif.cypher import runs
from phylomotif.cypher.go import store_terms
from phylomotif.cypher.store_tables import store_families, store_traits, store_tree
from phylomotif.data.profiles import Profiles
from phylomotif.study.loading import store_profiles
from tests import awkward
from validation.pairs_calibration import simulate

TREE = awkward.tree(70)
STORED = """
MATCH (a)-[c:COEVOLVES {run: $run}]->(b)
RETURN a.id, b.id, c.score, c.rank, c.sign, c.q_value, c.method ORDER BY c.rank"""


@pytest.fixture
def profiles(study):
    """Three planted pairs, F00 to F02 with F03 to F05, among independent families."""
    simulated, _ = simulate("markov", TREE, 24, 3, np.random.default_rng(0))
    rows = simulated.present[simulated.present.any(axis=1)]
    rows[:3] = np.random.default_rng(1).random((3, 70)) < 0.5
    rows[3:6] = rows[0], rows[1], ~rows[2]
    names = [f"F{i:02}" for i in range(len(rows))]
    counts = pd.DataFrame(rows.astype(int), names, TREE.tips)
    store_profiles(study, counts)
    store_tree(study.db, "species", TREE)
    table = {"id": names[:6], "gene": ["narG", "[b]x", *"cdef"], "pathway": [*"pqrpqr"]}
    store_families(study.db, pd.DataFrame(table))
    return Profiles.from_frame(counts)


def test_the_file_holds_every_pair_and_the_graph_the_top(study, profiles, cli, tmp_path):
    done = cli("pairs", "--top", 5, "--out", "pairs.tsv")
    assert "narG" in done.out
    assert "[b]x" in done.out
    assert "q <= 0.05: 3." in done.out
    written = pd.read_csv(tmp_path / "pairs.tsv", sep="\t")
    assert set(written.pop("gene_a")) & set(written.pop("gene_b")) >= {"[b]x", "c"}
    pd.testing.assert_frame_equal(written, find_pairs(profiles, tree=TREE))
    planted = {("F00", "F03", 1), ("F01", "F04", 1), ("F02", "F05", -1)}
    assert set(written[["a", "b", "sign"]].head(3).itertuples(index=False)) == planted
    columns = ["a", "b", "score", "rank", "sign", "q_value"]
    stored = pd.DataFrame(map(tuple, study.db.read(STORED, run="pairs-1")), columns=[*columns, "m"])
    pd.testing.assert_frame_equal(stored, written[columns].head(5).assign(m="tree"))
    run = runs.find(study.db, None)
    assert (run.found, run.stored, run.facts["significant"]) == (len(written), 5, 3)

    cli("pairs", "--method", "modified-runs", "--out", "pairs.tsv")
    cli("load", "family-links", "pairs.tsv", "--top", 2)
    links = study.db.read("MATCH (a)-[:LINKED]->(b) RETURN a.id, b.id")
    assert {frozenset(link) for link in links} == {frozenset(p[:2]) for p in planted if p[2] > 0}


def test_each_method_with_a_reference_and_a_family(study, profiles):
    reference = profiles.organisms[profiles.present[0].argmax()]
    for method in METHODS:
        options = {"method": method, "reference": reference}
        actual = pairs(study, families=["NARG", "F00"], top=1, **options)
        expected = find_pairs(profiles, tree=TREE, families=["F00"], **options)
        pd.testing.assert_frame_equal(actual[expected.columns], expected)
        ((*_, q_value, stored_method),) = study.db.read(STORED, run=actual.attrs["run"])
        assert (stored_method, q_value is not None) == (method, method == "tree")


def test_an_inferred_tree_gives_what_no_tree_gives_in_memory(study, profiles):
    expected = find_pairs(profiles)
    pd.testing.assert_frame_equal(pairs(study, tree="inferred", top=0)[expected.columns], expected)


def test_bad_options_store_nothing(study, profiles, cli, monkeypatch):
    for options, message in (
        (["--method", "best"], "no method 'best'"),
        (["--method", "pearson", "--tree", "species"], "uses no tree"),
        (["--reference", "o999"], "'o999' is not in the cohort"),
        (["--family", "nothing"], "'nothing'"),
        (["--out", "missing/pairs.tsv"], "Cannot write"),
    ):
        assert message in cli("pairs", *options, code=1).err
    monkeypatch.setenv("PHYLOMOTIF_MEMORY_MB", "100")
    assert "--reference" in cli("pairs", code=1).err
    assert runs.all_runs(study.db) == []


def test_evaluate_uses_the_full_ranking(study, profiles, cli, tmp_path):
    (tmp_path / "links.txt").write_text("group1 group2 combined_score\nF00 F03 900\nF01 F02 300\n")
    cli("load", "family-links", "links.txt", "--format", "string", "--min-score", 100)
    terms = {family: frozenset(["GO:1"]) for family in ("F00", "F03")}
    store_terms(study.db, "o000", terms, {"GO:1": "a process"}, replace=False)
    pairs(study, top=0)
    tables = evaluate(study, out=tmp_path / "checks")
    precision = tables["precision-by-rank"].set_index(["truth", "pairs"])
    assert precision.loc[("pathway", 10), "precision"] == pytest.approx(0.3)
    assert precision["average_precision"].tolist() == [1, 1, 1]
    assert tables["string-by-rank"][["pairs", "mean_score"]].to_numpy().tolist() == [[6, 200]]
    families = len(profiles.families)
    assert tables["degrees"].to_numpy().tolist() == [[families - 1, families]]
    expected = {f"{name}.{ending}" for name in tables for ending in ("tsv", "svg", "png")}
    assert {path.name for path in (tmp_path / "checks").iterdir()} == expected

    study.db.write("MATCH (:Family {id: 'F00'})-[p:PRESENT_IN]->() WITH p LIMIT 1 DELETE p")
    assert "stale" in cli("evaluate", code=1).err


def test_evaluate_takes_the_latest_run_or_names_the_one_that_it_passes_over(study, profiles, cli):
    labels = dict(zip(profiles.organisms, profiles.present[0].tolist(), strict=True))
    store_traits(study.db, {"t": labels})
    pairs(study, top=0)
    cli("modules", "--trait", "t", "--replicates", 99)
    assert "evaluate-modules-2" in cli("evaluate").err
    cli("explain", "--trait", "t", "--replicates", 99)
    assert "explain-3, has no checks to apply, so modules-2 is" in cli("evaluate").err


def test_evaluate_lifts_a_protein_network_to_families(study, profiles, tmp_path):
    study.db.write(
        "CREATE (n:Network {name: 'string'}) WITH n UNWIND $rows AS row "
        "MATCH (o:Organism {id: row[0]}), (a:Family {id: row[1]}), (b:Family {id: row[2]}) "
        "CREATE (o)-[:HAS_NETWORK]->(n), (a)<-[:IN_FAMILY]-(p:Protein)-[:IN_ORGANISM]->(o), "
        "(b)<-[:IN_FAMILY]-(q:Protein)-[:IN_ORGANISM]->(o), "
        "(p)-[:ASSOCIATED {network: 'string', score: row[3]}]->(q)",
        rows=[["o000", "F00", "F03", 500], ["o001", "F03", "F00", 800]],
    )
    pairs(study, method="jaccard")
    table = evaluate(study, out=tmp_path)["string-by-rank"]
    assert table.to_numpy().tolist() == [["string", 1, 800, 800]]
