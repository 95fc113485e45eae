import shlex

import pytest

import phylomotif as pm
from phylomotif.api.demo_study import DECOY, MODULE, PAIR, PASSENGER, ROUTES


def test_the_demo_finds_what_was_planted_and_rejects_the_decoy(demo):
    assert "SIMULATED" in demo.out and "http://localhost:" in demo.out
    genes = [set(names.split(", ")) for names in pm.results(demo.study, "modules-2")["genes"]]
    assert set(MODULE) in genes and set().union(*genes) == set(MODULE)
    assert ", ".join(DECOY) in pm.results(demo.study, "modules-1")["genes"].tolist()
    assert "tree test rejects the decoy" in demo.out and "paper's test accepts" in demo.out
    assert set(pm.query(demo.study, "pairs").loc[0, ["gene_a", "gene_b"]]) == set(PAIR)
    assert pm.query(demo.study, "triplets").loc[0, "rule"] == "nextC iff isoA or isoB"
    routes = pm.query(demo.study, "routes")
    assert {*map(frozenset, routes["genes"].str.split(" and "))} == {*map(frozenset, ROUTES)}
    assert f"may be cargo or needed too: {PASSENGER!r}" in demo.out


def test_the_query_that_the_demo_prints_works(demo, run_cli):
    (line,) = [line for line in demo.out.splitlines() if " query " in line]
    printed = run_cli("--workspace", demo.path, *shlex.split(line)[3:]).out
    assert all(gene in printed for gene in MODULE)


def test_the_demo_leaves_another_study_alone(study):
    study.db.write("CREATE (:Organism {id: 'mine'})")
    with pytest.raises(pm.PhylomotifError, match=r"another study|own server"):
        pm.demo(study)
    assert study.db.column("MATCH (o:Organism) RETURN o.id") == ["mine"]
