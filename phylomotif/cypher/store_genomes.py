"""Storing profiles, proteins and protein networks, one organism to a transaction.

Each organism keeps a digest of what was loaded, by which a repeated load skips it.
"""

import json
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.blocks import in_order
from phylomotif.analysis.genome import Genome
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.loads import Stored, refuse_changes, unfinished_until_done
from phylomotif.cypher.organism_writer import OrganismWriter
from phylomotif.cypher.parts import Parts
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import track

_PARTS = ("profile", "proteins", "network")

_KNOWN = """
MATCH (o:Organism)
RETURN o.id, o.profile_digest, o.proteins_digest,
       [(o)-[h:HAS_NETWORK]->(:Network {name: $network}) | coalesce(h.digest, '')][0]"""


def store_profiles(db: Database, counts: pd.DataFrame, *, replace: bool = False) -> Stored:
    """Store whole-number copies from a frame of families by organisms; zero is absent."""
    counts = counts.sort_index()
    families, matrix = counts.index.to_numpy(object), counts.to_numpy()
    column = {str(organism): j for j, organism in enumerate(counts.columns)}

    def parts(organism: str) -> Parts:
        copies = matrix[:, column[organism]]
        rows = np.flatnonzero(copies)
        profile = dict(zip(families[rows], copies[rows].astype(int).tolist(), strict=True))
        return Parts(organism, profile)

    return _store(db, "profiles", list(column), parts, None, replace)


def store_genomes(
    db: Database,
    organisms: Sequence[str],
    read: Callable[[str], Genome],
    *,
    network: str,
    parameters: Mapping[str, Any],
    links_only: bool = False,
    replace: bool = False,
) -> Stored:
    """Store each organism's proteins, their families, its profile and one network.

    `read(organism)` is called once to check all input before anything is written, and again to
    write, so that memory holds two genomes at most; it is never called twice at once. The network
    is the genome's `links`, or the neighbourhood if `parameters` has a `window`;
    `parameters["min_score"]` is its load threshold. A genome with neither links nor positions gets
    no network. With `links_only`, the proteins are stored already and only their ids are used.
    """

    def parts(organism: str) -> Parts:
        return Parts.of(read(organism), parameters, links_only=links_only)

    with db.locked():
        _refuse_mixed_network(db, network, parameters, organisms)
        return _store(db, f"genomes for {network}", organisms, parts, network, replace)


def _refuse_mixed_network(
    db: Database, name: str, parameters: Mapping[str, Any], organisms: Sequence[str]
) -> None:
    if name not in reads.network_names(db) or not (known := reads.network(db, name)):
        return
    if known.shared:
        raise PhylomotifError(f"{name!r} is a shared family network. Choose another network name.")
    wanted, loading = json.loads(json.dumps(parameters)), set(organisms)
    others = [o for o, theirs in known.parameters.items() if theirs != wanted and o not in loading]
    if others:
        raise PhylomotifError(
            f"The network {name!r} was loaded with {known.parameters[others[0]]} for "
            f"{some(others)}, and this load has {wanted}. Use the same settings, choose another "
            "network name, or load all of them again with --replace."
        )


def _store(
    db: Database,
    kind: str,
    organisms: Sequence[str],
    parts_of: Callable[[str], Parts],
    network: str | None,
    replace: bool,
) -> Stored:
    with db.locked():
        known = {
            organism: {
                part: old for part, old in zip(_PARTS, digests, strict=True) if old is not None
            }
            for organism, *digests in db.read(_KNOWN, network=network)
        }
        pending: list[str] = []
        changed: dict[str, list[str]] = {}
        for organism in track(organisms, "Checking", len(organisms)):
            parts, old = parts_of(organism), known.setdefault(organism, {})
            if old and not _news(parts, old):
                continue
            pending.append(organism)
            if stale := [part for part in old if part in _news(parts, old)]:
                changed[organism] = stale
            entities = 2 * parts.entities  # two are written at once, or one replaces another
            db.check_fits(
                f"The organism {organism!r}", entities, "Raise --min-score or lower --window."
            )
        what = " or ".join(sorted({part for stale in changed.values() for part in stale}))
        refuse_changes(what, changed, replace=replace)

        writer, reading = OrganismWriter(db, network), threading.Lock()

        def write(organism: str) -> tuple[Counter[str], Counter[str]]:
            with reading:
                parts = parts_of(organism)
            return writer(parts, _news(parts, known[organism]), changed.get(organism, []))

        written, removed = Counter[str](), Counter[str]()
        with unfinished_until_done(db, kind, pending, organisms), ThreadPoolExecutor(2) as pool:
            done = in_order((pool.submit(write, organism) for organism in pending), ahead=2)
            for more, less in track(done, "Storing", len(pending)):
                written, removed = written + more, removed + less
    added, unchanged = len(pending) - len(changed), len(organisms) - len(pending)
    return Stored(added, unchanged, len(changed), written, removed)


def _news(parts: Parts, old: dict[str, str]) -> dict[str, str]:
    """The digests of the parts to write. New proteins need their network written again."""
    news = {part: new for part, new in parts.digests.items() if old.get(part) != new}
    if "proteins" in news and parts.links:
        news["network"] = parts.digests["network"]
    return news
