"""`query`: the cookbook on the demo's study, mistakes in queries, and the output formats."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

import phylomotif as pm
from phylomotif.api.demo_study import MODULE, simulate_study
from phylomotif.cypher import cookbook
from phylomotif.cypher.cookbook import recipes
from phylomotif.server.guide import guide_html
from tests.awkward import NAMES

SIMULATED = simulate_study()
GENE = dict(zip(SIMULATED.families["id"], SIMULATED.families["gene"], strict=True))
CONTENT = {o: {GENE[family] for family in genes} for o, genes in SIMULATED.genes.items()}
MOTILE = dict(zip(SIMULATED.tree.tips, SIMULATED.motile.tolist(), strict=True))


def ask(demo, name, **parameters):
    """Run a named query on the demo's study."""
    return pm.query(demo.study, name, parameters)


def ask_as_browser_does(study, name, given):
    """Run a query as Browser's guide shows it, with the values typed in."""
    (shown,) = re.findall(f'">{name}[ <].*?<pre.*?>(.*?)</pre>', guide_html(), re.S)
    typed = re.sub(r'<span value-key="(\w+)"></span>', lambda key: given.get(key[1], ""), shown)
    return pm.query(study, unescape(typed))


# The demo has no variants, so test_variants.py asks for those in the same two ways.
@pytest.mark.parametrize("name", [name for name in recipes() if "variant" not in name])
def test_every_recipe_answers_with_parameters_and_as_browser_gets_it(demo, name):
    recipe = recipes()[name]
    examples = {
        "family": "ISOA",
        "trait": "motile",
        "organism": ask(demo, "module-carriers").loc[0, "name"],
        "pathway": "planted triplet",
        "first": "modules-1",
        "second": "modules-2",
    }
    given = {name: examples[name] for name in recipe.parameters if name not in recipe.defaults}
    if recipe.name == "uncharacterised":
        given |= {"kinds": 1, "level": 1}  # The demo ties no unknown family to its trait.
    if recipe.name == "replacements":
        given |= {"level": 1}
    answer = ask(demo, recipe.name, **given)
    in_browser = ask_as_browser_does(demo.study, recipe.name, given)
    unchanged = {name: value for name, value in given.items() if name in examples}
    assert len(in_browser) == len(ask(demo, recipe.name, **unchanged))
    assert len(answer) or recipe.name == "groups"  # The demo has none. test_logic.py has one.


def test_recipes_agree_with_the_simulated_data(demo):
    table = ask(demo, "family-trait", family="motA", trait="motile").iloc[0, 1:].tolist()
    cells = [(True, True), (False, True), (True, False), (False, False)]
    states = [(MOTILE[o], "motA" in genes) for o, genes in CONTENT.items()]
    assert table == [states.count(cell) for cell in cells]
    assert ask(demo, "systems", trait="motile").loc[0, "genes"] == list(MODULE)

    members = set(ask(demo, "modules").loc[0, "genes"])
    carriers = set(ask(demo, "module-carriers").query("has_trait")["organism"])
    missing = ask(demo, "module-missing").set_index("organism")["absent_families"]
    assert set(missing.index) == {o for o in MOTILE if MOTILE[o]} - carriers
    assert all(set(absent) == members - CONTENT[o] for o, absent in missing.items())

    carriers = ask(demo, "system-carriers").query("has_trait")["organism"]
    assert {*carriers, *ask(demo, "system-missing")["organism"]} == {o for o in MOTILE if MOTILE[o]}
    assert len(carriers) == pm.systems(demo.study, "modules-2")["positives"][0]
    others = ask(demo, "route-missing").set_index("organism")["other_routes"]
    assert set(others.index[others.str.len() == 0]) == set(ask(demo, "unexplained")["organism"])
    assert others.str.len().sum() == ask(demo, "routes")["new_positives"][1]

    assert "nextC iff isoA or isoB" in set(ask(demo, "family", family="nextC")["detail"])
    assert (
        ask(demo, "run-differences", first="modules-1", second="modules-2")["only_in"].nunique()
        == 2
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["famly"], "No query is named"),
        (["family"], "needs --param family"),
        (["family", "-p", "family=nothing"], "No family"),
        (["modules", "-p", "run=pairs-3"], "no modules run"),
        (["modules", "-p", "limit=many"], "whole number"),
        (["modules", "-p", "limt=3"], "no parameter"),
        (["MATCH (n RETURN n"], "line 1"),
        (["CREATE (:Organism {id: 'x'})"], "--write"),
        (["CREATE INDEX x FOR (n:X) ON n.x"], "--write"),
    ],
)
def test_a_wrong_query_is_explained(demo, run_cli, arguments, cause):
    assert cause in run_cli("--workspace", demo.path, "query", *arguments, code=1).err


def test_a_recipe_runs_from_its_file_too(demo):
    file = str(Path(cookbook.__file__).with_name("traits.cypher"))
    assert pm.query(demo.study, file).equals(ask(demo, "traits"))


def test_names_stay_text_in_every_layout(cli):
    names = [*NAMES, "[bold]x[/bold]", "\x1b[31mred", "'}) DETACH DELETE o //"]
    create = "UNWIND $names AS id CREATE (:Organism {id: id})"
    cli("query", create, "--write", "--param", f"names:={json.dumps(names)}")
    read = "MATCH (o:Organism) RETURN o.id AS id, 7 AS n, null AS nothing ORDER BY id"
    rows = json.loads(cli("query", read, "--format", "json").out)
    assert rows == [{"id": name, "n": 7, "nothing": None} for name in sorted(names)]
    assert "\n'=1+1\t7\t\n" in cli("query", read, "--format", "tsv").out
    table = cli("query", read).out
    assert "\x1b" not in table and all(name in table for name in names if "\x1b" not in name)


def test_a_result_becomes_a_py2neo_subgraph(demo):
    graph = pm.subgraph(demo.study, "system-graph")
    assert {node["gene"] for node in graph.nodes if node.has_label("Family")} == set(MODULE)
    assert set(graph.types()) == {"CONTAINS", "PART_OF"}
    with pytest.raises(pm.PhylomotifError):
        pm.subgraph(demo.study, "CREATE (n:Organism {id: 'x'}) RETURN n")
