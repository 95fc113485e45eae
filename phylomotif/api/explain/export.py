"""The files that `export` writes for a run of `explain`."""

from phylomotif.api.common.exporting import Export
from phylomotif.cypher import results

#: The formats that suit this analysis. Any in `ON_REQUEST` is written only if the user names it.
FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ()


def write(export: Export) -> None:
    """Write the routes, their proteins, and a graph that marks the families that must be absent."""
    carriers = results.carriers(export.study.db, export.run.id, "Route", len(export.table))
    export.write_tables(carriers)
    members = [
        (route["rank"], "absent" if family in route["absent"] else "member", family)
        for route in export.table.to_dict("records")
        for family in route["families"]
    ]
    export.write_memberships("route", members)
