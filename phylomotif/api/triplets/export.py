"""Exporting a run of `triplets`."""

from phylomotif.api.common.exporting import Export
from phylomotif.cypher.results import triplet_roles

#: The formats that suit such a run.
FORMATS = ("tsv", "loci", "graphml")
#: These formats are so large that they are written only if the user names them.
ON_REQUEST = ("loci",)


def write(export: Export) -> None:
    """Write the tables, and a graph in which each triplet is a node between its families."""
    export.write_tables()
    members = triplet_roles(export.study.db, export.run.id)
    # The table may hold only the best of the stored triplets, and ranks count from 1.
    exported = [(rank, role, family) for rank, role, family in members if rank <= len(export.table)]
    export.write_memberships("triplet", exported)
