"""The files of a run of `predict`."""

from phylomotif.kinds.exporting import Export

FORMATS = ("tsv",)
ON_REQUEST = ()


def write(export: Export) -> None:
    export.write_tables()
