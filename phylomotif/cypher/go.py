"""The GO processes of families: (:Family)-[:IN_PROCESS {organism}]->(:Process {id, name})."""

from collections import Counter
from collections.abc import Mapping, Sequence

from phylomotif.cypher.connection import Database
from phylomotif.cypher.loads import Stored, refuse_changes

_READ = """
MATCH (f:Family)-[r:IN_PROCESS]->(p:Process)
WHERE $organism IS NULL OR r.organism = $organism
RETURN f.id, collect(p.id)"""

_HOLDERS = """
MATCH (p:Protein) WHERE p.id IN $ids
MATCH (p)-[:IN_ORGANISM]->(o)
WITH o, count(p) AS proteins
RETURN o.id ORDER BY proteins DESC, o.id"""

_REMOVE = "MATCH ()-[r:IN_PROCESS {organism: $organism}]->() DELETE r"

_WRITE = """
UNWIND $rows AS row
MERGE (p:Process {id: row.id}) SET p.name = row.name
WITH p, row UNWIND row.families AS family
MATCH (f:Family {id: family})
CREATE (f)-[:IN_PROCESS {organism: $organism}]->(p)"""

_DROP_UNUSED = "MATCH (p:Process) WHERE NOT EXISTS { (p)--() } DELETE p"


def family_terms(db: Database, organism: str | None = None) -> dict[str, frozenset[str]]:
    """The processes of each family that has any, from one organism's genes or from all."""
    return {family: frozenset(terms) for family, terms in db.read(_READ, organism=organism)}


def organisms_with_proteins(db: Database, ids: Sequence[str]) -> list[str]:
    """The organisms that have a protein with one of these ids, those with the most first."""
    return db.column(_HOLDERS, ids=ids)


def store_terms(
    db: Database,
    organism: str,
    terms: Mapping[str, frozenset[str]],
    names: Mapping[str, str],
    *,
    replace: bool,
) -> Stored:
    """Store the processes that one organism's genes give their families, in one transaction."""
    carriers: dict[str, list[str]] = {}
    for family, own in terms.items():
        for term in own:
            carriers.setdefault(term, []).append(family)
    written = sum(map(len, terms.values()))
    with db.locked():
        old = family_terms(db, organism)
        if old == terms:
            return Stored(unchanged=1)
        refuse_changes("GO processes", [organism] if old else [], replace=replace)
        removed = sum(map(len, old.values()))
        db.check_fits("This load", written + removed + len(carriers), "Use a smaller GAF file.")
        rows = [{"id": t, "name": names[t], "families": f} for t, f in sorted(carriers.items())]
        with db.transaction() as tx:
            tx.run(_REMOVE, organism=organism)
            tx.run(_WRITE, rows=rows, organism=organism)
            tx.run(_DROP_UNUSED)
    return Stored(
        added=int(not old),
        replaced=int(bool(old)),
        written=Counter({"family annotations": written}),
        removed=Counter({"family annotations": removed}),
    )
