"""From files to a report in one command, and that report in Chromium."""

import re
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.api.demo_study import simulate_study
from phylomotif.api.pairs import run as pairs_run
from phylomotif.data.newick import to_newick
from phylomotif.outputs import report_data
from phylomotif.registry import ANALYSES, AnalyseStep
from tests.conftest import HOSTILE, empty

SIMULATED = simulate_study(organisms=120, operons=25)
TIPS = list(SIMULATED.tree.tips)
NAMES = dict(zip(TIPS, (f"Genus_species{j} {HOSTILE[3]}" for j in range(120)), strict=True))
TRAIT = f"motile {HOSTILE[0]}"


def write_files(folder):
    """`twin` has the profile of isoA, and `rotor` nearly that of the trait."""
    ids = dict(zip(SIMULATED.families["gene"], SIMULATED.families["id"], strict=True))
    matrix = pd.DataFrame(
        {o: dict.fromkeys(families, 1) for o, families in SIMULATED.genes.items()}
    )
    matrix = matrix.fillna(0).astype(int)
    rotor = SIMULATED.motile & (np.arange(120) % 17 > 0)
    more = {"twin": matrix.loc[ids["isoA"]], "rotor": rotor * 1, "rotor2": rotor * 1}
    matrix.to_csv(folder / "matrix.csv", index_label="family")
    pd.DataFrame(more, TIPS).T.to_csv(folder / "more.csv", index_label="family")
    described = [
        ("rotor", "fliF", f"Rotor ring {HOSTILE[2]}"),
        ("rotor2", HOSTILE[3], "Rotor cap"),
        (ids["duoA"], "duoA", "Sensor of fliF, for chemotaxis"),
    ]
    table = pd.DataFrame(described, columns=["id", "gene", "name"])
    pd.concat([table, SIMULATED.families]).drop_duplicates("id").to_csv(
        folder / "about.csv", index=False
    )
    sheet = {"name": NAMES.values(), TRAIT: SIMULATED.motile, "resistant": SIMULATED.resistant}
    pd.DataFrame(sheet, TIPS).to_csv(folder / "traits.csv", index_label="organism")
    (folder / "tree.nwk").write_text(to_newick(SIMULATED.tree))
    return rotor


@pytest.fixture(scope="module")
def analysed(managed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("analyse")
    rotor = write_files(folder)

    def analyse(**options):
        files = {"tree": "tree.nwk", "families": "about.csv", "metadata": "traits.csv"}
        return pm.analyse(
            [folder / "matrix.csv", folder / "more.csv"],
            folder / "traits.csv",
            folder / "out",
            workspace=managed.path,
            **{name: folder / file for name, file in files.items()},
            **options,
        )

    with pm.Study(managed.path) as study:
        empty(study)
        yield SimpleNamespace(
            folder=folder, study=study, again=analyse, first=analyse(), rotor=rotor
        )


@pytest.fixture
def report(analysed, page):
    page.goto(analysed.first.report.as_uri())
    page.locator("figure:visible").first.wait_for()
    yield page
    assert not page.errors and page.evaluate("window.ran") is None
    assert page.locator("img[src=x]").count() == 0
    assert {address.partition(":")[0] for address in page.addresses} <= {"file", "blob"}


def listing(page, title):
    return page.locator("main:visible details", has=page.locator("summary", has_text=title))


def test_it_runs_what_suits_and_leaves_tables_and_vector_figures(analysed):
    kinds = [run.rpartition("-")[0] for run in analysed.first.runs]
    assert kinds == [
        *np.repeat(["explain", "modules", "predict"], 2),
        "pairs",
        "replacements",
        "triplets",
    ]
    assert "resA" in analysed.first.answers["resistant"].partition(".")[0]
    routes = pd.read_csv(analysed.folder / "out/tables/routes.tsv", sep="\t")
    assert routes.query("trait == @TRAIT")["families"].tolist()[:1] == ["rotor"]
    alone = pm.modules(analysed.study, [TRAIT, "resistant"], out=analysed.folder / "modules.tsv")
    assert (analysed.folder / "modules.tsv").read_text() == (
        analysed.folder / "out/tables/modules.tsv"
    ).read_text()
    for run in alone.attrs["runs"].values():
        pm.delete_run(analysed.study, run)

    figures = {path.stem: path.read_text() for path in analysed.folder.glob("out/figures/*.svg")}
    assert "systems-by-trait" in figures and not any("<image" in svg for svg in figures.values())
    tall = ElementTree.fromstring(figures["modules-3-system-1-presence-named"])
    texts = {text.strip() for text in tall.itertext()}
    assert {name.replace("_", " ") for name in NAMES.values()} <= texts
    gains = pm.systems(analysed.study, "modules-3")["gains"][0]
    assert {f"gains ({gains})", "has the trait", HOSTILE[3]} <= texts
    assert any(
        re.fullmatch(r"[\d.,]+ (branch-length units|gene gains and losses)", t) for t in texts
    )


def test_the_terminal_describes_systems_and_joins_identical_profiles(analysed, run_cli):
    printed = run_cli(
        "--workspace", analysed.first.workspace, "modules", "--trait", TRAIT, "--top", 0
    ).out
    pm.delete_run(analysed.study, pm.list_runs(analysed.study)["id"].iloc[-1])
    assert f"fliF = {HOSTILE[3]}" in printed and re.search("≤0.001 +Rotor ring", printed)


def test_the_report_opens_with_the_answers_and_ends_with_the_methods(report):
    first = report.locator("#answers article").first.inner_text()
    assert first.startswith(TRAIT) and "goes with fliF" in first and "p ≤ 0.001" in first
    assert report.locator(".heat thead th").all_inner_texts() == [TRAIT, "resistant"]
    methods = report.locator("#methods").inner_text()
    assert "999 traits simulated" in methods and "the tree “tree.nwk”" in methods
    assert "Westfall PH" in methods and "Steinegger" not in methods
    row = listing(report, "Modules (").first.locator("tbody tr").first.text_content()
    assert "fliF" in row and HOSTILE[3] in row  # Their profiles are identical.
    report.locator(".heat a").first.click()
    report.locator("#view h1", has_text="system 1").wait_for()


def test_a_search_leads_to_a_system_and_to_the_organisms_that_lack_it(report, analysed):
    report.get_by_label("Search").fill("FLIF")
    family_cells = listing(report, "Families (").locator("tbody td:first-child")
    assert family_cells.all_inner_texts() == ["fliF", "duoA"]
    assert "duoA" not in listing(report, "Pairs (").locator(".sought").all_inner_texts()
    listing(report, "Systems of").locator("a[href*=result]").click()

    lacking = listing(report, "Positives that lack it")
    lacking.wait_for()
    names = set(pm.query(analysed.study, "system-missing", {"run": "modules-3"})["name"])
    shown = lacking.locator("tbody td:first-child").all_inner_texts()
    assert set(shown) == {name.replace("_", " ") for name in names} and names

    grid, ticks = report.locator(".map .draglayer .x2y rect").first, report.locator(".map g.ytick")
    grid.hover(force=True)
    assert HOSTILE[3] in report.locator(".hovertext").text_content()
    assert ticks.count() < 60
    box = grid.bounding_box()
    report.mouse.move(box["x"] + 20, box["y"] + 1)
    report.mouse.down()
    report.mouse.move(box["x"] + 20, box["y"] + box["height"] / 6, steps=3)
    report.mouse.up()
    report.wait_for_function("() => document.querySelector('.map').layout.yaxis.tickvals[1] == 1")
    assert 15 < ticks.count() < 25 and ticks.first.text_content().endswith(HOSTILE[3])

    report.go_back()
    report.locator("#view h1", has_text="Search: FLIF").wait_for()
    assert report.get_by_label("Search").input_value() == "FLIF"
    report.get_by_label("Search").fill("mota")  # It is in "chemotaxis" too.
    assert family_cells.all_inner_texts() == ["motA"]
    report.get_by_label("Search").fill(HOSTILE[0] + "(")
    assert report.locator("#view h1").inner_text() == f"Search: {HOSTILE[0]}("


def test_a_merged_family_has_its_triplets_and_its_carriers(report):
    report.get_by_label("Search").fill("twin")
    listing(report, "Families (").get_by_text("twin").click()
    report.locator(".map .main-svg").first.wait_for()
    rules = listing(report, "Triplets (").locator("tbody tr").first
    assert "nextC iff isoA or isoB" in rules.inner_text() and "isoA, twin" in rules.inner_text()
    iso_a = SIMULATED.families.query("gene == 'isoA'")["id"].item()
    carriers = sum(iso_a in families for families in SIMULATED.genes.values())
    assert listing(report, f"Carriers ({carriers})").count() == 1


def test_tables_are_printed_whole(report):
    rows = report.locator("#predict-5 .listing tbody tr")
    assert rows.count() == 10
    report.evaluate("""addEventListener("beforeprint", () => {
        const rows = [...document.querySelectorAll("#predict-5 .listing tbody tr")];
        window.printed = rows.filter((row) => row.checkVisibility()).length;
    })""")
    assert report.pdf().startswith(b"%PDF") and report.evaluate("window.printed") == 120
    assert rows.count() == 10


def test_a_large_study_keeps_only_the_profiles_of_its_results(
    analysed, page, tmp_path, monkeypatch
):
    monkeypatch.setattr(report_data, "MAX_MATRIX_CELLS", 100)
    pm.report(analysed.study, tmp_path / "r.html", run="explain-1", draw=0)
    for family, text in (("rotor", f"Carriers ({analysed.rotor.sum()})"), ("twin", "too large")):
        page.goto(f"{(tmp_path / 'r.html').as_uri()}#family={family}")
        page.get_by_text(text).wait_for()


def test_a_repeat_does_only_what_is_missing_or_has_changed(analysed, monkeypatch):
    written = analysed.first.report.stat().st_mtime_ns
    assert (
        analysed.again() == analysed.first and analysed.first.report.stat().st_mtime_ns == written
    )

    def interrupted(*_):
        raise KeyboardInterrupt

    pm.delete_run(analysed.study, "predict-6")
    (analysed.folder / "out/tables/pairs.tsv").unlink()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pairs_run, "run_for_analyse", interrupted)
        analysed.again()
    before = set(pm.list_runs(analysed.study)["id"])
    runs = analysed.again().runs
    assert [run.partition("-")[0] for run in runs if run not in before] == ["pairs"]
    assert runs[:4] == analysed.first.runs[:4] and "predict-5" not in runs

    sheet = pd.read_csv(analysed.folder / "traits.csv")
    sheet[1:].to_csv(analysed.folder / "traits.csv", index=False)
    with pytest.raises(pm.PhylomotifError, match="--replace"):
        analysed.again()
    for name in ("pairs", "replacements", "triplets"):
        unsuited = replace(ANALYSES[name], analyse_step=AnalyseStep(name, min_organisms=500))
        monkeypatch.setitem(ANALYSES, name, unsuited)
    changed = analysed.again(replace=True, trait="resistant")
    assert list(changed.answers) == ["resistant"] and len(changed.runs) == 3
    assert "119 labelled" in changed.answers["resistant"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("nowhere.csv",), "nowhere.csv does not exist"),
        (("matrix.csv", "--tree", "about.csv"), "about.csv"),
        (("matrix.csv", "--trait", "smell"), "'smell'"),
        (("matrix.csv", "genome.gff"), "either genomes or matrices"),
        (("matrix.csv", "--scheme", "ko"), "--scheme is for genomes"),
        (("twice.csv",), "does not take --merge-repeats"),
        ((".",), "lies in the input"),
    ],
)
def test_faulty_input_is_refused_before_a_study_is_made(run_cli, tmp_path, arguments, message):
    write_files(tmp_path)
    (tmp_path / "genome.gff").write_text("##gff-version 3\n")
    (tmp_path / "twice.csv").write_text("family,a,b\nF1,1,0\nF1,0,1\nF2,1,1\n")
    errors = run_cli("analyse", *arguments, "--traits", "traits.csv", "--out", "out", code=1).err
    assert message in errors and not (tmp_path / "out/phylomotif-data").exists()
