"""Storing genomes, tables and runs in the graph, and reading them back."""

import threading
import time
from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.modules.result import ModulesFacts
from phylomotif.cypher import reads
from phylomotif.cypher.store_tables import (
    store_families,
    store_family_links,
    store_organisms,
    store_traits,
    store_tree,
)
from phylomotif.data.dataset import family_ids
from phylomotif.data.genome import Genome, Links
from phylomotif.data.newick import parse_newick
from phylomotif.errors import PhylomotifError
from phylomotif.study import loading
from phylomotif.study.datasets import dataset_of_run, read_dataset
from phylomotif.study.loading import store_genomes, store_profiles
from phylomotif.study.selection import Selection
from phylomotif.study.storing import store_run
from tests.awkward import NAMES

NETWORK = Selection(needs_network=True)


def genome(organism, seed=0):
    """Fused and unplaced genes, shared positions, gaps, and a circular contig."""
    rng = np.random.default_rng([seed, *organism.encode()])
    proteins = pd.DataFrame(
        {
            "id": [f"g{i}" for i in range(25)],
            "contig": [*rng.choice(["ring", "line"], 24).tolist(), None],
            "position": [*rng.integers(1, 21, 24).tolist(), None],
            "families": [
                tuple(rng.choice(list("ABCDEFGHIJKLMNOP"), rng.integers(3), replace=False).tolist())
                for _ in range(25)
            ],
        }
    )
    return Genome(organism, proteins, {"ring": 20})


def load(study, organisms, read=genome, window=2, network="near", **options):
    parameters = {"window": window}
    return store_genomes(study, organisms, read, network=network, parameters=parameters, **options)


def naive_edges(genome, window):
    edges = set()
    placed = genome.proteins.dropna().itertuples()
    for p, q in combinations_with_replacement(placed, 2):
        apart = abs(p.position - q.position)
        if p.contig in genome.circular:
            apart = min(apart, genome.circular[p.contig] - apart)
        if p.contig == q.contig and apart <= window:
            edges |= {tuple(sorted((a, b))) for a in p.families for b in q.families if a != b}
    return edges


def edges(inputs, organism):
    names = inputs.networks.families
    return {(names[a], names[b]) for a, b in inputs.networks.edges_of(organism)}


def graph_size(study):
    return tuple(study.db.read("RETURN COUNT { () }, COUNT { ()-->() }")[0])


def store_empty_run(study, inputs, write=lambda tx, run: None):
    counts = {"found": 0, "stored": 0, "entities": 0}
    return store_run(
        study,
        inputs,
        kind="modules",
        parameters={},
        seed=1,
        facts=ModulesFacts(),
        write=write,
        **counts,
    )


@pytest.mark.parametrize("window", [0, 2, 15])
def test_networks_come_back_as_defined(study, window):
    load(study, NAMES, window=window)
    inputs = read_dataset(study, NETWORK)
    assert inputs.profiles.organisms == tuple(sorted(NAMES))
    for j, organism in enumerate(inputs.profiles.organisms):
        assert edges(inputs, organism) == naive_edges(genome(organism), window)
        present = set(np.array(inputs.profiles.families)[inputs.profiles.present[:, j]])
        assert present == set().union(*genome(organism).proteins["families"])


def test_a_reader_is_never_called_twice_at_once(study):
    busy = threading.Lock()

    def read(organism):
        assert busy.acquire(blocking=False)
        time.sleep(0.02)
        busy.release()
        return genome(organism)

    assert load(study, "abcd", read).added == 4


def test_a_repeat_in_any_row_order_changes_nothing(study):
    load(study, "ab")
    before = graph_size(study)
    again = load(study, "ab", lambda o: Genome(o, genome(o).proteins[::-1], {"ring": 20}))
    assert (again.added, again.unchanged, graph_size(study)) == (0, 2, before)


def test_a_change_needs_replace_and_leaves_no_trace(study):
    load(study, "ab")
    before = graph_size(study)
    with pytest.raises(PhylomotifError, match="--replace"):
        load(study, "cab", lambda o: genome(o, seed=1))
    assert graph_size(study) == before
    assert load(study, "ab", lambda o: genome(o, seed=1), replace=True).removed["proteins"] == 50
    assert edges(read_dataset(study, NETWORK), "a") == naive_edges(genome("a", seed=1), 2)
    load(study, "ab", replace=True)
    assert graph_size(study) == before


def test_a_network_keeps_one_window_and_a_second_network_shares_the_proteins(study):
    load(study, "ab")
    with pytest.raises(PhylomotifError, match="same settings"):
        load(study, "c", window=3)
    assert "proteins" not in load(study, "ab", window=4, network="far").written
    with pytest.raises(PhylomotifError, match="several networks"):
        read_dataset(study, NETWORK)
    far = read_dataset(study, Selection(needs_network=True, network="far"))
    assert edges(far, "b") == naive_edges(genome("b"), 4)


def test_scores_filter_edges_but_not_below_the_load_threshold(study):
    proteins = pd.DataFrame({"id": list("pqr"), "families": [("A",), ("B",), ("C",)]})
    links = Links(np.array([[0, 1], [2, 1]]), np.array([500, 900]))
    store_genomes(
        study,
        "ab",
        lambda o: Genome(o, proteins, links=links),
        network="string",
        parameters={"min_score": 400},
    )
    strong = read_dataset(study, Selection(needs_network=True, min_score=900))
    assert edges(strong, "a") == {("B", "C")}
    with pytest.raises(PhylomotifError, match="loaded from a score of 400"):
        read_dataset(study, Selection(needs_network=True, min_score=399))


def test_a_shared_network_needs_both_ends(study):
    store_profiles(study, pd.DataFrame({"a": [1, 2, 0], "b": [1, 1, 1]}, index=list("ABC")))
    links = pd.DataFrame({"a": ["B", "B", "Z"], "b": ["A", "C", "A"], "score": [900, 800, 900]})
    store_family_links(study.db, "shared", links, {"min_score": 0})
    assert store_family_links(study.db, "shared", links[::-1], {"min_score": 0}).unchanged == 1
    inputs = read_dataset(study, NETWORK)
    assert (edges(inputs, "a"), edges(inputs, "b")) == ({("A", "B")}, {("A", "B"), ("B", "C")})


def test_edges_added_in_cypher_are_analysed(study):
    load(study, "ab")
    study.db.write("MATCH (p)-[:ASSOCIATED]->(q) CREATE (q)-[:ASSOCIATED {network: 'mine'}]->(p)")
    mine = read_dataset(study, Selection(needs_network=True, network="mine"))
    assert edges(mine, "a") == naive_edges(genome("a"), 2)


def test_not_measured_is_not_absent(study):
    load(study, "abde")
    load(study, "c", lambda o: Genome(o, genome(o).proteins[["id", "families"]]))
    store_traits(study.db, {"t": {"a": True, "b": False, "c": True, "e": True, "f": True}})
    store_tree(study.db, "t", parse_newick("(a,b,c,d,x);"))
    wanted = Selection(organisms=list("abcdefg"), trait="t", needs_network=True, needs_tree=True)
    assert read_dataset(study, wanted).profiles.organisms == ("a", "b", "e")
    inputs = read_dataset(study, replace(wanted, whole_tree=True))
    assert inputs.tree.tips == ("a", "b") and inputs.traits[0].values.tolist() == [True, False]
    assert list(inputs.left_out.values()) == [["g"], ["f"], ["d"], ["c"], ["e"]]


def test_tables_merge_new_values_and_guard_old_ones(study):
    store_organisms(study.db, pd.DataFrame({"id": ["a"], "name": ["first"]}))
    store_organisms(study.db, pd.DataFrame({"id": ["a"], "name": [None], "completeness": [91.5]}))
    with pytest.raises(PhylomotifError, match="name"):
        store_organisms(study.db, pd.DataFrame({"id": ["a"], "name": ["second"]}))
    assert reads.organisms(study.db).loc["a", ["name", "completeness"]].tolist() == ["first", 91.5]
    store_traits(study.db, {"t": {"a": True, "b": True}})
    with pytest.raises(PhylomotifError, match="--replace"):
        store_traits(study.db, {"new": {"a": True}, "t": {"a": False}})
    assert reads.trait_kinds(study.db) == {"t": "binary"}
    with pytest.raises(PhylomotifError, match="--replace"):
        store_traits(study.db, {"t": {"a": True, "b": None}})
    store_traits(study.db, {"t": {"a": False}}, replace=True)
    assert reads.trait(study.db, "t") == {"a": False, "b": True}


def test_families_are_found_by_id_or_gene_name(study):
    store_families(study.db, pd.DataFrame({"id": list("ABC"), "gene": ["FlgB", "x", "X"]}))
    families = reads.families(study.db)
    assert family_ids(families, ["flgb", "B"]) == ["A", "B"]
    with pytest.raises(PhylomotifError, match="one's id"):
        family_ids(families, ["x"])


@pytest.mark.parametrize("way_out", ["repeat", "keep"])
def test_an_interrupted_load_blocks_analyses_until_it_is_settled(study, cli, way_out, monkeypatch):
    monkeypatch.setattr(loading, "MAX_BATCH_ENTITIES", 1)
    calls = []

    def failing(organism):
        calls.append(organism)
        if calls.count("d") == 2:
            raise KeyboardInterrupt
        return genome(organism)

    with pytest.raises(KeyboardInterrupt):
        load(study, "abcd", failing)
    load(study, "z")
    with pytest.raises(PhylomotifError, match="load keep"):
        read_dataset(study, NETWORK)
    load(study, "abcd") if way_out == "repeat" else cli("load", "keep")
    cohort = "".join(read_dataset(study, NETWORK).profiles.organisms)
    assert cohort == {"repeat": "abcdz", "keep": "abcz"}[way_out]


def test_a_run_is_stale_only_when_its_own_inputs_change(study):
    load(study, "ab")
    run = store_empty_run(study, read_dataset(study, NETWORK))
    load(study, "c")
    assert dataset_of_run(study, run).profiles.organisms == ("a", "b")
    study.db.write("MATCH (:Organism {id: 'a'})<--(:Protein)-[r:ASSOCIATED]->() DELETE r")
    with pytest.raises(PhylomotifError, match="stale"):
        dataset_of_run(study, run)


def test_runs_are_whole_and_their_ids_are_not_reused(study, cli):
    load(study, "ab")
    inputs, before = read_dataset(study, NETWORK), graph_size(study)
    with pytest.raises(PhylomotifError):
        store_empty_run(study, inputs, lambda tx, run: tx.run("RETURN 1 / 0"))
    assert graph_size(study) == before
    first = store_empty_run(study, inputs).id
    assert first in cli("runs").out and inputs.fingerprint in cli("runs", "show", first).out
    cli("runs", "delete", first)
    assert graph_size(study) == before and store_empty_run(study, inputs).id != first
    assert "no run" in cli("runs", "delete", first, code=1).err


def test_a_transaction_too_large_for_the_heap_is_refused(study):
    with pytest.raises(PhylomotifError, match="Lower it"):
        study.db.check_transaction_size("This", 10**10, "Lower it.")
