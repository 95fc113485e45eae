"""Runs the commands and the Python of the README and the manual.

`sh` and `python` blocks run. `console` blocks need uv, Docker, SSH or the benchmark data.
your-data.md has a test of its own.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
import typer
import yaml
from distributed import LocalCluster
from packaging.requirements import Requirement

import phylomotif as pm
from phylomotif.api.demo import write_input_files
from phylomotif.api.demo_study import simulate_study
from phylomotif.cli.main import app
from phylomotif.cypher.cookbook import recipes
from phylomotif.server import lifecycle
from phylomotif.server.distribution import VERSION, download_folder
from tests.conftest import empty, stopped_afterwards
from tests.loaders.test_go import OBO, row
from tests.loaders.written import cog_csv, eggnog, plain_gff, save
from validation import sequences

ROOT = Path(__file__).parents[2]
PAGES = {
    path.stem
    if path.parent.name in ("guides", "reference")
    else f"{path.parent.name}/{path.stem}": path
    for path in ROOT.glob("docs/*/*.md")
} | {name: ROOT / f"{name}.md" for name in ("README", "CONTRIBUTING", "docs/glossary")}
E_COLI = "GCF_000005845.2"
SIMULATED = simulate_study(organisms=70, operons=20)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page].read_text(), re.S | re.M)


def commands(text):
    lines = [shlex.split(line, comments=True) for line in text.splitlines()]
    assert all(program == "phylomotif" for program, *_ in lines)
    return [arguments for _, *arguments in lines]


def run_page(page, run):
    return [run(*arguments).out for text in blocks(page, "sh") for arguments in commands(text)]


@pytest.fixture
def own(managed, monkeypatch):
    """The managed server's study, empty: these pages also start and stop it."""
    monkeypatch.setenv("PHYLOMOTIF_WORKSPACE", str(managed.path))
    with pm.Study() as study:
        empty(study)
        yield study


@pytest.fixture
def filled(own, tmp_path):
    """A simulated study under the real names that the manual uses."""
    write_input_files(SIMULATED, tmp_path)
    carrier = SIMULATED.tree.tips[SIMULATED.motile.argmax()]
    for path in (tmp_path / name for name in ("families.tsv", "traits.tsv", "tree.nwk")):
        text = path.read_text().replace(carrier, E_COLI)
        path.write_text(text.replace("nextC", "kdsA").replace("duoA", "narG"))
    (tmp_path / f"genes/{carrier}.tsv").rename(tmp_path / f"genes/{E_COLI}.tsv")
    (tmp_path / "flagellum.txt").write_text("motA\nmotB\n")
    (tmp_path / "305-and-ecoli.txt").write_text("\n".join([E_COLI, *SIMULATED.tree.tips]))
    (tmp_path / "go-basic.obo").write_text(OBO)
    save(tmp_path / "ecocyc.gaf.gz", "".join(row(f"{carrier}_{i:04}", 6) for i in range(1, 20)))
    pm.load_genes(own, tmp_path / "genes")
    pm.load_families(own, tmp_path / "families.tsv")
    pm.load_traits(own, tmp_path / "traits.tsv")
    pm.load_tree(own, tmp_path / "tree.nwk")
    own.db.write("MATCH (o:Organism) SET o.family = o.id")
    return own


def test_every_page_with_commands_is_run():
    tested = "README cluster cookbook explain graph modules pairs predict replacements report"
    tested += " resistance traits triplets validation/pairs"
    assert {page for page in PAGES if blocks(page, "sh")} == {
        *tested.split(),
        "sequences",
        "motility",
        "workspace",
        "your-data",
    }
    assert {page for page in PAGES if blocks(page, "python")} == {"python"}
    for path in PAGES.values():
        assert all(re.findall(r"^```(.*)", path.read_text(), re.M)[::2]), "name each block's kind"


def test_the_pages_of_the_analyses(filled, run_cli):
    for page in ("triplets", "modules", "pairs", "traits", "explain", "predict", "replacements"):
        before = len(pm.list_runs(filled))
        run_page(page, run_cli)
        assert pm.list_runs(filled)["id"][before].startswith(page.replace("traits", "modules"))
    assert "runs" in run_page("validation/pairs", run_cli)[0]


def test_the_pages_on_results_and_workspaces(filled, run_cli, tmp_path):
    pm.modules(filled, "motile", pm.Options(test="paper"))
    pm.modules(filled, "motile")
    pm.pairs(filled)
    with stopped_afterwards(tmp_path / "restored"):
        for page in ("cookbook", "report", "graph", "workspace"):
            run_page(page, run_cli)
        for query in ("overview", "systems", "module-missing", "pairs"):
            assert (
                run_cli("--workspace", "restored", "query", query).out
                == run_cli("query", query).out
            )
    assert (tmp_path / "exported/pairs-3.graphml").exists()


def test_the_cluster_page(filled, run_cli, tmp_path, monkeypatch):
    job, dask = blocks("cluster", "sh")
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=1, protocol="tcp", **options) as cluster:
        (arguments,) = commands(dask.replace("tcp://127.0.0.1:8786", cluster.scheduler_address))
        assert "kdsA iff" in run_cli(*arguments).out
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with stopped_afterwards(tmp_path / "study"):
        subprocess.run(["bash", "-c", job], cwd=tmp_path, check=True)
    assert (tmp_path / "job.backup").exists() and "SIM0001" in (
        tmp_path / "report.html"
    ).read_text()


def test_the_readme(run_cli, tmp_path):
    for organism, families in SIMULATED.genes.items():
        genes = {f"{organism}_{i:03}": int(family[3:]) for i, family in enumerate(families)}
        save(tmp_path / f"genomes/{organism}.gff", plain_gff(genes))
        save(tmp_path / f"genomes/{organism}.emapper.annotations", eggnog(genes))
    sheet = pd.DataFrame({"organism": SIMULATED.tree.tips, "motile": SIMULATED.motile})
    sheet.to_excel(tmp_path / "traits.xlsx", index=False)
    with stopped_afterwards(tmp_path / "results/phylomotif-data") as workspace:
        (printed,) = run_page("README", run_cli)
        assert "motile goes with COG0001" in printed and not lifecycle.running_server(workspace)
    assert "COG0001" in (tmp_path / "results/tables/modules.tsv").read_text()


def test_the_tutorial_on_resistance(own, run_cli, tmp_path):
    with chdir(tmp_path):
        runpy.run_path(ROOT / "examples/resistance.py")
    (analyse,), (carriers, held, _) = map(commands, blocks("resistance", "sh"))
    here = "--workspace", own.workspace.path  # This spares starting another server.
    printed = run_cli(*here, *analyse).out
    assert blocks("resistance", "text")[0].strip() in printed
    assert "goes with blaTEM-1, or blaCTX-M-15." in printed
    assert "catA1" in (tmp_path / "resistance/tables/systems.tsv").read_text()
    routes = pd.read_csv(tmp_path / "resistance/tables/routes.tsv", sep="\t", index_col="genes")
    assert routes.loc["tet(B)", "passengers"] == "catA1"
    assert re.search(r"E\d+ +False", run_cli(*here, *carriers[2:]).out)
    assert "catA1" not in run_cli(*here, *held[2:]).out.partition("Near misses")[0]


def test_the_tutorial_on_motility(shared, run_cli, tmp_path, monkeypatch, file_server):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    data, site = shared / "cog2020", tmp_path / "site"
    rows = [
        (gene, organism, family)
        for organism in pd.read_csv(ROOT / "examples/motility.csv")["organism"]
        for gene, *_, families in pd.read_csv(data / f"genes/{organism}.tsv.gz", sep="\t").values
        for family in families.split(",")
    ]
    save(site / "cog-20.cog.csv", cog_csv(rows))
    shutil.copy(data / "cog-20.org.csv", site)
    shutil.copy(data / "cog-20.def.tab.gz", site / "cog-20.def.tab")
    monkeypatch.setenv("PHYLOMOTIF_COG_MIRROR", file_server(site))
    (tmp_path / "cache").mkdir()
    for kept in (*download_folder().glob("neo4j*"), download_folder() / "compiled"):
        (tmp_path / "cache" / kept.name).symlink_to(kept)
    monkeypatch.setenv("PHYLOMOTIF_CACHE", str(tmp_path / "cache"))
    with stopped_afterwards(tmp_path / "phylomotif-data"):
        assert re.search(r"^ +1 +flagellar", "".join(run_page("motility", run_cli)), re.M)


@pytest.mark.usefixtures("own", "mmseqs")
def test_the_page_on_sequences(run_cli, tmp_path):
    bases, _ = sequences.contig(sequences.proteins(130, length=300))
    for path in ("assemblies/a.fna", "assemblies/b.fna", "new/isolate.fna"):
        save(tmp_path / path, sequences.fasta({"c1": bases}))
    assert "1 added" in run_page("sequences", run_cli)[-1]
    assert (tmp_path / "families.faa").read_text().count(">fam_") >= 125


def test_the_python_page(demo, capsys):
    runs = set(pm.list_runs(demo.study)["id"])
    with chdir(demo.path.parent):
        for text in blocks("python", "python"):
            exec(text, {})
    for run in set(pm.list_runs(demo.study)["id"]) - runs:
        pm.delete_run(demo.study, run)
    printed = capsys.readouterr().out
    assert "motA" in printed and "F0" in printed
    text = PAGES["python"].read_text()
    assert all(getattr(pm, name) and name in text for name in pm.__all__)


def test_the_cookbook_page_lists_every_recipe():
    assert set(re.findall(r"^\| `(.*?)`", PAGES["cookbook"].read_text(), re.M)) == set(recipes())


def test_links_and_benchmarks_exist():
    for path in PAGES.values():
        text = path.read_text()
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", text):
            target = path.parent / name if name else path
            assert target.exists(), f"{path}: {name}"
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            assert anchor in slugs, f"{path}: {name}#{anchor}"
        for folder, name in re.findall(r"-m (benchmarks|validation)\.(\w+)", text):
            assert (ROOT / f"{folder}/{name}.py").exists()


def test_the_files_and_names_that_the_guide_for_contributors_mentions_exist():
    text = PAGES["CONTRIBUTING"].read_text()
    paths = [path for path in re.findall(r"`([\w/]+(?:\.py|/))`", text) if "NAME" not in path]
    assert len(paths) > 30
    for path in paths:
        assert (ROOT / "phylomotif" / path).exists() or (ROOT / path).exists(), path
    for name, path in re.findall(r"`(\w+)` in `([a-z_/]+\.py)`", text):
        assert re.search(rf"\b{name}\b", (ROOT / "phylomotif" / path).read_text()), (name, path)


def test_help_shows_an_example_for_each_command_without_heavy_imports():
    pending = [typer.main.get_command(app)]
    for command in pending:
        assert "Example: phylomotif" in command.help, command.name
        pending += getattr(command, "commands", {}).values()
    probe = "import sys, phylomotif.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert {"numpy", "pandas", "neo4j"}.isdisjoint(loaded)


def test_the_compose_file_is_private_and_pinned():
    neo4j = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]["neo4j"]
    assert all(port.startswith("127.0.0.1:") for port in neo4j["ports"])
    assert "${NEO4J_PASSWORD:?" in neo4j["environment"]["STUDY_PASSWORD"]
    assert neo4j["image"] == f"neo4j:{VERSION}-community"


def test_the_compose_file_hands_over_any_password_whole(tmp_path):
    neo4j = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]["neo4j"]
    assert "NEO4J_AUTH" not in neo4j["environment"]
    (tmp_path / "su-exec").write_text('#!/bin/bash\nprintf %s "${@: -1}"; exit 1\n')
    (tmp_path / "su-exec").chmod(0o755)
    script, password = neo4j["entrypoint"][-1].replace("$$", "$"), "a/b $c \"d' e/true"
    variables = {"PATH": f"{tmp_path}:/usr/bin:/bin", "STUDY_PASSWORD": password}
    done = subprocess.run(["bash", "-c", script], env=variables, capture_output=True, check=False)
    assert done.stdout.decode() == password


@pytest.mark.parametrize(("machine", "allowed"), [("x86_64", False), ("arm64", True)])
def test_an_intel_mac_gets_a_numba_that_is_built_for_it(machine, allowed):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    mac = {"sys_platform": "darwin", "platform_machine": machine}
    numba = [Requirement(line) for line in listed if line.startswith("numba")]
    (chosen,) = [need for need in numba if not need.marker or need.marker.evaluate(mac)]
    assert "0.62.1" in chosen.specifier and ("0.63.0" in chosen.specifier) == allowed
