"""`modules` and `sweep`, from the command line to the graph."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.modules.find import find_modules
from phylomotif.api.modules.run import modules
from phylomotif.cypher import runs
from phylomotif.cypher.store_tables import (
    store_families,
    store_family_links,
    store_traits,
    store_tree,
)
from phylomotif.data.newick import to_newick
from phylomotif.study.loading import store_profiles
from validation import poor_trees
from validation.simulators import clonal_species, covariance

PROFILES, NETWORKS, TREE = clonal_species(80, 45, np.random.default_rng(0))
RESISTANT = PROFILES.present[:3].all(axis=0)
PLASMID = ["F0000", "F0001", "F0002"]
RESULTS = """
MATCH (:Run {id: $run})-[:FOUND]->(n) WHERE $label IN labels(n)
RETURN n {.*, contains: COLLECT { MATCH (n)-[:CONTAINS]->(f) RETURN f.id ORDER BY f.id },
          carriers: COLLECT { MATCH (n)-[:CONSERVED_IN]->(o) RETURN o.id ORDER BY o.id },
          part_of: [(n)-[:PART_OF]->(s) | s.rank]} ORDER BY n.rank"""


@pytest.fixture
def strains(study):
    """Profiles and a tree, with a trait that a plasmid causes and one that marks a clade."""
    store_profiles(study, pd.DataFrame(PROFILES.present * 1, PROFILES.families, TREE.tips))
    store_tree(study.db, "core", TREE)
    store_families(study.db, pd.DataFrame({"id": PLASMID, "gene": ["tetA", "[b]R", "=rep"]}))
    traits = {"resistant": RESISTANT, "clade": covariance(TREE)[0] > 0}
    store_traits(
        study.db,
        {name: dict(zip(TREE.tips, v.tolist(), strict=True)) for name, v in traits.items()},
    )
    return study


@pytest.fixture
def linked(strains):
    """The plasmid's first two genes are linked at 950, and every other pair at 800."""
    links = pd.DataFrame(np.array(PROFILES.families)[NETWORKS.pairs], columns=["a", "b"])
    links["score"] = [950] + [800] * (len(links) - 1)
    store_family_links(strains.db, "links", links, {"min_score": 700})
    return strains


def test_the_tree_test_stores_modules_and_systems(linked, cli, tmp_path):
    done = cli("modules", "--trait", "resistant", "--replicates", 99, "--top", 3, "--out", "m.tsv")
    assert done.out.index("Systems") < done.out.index("Modules") and "tetA, [b]R" in done.out
    written = pd.read_csv(tmp_path / "m.tsv", sep="\t")
    expected = find_modules(PROFILES, RESISTANT, networks=NETWORKS, tree=TREE, replicates=99)
    assert written["families"].tolist() == expected["families"].tolist()
    assert written["statistic"].tolist() == pytest.approx(expected["statistic"].tolist(), abs=1e-5)
    carriers = sorted(np.array(TREE.tips)[RESISTANT])
    stored = linked.db.column(RESULTS, run="modules-1", label="Module")
    for node, row in zip(stored, written.head(3).to_dict("records"), strict=True):
        assert node["families"] == node["contains"] == row["families"].split(",")
        assert (len(node["carriers"]), node["part_of"]) == (
            row["positives"] + row["negatives"],
            [1],
        )
        for name in ("rank", "size", "p_value", "p_adjusted", "statistic", "gains", "diversity"):
            assert node[name] == pytest.approx(row[name])
    assert (stored[0]["contains"], stored[0]["carriers"]) == (PLASMID, carriers)
    (system,) = linked.db.column(RESULTS, run="modules-1", label="System")
    assert (system["contains"], system["name"]) == (PLASMID, "=rep, tetA, [b]R")
    assert system["modules"] == len(written) and set(carriers) <= set(system["carriers"])
    run = runs.find(linked.db, None)
    assert (run.found, run.stored, run.seed) == (len(written), 3, 0)
    assert (len(run.facts["null_maxima"]), run.facts["narrowed"]) == (99, [])


def test_profiles_alone_give_single_families_and_an_empty_result_says_why(strains, cli, tmp_path):
    table = modules(strains, "resistant", tree="inferred")
    assert sorted(table["families"]) == PLASMID and len(table.attrs["systems"]) == 1
    done = cli("modules", "--trait", "clade", "--replicates", 99, "--out", "none.tsv")
    assert "not significant" in done.out and "changed only once" in done.err
    assert list(pd.read_csv(tmp_path / "none.tsv", sep="\t")) == list(table)
    assert runs.find(strains.db, None).found == 0
    assert "no network" in cli("modules", "--trait", "clade", "--test", "paper", code=1).err


def test_absence_near_misses_and_the_whole_ranking(strains, cli, tmp_path):
    store_traits(
        strains.db, {"sensitive": dict(zip(TREE.tips, (~RESISTANT).tolist(), strict=True))}
    )
    command = ("modules", "--trait", "sensitive", "--replicates", 99)
    done = cli(*command, "--out", "m.tsv", "--ranking", "all.tsv")
    passed, ranking = (pd.read_csv(tmp_path / name, sep="\t") for name in ("m.tsv", "all.tsv"))
    assert sorted(passed["families"]) == PLASMID and "not significant" in done.out
    assert passed[["trait", "direction"]].drop_duplicates().values.tolist() == [
        ["sensitive", "absent"]
    ]
    assert (passed["effect_low"] < passed["effect_high"]).all() and passed["effect_high"].max() < 0
    assert ranking[:3].equals(passed.drop(columns=["system", "survives_gene_count"]))
    assert len(ranking) == (PROFILES.carrier_counts >= 3).sum()
    assert "absent" in cli("query", "systems").out
    assert "when absent: tetA" in cli("query", "family", "--param", "family=tetA").out
    cli("report", "--out", "r.html", "--draw", 1)
    assert "is the absence of" in (tmp_path / "r.html").read_text()
    assert f'"name":"{ranking["genes"][3]}' in (tmp_path / "r.html").read_text()
    assert "≤0.01" in done.out
    assert "No modules" in cli(*command, "--direction", "present").out
    assert "two files" in cli(*command, "--out", "m.tsv", "--ranking", "m.tsv", code=1).err
    assert "--p-value is 2" in cli(*command, "--p-value", 2, code=1).err


def test_lineages_serve_as_a_tree_and_a_wrong_tree_is_set_aside(study, cli, tmp_path):
    profiles, _, tree = clonal_species(60, 600, np.random.default_rng(0))
    store_profiles(study, pd.DataFrame(profiles.present * 1, profiles.families, tree.tips))
    store_traits(study.db, {"t": dict(zip(tree.tips, profiles.present[0].tolist(), strict=True))})
    types = ["ST131" if own else "73" for own in covariance(tree)[0] > 0]
    sheet = pd.DataFrame({"organism": tree.tips, "MLST": ["Novel", "-", *types[2:]]})
    sheet.to_csv(tmp_path / "types.csv", index=False)
    cli("load", "organisms", "types.csv")
    assert set(study.db.column("MATCH (o:Organism) RETURN o.st")) == {"131", "73", None}
    command = ("modules", "--trait", "t", "--replicates", 19)
    said = cli(*command).err
    assert "lineages as a tree" in said and "the 2 organisms that the tree lacks" in said
    assert "inferred from gene content" in cli(*command, "--tree", "inferred").err
    study.db.write("MATCH (o:Organism {id: 'strain0'}) SET o.st = '73'")
    assert "stale" in cli("export", "--run", "modules-1", "--out", "files", code=1).err

    wrong = poor_trees.degrade_tree(tree, "shuffled", np.random.default_rng(0))
    (tmp_path / "wrong.nwk").write_text(to_newick(wrong))
    cli("load", "tree", "wrong.nwk")
    for analysis in (command, ("pairs", "--top", 5)):
        assert "was set aside" in cli(*analysis).err
        assert runs.find(study.db, None).facts["tree_set_aside"]
    cli("report", "--out", "r.html", "--draw", 0)
    assert (tmp_path / "r.html").read_text().count("loaded with --trusted") == 1
    assert "--replace" in cli("load", "tree", "wrong.nwk", "--trusted", code=1).err
    cli("load", "tree", "wrong.nwk", "--trusted", "--replace")
    assert "set aside" not in cli(*command).err


def test_the_papers_test_and_its_narrowed_neighbourhoods(linked, cli):
    paper = ("modules", "--trait", "resistant", "--test", "paper")
    cli(*paper, "--alpha", RESISTANT.sum(), "--beta", 0)
    best = linked.db.column(RESULTS, run="modules-1", label="Module")[0]
    assert (best["families"], best["negatives"], best["part_of"]) == (PLASMID, 0, [])
    assert "F0000" in cli(*paper, "--budget", 1).err
    assert "F0000" in runs.find(linked.db, None).facts["narrowed"]
    assert "no edges" in cli(*paper, "--min-score", 999).err


def test_sweep_chooses_the_first_threshold_with_the_known_families(linked, cli, tmp_path):
    (tmp_path / "known.txt").write_text("teta\nF0001\n\nF0002\n")
    sweep = ("sweep", "--trait", "resistant", "--known", "known.txt", "--replicates", 19)
    done = cli(*sweep, "--out", "sweep.tsv")
    assert "Use --min-score 800." in done.out and done.err.count("Organisms used: 80") == 1
    table = pd.read_csv(tmp_path / "sweep.tsv", sep="\t", index_col="min_score")
    assert table["known"].to_dict() == {999: 0, 950: 2, 900: 2, 850: 2, 800: 3, 750: 3, 700: 3}
    assert table["largest_change"].idxmax() == 950
    assert len(runs.find(linked.db, None, "sweep").facts["thresholds"]) == 7
    (tmp_path / "known.txt").write_text("fliC\n")
    assert "'fliC'" in cli(*sweep, code=1).err
