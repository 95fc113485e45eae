"""`load inter-edges`, on genomes with paralogues and fused genes."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.api.load.inter_edges import load_inter_edges
from phylomotif.api.modules.run import modules
from phylomotif.association.options import Options
from phylomotif.cypher.store_tables import store_traits
from phylomotif.data.genome import Genome
from phylomotif.study.loading import store_genomes
from tests.analysis.modules.naive import maximal_cliques

ORGANISMS = [f"o{j}" for j in range(6)]
EVERYTHING = Options(test="paper", support="partial", alpha=1, beta=6)
BETWEEN = """
MATCH (i)<-[:IN_ORGANISM]-(p)-[r:ORTHOLOGOUS|CONSERVED]->(q)-[:IN_ORGANISM]->(j)
WITH i, j, p, q, coalesce(r.families, [r.family, r.family]) AS f
MATCH (p)-[:IN_FAMILY]->(a {id: f[0]}) MATCH (q)-[:IN_FAMILY]->(b {id: f[1]})
RETURN i.id, a.id, j.id, b.id"""
WITHIN = """
MATCH (o)<-[:IN_ORGANISM]-(p)-[:ASSOCIATED]->(q)
MATCH (p)-[:IN_FAMILY]->(a) MATCH (q)-[:IN_FAMILY]->(b) WHERE a <> b
RETURN o.id, a.id, o.id AS same, b.id"""


def genome(organism):
    rng = np.random.default_rng(ORGANISMS.index(organism))
    families = [tuple(sorted(set(rng.choice(list("abcdefghij"), 1 + (i < 2))))) for i in range(11)]
    table = {"id": [f"p{i}" for i in range(11)], "contig": "c", "position": rng.permutation(11)}
    return Genome(
        organism, pd.DataFrame(table).assign(families=[(*map(str, f),) for f in families])
    )


@pytest.fixture
def db(study):
    store_genomes(study, ORGANISMS, genome, network="neighbourhood", parameters={"window": 2})
    store_traits(study.db, {"t": {organism: organism != "o5" for organism in ORGANISMS}})
    return study.db


def test_igraph_on_the_written_edges_equals_partial_support(study, db, cli):
    counted = load_inter_edges(study, count_only=True)["edges"].sum()
    assert f"That is {counted:,}" in cli("load", "inter-edges", "--limit", 9, code=1).err
    assert not db.read(BETWEEN)
    cli("load", "inter-edges", "--family", "a", "--family", "b")
    assert {family for row in db.read(BETWEEN) for family in row[1:4:2]} == {"a", "b"}
    cli("load", "inter-edges")
    assert f"0 added, {counted:,} unchanged" in cli("load", "inter-edges").out
    assert len(db.read(BETWEEN)) == counted

    edges = {tuple(sorted([(i, a), (j, b)])) for i, a, j, b in db.read(BETWEEN) + db.read(WITHIN)}
    cliques = {
        members: carriers
        for members, carriers in maximal_cliques(edges).items()
        if carriers != {"o5"}
    }
    modules(study, "t", EVERYTHING)
    stored = db.read("MATCH (m:Module)-[:CONSERVED_IN]->(o) RETURN m.families, collect(o.id)")
    assert len(cliques) > 30 and {tuple(f): set(carriers) for f, carriers in stored} == cliques


def test_a_modules_edges_and_those_that_no_longer_apply(study, db, cli):
    best = modules(study, "t", EVERYTHING)["families"][0].split(",")
    cli("load", "inter-edges", "--module", 1)
    assert {row[1] for row in db.read(BETWEEN)} == set(best)
    assert "no stored system 1" in cli("load", "inter-edges", "--system", 1, code=1).err
    before = len(db.read(BETWEEN))
    db.write("MATCH ()-[r:ASSOCIATED]->() SET r.score = 500")
    strict = ("load", "inter-edges", "--min-score", 600)
    assert "--replace" in cli(*strict, code=1).err and len(db.read(BETWEEN)) == before
    cli(*strict, "--replace")
    assert db.column("MATCH ()-[r:CONSERVED]->() RETURN count(r)") == [0]
