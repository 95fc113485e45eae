"""Replacements, groups, a family's function, and the papers' own pipelines, on a real Neo4j."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

import phylomotif as pm
from phylomotif.api.demo import write_input_files
from phylomotif.api.demo_study import MODULE, simulate_study
from phylomotif.cypher.go import family_terms
from phylomotif.cypher.store_tables import store_families, store_tree
from phylomotif.study.loading import store_profiles
from tests.analysis.replacements.test_replacements import planted
from tests.loaders.test_go import OBO, go, row
from tests.loaders.written import save, string_links, tsv


def test_replacements_groups_and_function(study, cli, tmp_path):
    few = planted()[0].take_rows(np.r_[:24, 72:130])
    store_profiles(study, pd.DataFrame(few.present * 1, few.families, few.organisms))
    store_tree(study.db, "true", replace(planted()[1], trusted=True))
    described = {"id": ["p0", "p1", "thyX", "x000"], "gene": ["pZero", None, None, None]}
    store_families(study.db, pd.DataFrame(described | {"pathway": ["own", "P", "T", "X"]}))
    assert "third" in cli("replacements", "--out", "r.tsv").out
    table = pd.read_csv(tmp_path / "r.tsv", sep="\t")
    stored = (
        "MATCH ({id: 'old'})-[r:REPLACES]-({id: 'new'}) RETURN r.partner, r.run, r.q_value < 0.05"
    )
    assert list(study.db.read(stored)[0]) == ["needs", "replacements-1", True]
    assert pm.results(study)[["a", "b"]].equals(table[["a", "b"]])
    assert (
        pm.query(study, "replacements")["one"].tolist()
        == table.query("q_value <= 0.05")["gene_a"].tolist()[:25]
    )

    assert (
        "Groups that travel together"
        in cli("pairs", "--sign", 1, "--out", "p.tsv", "--groups", "g.tsv").out
    )
    pairs, groups = (pd.read_csv(tmp_path / name, sep="\t") for name in ("p.tsv", "g.tsv"))
    assert set(pairs["sign"]) == {1} and set(pairs.query("a == 'p0'")["gene_a"]) == {"pZero"}
    assert groups["size"].tolist() == pm.query(study, "groups")["size"].tolist() == [12]

    first = pm.query(study, "family-function", {"family": "pZero"}).iloc[0]
    assert (first["function"], first["evidence"]) == ("P", ["p1 (pair)"])
    first = pm.query(study, "family-function", {"family": "thyA"}).iloc[0]
    assert (first["function"], first["evidence"]) == ("T", ["thyX (replacement)"])
    # Partners with no pathway vote for their categories, except the unknown function R.
    members = [f"p{i}" for i in range(2, 12)]
    store_families(study.db, pd.DataFrame({"id": members, "category": "NR"}))
    functions = pm.query(study, "family-function", {"family": "pZero"})["function"]
    assert sorted(functions) == ["COG category N: cell motility", "P"]
    cli("report", "--out", "r.html")
    assert all(word in (tmp_path / "r.html").read_text() for word in ("third", "phage11"))
    cli("export", "--run", "replacements-1", "--out", "files")
    pm.delete_run(study, "replacements-1")
    assert not study.db.read(stored)


def test_blast_profiles_are_judged_against_string_and_go(study, cli, tmp_path):
    present = np.random.default_rng(0).random((6, 12)) < 0.5
    present[1] = present[0]
    queries = ["sp|P1|AAA_ECOLI", "511145.b2", *(f"b{i}" for i in range(3, 7))]
    for j, column in enumerate(present.T):
        hits = [(q, "s", 90, 99, 1, 0, 1, 99, 1, 99, 1e-30, 99) for q in np.array(queries)[column]]
        save(tmp_path / f"hits/genome{j}.tsv", tsv(*hits))
    links = string_links(511145, {("P1", "b2"): 900, ("b3", "b4"): 500, ("b3", "b9"): 800})
    save(tmp_path / "string/511145.protein.links.detailed.v12.0.txt", links)
    save(tmp_path / "genes.gaf", row("P1", 6) + row("P2", 6, synonyms="b2") + row("b3", 3))
    save(tmp_path / "go.obo", OBO)
    cli("load", "blast", "hits")
    assert "2 of 3 links join families" in cli("load", "string", "string").err
    cli("load", "go", "genes.gaf", "go.obo")
    assert go(6) in family_terms(study.db)[queries[0]] & family_terms(study.db)[queries[1]]
    for method in ("jaccard", "weighted"):
        pm.pairs(study, method=method)
    cli("evaluate", "--run", "pairs-1", "--run", "pairs-2", "--out", "both")
    for name in ("precision-by-rank", "string-by-rank", "degrees"):
        table = pd.read_csv(tmp_path / f"both/{name}.tsv", sep="\t")
        assert set(table["run"]) == {"pairs-1 (jaccard)", "pairs-2 (weighted)"}
        assert "pairs-2 (weighted)" in (tmp_path / f"both/{name}.svg").read_text()
    assert pd.read_csv(tmp_path / "both/string-by-rank.tsv", sep="\t")["chance"][0] == 1400 / 6


def test_the_checks_of_the_modules_paper(study, tmp_path):
    write_input_files(simulate_study(organisms=40, operons=6), tmp_path)
    pm.load_genes(study, tmp_path / "genes")
    pm.load_families(study, tmp_path / "families.tsv")
    pm.load_traits(study, tmp_path / "traits.tsv")
    study.db.write("MATCH (o:Organism) SET o.genus = left(o.id, 5) + toInteger(right(o.id, 1)) / 2")
    modules = pm.modules(study, "motile", pm.Options(test="paper", p_value=1e-4))
    tables = pm.evaluate(study, out=tmp_path / "checks")
    assert len(list((tmp_path / "checks").iterdir())) == 9
    best = tables["resampling"].iloc[0]
    assert set(best["genes"].split(", ")) <= set(MODULE) and best["overlaps"] > 0.5
    grid = tables["alpha-beta"].set_index(["alpha", "beta"])["modules"]
    assert grid[0].max() == grid.max() > grid[1].max()
    for alpha, beta in product((1, 8), grid[1].index[[0, 3]]):
        options = pm.Options(test="paper", alpha=alpha, beta=beta)
        assert grid[alpha, beta] == len(pm.modules(study, "motile", options, top=0))
    query = {family for ids in modules["families"] for family in ids.split(",")}
    carrier = pm.query(study, "module-carriers", {"run": modules.attrs["run"]})["organism"][0]
    added = {
        f for ids in pm.extend(study, carrier, families=query)["added"] for f in ids.split(",")
    }
    assert set() < added - {""} <= set(tables["dense"]["family"])
    pm.modules(study, "motile", pm.Options(replicates=99, p_value=0.5))
    assert pm.evaluate(study, out=tmp_path / "tree")["resampling"]["resamples"][0] > 10
