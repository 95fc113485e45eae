"""Storing modules and systems in the graph, and reading them back."""

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.result import ModulesFacts, ModulesResult, RankedSets
from phylomotif.association.options import Options
from phylomotif.compute.arrays import count_bits, unpack
from phylomotif.cypher import queries, result_nodes, results, runs
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.result_nodes import ResultNode
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.staleness import refuse_stale
from phylomotif.study.storing import store_run

_CYPHER = queries.load("queries", beside=__file__)

#: By default a run stores up to so many modules, and as many systems, but stops before their
#: relationships to carriers exceed the second number. That keeps it one quick transaction.
DEFAULT_TOP, MAX_DEFAULT_CARRIERS = 500, 150_000


def store_modules(
    study: Study, dataset: StoredDataset, result: ModulesResult, options: Options, top: int | None
) -> Run:
    """Store a run with its best `top` modules, and with at least the systems that those are in."""
    top = _default_top(result.modules) if top is None else top
    modules, systems = _as_nodes(result.modules, top, dataset), []
    if result.systems:
        needed = max((module.properties["system"] for module in modules), default=0)
        systems = _as_nodes(result.systems, max(needed, _default_top(result.systems)), dataset)
        if len(systems) < len(result.systems.table):
            counts = f"{len(systems):,} of {len(result.systems.table):,}"
            log.warning("Storing the best %s systems; a higher --top stores more.", counts)

    def write(tx: Transaction, run_id: str) -> None:
        result_nodes.create(tx, run_id, "Module", modules)
        if systems:
            result_nodes.create(tx, run_id, "System", systems)
            tx.run(_CYPHER["join_systems"], run=run_id)

    return store_run(
        study,
        dataset,
        kind="modules",
        parameters=options.run_parameters(),
        seed=options.seed if options.test == "tree" else None,
        facts=result.facts,
        found=len(result.modules.table),
        stored=len(modules),
        entities=sum(node.entity_count for node in modules + systems),
        write=write,
    )


def _default_top(ranked: RankedSets) -> int:
    carriers_so_far = count_bits(ranked.sets.carriers[:DEFAULT_TOP]).cumsum()
    return int((carriers_so_far <= MAX_DEFAULT_CARRIERS).sum())


def _as_nodes(ranked: RankedSets, top: int, dataset: StoredDataset) -> list[ResultNode]:
    """Return a node for each of the best `top` modules or systems, with its carriers."""
    rows, profiles = ranked.table.head(top).to_dict("records"), dataset.profiles
    sets, organisms = ranked.sets.take(np.arange(len(rows))), np.array(profiles.organisms, object)
    carriers = [organisms[unpack(bits, len(organisms))].tolist() for bits in sets.carriers]
    parts = zip(rows, sets.named(profiles.families), carriers, strict=True)
    return [ResultNode(row | {"families": families}, ids) for row, families, ids in parts]


def systems(study: Study, run: str | None = None) -> pd.DataFrame:
    """Return the stored systems of a run of `modules`, by default the latest.

    `attrs` holds the id of the `run`, and how many systems it `found`, or None if that is unknown.
    """
    modules_run = runs.find(study.db, run, "modules")
    table, total = read_systems(study.db, modules_run)
    table.attrs.update(run=modules_run.id, found=total)
    return table


def read_systems(db: Database, run: Run) -> tuple[pd.DataFrame, int | None]:
    """Return a run's stored systems and how many it found, and warn if some were not stored.

    An old run did not record that number. It is None unless that run stored all its modules.
    """
    table, total = results.nodes(db, run.id, "System"), run.facts_as(ModulesFacts).systems
    if total is None and (run.stored == run.found or not run.used_tree_test):
        total = len(table)
    if total is None:
        log.warning("The run %s stored only the systems of its stored modules.", run.id)
    elif total != len(table):
        log.warning("The run %s stored only %s systems.", run.id, f"{len(table):,} of {total:,}")
    return table, total


def stored_families(
    study: Study, run: str | None, *, module: int | None, system: int | None
) -> tuple[list[str], str, Run]:
    """Return the families of a stored module or system, a phrase that names it, and its run.

    If neither rank is given, take the run's first system, or under the paper's test its first
    module. A run whose data has changed since is refused.
    """
    if module is not None and system is not None:
        raise PhylomotifError("Give --module or --system, not both.")
    source = runs.find(study.db, run, "modules")
    is_system = system is not None or (module is None and source.used_tree_test)
    label = "System" if is_system else "Module"
    rank = next(rank for rank in (module, system, 1) if rank is not None)
    rows = study.db.read(_CYPHER["families_by_rank"], run=source.id, label=label)
    families_by_rank = {row[0]: row[1] for row in rows}
    name = f"{label.lower()} {rank}"
    if rank not in families_by_rank:
        way_out = f"Give a rank from 1 to {len(rows)}" if rows else "It has none; give --family"
        raise PhylomotifError(f"The run {source.id} has no stored {name}. {way_out}.")
    refuse_stale(study, source)
    return families_by_rank[rank], f"{name} of {source.id}", source
