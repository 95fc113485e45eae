"""The files of a run of `triplets`."""

from phylomotif.api.common.exporting import Export
from phylomotif.cypher import results as stored

FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ("loci",)


def write(export: Export) -> None:
    export.write_tables()
    members = stored.triplet_roles(export.study.db, export.run.id)
    export.write_memberships("triplet", [m for m in members if m[0] <= len(export.table)])
