"""The report, the exports and Neo4j Browser."""

from itertools import compress
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import igraph
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.api.demo import write_input_files
from phylomotif.api.demo_study import MODULE, simulate_study
from tests import awkward
from tests.conftest import HOSTILE
from validation import cog


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


def check_report(page, path):
    page.goto(path.as_uri())
    page.wait_for_function("""() => !document.querySelector("[data-picture]")
        && [...document.images].every((image) => image.naturalWidth > 0)""")
    fetched = [address for address in page.addresses if not address.startswith("blob:")]
    assert fetched == [path.as_uri()] and not page.errors


def test_the_report_can_be_searched_sorted_and_saved_from(demo, page, tmp_path):
    pm.report(demo.study, tmp_path / "r.html", figure_folder=tmp_path / "figures", notices=HOSTILE)
    check_report(page, tmp_path / "r.html")
    assert page.locator("#notices li").all_text_contents() == HOSTILE
    assert page.locator("section[id*='-']").count() == 6
    names = {path.name for path in (tmp_path / "figures").iterdir()}
    drawn = ("presence", "presence-named", "network", "genes")
    stems = ["predict-6-calibration", "modules-2-null", *(f"modules-2-system-1-{n}" for n in drawn)]
    stems += [f"explain-5-any-route-{name}" for name in drawn[:2]]
    assert names == {f"{stem}.{ending}" for stem in stems for ending in ("svg", "png")}
    assert demo.study.workspace.password not in (tmp_path / "r.html").read_text()

    pairs = page.locator("#pairs-3 .listing")
    pairs.get_by_role("button", name="score").click()
    scores = [float(text) for text in pairs.locator("td:nth-child(4)").all_text_contents()]
    assert scores == sorted(scores) and scores[0] < scores[-1]
    pairs.get_by_text("Show all").click()
    assert (
        pairs.locator("tbody tr").count()
        >= 100
        > pairs.locator("tbody tr:not(.not-significant)").count()
    )

    best = pm.results(demo.study, "triplets-4").iloc[0]
    shaded = page.locator("#triplets-4 tbody tr").first.locator(".breaks").all_text_contents()
    assert sum(map(int, shaded)) == best[["n001", "n010", "n100", "n110"]].sum() > 0
    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").first.click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")
    page.get_by_label("Search").fill("duob DUOA")
    assert page.locator("#view details", has_text="Pairs (").locator("tbody tr").count() == 1


def test_exports_agree_with_the_graph(demo, tmp_path):
    for run in ("modules-2", "pairs-3", "triplets-4"):
        pm.export(demo.study, tmp_path, run=run, top=5)
        assert read(tmp_path / f"{run}.tsv")["rank"].tolist() == [1, 2, 3, 4, 5]
        assert igraph.Graph.Read_GraphML(str(tmp_path / f"{run}.graphml")).ecount() >= 5
    assert [path.name for path in tmp_path.glob("*-loci.tsv")] == ["modules-2-loci.tsv"]
    (asked,) = pm.export(demo.study, tmp_path, run="pairs-3", formats="loci", top=60)
    listed = read(asked).groupby("rank")["family"].agg(set).tolist()
    assert listed == list(map(set, pm.results(demo.study, "pairs-3")["families"][:60]))
    loci = read(tmp_path / "modules-2-loci.tsv").query("rank == 1 and carrier and linked")
    assert set(loci["organism"]) == set(pm.query(demo.study, "module-carriers")["organism"])
    genes = simulate_study().genes
    assert all(genes[row.organism][row.position - 1] == row.family for row in loci.itertuples())
    head, data = (tmp_path / "modules-2-itol-system-1.txt").read_text().split("DATA\n")
    tips = pm.parse_newick((tmp_path / "modules-2-itol-tree.nwk").read_text()).tips
    assert sorted(line.split("\t")[0] for line in data.splitlines()) == sorted(tips)
    assert head.startswith("DATASET_BINARY\n") and all(gene in head for gene in MODULE)


def test_hostile_names_stay_text_and_a_stale_run_is_refused(study, cli, page, tmp_path):
    simulated = simulate_study(organisms=80, operons=10)
    write_input_files(simulated, tmp_path)
    pm.load_genes(study, tmp_path / "genes")
    pm.load_tree(study, tmp_path / "tree.nwk")
    pm.load_traits(study, tmp_path / "traits.tsv", traits="motile", name=HOSTILE[0])
    study.db.write(
        "UNWIND $rows AS row MATCH (f:Family {id: row[0]}) SET f.gene = row[1], f.name = row[1]",
        rows=list(zip(simulated.families["id"], HOSTILE, strict=False)),
    )
    study.db.write("MATCH (o:Organism) SET o.name = $name", name=HOSTILE[2])
    printed = cli("modules", "--trait", HOSTILE[0], "--test", "paper", "--out", "all.tsv").out
    cli("report", "--out", "r.html")
    check_report(page, tmp_path / "r.html")
    assert page.evaluate("window.ran") is None and page.locator("img[src=x]").count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").first.click()
    drawn = "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert all(name in page.text_content("body") and name in printed for name in HOSTILE)
    assert HOSTILE[2] in drawn
    cli("export", "--out", ".")
    assert "'=1+1" in read(tmp_path / "modules-1-loci.tsv")["gene"].tolist()
    assert set(HOSTILE) <= set(
        igraph.Graph.Read_GraphML(str(tmp_path / "modules-1.graphml")).vs["label"]
    )

    (tmp_path / "traits.tsv").write_text("organism\tmotile\nsim001\t1\nsim002\t0\n")
    pm.load_traits(study, tmp_path / "traits.tsv", name=HOSTILE[0], replace=True, drop_others=True)
    for command in (
        ["report", "--out", "x"],
        ["export", "--out", "y"],
        ["query", "module-missing"],
    ):
        assert "stale" in cli(*command, code=1).err


def test_empty_runs_on_profiles_alone_are_reported_and_exported(study, cli, tmp_path):
    data = awkward.profiles(30, 40)
    matrix = pd.DataFrame(data.present.astype(int), data.families, data.organisms)
    matrix.to_csv(tmp_path / "matrix.csv", index_label="family")
    traits = pd.DataFrame({"caused": matrix.loc["F005"], "odd": [0, 1] * 20})
    traits.to_csv(tmp_path / "traits.csv", index_label="organism")
    cli("load", "profiles", "matrix.csv")
    cli("load", "traits", "traits.csv")
    for analysis in (
        ("modules", "--trait", "caused"),
        ("modules", "--trait", "odd"),
        ("pairs", "--top", "0"),
        ("triplets", "--min-delta-u", "0.99"),
    ):
        cli(*analysis)
        cli("export", "--out", ".")
    cli("report", "--out", "r.html")
    text = (tmp_path / "r.html").read_text()
    assert "Nothing significant explains it" in text and text.count("Record of the run") == 4
    assert 'is <a href="#result=modules-1-system-1">F005</a>' in text
    assert read(tmp_path / "modules-1-loci.tsv").empty and read(tmp_path / "triplets-4.tsv").empty


def test_browser_opens_on_the_systems_and_its_guide_takes_a_value(demo, page):
    page.set_default_timeout(90_000)
    link = pm.browser_link(demo.study, "modules-2")
    page.goto(link)
    page.get_by_test_id("password").fill(demo.study.workspace.password)
    page.get_by_test_id("connect").click()
    page.get_by_test_id("frame").first.locator("g.node", has_text="motC").first.wait_for()
    assert page.get_by_text("System (1)").count() == 1 and not page.get_by_text(":style").count()

    page.get_by_label("family", exact=True).press_sequentially("nextC")
    page.get_by_text("family-roles").click()
    page.locator("details[open] pre").click()
    page.get_by_test_id("editor-Run").first.click()
    page.get_by_text("nextC iff isoA or isoB").first.wait_for()
    assert {urlsplit(address).hostname for address in page.addresses} <= {"localhost", None}

    # A link that is not ours waits in the editor.
    start = "JSON.parse(localStorage['neo4j.settings']).initCmd"
    assert page.evaluate(start).endswith("n.rank <= 10 RETURN p")
    page.goto(link + quote(", 'foreign' AS x"))
    assert "foreign" not in page.evaluate(start) and len(pm.query(demo.study, page.evaluate(start)))


def test_a_rank_that_does_not_exist_is_refused(demo):
    for run, rank, system in (
        ("modules-2", 2, True),
        ("explain-5", 9, False),
        ("pairs-3", None, True),
    ):
        with pytest.raises(pm.PhylomotifError, match=f"{run} stores"):
            pm.browser_link(demo.study, run, rank, system=system)
    for name in ("system-carriers", "route-missing", "module-carriers"):
        with pytest.raises(pm.PhylomotifError, match="not 99"):
            pm.query(demo.study, name, {"rank": 99})


def test_seventeen_real_genomes_give_the_flagellum_and_a_small_report(
    study, cli, shared, page, tmp_path
):
    folder = shared / "cog2020"
    cli("load", "genes", folder / "genes", "--organisms", folder / "cohorts/motility-17.txt")
    cli("load", "families", folder / "cog-20.def.tab.gz")
    cli("load", "traits", folder / "traits.tsv")
    assert len(pm.modules(study, "motile", pm.Options(test="paper"))) == 11
    assert pm.results(study)["families"][0] == ["COG1558", "COG1815"]
    organisms = cog.cohort(folder, "motility-17")
    motile = compress(organisms, cog.trait(folder, "motile", organisms))
    assert pm.query(study, "module-carriers")["organism"].tolist() == list(motile)
    pm.report(study, tmp_path / "r.html", draw=2)
    check_report(page, tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 10e6
    assert "FlgC, FlgB" in page.locator(".listing tbody tr").first.text_content()
