"""Any trait, `explain` and `predict`, on a real Neo4j."""

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.cypher import reads
from phylomotif.study.loading import store_profiles
from phylomotif.study.selection import Selection
from phylomotif.study.traits import select_traits
from phylomotif.values import Measurement
from tests.analysis.strains import blurred, strains
from tests.loaders.written import save

QUICK = ("--replicates", 199)


@pytest.fixture
def loaded(study, cli, tmp_path):
    profiles, _, genes = strains()
    few = profiles.take_rows(np.arange(80))
    store_profiles(study, pd.DataFrame(few.present * 1, few.families, few.organisms))
    resistant = blurred(genes["a"] | genes["c"] & ~genes["d"])
    sheet = {
        "resistant": pd.Series(resistant * 1, dtype="Int64").mask(np.arange(400) >= 360),
        "mic": np.where(genes["a"], ">16", np.where(genes["d"], "4", "<=2")),
        "shape": np.where(genes["a"], "spiral", np.where(genes["c"], "rod", "coccus")),
        "flat": 1,
    }
    pd.DataFrame(sheet).assign(organism=profiles.organisms).to_csv(tmp_path / "t.csv", index=False)
    cli("load", "traits", "t.csv")
    return study


def test_values_are_kept_as_measured_and_converted_only_without_loss(cli, study, tmp_path):
    save(tmp_path / "t.csv", "id,mic,host\na,<=0.5,pig\nb,8/4,pig\nc,>32,cow\nd,,pig\n")
    said = cli("load", "traits", "t.csv").out
    assert "3 from <=0.5 to >32" in said and "pig 3, cow 1" in said
    stored = "MATCH (o)-[h:HAS_TRAIT]->(t {name: 'mic'}) "
    stored += "RETURN t.kind, h.value, h.censored ORDER BY o.id"
    assert pm.query(study, stored).to_numpy().tolist() == [
        ["numeric", 0.5, "<="],
        ["numeric", 8, None],
        ["numeric", 32, ">"],
    ]
    assert ": 0 added, 7 unchanged" in cli("load", "traits", "t.csv").out
    save(tmp_path / "u.csv", "id,mic\na,1\nb,16\n")
    assert "--replace" in cli("load", "traits", "u.csv", "--threshold", 4, code=1).err
    assert reads.trait(study.db, "mic")["c"] == Measurement(32, ">")
    for _ in range(2):
        cli("load", "traits", "t.csv", "--threshold", 4)
        assert "stay yes or no" in cli("load", "traits", "t.csv").err
        assert reads.trait(study.db, "mic") == {"a": False, "b": True, "c": True}
    cli("load", "traits", "t.csv", "--replace")
    assert reads.trait_kinds(study.db) == {"host": "class", "mic": "numeric"}
    for edit in ("h.value = 'high'", "h.value = 2, h.censored = 'about'", "h.value = 0.0 / 0.0"):
        study.db.write(f"MATCH ({{id: 'a'}})-[h:HAS_TRAIT]->({{name: 'mic'}}) SET {edit}")
        with pytest.raises(pm.PhylomotifError, match="must have a finite number"):
            reads.trait(study.db, "mic")


def test_all_traits_in_one_command(loaded, cli, tmp_path):
    done = cli(
        "modules", "--all-traits", "--out", "m.tsv", "--by-trait", "b.tsv", "--ranking", "r.tsv"
    )
    assert "flat: Left out. The trait 'flat' is true in all" in done.err
    names = ["mic", "resistant", "shape=coccus", "shape=rod", "shape=spiral"]
    assert sorted(pm.list_runs(loaded)["trait"]) == names
    table, shared, ranking = (pd.read_csv(tmp_path / f"{n}.tsv", sep="\t") for n in "mbr")
    assert (table["p_across_traits"] <= 0.05).all() and len(ranking) > 5 * 70
    assert set(ranking["class"].dropna()) == {"coccus", "rod", "spiral"}
    row = shared.set_index("families").loc["a"]
    assert row["mic"] > 0 > row["shape=coccus"] and row["shape=spiral"] > 0
    alone = pm.modules(loaded, "mic")
    assert alone["p_adjusted"][0] == table.query("trait == 'mic'")["p_adjusted"].iloc[0]
    lacking = strains()[2]["a"].sum() - alone["positives"][0]
    assert len(pm.query(loaded, "module-missing")) == lacking
    assert pm.query(loaded, "systems", {"trait": "shape"})["class"].nunique() == 3
    cli("export", "--out", "files")
    cli("report", "--run", alone.attrs["run"], "--draw", 1, "--out", "r.html")
    assert "positives are those from &gt;16 up" in (tmp_path / "r.html").read_text()
    for arguments, message in {
        (): "either --all-traits, or --trait",
        ("--trait", "shape=cube"): "names no class",
        ("--trait", "mic", "--test", "paper"): "no network",
        ("--all-traits", "--replicates", 99): "Raise --replicates",
        ("--trait", "mic", "--covariate", "nothing"): "is no trait, no column",
    }.items():
        assert message in cli("modules", *arguments, code=1).err


def test_a_covariate_may_be_a_trait_a_column_a_family_or_the_gene_count(loaded):
    def families(*covariates):
        table = pm.modules(loaded, "mic", pm.Options(replicates=99), covariates=covariates)
        return set(table["families"]) & {"a", "d"}

    loaded.db.write("MATCH (o:Organism) SET o.site = toString(EXISTS { (o)<--({id: 'd'}) })")
    assert families() == families("gene-count") == {"a", "d"}
    assert families("shape") == families("a") == {"d"} and families("Site") == {"a"}
    families("resistant")
    record = pm.show_run(loaded).set_index("name")["value"]
    assert (record["organisms"], record["covariates"]) == (360, ["resistant"])
    assert len(pm.query(loaded, "module-missing").columns)
    loaded.db.write("MATCH ({id: 's000'})-[h]->({name: 'resistant'}) SET h.value = NOT h.value")
    with pytest.raises(pm.PhylomotifError, match="stale"):
        pm.query(loaded, "module-missing")


def test_only_the_cohort_decides_the_traits_the_classes_and_the_kind_of_a_covariate(
    cli, study, tmp_path
):
    organisms = [f"o{i:02}" for i in range(20)]
    store_profiles(study, pd.DataFrame(1, ["a"], organisms))
    sheet = {
        "organism": organisms,
        "habitat": ["soil"] * 3 + ["gut"] * 5 + ["soil"] * 12,
        "motile": [None] * 8 + ["yes", "no"] * 6,
        "round": [1, 2] * 4 + [3] * 12,
    }
    pd.DataFrame(sheet).to_csv(tmp_path / "t.csv", index=False)
    cli("load", "traits", "t.csv")

    def chosen(covariate, cohort=None):
        base = Selection(organisms=cohort, covariates=[covariate])
        return [(s.trait, s.of_class) for s in select_traits(study.db, base, None, all_traits=True)]

    assert chosen("round", organisms[:8]) == [("habitat", "soil")]
    assert chosen("round:class") == [("habitat", "gut"), ("motile", None)]
    with pytest.raises(pm.PhylomotifError, match=r"'round:class' if .* 'round:number' if"):
        chosen("round")


def test_routes_are_nodes(loaded, cli, tmp_path):
    done = cli("explain", "--trait", "resistant", *QUICK, "--out", "r.tsv", "--misfits", "m.tsv")
    table, misfits = (pd.read_csv(tmp_path / f"{n}.tsv", sep="\t") for n in "rm")
    assert sorted(table["families"]) == ["a", "c,!d"] and "c and no d" in done.out
    members = "MATCH (:Route)-[c:CONTAINS]->(f) RETURN f.id, c.absent ORDER BY f.id"
    assert pm.query(loaded, members).to_numpy().tolist() == [
        ["a", False],
        ["c", False],
        ["d", True],
    ]
    explained = "MATCH (r:Route) RETURN COUNT { (r)-[:EXPLAINS]->() } ORDER BY r.rank"
    assert loaded.db.column(explained) == table["positives"].tolist()
    unexplained = misfits.query("misfit == 'unexplained'")["organism"].tolist()
    assert pm.query(loaded, "unexplained")["organism"].tolist() == unexplained != []
    assert (~pm.query(loaded, "route-carriers")["has_trait"]).sum() == table["negatives"][0]
    assert pm.query(loaded, "routes")["genes"].tolist() == table["genes"].tolist()
    cli("export", "--out", "files")
    cli("report", "--out", "r.html")
    assert all(text in (tmp_path / "r.html").read_text() for text in ("c and no d", *unexplained))
    assert pm.explain(loaded, "shape=spiral", pm.Options(replicates=99))["families"].tolist() == [
        "a"
    ]


def test_predictions_are_stored_apart_from_labels(loaded, cli, tmp_path):
    labels = reads.trait(loaded.db, "resistant")
    done = cli("predict", "--trait", "resistant", "--out", "p.tsv")
    assert "The genes do better" in done.out and "Organisms with no label" in done.out
    table = pd.read_csv(tmp_path / "p.tsv", sep="\t", index_col="organism")
    assert table["observed"].dropna().astype(bool).to_dict() == labels and len(table) == 400
    stored = pm.results(loaded).set_index("organism")
    assert stored["prediction"].to_dict() == table["prediction"].to_dict()
    assert pm.query(loaded, "predictions")["observed"].isna().all()
    assert reads.trait(loaded.db, "resistant") == labels
    again = pm.predict(loaded, ["resistant", "flat", "shape", "mic"], top=5)
    assert again["prediction"][:400].tolist() == table["prediction"].tolist()
    assert list(again.attrs["runs"]) == ["resistant", "shape", "mic"]
    cli("export", "--out", "files")
    cli("report", "--out", "r.html")
    assert "Copying the nearest relative" in (tmp_path / "r.html").read_text()
    pm.delete_run(loaded, "predict-1")
    assert loaded.db.column("RETURN COUNT { ()-[:PREDICTED]->() }") == [15]
    assert "Choose from 'domain'" in cli("predict", "--trait", "mic", "--hold-out", "x", code=1).err
