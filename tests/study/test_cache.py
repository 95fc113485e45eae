"""What was read is not read again, and yet every edit shows."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import neo4j
import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.compute import disk_cache
from phylomotif.compute.context import temporarily_set
from phylomotif.compute.disk_cache import DiskCache
from phylomotif.compute.reuse import active_cache, cached_result
from phylomotif.cypher import reads, runs
from phylomotif.cypher.cache import commit_number
from phylomotif.cypher.store_tables import store_families, store_traits
from phylomotif.descent import inference
from phylomotif.study.datasets import datasets_of_runs, read_dataset
from phylomotif.study.loading import store_profiles
from phylomotif.study.selection import Selection
from tests.conftest import stopped_afterwards
from tests.study.test_store import load

ORGANISMS = list("abcdefghijkl")
EDITS = [
    "MATCH (:Organism {id: 'a'})<-[r:PRESENT_IN]-() WITH r LIMIT 1 DELETE r",
    "MATCH (f:Family {id: 'A'}) SET f.id = 'Z'",
    "MATCH (:Organism {id: 'a'})<--()-[r:ASSOCIATED]->() SET r.network = 'other'",
    "MATCH (:Organism {id: 'a'})-[h:HAS_TRAIT]->() SET h.value = NOT h.value",
]


@pytest.fixture
def loaded(study):
    load(study, ORGANISMS)
    store_traits(study.db, {"t": {o: o < "g" for o in ORGANISMS}})
    return study


@pytest.fixture
def reread(monkeypatch):
    """The organisms whose profile or network has been read from the graph."""
    organisms, read_all = [], reads.map_organisms

    def read_and_record(read, cohort, *others):
        organisms.extend(cohort)
        return read_all(read, cohort, *others)

    monkeypatch.setattr(reads, "map_organisms", read_and_record)
    return organisms


def fingerprint(study, organisms=None):
    selection = Selection(organisms=organisms, trait="t", needs_network=True, network="near")
    return read_dataset(study, selection).fingerprint


def uncached_fingerprint(study, organisms=None):
    shutil.rmtree(study.cache.folder)
    return fingerprint(study, organisms)


def edit(study, query):
    with neo4j.GraphDatabase.driver(study.db.uri, auth=study.db.auth) as driver:
        driver.execute_query(query)


def test_each_organism_is_read_once_whatever_runs_and_tables_are_stored(loaded, reread):
    few = fingerprint(loaded, ORGANISMS[4:9])
    whole = fingerprint(loaded)
    for test in ("paper", "tree"):
        pm.modules(loaded, "t", pm.Options(test=test, p_value=1))
    pm.pairs(loaded)
    pm.triplets(loaded, pm.Settings(min_cell=1, replicates=1))
    pm.extend(loaded, "a", families=["A", "B"])
    pm.delete_run(loaded, "modules-1")
    store_traits(loaded.db, {"u": {"a": True}})
    store_families(loaded.db, pd.DataFrame({"id": ["A", "0"], "gene": ["abcA", "new"]}))
    assert (fingerprint(loaded), fingerprint(loaded, ORGANISMS[4:9])) == (whole, few)
    assert sorted(reread) == sorted(2 * ORGANISMS)
    assert (uncached_fingerprint(loaded), uncached_fingerprint(loaded, ORGANISMS[4:9])) == (
        whole,
        few,
    )


@pytest.mark.parametrize("query", EDITS)
def test_an_edit_shows_even_if_our_own_commit_follows_it(loaded, query):
    before = fingerprint(loaded)
    pm.modules(loaded, "t", pm.Options(p_value=1))
    for _ in range(2):
        assert len(pm.query(loaded, "module-missing").columns)
    edit(loaded, query)
    store_traits(loaded.db, {"t": {"b": True}})
    store_traits(loaded.db, {"u": {"a": True}})
    with pytest.raises(pm.PhylomotifError, match="stale"):
        pm.query(loaded, "module-missing")
    assert before != fingerprint(loaded) == uncached_fingerprint(loaded)


def test_our_own_change_of_a_trait_makes_a_run_stale(loaded):
    pm.modules(loaded, "t", pm.Options(p_value=1))
    pm.query(loaded, "module-missing")
    store_traits(loaded.db, {"t": {"a": False}}, replace=True)
    with pytest.raises(pm.PhylomotifError, match="stale"):
        pm.query(loaded, "module-missing")


def test_a_new_gene_name_shows_whoever_gave_it(loaded):
    def label():
        return read_dataset(loaded, Selection()).display_names["A"]

    assert label() == label() == "A"
    store_families(loaded.db, pd.DataFrame({"id": ["A"], "gene": ["abcA"]}))
    assert label() == label() == "abcA"
    edit(loaded, "MATCH (f:Family {id: 'A'}) SET f.gene = 'xyzA'")
    assert label() == "xyzA"


def test_a_damaged_cache_changes_no_result(loaded):
    rng, expected = np.random.default_rng(0), pm.modules(loaded, "t", pm.Options(p_value=1))
    for damage in ("flip", "cut", "empty", "swap"):
        files = [path for path in loaded.cache.folder.glob("*/*") if rng.random() < 0.7]
        contents = [bytearray(path.read_bytes()) for path in files]
        for i, (path, data) in enumerate(zip(files, contents, strict=True)):
            if damage == "flip":
                data[rng.integers(len(data))] ^= 4
            path.write_bytes(
                {"cut": data[:-9], "empty": b"", "swap": contents[i - 1]}.get(damage, data)
            )
        assert pm.modules(loaded, "t", pm.Options(p_value=1)).equals(expected)


def test_a_database_that_is_copied_back_is_read_again(tmp_path, reread):
    def first_profile_after(edit):
        study.db.write(edit)
        return read_dataset(study, Selection()).profiles.present[:, 0].tolist()

    move = """MATCH (a:Organism {id: 'a'})<-[r:PRESENT_IN]-(), (f:Family {id: '%s'})
              DELETE r CREATE (f)-[:PRESENT_IN {copies: 1}]->(a)"""
    with (
        stopped_afterwards(tmp_path / "study") as workspace,
        pm.Study(workspace.path, create=True) as study,
    ):
        store_profiles(study, pd.DataFrame(np.c_[[1, 0, 0], [1, 1, 1]], [*"ABC"], [*"ab"]))
        read_dataset(study, Selection())
        pm.stop_server(study)
        shutil.copytree(workspace.home / "data", tmp_path / "copy")
        reread.clear()
        read_dataset(study, Selection())
        assert not reread  # A mere restart keeps the cache.
        assert first_profile_after(move % "B") == [False, True, False]
        seen = reads.graph_state(study.db)
        pm.stop_server(study)
        shutil.copytree(tmp_path / "copy", workspace.home / "data", dirs_exist_ok=True)
        assert first_profile_after(move % "C") == [False, False, True]
        assert reads.graph_state(study.db) == seen


def test_a_second_trait_of_a_cohort_infers_no_tree(loaded, monkeypatch):
    store_traits(loaded.db, {"u": {o: o in "acfgk" for o in ORGANISMS}})
    expected = pm.modules(loaded, "u", pm.Options(p_value=1))
    shutil.rmtree(loaded.cache.folder)
    pm.modules(loaded, "t")
    monkeypatch.delattr(inference, "distances")
    assert pm.modules(loaded, "u", pm.Options(p_value=1)).equals(expected)


def test_runs_on_the_same_inputs_share_one_dataset(loaded):
    store_traits(loaded.db, {"u": {o: o in "acfgk" for o in ORGANISMS}})
    for trait in "tut":
        pm.modules(loaded, trait, pm.Options(test="paper", p_value=1))
    first, other, repeat = datasets_of_runs(loaded, runs.all_runs(loaded.db))
    assert repeat is first
    assert [dataset.traits[0].name for dataset in (first, other)] == ["t", "u"]


def test_bookmarks_count_commits(study):
    first = commit_number(study.db.bookmark())
    for _ in range(130):
        study.db.write("CREATE (:Organism)")
    assert commit_number(study.db.bookmark()) == first + 130
    assert commit_number("") is commit_number("FB:kcwQ") is None


def test_a_full_cache_evicts_the_least_recently_used_entry(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 25_000)
    cache = DiskCache(tmp_path / "cache", "a version")
    with temporarily_set(active_cache, cache.get_or_compute):
        for key in "abac":
            cached_result([key], lambda: (np.zeros(1000), np.zeros(0, "i1, f8")))
            time.sleep(0.02)
        cached_result(["d"], lambda: (np.zeros(1000),))
    assert [cache.get([key]) is not None for key in "abcd"] == [True, False, True, True]
    assert DiskCache(cache.folder, "another version").get(["d"]) is None


def test_entries_that_threads_store_at_the_same_time_are_all_kept(tmp_path):
    cache = DiskCache(tmp_path / "cache")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: cache.put_json([number], number), range(200)))
    assert [cache.get_json([number]) for number in range(200)] == list(range(200))
