"""`extend`, from the command line to the graph."""

import pandas as pd
import pytest

from phylomotif.cypher import runs
from phylomotif.cypher.store_tables import store_family_links, store_traits
from phylomotif.study.loading import store_profiles

STORED = """
MATCH (:Run {kind: 'extend'})-[:FOUND]->(e:Extension)-[:CONSERVED_IN]->(o)
RETURN e.added, COLLECT { MATCH (e)-[:CONTAINS]->(f) RETURN f.id ORDER BY f.id }, o.id"""


@pytest.fixture
def ring(study, cli):
    """The module a, b of the positives x and y lies on a ring of four in x alone."""
    counts = {"x": [1, 1, 1, 1, 1], "y": [1, 1, 0, 0, 0], "z": [0, 0, 0, 0, 1]}
    store_profiles(study, pd.DataFrame(counts, list("abcde")))
    links = pd.DataFrame({"a": list("abcdd"), "b": list("bcdae"), "score": 900})
    store_family_links(study.db, "links", links, {})
    store_traits(study.db, {"t": {"x": True, "y": True, "z": False}})
    cli("modules", "--trait", "t", "--test", "paper", "--alpha", 2, "--beta", 0)
    return study.db


def test_the_latest_runs_best_result_is_extended_and_stored(ring, cli, tmp_path):
    cli("extend", "--organism", "x", "--out", "e.tsv")
    assert [tuple(row) for row in ring.read(STORED)] == [(["c", "d"], list("abcd"), "x")]
    assert pd.read_csv(tmp_path / "e.tsv", sep="\t")["families"].tolist() == ["a,b,c,d"]
    assert "No extensions" in cli("extend", "--organism", "z", "--family", "e").out
    assert "work limit" in cli("extend", "--organism", "x", "--work-limit", 1).err
    assert runs.find(ring, None).facts["complete"] is False


def test_bad_requests_store_nothing(ring, cli):
    assert "from 1 to 1" in cli("extend", "--organism", "x", "--module", 2, code=1).err
    assert "'nobody'" in cli("extend", "--organism", "nobody", code=1).err
    assert "--gamma" in cli("extend", "--organism", "x", "--gamma", 0.2, code=1).err
    ring.write("MATCH (:Family {id: 'a'})-[r:PRESENT_IN]->({id: 'y'}) DELETE r")
    assert "stale" in cli("extend", "--organism", "x", code=1).err
    assert len(runs.all_runs(ring)) == 1
