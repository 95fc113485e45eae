"""Exporting a run of `pairs` or `replacements`."""

from phylomotif.api.common.exporting import Export

#: The formats that suit such a run.
FORMATS = ("tsv", "loci", "graphml")
#: These formats are so large that they are written only if the user names them.
ON_REQUEST = ("loci",)


def write(export: Export) -> None:
    """Write the tables, and a graph that has an edge between the two families of each pair."""
    export.write_tables()
    rows = export.table.to_dict("records")
    export.write_graph([(f"family:{row['a']}", f"family:{row['b']}", row) for row in rows])
