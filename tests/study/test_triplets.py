"""`triplets` and its `evaluate`, from the command line to the graph."""

import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.triplets import delta_u_search
from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.tree_search import TreeSearch
from phylomotif.api.evaluate import evaluate
from phylomotif.api.triplets.run import triplets
from phylomotif.compute import sorting
from phylomotif.cypher import runs
from phylomotif.cypher.go import store_terms
from phylomotif.cypher.store_tables import store_families, store_organisms, store_tree
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.study.loading import store_profiles
from tests import awkward
from tests.analysis.triplets import naive

TREE = awkward.tree(65)
GENES = {"F00": "gutQ", "F01": "kdsD", "F02": "kdsA", "F03": "=1+1"}
STORED = """
MATCH (:Run {id: $run})-[:FOUND]->(t:Triplet)
RETURN properties(t), [(t)-[i:INPUT]->(f) | [i.role, f.id]], [(t)-[:OUTPUT]->(f) | f.id]
ORDER BY t.rank"""


@pytest.fixture
def profiles(study):
    """F02 is F00 or F01, F13 copies F00, and the rest are independent."""
    rows = np.random.default_rng(0).random((14, 65)) < 0.5
    rows[2], rows[13] = rows[0] | rows[1], rows[0]
    counts = pd.DataFrame(rows.astype(int), [f"F{i:02}" for i in range(14)], TREE.tips)
    store_profiles(study, counts)
    store_tree(study.db, "species", TREE)
    store_families(study.db, pd.DataFrame({"id": list(GENES), "gene": list(GENES.values())}))
    return Profiles.from_frame(counts)


def test_the_planted_rule_is_shown_stored_and_significant(study, profiles, cli):
    done = cli("triplets")
    assert "kdsA iff gutQ or kdsD" in done.out
    assert "1 of them at q <= 0.05" in done.out
    node, inputs, outputs = study.db.read(STORED, run="triplets-1")[0]
    assert (node["rank"], node["type"], node["breaks"], node["holds"]) == (1, 3, "none", "iff")
    assert node["q_value"] <= 0.05 < node["support"]
    assert [node[f"n{state:03b}"] for state in range(8)] == list(
        naive.counts(*profiles.present[:3]).values()
    )
    assert (sorted(inputs), outputs) == ([["a", "F00"], ["a", "F13"], ["b", "F01"]], ["F02"])


def test_too_few_replicates_to_call_one_triplet_are_pointed_out(profiles, cli):
    done = cli("triplets", "--replicates", 3)
    assert "None is significant" in done.out
    assert "20 triplets must stand out together" in done.err


def test_the_file_holds_every_triplet_through_a_spill(study, profiles, tmp_path, monkeypatch):
    settings = Settings(test="paper", min_delta_u=-1)
    expected = find_triplets(profiles, TREE, settings, names=GENES)
    monkeypatch.setattr(sorting, "RECORDS_PER_RUN", 100)
    monkeypatch.setattr(delta_u_search, "MAX_BLOCK_HITS", 60)
    table = triplets(study, settings, top=5, out=tmp_path / "all.tsv")
    pd.testing.assert_frame_equal(table, expected)
    written = pd.read_csv(tmp_path / "all.tsv", sep="\t")
    assert written["rule"].str.startswith("'=1+1").any()
    written["rule"] = written["rule"].str.removeprefix("'")
    pd.testing.assert_frame_equal(written, expected)
    run = runs.find(study.db, None)
    assert (run.found, run.stored) == (len(expected), 5)
    assert [row[0]["rule"] for row in study.db.read(STORED, run=run.id)] == [*written["rule"][:5]]
    assert not [path for path in study.scratch.glob("triplets-*") if path.is_dir()]


def test_a_family_is_chosen_by_gene_name(study, profiles):
    table = triplets(study, Settings(test="paper", min_delta_u=0, families=("KDSD",)))
    assert len(table) > 10
    assert (table[["a", "b", "c"]] == "F01").any(axis=1).all()


def test_no_triplet_gives_a_header_and_an_empty_evaluation(study, profiles, cli, tmp_path):
    assert "No triplet passes" in cli("triplets", "--min-delta-u", 1, "--out", "none.tsv").out
    written = pd.read_csv(tmp_path / "none.tsv", sep="\t")
    assert written.empty
    assert {"a", "b", "c", "type", "delta_u", "q_value"} <= set(written)
    store_families(study.db, pd.DataFrame({"id": ["F00"], "category": ["M"]}))
    assert all(table.empty for table in evaluate(study, out=tmp_path / "checks").values())


def test_thinning_is_recorded_and_can_be_evaluated(study, profiles, cli):
    assert "`family` column" in cli("triplets", "--one-per-family", code=1).err
    taxa = ["same"] * 5 + [f"taxon {j}" for j in range(60)]
    store_organisms(study.db, pd.DataFrame({"id": TREE.tips, "family": taxa}))
    cli("triplets", "--one-per-family", "--thin", 0.1, "--replicates", 3)
    run = runs.find(study.db, None)
    by_taxon, by_distance = run.facts["left_out"].values()
    largest = TREE.tips[profiles.present[:, :5].sum(axis=0).argmax()]
    assert set(by_taxon) == set(TREE.tips[:5]) - {largest}
    assert set(runs.organisms_used(study.db, run.id)) == set(TREE.tips) - {*by_taxon, *by_distance}
    assert "kdsA iff gutQ or kdsD" in cli("evaluate").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--family", "nothing"], "'nothing'"),
        (["--min-cell", 17], "need 68 organisms"),
        (["--thin", 2], "--thin is 2"),
        (["--thin", 0.99], "Thinning leaves only"),
        (["--test", "paper", "--tree", "species"], "uses no tree"),
        (["--out", "missing/file.tsv"], "Cannot write"),
    ],
)
def test_bad_options_store_nothing(study, profiles, cli, arguments, message):
    assert message in cli("triplets", *arguments, code=1).err
    assert not runs.all_runs(study.db)


def test_a_search_that_would_fill_the_disk_is_refused(study, profiles, cli, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000))
    assert (
        "Raise --min-delta-u" in cli("triplets", "--test", "paper", "--min-delta-u", -1, code=1).err
    )


def test_evaluate_judges_the_full_ranking(study, profiles, cli, tmp_path):
    terms = {f"F{i:02}": frozenset({f"GO:{i // 4}", f"GO:{5 + i % 2}"}) for i in range(10)}
    store_terms(study.db, "o000", terms, {f"GO:{i}": "" for i in range(7)}, replace=False)
    triplets(study, Settings(min_delta_u=0, replicates=1), top=1)
    tables = evaluate(study, out=tmp_path / "checks")
    assert {path.name for path in (tmp_path / "checks").iterdir()} == {
        f"{name}.{ending}" for name in tables for ending in ("tsv", "svg", "png")
    }

    by_rank, by_delta_u = tables["share-by-rank"], tables["share-by-delta-u"]
    for name, options in {
        "balanced ΔU": {"test": "paper"},
        "raw ΔU": {"test": "paper", "raw": True},
        "tree support": {"replicates": 1},
    }.items():
        table = find_triplets(profiles, TREE, Settings(min_delta_u=0, **options))
        annotated = table[table[["a", "b", "c"]].isin(list(terms)).all(axis=1)]
        shared = np.array(
            [bool(terms[t.a] & terms[t.b] & terms[t.c]) for t in annotated.itertuples()]
        )
        rows = by_rank[by_rank["ranking"] == name]
        assert rows["annotated"].iloc[-1] == len(annotated)
        assert rows["sharing"].tolist() == [shared[:n].sum() for n in rows["annotated"]]
        if name != "tree support":
            bins = by_delta_u[by_delta_u["scores"] == name.split()[0]]
            low = (annotated["delta_u"] < 0.05).to_numpy()
            assert bins["triplets"].sum() == len(table)
            assert bins[["annotated", "sharing"]].iloc[0].tolist() == [low.sum(), shared[low].sum()]

    stability = tables["stability"]
    assert stability[["same_rule", "median_rank", "in_top_ten"]].iloc[0].tolist() == [1, 1, 1]

    table = find_triplets(profiles, settings=Settings(test="paper", min_delta_u=0))
    assert tables["types"].iloc[:, 1:].sum().tolist() == [
        (table["type"] == t).sum() for t in range(1, 9)
    ]
    genes = tables["genes"].set_index("family")
    assert genes.loc["F02", "as_output"] == (table["c"] == "F02").sum()
    assert genes.loc["F13", "triplets"] == (table[["a", "b", "c"]] == "F00").sum().sum()
    with_term = [family for family in terms if "GO:0" in terms[family]]
    assert (
        tables["terms"].set_index("term").loc["GO:0", "triplets"]
        == genes["triplets"][with_term].sum()
    )
    chance = tables["p-values"]
    assert chance["triplets"][0] == len(table) and chance["p_value"].is_monotonic_decreasing
    assert chance["p_value"][0] > 0.5 and chance["shuffled"].iloc[-1] == 0


def test_evaluate_refuses_a_stale_run_and_a_bad_folder(study, profiles, cli, tmp_path):
    assert "no modules or pairs or triplets run" in cli("evaluate", code=1).err
    cli("triplets", "--test", "paper")
    (tmp_path / "file").touch()
    assert "not a folder" in cli("evaluate", "--out", "file/checks", code=1).err
    study.db.write("MATCH (:Family {id: 'F05'})-[p:PRESENT_IN]->() WITH p LIMIT 1 DELETE p")
    assert "stale" in cli("evaluate", code=1).err


def test_out_has_the_findings_and_ranking_their_variants(study, profiles, cli, tmp_path):
    cli("triplets", "--keep-identical", "--out", "best.tsv", "--ranking", "all.tsv")
    best, every = (pd.read_csv(tmp_path / name, sep="\t") for name in ("best.tsv", "all.tsv"))
    assert best.loc[0, ["a", "variants", "a_variants"]].tolist() == ["F00", 1, "F13"]
    assert every["finding"].value_counts().sort_index().tolist() == (best["variants"] + 1).tolist()
    assert study.db.read(STORED, run="triplets-1")[0][0]["a_variants"] == "F13"


def test_a_reference_gives_the_rows_that_are_searched_and_thinned_by(study, profiles):
    reference, in_reference = TREE.tips[3], profiles.present[:, 3]
    settings = Settings(test="paper", min_delta_u=-1, min_cell=1, reference=reference)
    table = triplets(study, settings, thin=0.01)
    assert set(table["c"]) <= set(np.array(profiles.families)[in_reference]) and len(table)
    columns = [
        TREE.tips.index(organism) for organism in runs.organisms_used(study.db, table.attrs["run"])
    ]
    distinct = np.unique(profiles.present[in_reference], axis=1).shape[1]
    assert 3 in columns and len(columns) == distinct < np.unique(profiles.present, axis=1).shape[1]


@pytest.mark.parametrize(
    ("genomes", "tree", "paper"), [(8, 1, 1), (17, 4, 1), (40, 5, 4), (65, 5, 6)]
)
def test_the_tree_test_asks_more_of_a_cell_in_a_small_cohort(genomes, tree, paper):
    dataset = Dataset(profiles=awkward.profiles(30, genomes))
    assert TreeSearch.prepare(dataset, Settings()).min_cell == tree
    assert PaperSearch.prepare(dataset.profiles, Settings(test="paper")).scan.min_cell == paper
