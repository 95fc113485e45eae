"""The cookbook answers for the trait that is asked for, in Python and in Neo4j Browser."""

import re

import pytest

import phylomotif as pm
from phylomotif.cypher.cookbook import recipes
from phylomotif.cypher.runs import as_json
from tests.conftest import empty

QUOTED = 'grows on "A\\B"'
# Each is a trait, and its class if it has classes.
SUBJECTS = [(QUOTED, None), ("shape", "rod"), ("shape", "coccus"), ("latest", None)]
KINDS = ("modules", "explain", "predict")
TRAIT_RECIPES = {name: recipe for name, recipe in recipes().items() if recipe.analysis in KINDS}
# Each run has one result of each sort, with a carrier and a positive that lacks it.
RUNS = """
CREATE (f:Family {id: 'f'}), (carrier:Organism {id: 'carrier'}), (other:Organism {id: 'other'}),
       (f)<-[:IN_FAMILY]-(:Protein {id: 'p'})-[:IN_ORGANISM]->(carrier)
WITH * UNWIND $runs AS properties
MERGE (t:Trait {name: properties.trait})
CREATE (run:Run {parameters: '{"test": "tree"}', facts: '{}', found: 1, stored: 1}),
       (run)-[:USED {value: true}]->(carrier), (run)-[:USED {value: true}]->(other)
SET run += properties
CREATE (other)-[:PREDICTED {run: run.id, rank: 1}]->(t),
       (run)-[:FOUND]->(m:Module), (run)-[:FOUND]->(s:System), (run)-[:FOUND]->(r:Route),
       (r)-[:EXPLAINS]->(carrier)
FOREACH (n IN [m, s, r] |
  SET n.rank = 1, n.p_adjusted = 0.01
  CREATE (f)<-[:CONTAINS]-(n)-[:CONSERVED_IN]->(carrier))"""


@pytest.fixture(scope="module")
def analysed(managed):
    """A study with a run of each kind for each of `SUBJECTS`, numbered in that order."""
    runs = [
        {"id": f"{kind}-{number}", "number": number, "kind": kind, "trait": trait, "class": name}
        | {"selection": as_json({"trait": trait, "of_class": name})}
        for number, (trait, name) in enumerate(SUBJECTS, 1)
        for kind in KINDS
    ]
    with pm.Study(managed.path) as study:
        empty(study)
        study.db.write(RUNS, runs=runs)
        yield study
        empty(study)


def run_numbers(table):
    return {int(run.split("-")[1]) for run in table["run"].dropna()}


@pytest.mark.parametrize("name", TRAIT_RECIPES)
def test_a_query_answers_for_the_trait_that_it_is_given(analysed, name, monkeypatch):
    # The runs are made up, and would be refused as stale.
    monkeypatch.setattr("phylomotif.api.query.refuse_stale", lambda *_: None)
    recipe = TRAIT_RECIPES[name]
    examples = {"organism": "carrier", "kinds": 1}
    given = {key: value for key, value in examples.items() if key in recipe.parameters}
    for trait, number in ((QUOTED, 1), ("shape=rod", 2), (None, 4)):
        values = given | {"trait": trait}
        by_name = pm.query(analysed, name, values)
        by_text = pm.query(analysed, recipe.text, recipe.defaults | values)
        assert run_numbers(by_name) == run_numbers(by_text) == {number}
        assert by_name["trait"][0].startswith(SUBJECTS[number - 1][0])


def test_a_trait_of_classes_and_a_familys_results(analysed):
    assert run_numbers(pm.query(analysed, "routes", {"trait": "shape"})) == {2, 3}
    assert pm.query(analysed, "unexplained", {"trait": "shape"})["trait"][0] == "shape=coccus"
    assert run_numbers(pm.query(analysed, "family", {"family": "f", "trait": "shape"})) == {2, 3}
    assert run_numbers(pm.query(analysed, "family", {"family": "f"})) == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("routes", {"trait": "size"}, "no explain run for the trait 'size'.*'shape=rod'"),
        ("predictions", {"trait": "shape=star"}, "no predict run for the trait"),
        ("unexplained", {"trait": "shape", "run": "explain-4"}, "of the trait 'latest', not"),
    ],
)
def test_a_trait_without_such_a_run_is_refused(analysed, name, values, cause):
    with pytest.raises(pm.PhylomotifError, match=cause):
        pm.query(analysed, name, values)


def test_browsers_guide_takes_a_trait_that_is_pasted_or_typed(analysed, page):
    page.set_default_timeout(90_000)
    page.goto(pm.browser_link(analysed))
    page.get_by_test_id("password").fill(analysed.workspace.password)
    page.get_by_test_id("connect").click()
    box = page.get_by_label("trait", exact=True)
    page.locator("summary", has_text="unexplained").click()

    def answering_run():
        tables = page.get_by_test_id("frame").filter(has_text=re.compile(r'"explain-\d"'))
        earlier = tables.count()
        page.locator("details[open] pre").click()
        page.get_by_test_id("editor-Run").first.click()
        tables.nth(earlier).wait_for()
        return re.search(r'"(explain-\d)"', tables.first.text_content())[1]

    box.fill(f" {QUOTED} ")  # Like a paste with the mouse, this presses no key.
    assert answering_run() == "explain-1"
    box.clear()
    box.press_sequentially("shape=rod")
    assert answering_run() == "explain-2"
