"""The report, as Chromium shows it, has the genes, signs and counts of the tables."""

import re
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

import igraph
import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.descent.parsimony import count_changes
from phylomotif.descent.simulation import evolve, random_tree
from phylomotif.study.opening import Study
from tests.analysis.triplets.naive import RULES
from tests.conftest import empty

GENOMES, COPIES = 200, 12
COUNTS = [f"n{state:03b}" for state in range(8)]
GENE_NAMES = {"group_1": "bla", "group_2": "bla"}
TRAITS = ["oxygen", "motile", "swarming", "resistant"]

#: Every table below an element, by its title, with all its rows and families unfolded.
READ_TABLES = """(root) => {
  for (const more of root.querySelectorAll(".controls button")) {
    if (more.textContent.startsWith("Show all")) more.click();
  }
  for (const more of root.querySelectorAll("td button")) more.click();
  const texts = (parent, selector) =>
    [...parent.querySelectorAll(selector)].map((cell) => cell.textContent);
  return [...root.querySelectorAll("details:not(.record)")].map((folder) => [
    folder.querySelector("summary").textContent.replace(/ \\(.*/, ""),
    texts(folder, "thead th"),
    [...folder.querySelectorAll("tbody tr")].map((row) => [
      ...texts(row, "td:not(.browser)"),
      [...row.querySelectorAll(".breaks")].map((cell) => cell.cellIndex),
    ]),
  ]);
}"""


def simulate():
    """Each genome's families, the pairs that are neighbours in it, and its traits.

    The last genomes are copies of the first.
    """
    rng = np.random.default_rng(0)

    def chance(share):
        return rng.random(GENOMES) < share

    tree = random_tree(tuple(map(str, range(GENOMES))), rng)
    inherited = evolve(tree, np.full(150, 0.15), np.full(150, 4.0), rng)
    has = {f"other{i}": row for i, row in enumerate(inherited)}
    has |= {name: chance(0.6) for name in ("cyoA", "sodA")}
    has |= {"cyoB": has["cyoA"] ^ chance(0.01), "ctaA": has["cyoA"] ^ chance(0.12)}
    has["hcp"] = ~has["cyoA"] ^ chance(0.12)
    has |= {name: chance(0.3) for name in ("hyaA", "ureC", *GENE_NAMES)}
    has["hypB"] = has["hyaA"] | has["ureC"] | chance(0.2)
    has |= {name: chance(0.6) for name in ("nifD", "nifK")}
    has["nifH"] = has["nifD"] & has["nifK"] & chance(0.8)
    has |= {name: chance(0.97) for name in ("motA", "motB", "swrC")}
    common_cause = has["group_1"] | has["group_2"]
    has["rare"] = ~common_cause & (np.cumsum(~common_cause) % 11 == 10)
    adjacent = {
        pair: has[pair[0]] & has[pair[1]] & chance(0.4)
        for pair in (("motA", "motB"), ("motB", "swrC"))
    }
    with_oxidase = np.where(has["sodA"], "aerobe", "microaerophile")
    traits = {
        "oxygen": np.where(has["cyoA"] ^ chance(0.02), with_oxidase, "anaerobe"),
        "motile": (adjacent["motA", "motB"] ^ chance(0.05)).astype(int),
        "swarming": adjacent["motB", "swrC"].astype(int),
        "resistant": (common_cause | has["rare"]).astype(int),
    }
    rows = np.r_[:GENOMES, [0] * COPIES]
    ids = pd.Index([f"g{j:03}" for j in range(len(rows))], name="organism")
    return (pd.DataFrame(table).iloc[rows].set_axis(ids) for table in (has, adjacent, traits))


def write_genes(folder, has, adjacent):
    """A gene lies alone on its contig, unless it has a neighbour."""
    folder.mkdir()
    for organism, present in has.iterrows():
        contigs = [pair for pair, is_there in adjacent.loc[organism].items() if is_there]
        contigs += [(f,) for f in present.index[present] if not any(f in c for c in contigs)]
        lines = [
            f"{organism}_{i}_{place}\tc{i}\t{place}\t{family}\n"
            for i, contig in enumerate(contigs)
            for place, family in enumerate(contig, 1)
        ]
        text = "gene\tcontig\tposition\tfamilies\n" + "".join(lines)
        (folder / f"{organism}.tsv").write_text(text)


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


@pytest.fixture(scope="module")
def written(environment, tmp_path_factory):
    """The simulated data, with the tables and the report on it."""
    folder = tmp_path_factory.mktemp("agreeing")
    has, adjacent, traits = simulate()
    write_genes(folder / "genes", has, adjacent)
    traits.to_csv(folder / "traits.csv")
    pd.Series(GENE_NAMES, name="gene").to_csv(folder / "families.csv", index_label="id")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        with Study(create=True) as study:
            empty(study)
            pm.load_genes(study, folder / "genes")
            pm.load_families(study, folder / "families.csv")
            pm.load_traits(study, folder / "traits.csv")
            options = pm.Options(replicates=199)
            explained = pm.explain(study, TRAITS, options, out=folder / "routes.tsv")
            found = pm.modules(study, TRAITS, options, by_trait=folder / "by-trait.tsv")
            rules = pm.triplets(study, pm.Settings(replicates=4), out=folder / "triplets.tsv")
            answers = pm.report(study, folder / "report.html", draw=0)
            anaerobe = found.attrs["runs"]["oxygen=anaerobe"]
            pm.export(study, folder, run=anaerobe, formats=("graphml", "itol"), top=1)
            yield SimpleNamespace(
                folder=folder,
                has=has,
                adjacent=adjacent,
                traits=traits,
                answers=answers,
                route_runs=explained.attrs["runs"],
                system_runs=found.attrs["runs"],
                triplet_run=rules.attrs["run"],
                routes=with_titles(read(folder / "routes.tsv")),
                modules=with_titles(found),
                systems=with_titles(pd.DataFrame(found.attrs["systems"])),
                near_misses=with_titles(pd.DataFrame(found.attrs["near_misses"])),
            )


def with_titles(table):
    classes = table["class"].fillna("")
    return table.assign(title=table["trait"].where(classes == "", table["trait"] + "=" + classes))


def positives_of(written, title):
    trait, _, of_class = title.partition("=")
    return written.traits[trait] == (of_class or 1)


@pytest.fixture
def report(written, page):
    page.goto((written.folder / "report.html").as_uri())
    page.wait_for_selector(".listing")
    yield page
    assert not page.errors


def tables_in(page, selector):
    """The column `shaded` has the positions of a row's shaded cells."""
    found = page.locator(selector).evaluate(READ_TABLES)
    return {title: pd.DataFrame(rows, columns=[*head, "shaded"]) for title, head, rows in found}


def open_result(page, key):
    """The tables of a result's own view."""
    page.evaluate("document.querySelector('#view').replaceChildren()")
    page.evaluate("(key) => { location.hash = `result=${key}`; }", key)
    page.wait_for_selector("#view h1")
    return tables_in(page, "#view")


def numbers(table, *columns):
    return table[list(columns)].astype(int).to_numpy().tolist()


def organisms(table):
    return sorted(table.get("organism", ()))


def where(flags):
    return flags.index[flags].tolist()


def test_routes_have_the_genes_signs_and_counts_of_their_table(written, report):
    for title, routes in written.routes.groupby("title"):
        shown = tables_in(report, f"#{written.route_runs[title]}")["Routes"]
        assert shown["route"].tolist() == routes["genes"].tolist()
        for role in ("equivalent", "passenger"):
            listed = shown.get(f"{role}s", [""] * len(shown))
            assert list(listed) == routes[f"{role}_genes"].tolist()
        assert numbers(shown, "positives", "negatives") == numbers(routes, "positives", "negatives")

    (route,) = written.routes.query("title == 'oxygen=anaerobe'").itertuples()
    assert route.genes.startswith("no cyo")
    assert f"oxygen=anaerobe goes with {route.genes}" in report.text_content("#answers")
    view = open_result(report, f"{written.route_runs[route.title]}-route-1")
    terms = view["Families"].set_index("family")
    assert {"no cyoA", "no cyoB", "no ctaA", "hcp"} <= set(terms.index)
    positive = positives_of(written, route.title)
    for term, row in terms.iterrows():
        is_met = written.has[term.removeprefix("no ")] ^ term.startswith("no ")
        counts = [(is_met & side).sum() for side in (positive, ~positive)]
        assert [int(row["positives"]), int(row["negatives"])] == counts
    has_oxidase = written.has[route.genes.removeprefix("no ")]
    assert organisms(view["Positives that do not fit the route"]) == where(positive & has_oxidase)
    assert organisms(view["Negatives that fit the route"]) == where(~positive & ~has_oxidase)


def test_systems_have_the_names_directions_and_counts_of_their_table(written, report):
    for title, systems in written.systems.groupby("title"):
        shown = tables_in(report, f"#{written.system_runs[title]}")
        near = written.near_misses[written.near_misses["title"] == title]
        for table, rows in ((shown["Systems"], systems), (shown["Near misses"], near)):
            assert table["system"].tolist() == rows["name"].tolist()
            assert table["direction"].tolist() == rows["direction"].tolist()
            assert numbers(table, "positives", "negatives") == numbers(
                rows, "positives", "negatives"
            )

    best = written.systems.query("title == 'oxygen=anaerobe'").iloc[0]
    run, positive = written.system_runs[best["title"]], positives_of(written, best["title"])
    view = open_result(report, f"{run}-system-1")
    assert report.text_content("#view h1").startswith(f"absence of {best['name']}")
    assert len(view["Positives that carry the genes"]) == best["positives"]
    assert len(view["Negatives that lack the genes"]) == (~positive).sum() - best["negatives"]
    itol = (written.folder / f"{run}-itol-system-1.txt").read_text()
    assert f"DATASET_LABEL\tabsence of {best['name']}\n" in itol
    graph = igraph.Graph.Read_GraphML(str(written.folder / f"{run}.graphml"))
    assert set(graph.es["role"]) == {"absent"}


def test_modules_have_the_genes_directions_and_counts_of_their_table(written, report):
    assert set(written.modules["direction"]) == {"present", "absent"}
    for title, modules in written.modules.groupby("title"):
        shown = tables_in(report, f"#{written.system_runs[title]}")["Modules"]
        assert shown["families"].tolist() == modules["genes"].tolist()
        assert shown["direction"].tolist() == modules["direction"].tolist()
        counts = ("rank", "positives", "negatives")
        assert numbers(shown, *counts) == numbers(modules, *counts)


def test_a_genome_with_every_gene_is_not_said_to_lack_them(written, report):
    motile, has_both = positives_of(written, "motile"), written.has[["motA", "motB"]].all(axis=1)
    apart = where(motile & has_both & ~written.adjacent["motA", "motB"])
    assert apart
    route = written.route_runs["motile"]
    unexplained = tables_in(report, f"#{route}")["Unexplained"]
    assert organisms(unexplained[unexplained["genes present but not linked"] != ""]) == apart
    for key in (f"{route}-route-1", f"{written.system_runs['motile']}-system-1"):
        view = open_result(report, key)
        assert organisms(view["Positives that lack it"]) == where(motile & ~has_both)
        assert organisms(view["Positives that have the genes, but not linked"]) == apart
    assert written.answers["motile"].count(f"present, but not linked, in {len(apart)} ") == 2


def test_only_counts_that_break_a_rule_are_shaded_and_listed(written, report):
    rules = read(written.folder / "triplets.tsv")
    shown = tables_in(report, f"#{written.triplet_run}")["Triplets"]
    assert shown["rule"].tolist() == rules["rule"].tolist()
    assert numbers(shown, *COUNTS) == numbers(rules, *COUNTS)
    one_way = Counter()
    for rule, shaded in zip(rules.itertuples(), shown["shaded"], strict=True):
        a, b, c = (written.has[family].to_numpy() for family in (rule.a, rule.b, rule.c))
        is_met = np.array(RULES[rule.type](a, b), bool)
        claim = re.search(" (only if|iff?) ", rule.rule)[1]
        broken = {"iff": is_met != c, "if": is_met & ~c, "only if": c & ~is_met}[claim]
        cells = Counter(COUNTS[state] for state in sorted((4 * a + 2 * b + c)[broken]))
        assert shown.columns[shaded].tolist() == list(cells)
        assert rule.breaks == (", ".join(f"{name}={n}" for name, n in cells.items()) or "none")
        one_way[claim] += (is_met != c).sum() - broken.sum()
    assert one_way["if"] and one_way["only if"]


def test_each_cell_of_the_heat_map_is_a_result_of_the_system_in_its_row(written, report):
    traits = report.locator(".heat thead th").all_text_contents()
    shown = {
        (row.locator("th").text_content(), trait): float(cell)
        for row in report.locator(".heat tbody tr").all()
        for trait, cell in zip(traits, row.locator("td").all_text_contents(), strict=True)
        if cell
    }
    table = read(written.folder / "by-trait.tsv").set_index("system")
    tabled = {
        (name, trait): round(float(row[trait]), 1)
        for name, row in table.iterrows()
        for trait in traits
        if row[trait] != ""
    }
    assert shown == tabled and table["traits"].max() > 1
    credited = {
        (frozenset(table["families"][name].split(",")), trait): value
        for (name, trait), value in shown.items()
    }
    assert credited == {
        (frozenset(system.families.split(",")), system.title): round(
            system.statistic * (1 if system.direction == "present" else -1), 1
        )
        for system in written.systems.itertuples()
    }


def test_an_answer_tells_namesakes_apart_and_gives_each_gene_one_verdict(written, report):
    routes = written.routes.query("title == 'resistant'")["genes"]
    assert sorted(routes) == ["bla (group_1)", "bla (group_2)", "rare"]
    near = tables_in(report, f"#{written.system_runs['resistant']}")["Near misses"]
    assert near.set_index("system")["see also"]["rare"] == "route 3"
    answer = report.locator("#answers article", has_text="resistant goes with").text_content()
    assert not re.search(r"bla(?! \(group_)", answer)
    assert not re.search("NOT significant.*rare", answer)
    for title, misses in written.near_misses.groupby("title"):
        significant = ",".join(written.systems.query("title == @title")["families"]).split(",")
        assert set(",".join(misses["members"]).split(",")).isdisjoint(significant), title


def test_the_tree_is_drawn_in_the_unit_of_its_scale(written, report):
    open_result(report, f"{written.route_runs['motile']}-route-1")
    report.locator("#view .xtitle", has_text="gene gains and losses").wait_for()
    ends = report.locator("#view .map").evaluate("(map) => map.data[0].x")
    drawn = np.array(ends[::4]) - np.array(ends[1::4])
    run = written.system_runs["oxygen=anaerobe"]
    tree = pm.parse_newick((written.folder / f"{run}-itol-tree.nwk").read_text())
    fewest = count_changes(tree, written.has.loc[list(tree.tips)].to_numpy().T).sum()
    assert drawn.sum() == tree.length[:-1].sum() == fewest

    graph = igraph.Graph(list(enumerate(tree.parent[:-1].tolist())))
    copies = [tree.tips.index(organism) for organism in written.has.index[-COPIES:]]
    for one, other in combinations(copies, 2):
        assert graph.distances(one, other, weights=tree.length[:-1]) == [[0]]
