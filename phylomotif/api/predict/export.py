"""The files of a run of `predict`."""

from phylomotif.api.common.exporting import Export

FORMATS = ("tsv",)
ON_REQUEST = ()


def write(export: Export) -> None:
    export.write_tables()
