"""The table of `ariba summary`, with a row for each report and columns for each cluster."""

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints
from phylomotif.loaders import samples
from phylomotif.loaders.matrices.counts import Counts, stack
from phylomotif.loaders.matrices.presence import Presence
from phylomotif.loaders.reading.table import Table, check_ids

#: ARIBA matches a cluster only if it is assembled whole. These are its other words for assembly.
_ASSEMBLED = {"yes_nonunique": "yes", "interrupted": "no", "fragmented": "no", "partial": "no"}


def is_summary(table: Table) -> bool:
    return table.has("name") and bool(_clusters(table))


def _clusters(table: Table) -> dict[str, int]:
    """The column that says whether each cluster is present: its `match`, or else `assembled`."""
    columns = {}
    for wanted in ("assembled", "match"):
        for at, name in enumerate(table.header):
            cluster, _, content = name.rpartition(".")
            if cluster and content.lower() == wanted:
                columns[cluster] = at
    return columns


def read_summary(table: Table) -> Counts:
    """One copy of each cluster that matches, in the organism that the report is named for."""
    source, owner, clusters = table.source, table.need("name"), _clusters(table)
    table.report_unused({owner, *clusters.values()})
    header, presence = [table.header[at] for at in clusters.values()], Presence(source)
    lines, reports = [], []

    def copies(line: int, cells: list[str]) -> Ints:
        lines.append(line)
        reports.append(cells[owner])
        calls = [_ASSEMBLED.get(cells[at].lower(), cells[at]) for at in clusters.values()]
        return presence.row(line, header, calls)

    matrix = stack(source, (copies(*row) for row in table.rows), len(clusters))
    check_ids(source, lines, reports, "genome")
    families = pd.DataFrame({"id": list(clusters), "gene": list(clusters)})
    return Counts("a summary from ARIBA", families, samples.of_files(reports), np.transpose(matrix))
