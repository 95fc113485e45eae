"""The table that `ariba summary` writes, with a row for each sample's report.

Each cluster of reference genes has columns such as `sul1.match` and `sul1.assembled`. The table is
recognised by the column `name`, which holds the report's path, beside at least one of those.
"""

import pandas as pd

from phylomotif.loaders import samples
from phylomotif.loaders.matrices.cells import CellReader
from phylomotif.loaders.matrices.counts import Counts, stack_rows
from phylomotif.loaders.reading.table import Table, check_ids

#: What the values of `assembled` other than yes and no count as. Only a whole gene is present.
_YES_OR_NO = {"yes_nonunique": "yes", "interrupted": "no", "fragmented": "no", "partial": "no"}


def is_summary(table: Table) -> bool:
    """Tell whether a table is a summary from ARIBA."""
    return table.has_columns("name") and bool(_presence_columns(table))


def _presence_columns(table: Table) -> dict[str, int]:
    """Return the index of each cluster's column `match`, or else of its column `assembled`."""
    columns = {}
    # "match" is tried last, so that it overwrites "assembled".
    for wanted_suffix in ("assembled", "match"):
        for i, name in enumerate(table.header):
            cluster, _, suffix = name.rpartition(".")
            if cluster and suffix.lower() == wanted_suffix:
                columns[cluster] = i
    return columns


def read_summary(table: Table) -> Counts:
    """Give each organism, named after its report's path, one copy of each cluster that it has."""
    source = table.source
    path_column, clusters = table.require_column("name"), _presence_columns(table)
    table.report_unused({path_column, *clusters.values()})
    column_names, reader = [table.header[i] for i in clusters.values()], CellReader(source)

    def calls(cells: list[str]) -> list[str]:
        return [_YES_OR_NO.get(cells[i].lower(), cells[i]) for i in clusters.values()]

    rows = (
        (line, cells[path_column], reader.row_copies(line, column_names, calls(cells)))
        for line, cells in table.rows
    )
    lines, paths, copies = stack_rows(source, rows)
    check_ids(source, lines, paths, "genome")
    families = pd.DataFrame({"id": list(clusters), "gene": list(clusters)})
    organisms = samples.distinct_organisms_of_paths(paths)
    return Counts("a summary from ARIBA", families, organisms, copies.T)
