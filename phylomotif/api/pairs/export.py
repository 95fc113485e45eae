"""The files of a run of `pairs`."""

from phylomotif.api.common.exporting import Export

FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ("loci",)


def write(export: Export) -> None:
    export.write_tables()
    rows = export.table.to_dict("records")
    export.write_graph([(f"family:{row['a']}", f"family:{row['b']}", row) for row in rows])
