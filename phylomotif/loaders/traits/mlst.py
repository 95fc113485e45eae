"""The output of the program mlst, which would pass for a sheet of traits or organisms."""

import re
from collections.abc import Sequence

from phylomotif.loaders.reading.column_roles import key
from phylomotif.loaders.reading.source import Row, Source

#: A locus and its allele, which may be novel, partial, missing or several: ``adk(~53)``.
_ALLELE = re.compile(r"[A-Za-z][\w'.-]+\([\d~?,-]+\)")


def refuse_mlst_output(source: Source, first: Sequence[Row]) -> None:
    """Refuse rows of a file, a scheme, an ST and alleles that have no header above them."""
    has_alleles = any(sum(bool(_ALLELE.fullmatch(c)) for c in cells[3:]) > 2 for _, cells in first)
    has_header = any("st" in map(key, cells) for _, cells in first)
    if has_alleles and not has_header:
        raise source.fault(
            first[0][0],
            "this is the output of mlst, which has no header and names files, not organisms. Keep "
            "its first and third columns under the header 'organism' and 'ST', with the organisms' "
            "names in the first, and give that to `load organisms` or --metadata.",
        )


def mlst_details(header: Sequence[str]) -> range:
    """The columns after ST in mlst's output with a header. They hold alleles and scores."""
    is_mlst = list(map(key, header[:3])) == ["file", "scheme", "st"]
    return range(3, len(header) if is_mlst else 3)
