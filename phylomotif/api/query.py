"""Running Cypher and the cookbook's named queries."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from neo4j import graph

from phylomotif.api.common.browser_links import check_rank
from phylomotif.arguments import optional_text
from phylomotif.cypher import checks, reads, runs
from phylomotif.cypher.cookbook import Recipe, recipes
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import log
from phylomotif.study.opening import Study
from phylomotif.study.staleness import refuse_stale
from phylomotif.values import number

if TYPE_CHECKING:
    import py2neo

_RANKED = re.compile(r":(\w+) \{rank: \$rank\}")
_RUN_KIND = re.compile(r"run:Run \{kind: '(\w+)'")
_JOINS_DATA = re.compile("PRESENT_IN|IN_FAMILY")


def cookbook() -> pd.DataFrame:
    """The named queries, with their parameters; optional ones are in brackets."""
    rows = [
        (r.name, " ".join(f"[{p}]" if p in r.defaults else p for p in r.meanings), r.description)
        for r in recipes().values()
    ]
    return pd.DataFrame(rows, columns=["name", "parameters", "description"])


def query(
    study: Study, cypher: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
) -> pd.DataFrame:
    """Run Cypher text, a cookbook name or a .cypher file. It is read-only unless `write`.

    Nodes and relationships come back as maps of their properties, with `_label` or `_type`,
    and a path as the list of those along it. Values keep their types, with None for null.
    """
    text, values = _prepare(study, cypher, parameters or {})
    if write:
        study.db.check_room("A write", 0)
    with study.db.result(text, values, write=write) as result:
        rows = [[_plain(value) for value in record.values()] for record in result]
        columns, counters = list(result.keys()), result.consume().counters
    if counters.contains_updates:
        changes = {k: n for k, n in vars(counters).items() if not k.startswith("_")}
        log.info(
            "Changed: %s.", ", ".join(f"{n} {k.replace('_', ' ')}" for k, n in changes.items())
        )
    table = pd.DataFrame(rows, columns=columns, dtype=object)
    for name, column in table.items():
        if len(set(map(type, column))) == 1:
            table[name] = column.infer_objects()
    return table


def subgraph(
    study: Study, cypher: str, parameters: Mapping[str, Any] | None = None
) -> "py2neo.Subgraph | None":
    """The nodes and relationships that a read-only query returns, or None if there are none."""
    try:
        import py2neo
    except ImportError as error:
        raise PhylomotifError("Install phylomotif with its `py2neo` extra.") from error
    text, values = _prepare(study, cypher, parameters or {})
    with study.db.result(text, values, write=False) as result:
        found = result.graph()
    # A relationship comes without the labels and properties of ends that were not returned.
    ends = reads.nodes_by_element_id(
        study.db, [node.element_id for node in found.nodes if not node.labels]
    )
    nodes = {node.element_id: py2neo.Node(*node.labels, **node) for node in (*found.nodes, *ends)}
    edges = [
        py2neo.Relationship(nodes[start.element_id], edge.type, nodes[end.element_id], **edge)
        for edge in found.relationships
        if (start := edge.start_node) is not None and (end := edge.end_node) is not None
    ]
    return py2neo.Subgraph(nodes.values(), edges) if nodes else None


def _plain(value: Any) -> Any:
    if isinstance(value, graph.Node):
        return {"_label": ":".join(sorted(value.labels)), **_plain(dict(value))}
    if isinstance(value, graph.Relationship):
        return {"_type": value.type, **_plain(dict(value))}
    if isinstance(value, graph.Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(item for step in steps for item in step)])
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value if isinstance(value, str | int | float | None) else str(value)


def _prepare(study: Study, cypher: str, given: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    if cypher.endswith(".cypher") and not re.search(r"(?i)\breturn\s", cypher):
        return Path(cypher).read_text("utf-8-sig", "replace"), dict(given)
    if not re.fullmatch(r"[\w-]*", cypher):
        return cypher, dict(given)
    if (recipe := recipes().get(cypher)) is None:
        raise PhylomotifError(f"No query is named {cypher!r}. `phylomotif query` lists them.")
    values = _values(recipe, given)
    _check_names(study, values)
    trait = values.get("trait")
    if "HAS_TRAIT" in recipe.text:
        if trait is not None:
            _check_binary(study, recipe, trait)
        checks.check_trait_values(study.db, trait)
    elif trait is not None:
        _check_analysed(study, recipe, trait)
    if "run" in values:
        run = _run_for(study, recipe, values["run"], trait)
        values["run"] = run.id
        if ranked := _RANKED.search(recipe.text):
            check_rank(study, run, ranked[1], values["rank"])
        if _JOINS_DATA.search(recipe.text):
            refuse_stale(study, run)
    return recipe.text, values


def _check_binary(study: Study, recipe: Recipe, trait: str) -> None:
    if trait not in (kinds := reads.trait_kinds(study.db)):
        raise PhylomotifError(f"This study has no trait {trait!r}. Choose from {some(kinds, 20)}.")
    if kinds[trait] != "binary":
        raise PhylomotifError(
            f"{recipe.name} takes a trait of yes or no. Load {trait!r} so, with --name and "
            "--threshold or --positive."
        )


def _check_analysed(study: Study, recipe: Recipe, trait: str) -> None:
    """Refuse a trait that has no run for the recipe to read, where Cypher would give no rows."""
    kind = match[1] if (match := _RUN_KIND.search(recipe.text)) else None
    candidates = [run for run in runs.every(study.db) if run.trait and kind in (None, run.kind)]
    if not any(_is_about(run, trait) for run in candidates):
        analysed = sorted({str(run.trait) for run in candidates})
        others = f", or choose from {some(analysed, 20)}" if analysed else ""
        wanted = f"{kind} run" if kind else "run"
        raise PhylomotifError(
            f"This study has no {wanted} for the trait {trait!r}. Analyse that trait first{others}."
        )


def _is_about(run: Run, trait: str | None) -> bool:
    """Whether a run is of this trait, named with or without its class. None stands for any."""
    return trait is None or trait in (run.trait, run.selection["trait"])


def _run_for(study: Study, recipe: Recipe, name: str | None, trait: str | None) -> Run:
    """The run named, or else the latest that suits a recipe and a trait. A notice names it."""
    meaning = recipe.meanings["run"]
    run = runs.find(study.db, name, meaning.split()[1])
    if name is None:
        candidates = [r for r in runs.every(study.db) if r.kind == run.kind and _is_about(r, trait)]
        tested = [r for r in candidates if r.has_significance and "tree test" in meaning]
        run = (tested or candidates)[-1]
    elif not _is_about(run, trait):
        raise PhylomotifError(
            f"The run {run.id} is of the trait {run.trait!r}, not {trait!r}. Give only one of "
            "run and trait."
        )
    if "tree test" in meaning and not run.has_significance:
        raise PhylomotifError(
            f"{recipe.name} shows significant results, and the run {run.id} used the paper's "
            f"test, which ignores descent. Name another, or run `phylomotif {run.kind}`."
        )
    confined = f", which searched {some(run.narrowed_to)} only" if run.narrowed_to else ""
    log.info("From the run %s%s.", run.id, confined)
    return run


def _values(recipe: Recipe, given: Mapping[str, Any]) -> dict[str, Any]:
    if unknown := given.keys() - recipe.meanings.keys():
        raise PhylomotifError(
            f"{recipe.name} has no parameter {some(unknown)}. It takes {some(recipe.meanings)}."
        )
    values = {**recipe.defaults, **given}
    for name, meaning in recipe.meanings.items():
        if name not in values:
            raise PhylomotifError(f"{recipe.name} needs --param {name}=VALUE: {meaning}.")
        if isinstance(recipe.defaults.get(name), int):
            if not re.fullmatch("[0-9]{1,18}", str(values[name])):
                raise PhylomotifError(f"{name} is {values[name]!r}. Give a whole number.")
            values[name] = int(values[name])
        elif isinstance(recipe.defaults.get(name), float):
            if (share := number(str(values[name]))) is None or not 0 <= share <= 1:
                raise PhylomotifError(f"{name} is {values[name]!r}. Give a number from 0 to 1.")
            values[name] = share
        else:
            values[name] = optional_text(values[name])
    return values


def _check_names(study: Study, values: dict[str, Any]) -> None:
    """A misspelt name is an error, where Cypher would answer with no rows."""
    db = study.db
    for side in ("first", "second"):
        if side in values:
            runs.find(db, values[side])
    if (name := values.get("family")) is not None:
        families = reads.families(db)
        genes = {gene.lower() for gene in families["gene"].dropna()}
        if name not in families.index and name.lower() not in genes:
            raise PhylomotifError(f"No family has the id or name {name!r}. Check it.")
    if values.get("by", "pathway") not in ("pathway", "process", "category"):
        raise PhylomotifError(f"by is {values['by']!r}. Give pathway, process or category.")
    if (name := values.get("organism")) is not None:
        organisms = reads.organisms(db)
        if name not in (*organisms.index, *organisms["name"]):
            raise PhylomotifError(f"No organism has the id or name {name!r}. Check it.")
