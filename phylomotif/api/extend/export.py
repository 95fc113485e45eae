"""The files of a run of `extend`."""

from phylomotif.api.common.exporting import Export

FORMATS = ("tsv", "loci", "graphml")
ON_REQUEST = ()


def write(export: Export) -> None:
    export.write_tables()
    export.write_memberships("extension")
