"""Reading and storing the Gene Ontology (GO) biological processes of families.

A *GO term* here is the id of one process, such as GO:0006412. The annotations are stored as
``(:Family)-[:IN_PROCESS {organism}]->(:Process {id, name})``, where `organism` is the organism
whose annotated genes gave the family that process.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database
from phylomotif.cypher.loads import LoadCounts, refuse_changes

_CYPHER = queries.load("go")

#: The GO terms of each family, by family id.
GoTermsByFamily = Mapping[str, frozenset[str]]


def family_terms(db: Database, organism: str | None = None) -> dict[str, frozenset[str]]:
    """Return the GO terms of each family that has any, from one organism's genes or from all."""
    records = db.read(_CYPHER["family_terms"], organism=organism)
    return {family: frozenset(go_terms) for family, go_terms in records}


def organisms_with_proteins(db: Database, protein_ids: Sequence[str]) -> list[str]:
    """Return the organisms that have a protein with one of these ids, those with the most first."""
    return db.column(_CYPHER["organisms_with_proteins"], ids=protein_ids)


def store_terms(
    db: Database, organism: str, terms: GoTermsByFamily, names: Mapping[str, str], *, replace: bool
) -> LoadCounts:
    """Store the GO terms that one organism's genes give to their families, in one transaction.

    `names` holds the name of each GO term. `terms` holds the GO terms of each family, which take
    the place of all those stored for this organism. Changing stored GO terms needs `replace`.
    """
    families_by_go_id = defaultdict(list)
    for family, go_ids in terms.items():
        for go_id in go_ids:
            families_by_go_id[go_id].append(family)
    written = sum(map(len, terms.values()))
    with db.locked():
        old_go_terms = family_terms(db, organism)
        if old_go_terms == terms:
            return LoadCounts(unchanged=1)
        refuse_changes("GO processes", [organism] if old_go_terms else [], replace=replace)
        removed = sum(map(len, old_go_terms.values()))
        entities = written + removed + len(families_by_go_id)
        db.check_transaction_size("This load", entities, "Use a smaller GAF file.")
        rows = [
            [go_id, names[go_id], families_by_go_id[go_id]] for go_id in sorted(families_by_go_id)
        ]
        with db.transaction() as tx:
            tx.run(_CYPHER["delete_annotations"], organism=organism)
            tx.run(_CYPHER["add_annotations"], rows=rows, organism=organism)
            tx.run(_CYPHER["delete_unused_processes"])
    return LoadCounts.of_one_item("family annotations", written, removed, is_new=not old_go_terms)
