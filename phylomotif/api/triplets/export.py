"""Exporting a run of `triplets`. `registry.py` says what the constants mean."""

from phylomotif.api.common.exporting import Export
from phylomotif.cypher.results import triplet_roles

FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ("loci",)


def write(export: Export) -> None:
    """Write the tables, and a graph in which each triplet is a node between its families."""
    export.write_tables()
    members = triplet_roles(export.study.db, export.run.id)
    exported = [(rank, role, family) for rank, role, family in members if rank <= len(export.table)]
    export.write_memberships("triplet", exported)
