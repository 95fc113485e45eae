"""Writing one organism in one transaction, while another is committing.

Nodes are addressed by id or list position, which is about twice as fast as by index.
"""

import json
import threading
from collections import Counter
from contextlib import ExitStack

from phylomotif.cypher.compare import Changes
from phylomotif.cypher.connection import Database, Transaction
from phylomotif.cypher.parts import Parts
from phylomotif.errors import PhylomotifError, some

_PROTEINS = """
MATCH (o:Organism {id: $organism})
SET o.proteins_digest = $digest
WITH o UNWIND range(0, size($id) - 1) AS i
CREATE (p:Protein {id: $id[i], contig: $contig[i], position: $position[i], start: $start[i],
                   end: $end[i], strand: $strand[i], product: $product[i]})-[:IN_ORGANISM]->(o)
RETURN collect($id[i]), collect(id(p))"""

_STORED_PROTEINS = """
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p) RETURN collect(p.id), collect(id(p))"""

_EDGES = """
WITH COLLECT { UNWIND $proteins AS node MATCH (p) WHERE id(p) = node RETURN p } AS proteins
UNWIND range(0, size($a) - 1) AS i
WITH proteins[$a[i]] AS p, proteins[$b[i]] AS q, $scores[i] AS score
CREATE (p)-[:ASSOCIATED {network: $network, score: score}]->(q)"""

_NETWORK = """
MATCH (o:Organism {id: $organism})
MERGE (n:Network {name: $network, parameters: $parameters})
CREATE (o)-[:HAS_NETWORK {digest: $digest}]->(n)"""

_FAMILIES = "UNWIND $ids AS id MERGE (f:Family {id: id}) RETURN collect(id), collect(id(f))"

_MEMBERS = """
UNWIND $members AS member
MATCH (p) WHERE id(p) = member[0]
CALL (p, member) { MATCH (f) WHERE id(f) = member[1] CREATE (p)-[:IN_FAMILY]->(f) }"""

_PROFILE = """
MATCH (o:Organism {id: $organism})
SET o.profile_digest = $digest, o.genes = $genes
WITH o UNWIND range(0, size($families) - 1) AS i
MATCH (f) WHERE id(f) = $families[i]
CREATE (f)-[:PRESENT_IN {copies: $copies[i]}]->(o)"""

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


class OrganismWriter:
    """May be called from two threads. They take turns at the nodes that organisms share, the
    families and the network, and keep the turn until they have committed, so none deadlocks."""

    def __init__(self, db: Database, network: str | None) -> None:
        self._db, self._network = db, network
        self._turn = threading.Lock()
        self._families: dict[str, int] = {}

    def __call__(self, parts: Parts, changes: Changes) -> tuple[Counter[str], Counter[str]]:
        """Make the changes, and count what is written and what is removed."""
        digests, stale = {part: parts.digests[part] for part in changes.write}, changes.remove
        with ExitStack() as turn:
            if stale:
                turn.enter_context(self._turn)
            with self._db.transaction() as tx:
                removed = _remove(tx, parts.organism, stale, self._network)
                proteins = self._write_own(tx, parts, digests)
                if not stale:
                    turn.enter_context(self._turn)
                families = self._write_shared(tx, parts, digests, proteins)
            self._families = families
        sizes = {
            "profile": ("profile entries", len(parts.profile or ())),
            "proteins": ("proteins", len(proteins)),
            "network": ("edges", len(parts.links.ends) if parts.links else 0),
        }
        return Counter(dict(sizes[part] for part in digests)), removed

    def _write_own(self, tx: Transaction, parts: Parts, digests: dict[str, str]) -> list[int]:
        """Write the organism, its proteins and their edges. Return each protein's node id."""
        organism = parts.organism
        tx.run("MERGE (:Organism {id: $organism})", organism=organism)
        if parts.proteins is None:
            return []
        if "proteins" in digests:
            (stored,) = tx.run(
                _PROTEINS, organism=organism, digest=digests["proteins"], **parts.columns
            )
        else:
            (stored,) = tx.run(_STORED_PROTEINS, organism=organism)
        ids, nodes = parts.proteins["id"].tolist(), dict(zip(stored[0], stored[1], strict=True))
        if lost := [protein for protein in ids if protein not in nodes]:
            raise PhylomotifError(f"{organism!r} lacks the proteins {some(lost)}. Load its genes.")
        proteins = [nodes[protein] for protein in ids]
        if "network" in digests and parts.links:
            a, b = parts.links.ends.T.tolist()
            scores = parts.links.scores.tolist()
            tx.run(_EDGES, network=self._network, proteins=proteins, a=a, b=b, scores=scores)
        return proteins

    def _write_shared(
        self, tx: Transaction, parts: Parts, digests: dict[str, str], proteins: list[int]
    ) -> dict[str, int]:
        """Join the organism to its families and network. Return the families' node ids."""
        organism, profile, nodes = parts.organism, parts.profile or {}, self._families
        if unseen := [family for family in profile if family not in nodes]:
            nodes = nodes | dict(zip(*tx.run(_FAMILIES, ids=unseen)[0], strict=True))
        if "profile" in digests:
            tx.run(
                _PROFILE,
                organism=organism,
                digest=digests["profile"],
                genes=sum(profile.values()),
                families=[nodes[family] for family in profile],
                copies=list(profile.values()),
            )
        if "proteins" in digests and parts.proteins is not None:
            members = zip(proteins, parts.proteins["families"].tolist(), strict=True)
            tx.run(_MEMBERS, members=[[p, nodes[f]] for p, own in members for f in own])
        if "network" in digests:
            tx.run(
                _NETWORK,
                organism=organism,
                network=self._network,
                parameters=json.dumps(parts.parameters, sort_keys=True),
                digest=digests["network"],
            )
        return nodes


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
