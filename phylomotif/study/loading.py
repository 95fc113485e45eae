"""Storing gene content in the graph: profiles, proteins and protein networks.

A load first reads every organism and compares it with the graph, so that nothing is written if any
input is faulty, and an organism that is stored unchanged is skipped. It then reads the new and
changed organisms again and writes them, in transactions of whole organisms or with the offline
importer (bulk.py).

An *entity* is a node or a relationship. A *profile entry* is one family in one organism.
"""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints, pack, row_batches
from phylomotif.compute.blocks import results_in_order
from phylomotif.cypher import queries, reads
from phylomotif.cypher.connection import Database, Parameters
from phylomotif.cypher.loads import LoadCounts, mark_loaded, refuse_changes, unfinished_until_done
from phylomotif.cypher.organism_changes import Changes, find_changes
from phylomotif.cypher.organism_graph import Batch
from phylomotif.cypher.organism_record import OrganismRecord, Profile
from phylomotif.cypher.organism_writer import OrganismWriter
from phylomotif.data.genome import Genome
from phylomotif.data.profiles import Profiles
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log, track_progress
from phylomotif.study import bulk
from phylomotif.study.content import cache_profiles
from phylomotif.study.opening import Study

_CYPHER = queries.load("loading")

#: Small organisms share a transaction, up to this many entities. The value is a judgement that
#: affects only speed and memory.
MAX_BATCH_ENTITIES = 40_000
#: The columns of a matrix are copied out this many at a time, since taking each alone would pass
#: over all of the matrix's memory. The value affects only speed.
_COLUMNS_PER_COPY = 128
#: What the summary of a load calls the items in each part of an organism.
_ITEM_NAMES = {"profile": "profile entries", "proteins": "proteins", "network": "edges"}

#: A function that takes an organism's id, and returns what is to be stored for it.
RecordReader = Callable[[str], OrganismRecord]


def store_profiles(
    study: Study, counts: pd.DataFrame, *, replace: bool = False, drop_others: bool | None = None
) -> LoadCounts:
    """Store the profiles in a frame of copy numbers, families by organisms. Zero means absent.

    Parameters
    ----------
    replace
        Whether a stored profile that differs may be overwritten.
    drop_others
        What becomes of a stored organism's families that the frame has no row for. True removes
        them, and False keeps them. None removes them, but refuses the load if they make up over
        half of these organisms' stored profile entries. Any removal also needs `replace`.
    """
    read_column = matrix_reader(counts)
    organisms = [str(organism) for organism in counts.columns]

    def make_reader(db: Database | None) -> RecordReader:
        others = reads.families(db).index.difference(counts.index).tolist() if db else []
        if db and others and drop_others is None:
            _check_unlisted(db, organisms, others, replace)
        if not (db and others and drop_others is False):
            return read_column

        def read_with_others(organism: str) -> OrganismRecord:
            (other_copies,) = db.column(_CYPHER["others"], organism=organism, families=others)
            given = read_column(organism).profile
            assert given is not None
            profile = Profile.from_copies(given.by_family() | dict(other_copies))
            return OrganismRecord(organism, profile)

        return read_with_others

    def fill_cache() -> None:
        bits = np.concatenate([pack(rows > 0) for rows in row_batches(counts.to_numpy())])
        cache_profiles(study, Profiles.from_bits(tuple(counts.index), tuple(organisms), bits))

    return _store(study, organisms, make_reader, None, replace, fill_cache)


def matrix_reader(counts: pd.DataFrame) -> RecordReader:
    """Return a reader of the profiles in a frame of copy numbers, families by organisms."""
    family_order = counts.index.argsort()
    families, matrix = counts.index.to_numpy(object)[family_order], counts.to_numpy()
    column_of = {str(organism): j for j, organism in enumerate(counts.columns)}

    @lru_cache(3)  # Several threads read at once, and may be in different groups of columns.
    def columns_from(first: int) -> Ints:
        return np.ascontiguousarray(matrix[family_order, first : first + _COLUMNS_PER_COPY].T)

    def read_column(organism: str) -> OrganismRecord:
        offset = column_of[organism] % _COLUMNS_PER_COPY
        copies = columns_from(column_of[organism] - offset)[offset]
        rows = np.flatnonzero(copies > 0)
        return OrganismRecord(organism, Profile(families, rows, copies[rows].astype(np.int64)))

    return read_column


def finish_loads(db: Database, organisms: Sequence[str], network: str) -> None:
    """Mark these organisms as done in any interrupted load of profiles, or of this network."""
    for kind in (_load_kind(None), _load_kind(network)):
        mark_loaded(db, kind, organisms)


def _load_kind(network: str | None) -> str:
    """Return the name under which the graph records a load until it is finished."""
    return "profiles" if network is None else f"genomes for {network}"


def _check_unlisted(db: Database, organisms: list[str], others: list[str], replace: bool) -> None:
    """Refuse a matrix that would remove over half of its organisms' stored profile entries.

    Such a matrix probably corrects a few families, and is not meant as the whole profiles.
    `others` are the study's families that it does not list.
    """
    (record,) = db.read(_CYPHER["unlisted"], organisms=organisms, families=others)
    stored_entries, unlisted_entries, unlisted_families = record
    if 2 * unlisted_entries > stored_entries:
        raise PhylomotifError(
            f"These organisms have {len(unlisted_families):,} families that the file does not "
            f"list: {quoted(sorted(unlisted_families))}. Nothing was written. Add --replace with "
            "--keep-others to change only the families in the file, or with --drop-others to make "
            "it their whole profiles."
        )
    if unlisted_entries and replace:
        effect = "so these organisms lose them (--keep-others keeps them)"
        log.warning("The file does not list %s, %s.", quoted(sorted(unlisted_families)), effect)


def store_genomes(
    study: Study,
    organisms: Sequence[str],
    read: Callable[[str], Genome],
    *,
    network: str,
    parameters: Parameters,
    links_only: bool = False,
    replace: bool = False,
) -> LoadCounts:
    """Store each organism's proteins, their families, its profile and one network.

    Parameters
    ----------
    read
        Returns an organism's genome. It is called to check the genome and again to write it, so
        that memory holds only a few genomes. It is never called by two threads at once.
    network
        The name under which the network is stored.
    parameters
        The network's settings. With a `window`, the network links neighbouring genes. Otherwise it
        is the genome's `links`, and `min_score` is the lowest score that is loaded. A genome with
        neither links nor positions gets no network.
    links_only
        Whether the proteins are stored already, so that only their ids are used.
    replace
        Whether a stored organism that differs may be overwritten.
    """
    read_lock = threading.Lock()

    def read_record(organism: str) -> OrganismRecord:
        with read_lock:
            return OrganismRecord.from_genome(read(organism), parameters, links_only=links_only)

    def make_reader(db: Database | None) -> RecordReader:
        if db:
            _check_network(db, network, parameters, reloaded=set(organisms))
        return read_record

    return _store(study, organisms, make_reader, network, replace)


def _check_network(db: Database, name: str, parameters: Parameters, reloaded: set[str]) -> None:
    """Refuse a load after which a network's settings would differ between organisms.

    `reloaded` are the organisms of this load. The name of a network of families is refused too.
    """
    if name not in reads.network_names(db) or not (stored := reads.network(db, name)):
        return
    if stored.shared:
        raise PhylomotifError(f"{name!r} is a shared family network. Choose another network name.")
    settings = json.loads(json.dumps(parameters))  # The stored ones have been through JSON too.
    differing = [organism for organism, old in stored.parameters.items() if old != settings]
    if others := [organism for organism in differing if organism not in reloaded]:
        raise PhylomotifError(
            f"The network {name!r} was loaded with {stored.parameters[others[0]]} for "
            f"{quoted(others)}, and this load has {settings}. Use the same settings, choose "
            "another network name, or load all of them again with --replace."
        )


@dataclass
class _Plan:
    """What a load will write, once it has been checked against the graph.

    Attributes
    ----------
    pending, entities
        Both are keyed by the organisms that must be written. `pending` holds an organism's changes,
        and `entities` the size of its whole record, including any part that is unchanged.
    written
        The profile entries, proteins and edges that will be written, counted for the summary.
    is_all_new
        Whether each pending organism brings a profile and has no gene content in the study yet.
        Only such a load can use the importer, which cannot change what is stored.
    """

    read: RecordReader
    network: str | None
    pending: dict[str, Changes] = field(default_factory=dict)
    entities: dict[str, int] = field(default_factory=dict)
    written: Counter[str] = field(default_factory=Counter)
    is_all_new: bool = True

    def groups(self, max_entities: int) -> list[list[str]]:
        """Split the pending organisms into groups of at most `max_entities` entities.

        An organism that is larger than that is a group by itself.
        """
        groups: list[list[str]] = []
        room = 0
        for organism, entities in self.entities.items():
            if not groups or entities > room:
                groups.append([])
                room = max_entities
            groups[-1].append(organism)
            room -= entities
        return groups


def _store(
    study: Study,
    organisms: Sequence[str],
    make_reader: Callable[[Database | None], RecordReader],
    network: str | None,
    replace: bool,
    on_first_load: Callable[[], None] = lambda: None,
) -> LoadCounts:
    """Check a load and write it, with the importer if that is quicker and else in transactions.

    `make_reader` takes the database, or None if there is none yet. It refuses a load that conflicts
    with the database, and returns the reader. `on_first_load` is passed on to `bulk.load`.
    """
    kind, removed = _load_kind(network), Counter[str]()
    # The importer stops the server, and so runs without the study's lock. If the importer gives up,
    # the graph may have changed, so the second round checks the load again and uses transactions.
    for may_import in (True, False):
        db = None if may_import and study.is_new else study.db
        with db.locked() if db else nullcontext():
            bookmark = db.bookmark() if db else None
            plan = _Plan(make_reader(db), network)
            _fill_plan(plan, db, organisms, replace)
            entities = sum(plan.entities.values())
            use_importer = may_import and plan.is_all_new and bulk.is_quicker(study, db, entities)
            if db and not use_importer:
                with unfinished_until_done(db, kind, list(plan.pending), organisms):
                    removed = _write_in_transactions(db, plan)
                break
        if use_importer and bulk.load(study, bookmark, _import_batches(plan), on_first_load):
            mark_loaded(study.db, kind, organisms)
            break
    replaced = sum(bool(change.remove) for change in plan.pending.values())
    unchanged = len(organisms) - len(plan.pending)
    return LoadCounts(len(plan.pending) - replaced, unchanged, replaced, plan.written, removed)


def _fill_plan(plan: _Plan, db: Database | None, organisms: Sequence[str], replace: bool) -> None:
    """Compare each organism with the graph, and add those that differ to the plan.

    Refuse a load that overwrites data without `replace`, or does not fit in memory or on disk.
    """
    profiled, stored = set[str](), set[str]()
    if db:
        profiled = reads.organisms_with_profiles(db)
        stored = profiled | reads.organisms_with_proteins(db) | reads.organisms_with_networks(db)

    def compare(organism: str) -> tuple[Changes, dict[str, int], int]:
        """Return the organism's changes, the number of items in each part, and its entities."""
        record = plan.read(organism)
        change = Changes(list(record.sizes), [])
        if db and organism in stored:
            change = find_changes(db, record, plan.network, has_profile=organism in profiled)
        return change, record.sizes, record.entities

    compared = reads.map_organisms(compare, organisms, "Checking", 1)
    for organism, (change, sizes, entities) in zip(organisms, compared, strict=True):
        if change.write:
            plan.pending[organism] = change
            plan.entities[organism] = entities
            plan.written += Counter({_ITEM_NAMES[part]: sizes[part] for part in change.write})
            plan.is_all_new &= organism not in stored and "profile" in sizes
    overwritten = [organism for organism, change in plan.pending.items() if change.remove]
    parts = " or ".join(sorted({part for todo in plan.pending.values() for part in todo.remove}))
    refuse_changes(parts, overwritten, replace=replace, effect="store these organisms as given")
    if db and plan.pending:
        largest = max(plan.entities, key=plan.entities.__getitem__)
        remedy = "Raise --min-score or lower --window."
        # The size counts twice, since two organisms are written at once or one replaces another.
        db.check_transaction_size(f"The organism {largest!r}", 2 * plan.entities[largest], remedy)
        db.check_disk_space("This load", sum(plan.entities.values()))


def _write_in_transactions(db: Database, plan: _Plan) -> Counter[str]:
    """Write a plan, two transactions at a time, and return counts of what that removed."""
    writer, groups = OrganismWriter(db, plan.network), plan.groups(MAX_BATCH_ENTITIES)

    def write(group: list[str]) -> Counter[str]:
        return writer([(plan.read(organism), plan.pending[organism]) for organism in group])

    with ThreadPoolExecutor(2) as pool:
        removed = results_in_order((pool.submit(write, group) for group in groups), ahead=2)
        return sum(track_progress(removed, "Storing", len(groups)), Counter[str]())


def _import_batches(plan: _Plan) -> Iterator[Batch]:
    """Yield a plan's organisms in batches for the importer."""
    # These batches need not fit a transaction, so they are larger. The factor changes no result.
    groups = plan.groups(4 * MAX_BATCH_ENTITIES)
    for group in track_progress(groups, "Preparing the import", len(groups)):
        yield Batch([(plan.read(name), plan.pending[name].write) for name in group], plan.network)
