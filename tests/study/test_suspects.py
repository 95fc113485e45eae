"""`predict` in a study checks doubtful labels against the routes, whichever runs are stored."""

import json

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.api.predict import routes
from phylomotif.cypher import runs
from phylomotif.cypher.store_tables import store_traits
from phylomotif.study.loading import store_profiles

ORGANISMS = [f"o{j:03}" for j in range(300)]
RARE, WRONG = ORGANISMS[:5], ORGANISMS[5]


@pytest.fixture
def resistant(study):
    """F0 gives the trait, and so does F1, whose carriers share the ST that is held out."""
    present = np.random.default_rng(0).random((40, 300)) < 0.2
    present[0, :6], present[1] = False, np.isin(ORGANISMS, RARE)
    counts = pd.DataFrame(present * 1, columns=ORGANISMS).rename("F{}".format)
    store_profiles(study, counts)
    store_traits(study.db, {"r": counts[:2].any().to_dict() | {WRONG: True}})
    study.db.write("MATCH (o:Organism) SET o.st = left(o.id, 3)")
    return study


def test_routes_clear_their_carriers_whether_sought_or_named(resistant, monkeypatch, tmp_path):
    def suspects(**options):
        table = pm.predict(resistant, "r", hold_out="st", tree="inferred", **options)
        assert (table["prediction"][:5] < 0.05).any()
        return table["organism"][table["suspect"]].tolist()

    # A stored run that found no route changes nothing.
    blind = pm.explain(resistant, "r", pm.Options(direction="absent", replicates=99))
    assert blind.empty and suspects() == [WRONG]
    found = pm.explain(resistant, "r", tree="inferred", top=1)
    assert found["families"].tolist() == ["F0", "F1"]
    monkeypatch.delattr(routes, "search_routes")
    assert suspects(explain_runs=found.attrs["run"]) == [WRONG]

    def reported():
        return pm.report(resistant, tmp_path / "r.html", run="predict-4")["r"]

    assert reported().endswith("Labels that look wrong: 1.")
    facts = runs.find(resistant.db, "predict-4").facts
    added = ("p_", "guess_", "cut_off", "suspects")
    earlier = json.dumps({name: fact for name, fact in facts.items() if not name.startswith(added)})
    resistant.db.write("MATCH (r:Run {id: 'predict-4'}) SET r.facts = $facts", facts=earlier)
    assert "An earlier version made this run" in reported() and "look wrong: " not in reported()
