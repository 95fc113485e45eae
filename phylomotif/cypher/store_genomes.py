"""Storing profiles, proteins and protein networks, one organism to a transaction.

Each organism keeps a digest of what was loaded, by which a repeated load skips it.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.analysis.genome import PROTEIN_PROPERTIES, Genome, Links, neighbourhood
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.loads import Stored, digest, refuse_changes, unfinished_until_done
from phylomotif.cypher.store_tables import records
from phylomotif.errors import PhylomotifError, some
from phylomotif.notices import track

_KNOWN = """
MATCH (o:Organism)
RETURN o.id, o.profile_digest, o.proteins_digest,
       [(o)-[h:HAS_NETWORK]->(:Network {name: $network}) | coalesce(h.digest, '')][0]"""

_FAMILIES = "UNWIND $ids AS id MERGE (f:Family {id: id}) RETURN collect(id), collect(id(f))"

_PROFILE = """
MATCH (o:Organism {id: $organism})
SET o.profile_digest = $digest, o.genes = $genes
WITH o UNWIND range(0, size($families) - 1) AS i
MATCH (f) WHERE id(f) = $families[i]
CREATE (f)-[:PRESENT_IN {copies: $copies[i]}]->(o)"""

_PROTEINS = """
MATCH (o:Organism {id: $organism})
SET o.proteins_digest = $digest
WITH o UNWIND range(0, size($proteins) - 1) AS i
CREATE (p:Protein)-[:IN_ORGANISM]->(o) SET p = $proteins[i]
WITH p, i CALL { WITH p, i
  UNWIND $families[i] AS family MATCH (f) WHERE id(f) = family CREATE (p)-[:IN_FAMILY]->(f) }
RETURN collect(p.id), collect(id(p))"""

_STORED_PROTEINS = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p) RETURN collect(p.id), collect(id(p))"""

_EDGES = """
MATCH (o:Organism {id: $organism})
MERGE (n:Network {name: $network, parameters: $parameters})
CREATE (o)-[:HAS_NETWORK {digest: $digest}]->(n)
WITH COLLECT { UNWIND $proteins AS node MATCH (p) WHERE id(p) = node RETURN p } AS proteins
UNWIND range(0, size($a) - 1) AS i
WITH proteins[$a[i]] AS p, proteins[$b[i]] AS q, $scores[i] AS score
CREATE (p)-[:ASSOCIATED {network: $network, score: score}]->(q)"""

_DROP_PROFILE = "MATCH (:Organism {id: $organism})<-[r:PRESENT_IN]-() DELETE r RETURN count(r)"

_DROP_EDGES = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-()-[r:ASSOCIATED]->()
WHERE $network IS NULL OR r.network = $network DELETE r RETURN count(r)"""

_DROP_NETWORKS = """
MATCH (:Organism {id: $organism})-[h:HAS_NETWORK]->(n)
WHERE $network IS NULL OR n.name = $network DELETE h
WITH n WHERE NOT EXISTS { (n)<-[:HAS_NETWORK]-() } DELETE n"""

_DROP_INTER_EDGES = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-()-[r:ORTHOLOGOUS|CONSERVED]-()
DELETE r RETURN count(r)"""

_DROP_PROTEINS = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p) DETACH DELETE p RETURN count(p)"""


@dataclass(frozen=True)
class _Parts:
    """What a load has for one organism, with the digest of each part that it stores."""

    organism: str
    digests: dict[str, str]
    profile: Mapping[str, int]
    proteins: pd.DataFrame | None = None
    links: Links | None = None


def store_profiles(db: Database, counts: pd.DataFrame, *, replace: bool = False) -> Stored:
    """Store whole-number copies from a frame of families by organisms; zero is absent."""
    counts = counts.sort_index()
    families, matrix = counts.index.to_numpy(object), counts.to_numpy()
    column = {str(organism): j for j, organism in enumerate(counts.columns)}

    def parts(organism: str) -> _Parts:
        copies = matrix[:, column[organism]]
        rows = np.flatnonzero(copies)
        profile = dict(zip(families[rows], copies[rows].astype(int).tolist(), strict=True))
        return _Parts(organism, {"profile": digest(profile)}, profile)

    return _store(db, "profiles", list(column), parts, None, {}, replace)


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
    write, so that memory holds one genome at a time. The network is the genome's `links`, or the
    neighbourhood if `parameters` has a `window`; `parameters["min_score"]` is its load
    threshold. A genome with neither links nor positions gets no network. With `links_only`, the
    proteins are stored already and only their ids are used.
    """

    def parts(organism: str) -> _Parts:
        genome = read(organism)
        proteins = genome.proteins
        links, digests = genome.links, {}
        if links is None and "position" in proteins and proteins["position"].notna().any():
            links = neighbourhood(genome, parameters["window"])
        ids = proteins["id"].to_numpy(object)
        order = np.argsort(ids)
        if links:
            ranks = np.sort(np.argsort(order)[links.ends], axis=1)
            edges = np.sort((ranks[:, 0] * len(ids) + ranks[:, 1]) * 1001 + links.scores)
            digests["network"] = digest(ids[order].tolist(), edges, parameters)
        if links_only:
            return _Parts(organism, digests, {}, proteins, links)
        members = [sorted(names) for names in proteins["families"].to_numpy()[order]]
        profile = Counter(family for names in members for family in names)
        digests["profile"] = digest(profile)
        digests["proteins"] = digest(_properties(proteins.iloc[order]), members)
        return _Parts(organism, digests, profile, proteins, links)

    with db.locked():
        _refuse_mixed_network(db, network, parameters, organisms)
        return _store(db, f"genomes for {network}", organisms, parts, network, parameters, replace)


def _properties(proteins: pd.DataFrame) -> list[dict[str, Any]]:
    table = proteins[[name for name in PROTEIN_PROPERTIES if name in proteins]]
    return records(table.astype({c: "Int64" for c in ("position", "start", "end") if c in table}))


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
    parts_of: Callable[[str], _Parts],
    network: str | None,
    parameters: Mapping[str, Any],
    replace: bool,
) -> Stored:
    with db.locked():
        known = {
            organism: dict(zip(("profile", "proteins", "network"), digests, strict=True))
            for organism, *digests in db.read(_KNOWN, network=network)
        }
        plan: dict[str, dict[str, str]] = {}
        changed: dict[str, list[str]] = {}
        for organism in track(organisms, "Checking", len(organisms)):
            parts, old = parts_of(organism), known.get(organism, {})
            if news := {part: new for part, new in parts.digests.items() if old.get(part) != new}:
                if "proteins" in news and parts.links:
                    news["network"] = parts.digests["network"]
                plan[organism] = news
                if stale := [part for part in news if old.get(part) is not None]:
                    changed[organism] = stale
                db.check_fits(
                    f"The organism {organism!r}",
                    _entities(parts) * (2 if stale else 1),
                    "Raise --min-score or lower --window.",
                )
        what = " or ".join(sorted({part for stale in changed.values() for part in stale}))
        refuse_changes(what, changed, replace=replace)
        written, removed = Counter[str](), Counter[str]()
        family_nodes: dict[str, int] = {}
        with unfinished_until_done(db, kind, list(plan), organisms):
            for parts in track(_read_ahead(parts_of, list(plan)), "Storing", len(plan)):
                news = plan[parts.organism]
                if not news.items() <= parts.digests.items():
                    raise PhylomotifError(
                        f"The input for {parts.organism!r} changed during the load. Repeat it."
                    )
                with db.transaction() as tx:
                    removed += _remove(tx, parts.organism, changed.get(parts.organism, []), network)
                    written += _write(tx, parts, news, family_nodes, network, parameters)
    return Stored(
        len(plan) - len(changed), len(organisms) - len(plan), len(changed), written, removed
    )


def _entities(parts: _Parts) -> int:
    proteins = 0 if parts.proteins is None else len(parts.proteins)
    return len(parts.profile) + 3 * proteins + (len(parts.links.ends) if parts.links else 0)


def _read_ahead(parts_of: Callable[[str], _Parts], organisms: list[str]) -> Iterator[_Parts]:
    """Prepare the next organism while the server writes this one."""
    with ThreadPoolExecutor(1) as pool:
        ready = None
        for organism in organisms:
            ready, earlier = pool.submit(parts_of, organism), ready
            if earlier:
                yield earlier.result()
        if ready:
            yield ready.result()


def _remove(tx: Transaction, organism: str, stale: list[str], network: str | None) -> Counter[str]:
    """Remove the stale parts. Proteins take every network on them along."""
    queries = {}
    if "profile" in stale:
        queries["profile entries"] = _DROP_PROFILE
    if "proteins" in stale or "network" in stale:
        network = None if "proteins" in stale else network
        tx.run(_DROP_NETWORKS, organism=organism, network=network)
        queries["edges"] = _DROP_EDGES
        queries["inter-organismal edges"] = _DROP_INTER_EDGES
    if "proteins" in stale:
        queries["proteins"] = _DROP_PROTEINS
    return Counter(
        {what: tx.run(q, organism=organism, network=network)[0][0] for what, q in queries.items()}
    )


def _write(
    tx: Transaction,
    parts: _Parts,
    news: dict[str, str],
    family_nodes: dict[str, int],
    network: str | None,
    parameters: Mapping[str, Any],
) -> Counter[str]:
    """Write the new parts, addressing nodes by id or list position rather than by index."""
    organism, profile, proteins = parts.organism, parts.profile, parts.proteins
    written = Counter[str]()
    tx.run("MERGE (:Organism {id: $organism})", organism=organism)
    if unseen := [family for family in profile if family not in family_nodes]:
        family_nodes.update(zip(*tx.run(_FAMILIES, ids=unseen)[0], strict=True))
    if "profile" in news:
        tx.run(
            _PROFILE,
            organism=organism,
            digest=news["profile"],
            genes=sum(profile.values()),
            families=[family_nodes[family] for family in profile],
            copies=list(profile.values()),
        )
        written["profile entries"] = len(profile)
    if proteins is None:
        return written
    if "proteins" in news:
        (stored,) = tx.run(
            _PROTEINS,
            organism=organism,
            digest=news["proteins"],
            proteins=_properties(proteins),
            families=[[family_nodes[family] for family in own] for own in proteins["families"]],
        )
        written["proteins"] = len(proteins)
    else:
        (stored,) = tx.run(_STORED_PROTEINS, organism=organism)
    if "network" not in news or parts.links is None:
        return written
    nodes = dict(zip(stored[0], stored[1], strict=True))
    if lost := [protein for protein in proteins["id"].tolist() if protein not in nodes]:
        raise PhylomotifError(f"{organism!r} lacks the proteins {some(lost)}. Load its genes.")
    tx.run(
        _EDGES,
        organism=organism,
        network=network,
        parameters=json.dumps(parameters, sort_keys=True),
        digest=news["network"],
        proteins=[nodes[protein] for protein in proteins["id"].tolist()],
        a=parts.links.ends[:, 0].tolist(),
        b=parts.links.ends[:, 1].tolist(),
        scores=parts.links.scores.tolist(),
    )
    written["edges"] = len(parts.links.ends)
    return written
