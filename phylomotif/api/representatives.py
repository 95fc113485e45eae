"""Listing a protein sequence for each family that was made by clustering."""

from pathlib import Path

import pandas as pd

from phylomotif.arguments import Names, as_names
from phylomotif.cypher import catalogue, reads
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.files import check_writable, open_output
from phylomotif.study.opening import Study, uses_server


@uses_server
def representatives(
    study: Study, families: Names | None = None, *, out: Path | str | None = None
) -> pd.DataFrame:
    """Return the representative protein of every clustered family, or of each of `families`.

    The frame has the family's id, its `gene`, its product (`name`) and the `sequence`. Of several
    representatives, the one that the family is named after is given. `out` is written as FASTA, so
    that the families can be annotated or searched with another tool.
    """
    check_writable(out)
    family_ids = None if families is None else list(as_names(families))
    sequences_by_family = catalogue.representatives(study.db, family_ids)
    if unknown := [family for family in family_ids or () if family not in sequences_by_family]:
        raise PhylomotifError(f"{quoted(unknown)} is no id of a family that was clustered here.")
    if not sequences_by_family:
        raise PhylomotifError("The study's families were not made from sequences, so it has none.")
    table = reads.families(study.db).loc[list(sequences_by_family), ["gene", "name"]].reset_index()
    table["sequence"] = [sequences[0] for sequences in sequences_by_family.values()]
    if out is not None:
        rows = table.astype(object).fillna("").itertuples(index=False)
        with open_output(out) as file:
            for family, _, name, sequence in rows:
                one_line_title = " ".join(f"{family} {name}".split())
                file.write(f">{one_line_title}\n{sequence}\n".encode())
    return table
