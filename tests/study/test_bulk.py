"""The offline importer gives the graph that transactions give, and keeps what was there."""

import fcntl
import json
import logging
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.cypher import reads, schema
from phylomotif.cypher.import_files import ImportFiles, NotImportable
from phylomotif.data.genome import Genome
from phylomotif.server import lifecycle, swapping
from phylomotif.server.workspace import Workspace
from phylomotif.study import bulk
from phylomotif.study.datasets import read_dataset
from phylomotif.study.loading import store_genomes, store_profiles
from phylomotif.study.selection import Selection
from tests.conftest import stopped_afterwards
from tests.study.test_store import genome

TEXTS = [
    "",
    " padded ",
    'a "quoted", one',
    "back\\slash\\",
    '\\"',
    "β-λ 🧬",
    "=1+1;\t",
    "007",
    "NA",
]
CYPHER_EDITS = """
MATCH (o:Organism {id: 'a'})
SET o:Favourite, o.notes = ['x', 'y;z', 'say "hi"', 'a\\\\'], o.cost = 0.1
CREATE (o)-[:KEPT_IN {shelves: [1, -9223372036854775808], cold: true, lent: []}]->(f:Freezer:Box)
CREATE ()
SET f.limits = [1e-300, -2.5], f.flags = [true, false], f.none = []
WITH f UNWIND $texts AS text CREATE (f)-[:SAYS {text: text}]->(:Note {text: text})"""


def graph(study):
    """Every node and relationship with its properties, whatever their ids."""
    query = "MATCH (n) RETURN id(n), labels(n), properties(n), [(n)-->(o:Organism) | o.id]"
    nodes = {
        node: json.dumps([sorted(labels), properties, sorted(owners)], sort_keys=True, default=str)
        for node, labels, properties, owners in study.db.read(query)
    }
    edges = study.db.read("MATCH (a)-[r]->(b) RETURN id(a), type(r), properties(r), id(b)")
    return Counter(nodes.values()) + Counter(
        (nodes[a], kind, json.dumps(values, sort_keys=True), nodes[b])
        for a, kind, values, b in edges
    )


def described(organism):
    plain = genome(organism)
    products = [None, *np.resize(TEXTS, len(plain.proteins) - 1).tolist()]
    return Genome(organism, plain.proteins.assign(product=products), plain.circular)


def load(study, organisms):
    return store_genomes(study, organisms, described, network="near", parameters={"window": 2})


def matrix(prefix, organisms):
    copies = np.random.default_rng(0).integers(3, size=(30, organisms))
    names = [f'{prefix} "{j}"' for j in range(organisms)]
    return pd.DataFrame(copies, [*"ABC", *(f"f,{i}" for i in range(27))], names)


def test_bulk_loads_give_the_graph_of_transactions(study, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "phylomotif")
    with (
        stopped_afterwards(tmp_path / "bulk") as workspace,
        pm.Study(workspace.path, create=True) as imported,
        pm.Study(workspace.path) as bystander,
    ):

        def load_both_ways(action, notice):
            expected = action(study)
            with monkeypatch.context() as patched:
                patched.setattr(bulk, "is_quicker", lambda *_: True)
                caplog.clear()
                assert action(imported) == expected
            assert notice in caplog.text and ("takes longer" in caplog.text) != ("Import" in notice)
            assert graph(bystander) == graph(study)

        load_both_ways(lambda target: load(target, "ab"), "Importing.")
        for target in (study, imported):
            target.db.write(CYPHER_EDITS, texts=TEXTS)
        imported.db.write("CREATE INDEX notes FOR (n:Note) ON (n.text)")
        statements = sorted(schema.index_statements(imported.db))
        assert len(statements) == len(schema.INDEX_STATEMENTS) + 1
        load_both_ways(lambda target: load(target, "abcd"), "Importing, while")
        assert sorted(schema.index_statements(imported.db)) == statements

        # An edit that arrives at the last moment is not lost.
        stop, late = lifecycle.stop, "CREATE (:Note {text: 'late'})"
        study.db.write(late)
        with monkeypatch.context() as patched:
            editor = bystander.db
            patched.setattr(
                lifecycle, "stop", lambda *given: edit_then_stop(stop, editor, late, given)
            )
            load_both_ways(
                lambda target: store_profiles(target, matrix("m", 5)), "edited meanwhile"
            )

        with workspace.path.joinpath("neo4j-users").open() as other:
            fcntl.flock(other, fcntl.LOCK_SH)
            load_both_ways(lambda target: store_profiles(target, matrix("n", 5)), "Another command")
        for target in (study, imported):
            target.db.write("CREATE (:Note {on: date('2020-02-02')})")
        load_both_ways(lambda target: store_profiles(target, matrix("o", 5)), "cannot keep")
        assert not list(workspace.home.glob("staging-*"))


def test_a_first_matrix_is_not_read_back(tmp_path, monkeypatch):
    monkeypatch.setattr(bulk, "MIN_ENTITIES_IF_NEW", 0)
    counts = matrix("m", 70)
    counts.loc["B"] = 0
    with stopped_afterwards(tmp_path) as workspace, pm.Study(workspace.path, create=True) as study:
        store_profiles(study, counts)
        with monkeypatch.context() as patched:
            patched.delattr(reads, "profile")
            cached = read_dataset(study, Selection()).fingerprint
        study.cache.clear()
        assert read_dataset(study, Selection()).fingerprint == cached


def edit_then_stop(stop, db, query, given):
    if lifecycle.running_server(*given):
        db.write(query)
    return stop(*given)


def test_the_importer_is_chosen_for_a_load_that_is_large_and_outweighs_the_study(managed, tmp_path):
    new = pm.Study(tmp_path / "not/there", create=True)
    assert bulk.is_quicker(new, None, bulk.MIN_ENTITIES_IF_NEW) and not bulk.is_quicker(
        new, None, 1000
    )
    with pm.Study(managed.path) as study:
        assert bulk.is_quicker(study, study.db, bulk.MIN_ENTITIES_WITH_RESTART)
        assert not bulk.is_quicker(study, study.db, bulk.MIN_ENTITIES_IF_NEW)
        assert not bulk.is_quicker(study, study.db, 10**15)


@pytest.mark.parametrize("value", ["two\nlines", "a\rb", "\0", [""], [" x"], float("nan"), b"1"])
def test_a_value_that_the_importer_would_change_is_never_given_to_it(tmp_path, value):
    with pytest.raises(NotImportable):
        ImportFiles(tmp_path).create("Note", {"text": [value]})


@pytest.mark.parametrize("steps", range(8))
def test_a_swap_that_dies_at_any_step_leaves_one_whole_database(tmp_path, monkeypatch, steps):
    workspace, parts = Workspace.at(tmp_path), ("databases/neo4j", "transactions/neo4j")
    staged, left = workspace.home / "staging-1", iter(range(steps))
    for home, text in ((workspace.home, "old"), (staged, "new")):
        for part in parts:
            (home / "data" / part).mkdir(parents=True)
            (home / "data" / part / text).touch()

    def dying(step):
        return lambda *given, **options: (next(left), step(*given, **options))

    with monkeypatch.context() as patched, suppress(StopIteration):
        for owner, name in ((Path, "rename"), (Path, "replace"), (shutil, "rmtree")):
            patched.setattr(owner, name, dying(getattr(owner, name)))
        swapping.commit_swap(workspace, staged)
    swapping.finish_swap(workspace)
    files = [path.name for part in parts for path in (workspace.home / "data" / part).iterdir()]
    assert files == ["new" if steps else "old"] * 2
    assert [path.name for path in workspace.home.iterdir()] == ["data"]
