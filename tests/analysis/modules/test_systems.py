"""Systems are whole, and are named for what drives them."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.analysis.modules import systems
from phylomotif.analysis.modules.find import modules_of_trait
from phylomotif.analysis.modules.naming import SystemNamer
from phylomotif.association.options import Options
from phylomotif.data.dataset import Dataset, family_ids
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.descent.simulation import evolve, random_tree

FILLER = [(f"x{i}", f"Some dehydrogenase of kind{i}") for i in range(200)]


def named(*families):
    labels, descriptions = zip(*[each[:2] for each in families], *FILLER, strict=True)
    strength = np.array([each[2] for each in families], float)
    return SystemNamer(labels, descriptions).name(np.arange(len(families)), strength)


def test_a_neighbour_that_drives_nothing_is_not_named():
    found = named(("SpoA", "Stage III sporulation protein", 6), ("Efp", "Elongation factor", 0.3))
    assert found == ("SpoA and 1 more", "Stage III sporulation protein")


def test_the_theme_is_a_whole_phrase_and_its_families_come_first():
    name, description = named(
        ("Lar", "Nickel importer", 5.1),
        ("CoxB", "Heme/copper-type cytochrome oxidase, subunit 2", 5),
        ("CoxA", "Heme/copper-type cytochrome oxidase, subunit 1", 5),
        ("Other", None, 4),
    )
    assert name == "heme/copper-type cytochrome oxidase: CoxB, CoxA, Lar and 1 more"
    assert description.endswith("subunit 2")


@pytest.mark.parametrize("text", ["Hypothetical protein", "Some dehydrogenase", "Kinase", None])
def test_words_that_tell_nothing_are_no_theme(text):
    assert named(("a", text, 5), ("b", text, 5))[0] == "a, b"


def naive_unite(changes, signs, themes):
    whole = []
    for s, row in enumerate(changes):
        whole.append(s)
        for t in sorted(range(s), key=lambda t: -round(row @ changes[t], 3)):
            r, is_kin = round(row @ changes[t], 3), themes[s] & (themes[t] | themes[whole[t]])
            if signs[s] == signs[t] and r >= (0.3 if is_kin else 0.7 if whole[t] == t else 0.8):
                whole[s] = whole[t]
                break
    return [sorted(set(whole)).index(each) for each in whole]


@pytest.mark.parametrize("seed", range(3))
def test_uniting_agrees_with_its_naive_twin(seed, monkeypatch):
    monkeypatch.setattr(systems, "_ROWS_PER_BATCH", 16)
    rng = np.random.default_rng(seed)
    changes = rng.normal(size=(60, 8))
    changes /= np.linalg.norm(changes, axis=1, keepdims=True)
    signs, themes = rng.choice([-1, 1], 60), [set(rng.choice(20, 1)) for _ in range(60)]
    whole = systems.join_coevolving(changes, signs, themes).tolist()
    assert whole == naive_unite(changes, signs, themes) and 5 < max(whole) < 50


def test_noisy_parts_are_one_system_and_a_second_cause_is_another():
    rng = np.random.default_rng(1)
    tree = random_tree(tuple(f"o{j:03}" for j in range(300)), rng)
    machine, second, *rest = evolve(tree, np.full(202, 0.35), np.full(202, 70), rng)
    parts = machine ^ (rng.random((5, 300)) < 0.07)
    ids = ["twin", "second", *(f"part{i}" for i in range(5)), *(f"z{i:03}" for i in range(200))]
    profiles = Profiles(tuple(ids), tree.tips, np.array([second, second, *parts, *rest]))
    described = pd.DataFrame({"name": "Rotor protein"}, index=ids[2:7])
    trait = Trait("moves", "binary", machine | second)
    dataset = Dataset(profiles=profiles, features=described, traits=(trait,), tree=tree)
    found = modules_of_trait(dataset, Options(replicates=99))
    assert np.corrcoef(parts)[0, 1:].max() < systems.MIN_CORRELATION_WITHOUT_SHARED_FAMILY
    members = {
        frozenset(row.families.split(",")): row.name for row in found.systems.table.itertuples()
    }
    assert set(members) == {frozenset(ids[:2]), frozenset(ids[2:7])}
    assert members[frozenset(ids[2:7])].startswith("rotor: part")
    same = found.modules.table.set_index("families")["profile"]
    assert same[["twin", "second", "part1"]].tolist() == ["second", "second", "part1"]


def test_panaroos_merged_names_are_shortened_and_still_found():
    ids = ("pic~~~sepA_1~~~~~~sepA~~~pic_2", "group_12")
    dataset = Dataset(profiles=Profiles(ids, ("o1", "o2"), np.eye(2, dtype=bool)))
    assert list(dataset.display_names.values()) == ["pic/sepA", "group_12"]
    assert family_ids(dataset.features, "PIC/sepA") == [ids[0]]
