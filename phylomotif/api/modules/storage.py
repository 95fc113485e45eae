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

#: By default a run stores up to `DEFAULT_TOP` modules, but stops before they have more than
#: `MAX_DEFAULT_CARRIERS` relationships to carriers in all. The same two limits apply separately to
#: its systems, except that the system of a stored module is always stored. The limits keep the
#: write to one quick transaction.
DEFAULT_TOP, MAX_DEFAULT_CARRIERS = 500, 150_000


def store_modules(
    study: Study, dataset: StoredDataset, result: ModulesResult, options: Options, top: int | None
) -> Run:
    """Store a run with its best `top` modules, or as many as the default limits allow if None.

    The best systems are stored up to the default limits, and beyond them down to the last system
    that has a stored module. Only the tree test gives systems.
    """
    top = _default_top(result.modules) if top is None else top
    module_nodes, system_nodes = _as_nodes(result.modules, top, dataset), []
    if result.systems is not None:
        # A module's property `system` is the rank of its system, counted from 1.
        last_rank = max((node.properties["system"] for node in module_nodes), default=0)
        system_nodes = _as_nodes(
            result.systems, max(last_rank, _default_top(result.systems)), dataset
        )
        if len(system_nodes) < len(result.systems.table):
            counts = f"{len(system_nodes):,} of {len(result.systems.table):,}"
            log.warning("Storing the best %s systems; a higher --top stores more.", counts)

    def write(tx: Transaction, run_id: str) -> None:
        result_nodes.create(tx, run_id, "Module", module_nodes)
        if system_nodes:
            result_nodes.create(tx, run_id, "System", system_nodes)
            tx.run(_CYPHER["join_systems"], run=run_id)

    return store_run(
        study,
        dataset,
        kind="modules",
        parameters=options.run_parameters(),
        seed=options.seed if options.test == "tree" else None,  # The paper's test is not random.
        facts=result.facts,
        found=len(result.modules.table),
        stored=len(module_nodes),
        entities=sum(node.entity_count for node in module_nodes + system_nodes),
        write=write,
    )


def _default_top(ranked: RankedSets) -> int:
    """Return how many of the best modules or systems fit within both default limits."""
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
    A run of the paper's test has no systems, so it gives an empty table and a `found` of 0.
    """
    modules_run = runs.find(study.db, run, "modules")
    table, total = read_systems(study.db, modules_run)
    table.attrs.update(run=modules_run.id, found=total)
    return table


def read_systems(db: Database, run: Run) -> tuple[pd.DataFrame, int | None]:
    """Return a run's stored systems and how many it found, and warn if some were not stored.

    A run of the paper's test has no systems, and gives 0. An old run of the tree test did not
    record the number, and stored only the systems of its stored modules. It gives None, unless it
    stored all its modules and therefore all its systems.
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

    `run` is the id of a run of `modules`, or None for the latest. `module` and `system` are ranks.
    If neither is given, take the run's first system, or under the paper's test its first module.
    A run is refused if its data has changed since it was made.
    """
    if module is not None and system is not None:
        raise PhylomotifError("Give --module or --system, not both.")
    source = runs.find(study.db, run, "modules")
    is_system = system is not None or (module is None and source.used_tree_test)
    label = "System" if is_system else "Module"
    rank = next(rank for rank in (module, system, 1) if rank is not None)
    rows = study.db.read(_CYPHER["families_by_rank"], run=source.id, label=label)
    families_by_rank = {row[0]: row[1] for row in rows}  # A row is a rank and its family ids.
    name = f"{label.lower()} {rank}"
    if rank not in families_by_rank:
        way_out = f"Give a rank from 1 to {len(rows)}" if rows else "It has none; give --family"
        raise PhylomotifError(f"The run {source.id} has no stored {name}. {way_out}.")
    refuse_stale(study, source)
    return families_by_rank[rank], f"{name} of {source.id}", source
