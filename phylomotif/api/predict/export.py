"""The files that `export` writes for a run of `predict`."""

from phylomotif.api.common.exporting import Export

#: The formats that suit this analysis. Any in `ON_REQUEST` is written only if the user names it.
FORMATS = ("tsv",)
ON_REQUEST = ()


def write(export: Export) -> None:
    """Write the table of predictions."""
    export.write_tables()
