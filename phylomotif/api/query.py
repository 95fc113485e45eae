"""Running a user's Cypher, or a named query of the cookbook.

Cypher answers a misspelt name with no rows. So the parameters of a named query are checked against
the study first, and a mistake becomes an error that says what to give.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from neo4j import graph

from phylomotif.api.common.browser_links import check_rank
from phylomotif.arguments import as_optional_name
from phylomotif.cypher import checks, reads, runs, variants
from phylomotif.cypher.connection import Database
from phylomotif.cypher.cookbook import Recipe, recipes
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log
from phylomotif.study.opening import Study
from phylomotif.study.staleness import refuse_stale
from phylomotif.values import parse_number

if TYPE_CHECKING:
    import py2neo

#: An error lists up to this many traits to choose from, which fill a few lines of a terminal.
_MAX_TRAITS_LISTED = 20


def cookbook() -> pd.DataFrame:
    """List the named queries, with their parameters and descriptions.

    Optional parameters are in square brackets.
    """
    rows = []
    for recipe in recipes().values():
        parameters = (f"[{p}]" if p in recipe.defaults else p for p in recipe.parameters)
        rows.append((recipe.name, " ".join(parameters), recipe.description))
    return pd.DataFrame(rows, columns=["name", "parameters", "description"])


def query(
    study: Study, cypher: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
) -> pd.DataFrame:
    """Run a query, and return its records as a table. It is read-only unless `write` is true.

    `cypher` is Cypher text, the name of a query in the cookbook, or the path of a .cypher file.

    A node is returned as a dictionary of its properties and its `_label`, and a relationship
    likewise with its `_type`. A path is the list of the nodes and relationships along it. Numbers,
    text and booleans keep their types, null is None, and other values such as dates become text.
    """
    text, values = _resolve_query(study, cypher, parameters or {})
    if write:
        # The size of the write is unknown, so this only checks that the disk is not nearly full.
        study.db.check_disk_space("A write", 0)
    with study.db.result(text, values, write=write) as result:
        rows = [_to_python(record.values()) for record in result]
        table = pd.DataFrame(rows, columns=list(result.keys()), dtype=object)
        counters = result.consume().counters
    if counters.contains_updates:
        counts = [f"{count} {name}" for name, count in vars(counters).items() if name[0] != "_"]
        log.info("Changed: %s.", ", ".join(counts).replace("_", " "))
    # A column of mixed types stays as it is, so that a null does not turn integers into floats.
    for name, column in table.items():
        if len(set(map(type, column))) == 1:
            table[name] = column.infer_objects()
    return table


def subgraph(
    study: Study, cypher: str, parameters: Mapping[str, Any] | None = None
) -> "py2neo.Subgraph | None":
    """Run a read-only query as `query` does, and return its nodes and relationships for py2neo.

    The result is None if the query returns no node or relationship.
    """
    try:
        import py2neo
    except ImportError as error:
        raise PhylomotifError("Install phylomotif with its `py2neo` extra.") from error
    with study.db.result(*_resolve_query(study, cypher, parameters or {}), write=False) as result:
        answer = result.graph()
    # A node that occurs only as the end of a relationship comes without labels and properties.
    bare_ends = [node.element_id for node in answer.nodes if not node.labels]
    all_nodes = [*answer.nodes, *reads.nodes_by_element_id(study.db, bare_ends)]
    nodes = {node.element_id: py2neo.Node(*node.labels, **node) for node in all_nodes}
    edges = []
    for edge in answer.relationships:
        start, end = (nodes[node.element_id] for node in edge.nodes if node is not None)
        edges.append(py2neo.Relationship(start, edge.type, end, **edge))
    return py2neo.Subgraph(nodes.values(), edges) if nodes else None


def _to_python(value: Any) -> Any:
    """Convert a value of the driver to Python's own types, as `query` describes."""
    if isinstance(value, graph.Node):
        return {"_label": ":".join(sorted(value.labels)), **_to_python(dict(value))}
    if isinstance(value, graph.Relationship):
        return {"_type": value.type, **_to_python(dict(value))}
    if isinstance(value, graph.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _to_python([value.start_node, *(item for step in steps for item in step)])
    if isinstance(value, list):
        return [_to_python(item) for item in value]
    if isinstance(value, dict):
        return {key: _to_python(item) for key, item in value.items()}
    return value if isinstance(value, str | int | float | None) else str(value)


def _resolve_query(
    study: Study, cypher: str, parameters: Mapping[str, Any]
) -> tuple[str, Mapping[str, Any]]:
    """Return the text to run and its parameters, for Cypher, a file's path or a cookbook name."""
    # Cypher text can end like a file's name too, as in "RETURN node.cypher".
    if cypher.endswith(".cypher") and not re.search(r"(?i)\breturn\s", cypher):
        return Path(cypher).read_text("utf-8-sig", "replace"), parameters
    if not re.fullmatch(r"[\w-]*", cypher):
        return cypher, parameters
    recipe = recipes().get(cypher)
    if recipe is None:
        raise PhylomotifError(f"No query is named {cypher!r}. `phylomotif query` lists them.")
    return recipe.text, _checked_parameters(study, recipe, parameters)


def _checked_parameters(study: Study, recipe: Recipe, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return all parameters of a named query, checked against the study and with its run chosen.

    The names of the parameters and the text of the query decide which checks apply, so a new query
    needs no code here.
    """
    values = _parse_parameters(recipe, given)
    _check_names_exist(study.db, values)
    trait = values.get("trait")
    if "HAS_TRAIT" in recipe.text:  # The query reads the trait's values, and not a run's results.
        if trait is not None:
            _check_trait_is_binary(study.db, recipe, trait)
        checks.check_trait_values(study.db, trait)
    elif trait is not None:
        _check_trait_has_run(study.db, recipe, trait)
    if "run" in values:
        run = _choose_run(study.db, recipe, values["run"], trait)
        values["run"] = run.id
        if ranked_label := re.search(r":(\w+) \{rank: \$rank\}", recipe.text):
            check_rank(study, run, ranked_label[1], values["rank"])
        # A query that joins results to gene content would mislead if the genes have since changed.
        if re.search("PRESENT_IN|IN_FAMILY", recipe.text):
            refuse_stale(study, run)
    return values


def _parse_parameters(recipe: Recipe, given: Mapping[str, Any]) -> dict[str, Any]:
    """Fill in the defaults. Convert a value to a number if its default is one, or else to text."""
    if unknown := given.keys() - recipe.parameters.keys():
        problem = f"{recipe.name} has no parameter {quoted(unknown)}."
        raise PhylomotifError(f"{problem} It takes {quoted(recipe.parameters)}.")
    values = {**recipe.defaults, **given}
    for name, meaning in recipe.parameters.items():
        if name not in values:
            raise PhylomotifError(f"{recipe.name} needs --param {name}=VALUE: {meaning}.")
        if isinstance(recipe.defaults.get(name), int):
            # Every number of up to 18 digits fits Cypher's 64-bit integers.
            if not re.fullmatch("[0-9]{1,18}", str(values[name])):
                raise PhylomotifError(
                    f"{name} is {values[name]!r}. Give a whole number, 0 or more."
                )
            values[name] = int(values[name])
        elif isinstance(recipe.defaults.get(name), float):
            # The only such parameter is a significance level.
            level = parse_number(str(values[name]))
            if level is None or not 0 <= level <= 1:
                raise PhylomotifError(f"{name} is {values[name]!r}. Give a number from 0 to 1.")
            values[name] = level
        else:
            values[name] = as_optional_name(values[name])
    return values


def _check_names_exist(db: Database, values: Mapping[str, Any]) -> None:
    """Refuse a parameter that names something unknown.

    `first` and `second` are the ids of two runs to compare, and `by` is the kind of annotation by
    which families are grouped. A `family` or an `organism` may be given by its id or its name.
    """
    for parameter in ("first", "second"):
        if parameter in values:
            runs.find(db, values[parameter])
    family = values.get("family")
    if family is not None:
        families = reads.families(db)
        genes = {gene.lower() for gene in families["gene"].dropna()}
        if family not in families.index and family.lower() not in genes:
            raise PhylomotifError(f"No family has the id or name {family!r}. Check it.")
    variant = values.get("variant")
    if variant is not None and not variants.has_variant(db, variant):
        advice = "The query gene-variants lists those of a gene."
        raise PhylomotifError(f"No variant has the id or label {variant!r}. {advice}")
    if values.get("by", "pathway") not in ("pathway", "process", "category"):
        raise PhylomotifError(f"by is {values['by']!r}. Give pathway, process or category.")
    organism = values.get("organism")
    if organism is not None:
        organisms = reads.organisms(db)
        if organism not in (*organisms.index, *organisms["name"]):
            raise PhylomotifError(f"No organism has the id or name {organism!r}. Check it.")


def _check_trait_is_binary(db: Database, recipe: Recipe, trait: str) -> None:
    kinds = reads.trait_kinds(db)
    if trait not in kinds:
        choices = quoted(kinds, _MAX_TRAITS_LISTED)
        raise PhylomotifError(f"This study has no trait {trait!r}. Choose from {choices}.")
    if kinds[trait] != "binary":
        way_out = f"Load {trait!r} so, with --name and --threshold or --positive."
        raise PhylomotifError(f"{recipe.name} takes a trait of yes or no. {way_out}")


def _check_trait_has_run(db: Database, recipe: Recipe, trait: str) -> None:
    """Refuse a trait for which there is no run that the query could read."""
    candidates = [run for run in _readable_runs(db, recipe) if run.trait]
    if not any(_is_of_trait(run, trait) for run in candidates):
        analysed = sorted({str(run.trait) for run in candidates})
        others = f", or choose from {quoted(analysed, _MAX_TRAITS_LISTED)}" if analysed else ""
        wanted = f"{recipe.analysis} run" if recipe.analysis else "run"
        problem = f"This study has no {wanted} for the trait {trait!r}."
        raise PhylomotifError(f"{problem} Analyse that trait first{others}.")


def _readable_runs(db: Database, recipe: Recipe) -> list[Run]:
    """Return the runs of the query's analysis, oldest first, or all runs if it has no analysis."""
    return [run for run in runs.all_runs(db) if recipe.analysis in (None, run.kind)]


def _is_of_trait(run: Run, trait: str | None) -> bool:
    """Tell whether a run is of this trait, named with or without its class. None matches any."""
    return trait is None or trait in (run.trait, run.selection["trait"])


def _choose_run(db: Database, recipe: Recipe, run_id: str | None, trait: str | None) -> Run:
    """Return the run with this id, or else the latest that suits the query and the trait.

    A notice tells the user which run it is. A query that filters on the tree test refuses a run of
    the paper's test.
    """
    assert recipe.analysis, "a query that takes a run must match the runs of one analysis"
    needs_tree_test = '"test": "tree"' in recipe.text
    run = runs.find(db, run_id, recipe.analysis)
    if run_id is None:
        suitable = [run for run in _readable_runs(db, recipe) if _is_of_trait(run, trait)]
        preferred = [run for run in suitable if needs_tree_test and run.used_tree_test]
        run = (preferred or suitable)[-1]
    elif not _is_of_trait(run, trait):
        problem = f"The run {run.id} is of the trait {run.trait!r}, not {trait!r}."
        raise PhylomotifError(f"{problem} Give only one of run and trait.")
    if needs_tree_test and not run.used_tree_test:
        raise PhylomotifError(
            f"{recipe.name} shows significant results, and the run {run.id} used the paper's "
            f"test, which ignores descent. Name another, or run `phylomotif {run.kind}`."
        )
    scope = f", which searched {quoted(run.narrowed_to)} only" if run.narrowed_to else ""
    log.info("From the run %s%s.", run.id, scope)
    return run
