"""The files that `export` writes for a run of `extend`."""

from phylomotif.api.common.exporting import Export

#: The formats that suit this analysis. Any in `ON_REQUEST` is written only if the user names it.
FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ()


def write(export: Export) -> None:
    """Write the extensions, their proteins, and a graph of their families."""
    export.write_tables()
    export.write_memberships("extension")
