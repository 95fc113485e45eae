"""Whatever came before, `analyse --replace` gives what a fresh folder gives."""

import copy
import os
import shutil

import numpy as np
import pytest

import phylomotif as pm
from tests.conftest import empty
from tests.study.analyse_inputs import GENES, ORGANISMS, Inputs, results

#: More seeds give a longer search, as in PHYLOMOTIF_TEST_SEEDS=20.
SEEDS = range(int(os.environ.get("PHYLOMOTIF_TEST_SEEDS", 1)))
CALLS = 6


def pick(rng, items):
    return list(items)[rng.integers(len(items))]


def choose_genomes(inputs, rng):
    inputs.organisms = sorted(rng.choice(ORGANISMS, rng.integers(20, 29), replace=False).tolist())


def correct_genes(inputs, rng):
    inputs.present.loc[pick(rng, GENES[1:40])] = rng.random(len(ORGANISMS)) < 0.5


def renumber_groups(inputs, rng):
    numbers = rng.permutation(len(GENES) + 3)
    inputs.groups = {gene: f"group_{n}" for gene, n in zip(GENES, numbers, strict=False)}


def rename_genes(inputs, rng):
    inputs.symbols["tetA"] = pick(rng, ["tet(A)", "", "sul1"])


def change_layout(inputs, rng):
    inputs.layout = pick(rng, sorted({"matrix", "pangenome", "gene table"} - {inputs.layout}))


def correct_labels(inputs, rng):
    inputs.sheet.loc[pick(rng, inputs.organisms), "tet"] = pick(rng, ["yes", "no"])
    inputs.sheet.loc[pick(rng, inputs.organisms), "tet"] = None


def change_kind_of_trait(inputs, rng):
    is_high = inputs.present.loc["sul1"]
    was_number = inputs.sheet["mic"].iloc[0] not in ("R", "S")
    inputs.sheet["mic"] = np.where(is_high, *(("R", "S") if was_number else (32, 2)))


def correct_covariate(inputs, rng):
    inputs.sheet["ward"] = rng.choice(["north", "south"], len(ORGANISMS))
    inputs.options["covariates"] = ["ward"]


def correct_metadata(inputs, rng):
    inputs.metadata["ST"] = rng.choice([10, 73, 131, None], len(ORGANISMS))
    inputs.metadata.loc[pick(rng, inputs.organisms), "completeness"] = None
    inputs.optional_files.add("metadata")


def correct_tree(inputs, rng):
    inputs.tips = rng.permutation(ORGANISMS).tolist()
    inputs.optional_files.add("tree")


def add_or_drop_file(inputs, rng):
    inputs.optional_files ^= {pick(rng, ["metadata", "families", "tree"])}


def change_option(inputs, rng):
    choices = {
        "trait": pick(rng, ["tet", "mic"]),
        "covariates": [pick(rng, ["ward", "gene count"])],
        "organisms": rng.choice(ORGANISMS, 24, replace=False).tolist(),
        "seed": int(rng.integers(1, 9)),
        "trusted": True,
        "top": 1,
    }
    name = pick(rng, choices)
    if inputs.options.pop(name, None) is None:
        inputs.options[name] = choices[name]


CHANGES = [
    *(choose_genomes, correct_genes, renumber_groups, rename_genes, change_layout, correct_labels),
    *(change_kind_of_trait, correct_covariate, correct_metadata, correct_tree),
    *[add_or_drop_file] * 4,
    *[change_option] * 5,
]
EDITS = [
    "MATCH (:Organism {id: $id})-[h:HAS_TRAIT]->(:Trait {name: 'tet'}) SET h.value = NOT h.value",
    "MATCH (:Organism {id: $id})<-[r:PRESENT_IN]-() WITH r LIMIT 3 DELETE r",
    "MATCH (o:Organism) SET o.completeness = 50 + size(o.id), o.phylogroup = right(o.id, 1)",
    "MATCH (f:Family) SET f.gene = 'edited ' + f.id",
]


@pytest.mark.usefixtures("few_figures")
@pytest.mark.parametrize("seed", SEEDS)
def test_replace_gives_the_results_of_a_fresh_folder(managed, tmp_path, seed):
    rng, inputs, history = np.random.default_rng(seed), Inputs.simulated(seed), []
    files, earlier_runs = tmp_path / "files", set()
    # Each change is made once in a seed's calls, in a random order.
    batches = np.array_split(rng.permutation(len(CHANGES)), CALLS)
    with pm.Study(managed.path) as study:
        empty(study)
        inputs.analyse(files, tmp_path / "reused", managed.path)
        for batch in batches:
            for number in batch:
                CHANGES[number](inputs, rng)
            if rng.random() < 0.5:
                study.db.write(pick(rng, EDITS), id=pick(rng, inputs.organisms))
            result = inputs.analyse(files, tmp_path / "reused", managed.path, replace=True)
            history.append((copy.deepcopy(inputs), results(result)))
            earlier_runs.update(result.runs)
        assert earlier_runs <= set(pm.list_runs(study)["id"])

        for call, (inputs, reused) in enumerate(history):
            empty(study)
            shutil.rmtree(managed.cache)
            fresh = results(inputs.analyse(files, tmp_path / f"fresh-{call}", managed.path))
            assert reused == fresh, [CHANGES[number].__name__ for number in batches[call]]
    assert len({reused["ranking.tsv"] for _, reused in history}) > CALLS // 2
