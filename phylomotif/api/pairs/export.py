"""Exporting a run of `pairs` or `replacements`. `registry.py` says what the constants mean."""

from phylomotif.api.common.exporting import Export

FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ("loci",)


def write(export: Export) -> None:
    """Write the tables, and a graph that has an edge between the two families of each pair."""
    export.write_tables()
    rows = export.table.to_dict("records")
    export.write_graph([(f"family:{row['a']}", f"family:{row['b']}", row) for row in rows])
