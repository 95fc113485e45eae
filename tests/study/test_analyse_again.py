"""What a repeated `analyse` adds, keeps and refuses when it is not told to replace."""

import logging
import threading
from contextlib import contextmanager, suppress

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.api.analyse import command
from phylomotif.cypher import catalogue, loads, reads
from phylomotif.study import loading
from tests.conftest import empty
from tests.loaders.written import save
from tests.study.analyse_inputs import ORGANISMS, Inputs, results
from validation.sequences import fasta, mutated, proteins

FLIP = "MATCH (:Organism {id: 'iso03'})-[h:HAS_TRAIT]->(:Trait {name: 'tet'}) SET h.value = true"


@pytest.fixture
def study(managed):
    with pm.Study(managed.path) as opened:
        empty(opened)
        yield opened


@pytest.fixture
def inputs():
    inputs = Inputs.simulated()
    inputs.options["trait"] = "tet"
    return inputs


@pytest.fixture
def analyse(study, inputs, tmp_path, caplog, few_figures):
    caplog.set_level(logging.INFO, "phylomotif")

    def call(out="out", **options):
        caplog.clear()
        return inputs.analyse(tmp_path / "files", tmp_path / out, study.workspace.path, **options)

    return call


@contextmanager
def loading_only():
    """Stop a call once its files are stored, for the tests that need no results."""

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(command, "run_analyses", interrupt)
        yield


def test_new_genomes_and_labels_are_added_and_edits_are_kept(study, inputs, analyse, caplog):
    inputs.sheet.loc["iso05", "tet"] = None
    assert "23 labelled" in analyse().answers["tet"]

    study.db.write(FLIP)
    study.db.write("MATCH (:Organism {id: 'iso04'})<-[r:PRESENT_IN]-({gene: 'gyrA'}) DELETE r")
    inputs.organisms, inputs.sheet.loc["iso05", "tet"] = ORGANISMS, "no"
    result = analyse()
    assert "28 labelled" in result.answers["tet"] and reads.trait(study.db, "tet")["iso03"]
    assert "Adding the gene content for 'iso24'" in caplog.text
    assert "Adding the column 'tet' for 'iso05'" in caplog.text
    for text in (caplog.text, result.report.read_text().replace("&#39;", "'")):
        assert "edits made in Cypher to the column 'tet' for 'iso03'" in text
        assert "edits made in Cypher to the gene content for 'iso04'" in text

    assert analyse() == result and "gene content for 'iso04'" in caplog.text
    undone = analyse(replace=True)
    assert not reads.trait(study.db, "tet")["iso03"]
    assert "Cypher to the" not in undone.report.read_text()


def renumber(inputs):
    groups = inputs.groups
    groups["tetA"], groups["gpT"] = groups["gpT"], groups["tetA"]


@pytest.mark.parametrize(
    ("change", "listed"),
    [
        (renumber, "change the families' 'gene' for 'group_0', 'group_2'"),
        (lambda i: i.organisms.pop(), "remove the earlier gene content of 'iso23'"),
        (lambda i: i.optional_files.remove("metadata"), "change the metadata 'st' for 'iso00'"),
        (lambda i: i.tips.insert(9, i.tips.pop()), "change the stored tree"),
        (
            lambda i: setattr(i, "sheet", i.sheet.drop("iso00")),
            "'tet' for 'iso00' ('iso00' has yes in the study, and none in the files)",
        ),
        (
            lambda i: setattr(i, "sheet", i.sheet.replace("north", "east")),
            "change the column 'ward'",
        ),
    ],
)
def test_any_other_difference_stops_it_and_is_listed(study, inputs, analyse, change, listed):
    inputs.optional_files, inputs.options["covariates"] = {"metadata", "tree"}, ["ward"]
    with loading_only():
        analyse()
    study.db.write(FLIP)
    before = study.db.bookmark()
    change(inputs)
    with pytest.raises(pm.PhylomotifError, match="With --replace, analyse would") as refusal:
        analyse()
    assert listed in str(refusal.value) and "undo the edits made in Cypher" in str(refusal.value)
    assert study.db.bookmark() == before


def test_replace_goes_on_after_an_interrupted_load_of_other_genomes(
    study, inputs, analyse, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loading, "_write_in_transactions", interrupt)
        analyse()
    assert loads.unfinished_loads(study.db)
    inputs.organisms = ORGANISMS[4:]
    with loading_only():
        analyse(replace=True)
    assert not loads.unfinished_loads(study.db) and reads.organisms_with_profiles(study.db) == set(
        ORGANISMS[4:]
    )


def test_another_load_is_not_taken_for_an_edit(study, inputs, analyse, tmp_path):
    with loading_only():
        analyse()
    pm.load_traits(study, save(tmp_path / "t.csv", "id,tet\niso00,no\n").path, replace=True)
    with pytest.raises(pm.PhylomotifError, match="change the column 'tet' for 'iso00'"):
        analyse()


def test_a_covariate_comes_from_the_files_and_not_from_an_earlier_sheet(study, inputs, analyse):
    inputs.sheet["ST"], inputs.options["covariates"] = "old", ["ward", "ST"]
    inputs.sheet.loc[ORGANISMS[:9], "ST"] = "older"
    with loading_only():
        analyse()
    inputs.sheet = inputs.sheet.drop(columns=["ward", "ST"])
    inputs.optional_files.add("metadata")
    for replace in (False, True):
        with pytest.raises(pm.PhylomotifError, match="The covariate 'ward' is no column"):
            analyse(replace=replace)

    inputs.options["covariates"] = ["ST"]
    reused = results(analyse(replace=True))
    empty(study)
    assert reused == results(analyse("fresh"))


def test_a_covariate_that_names_two_families_is_refused_with_their_ids(inputs, analyse):
    inputs.symbols["tetR"], inputs.options["covariates"] = "sul1", ["sul1"]
    with pytest.raises(pm.PhylomotifError, match="'group_1', 'group_3'"):
        analyse()


def test_the_folder_holds_only_the_latest_results_and_the_users_files(inputs, analyse, tmp_path):
    assert "predictions.tsv" in (first := results(analyse())) and first["figures"]
    mine = [
        save(tmp_path / "out" / name, "mine").path for name in ("tables/x.tsv", "figures/x.svg")
    ]
    latest = analyse(organisms=ORGANISMS[:9])
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert "predictions.tsv" not in results(latest)
    drawn = [path.name for path in (tmp_path / "out/figures").iterdir() if path not in mine]
    assert all(name.startswith(tuple(f"{run}-" for run in latest.runs)) for name in drawn)


def test_a_warning_of_the_load_comes_every_time_and_is_in_the_report(
    inputs, analyse, caplog, tmp_path
):
    del inputs.options["trait"]
    inputs.sheet.loc["iso01", "mic"] = "twice 8"
    for _ in range(2):
        report = analyse().report.read_text()
        assert "twice 8" in caplog.text and "twice 8" in report and str(tmp_path) not in report


def test_two_calls_at_once_keep_their_own_labels(study, inputs, tmp_path):
    other = Inputs.simulated()
    other.sheet["tet"], other.options = np.where(other.present.loc["sul1"], 1, 0), inputs.options
    answers = {}

    def call(name, call_inputs):
        result = call_inputs.analyse(
            tmp_path / name, tmp_path / f"{name}-out", study.workspace.path, replace=True
        )
        routes = pd.read_csv(result.report.parent / "tables/routes.tsv", sep="\t")
        answers[name] = routes["genes"][0]

    threads = [threading.Thread(target=call, args=a) for a in (("a", inputs), ("b", other))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert answers == {"a": "tetA", "b": "sul1"}


def test_a_load_during_the_analysis_fails_it(study, analyse, tmp_path, monkeypatch):
    def load_instead(*_):
        pm.load_traits(study, save(tmp_path / "t.csv", "id,tet\niso00,no\n").path, replace=True)

    monkeypatch.setattr(command, "run_analyses", load_instead)
    with pytest.raises(pm.PhylomotifError, match="Another command loaded data"):
        analyse()


@pytest.mark.usefixtures("mmseqs")
def test_clustered_families_are_joined_and_replace_makes_them_afresh(study, tmp_path, caplog):
    planted, rng, genomes = proteins(40), np.random.default_rng(0), tmp_path / "genomes"
    sheet = save(tmp_path / "t.csv", "id,fast\n" + "".join(f"o{j},{j % 2}\n" for j in range(9)))

    def write(j, distance):
        records = {f"p{n}": mutated(sequence, distance, rng) for n, sequence in enumerate(planted)}
        return save(genomes / f"o{j}.faa", fasta(records)).path

    def load(**options):
        with loading_only():
            pm.analyse(
                genomes, sheet.path, tmp_path / "out", workspace=study.workspace.path, **options
            )
        return catalogue.clustering_settings(study.db).identity

    strays = [write(j, 0.02 if j < 4 else 0.45) for j in range(7)][4:]
    for_strays = load()
    write(7, 0.02)
    assert load() == for_strays < 70 and "clustered without them" in caplog.text
    for stray in strays:
        stray.unlink()
    with pytest.raises(pm.PhylomotifError, match="remove the earlier gene content of 'o4'"):
        load()
    assert load(replace=True) == 70 and "Cypher" not in caplog.text
    assert reads.organisms_with_profiles(study.db) == {"o0", "o1", "o2", "o3", "o7"}
    assert set(reads.families(study.db).index) == set(catalogue.representatives(study.db))
    assert len(reads.families(study.db)) == len(planted)
