"""The files of a run of `explain`."""

from phylomotif.api.common.exporting import Export
from phylomotif.cypher import results as stored

FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ()


def write(export: Export) -> None:
    export.write_tables(stored.carriers(export.study.db, export.run.id, "Route", len(export.table)))
    members = [
        (row["rank"], "absent" if family in row["absent"] else "member", family)
        for row in export.table.to_dict("records")
        for family in row["families"]
    ]
    export.write_memberships("route", members)
