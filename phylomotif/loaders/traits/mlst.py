"""Recognising the output of the program mlst, which could pass for a sheet of traits or organisms.

mlst does multi-locus sequence typing. It writes one row for each assembly: the file's name, the
typing scheme, the sequence type (ST), and then the allele of each locus.
"""

import re
from collections.abc import Sequence

from phylomotif.loaders.reading.column_roles import name_key
from phylomotif.loaders.reading.source import Row, Source

#: The columns that stand before the alleles.
_FIRST_HEADINGS = ["file", "scheme", "st"]
#: A locus and its allele, which may be novel, partial, missing or multiple: ``adk(~53)``.
_ALLELE = re.compile(r"[A-Za-z][\w'.-]+\([\d~?,-]+\)")
#: A row of mlst has at least this many alleles. One or two such cells could be genes, as ``aac(3)``
#: is, whereas a scheme usually has seven loci. The limit is a judgement.
_MIN_ALLELES = 3


def refuse_mlst_output(source: Source, first_rows: Sequence[Row]) -> None:
    """Refuse a table whose first rows are the default output of mlst, which has no header."""
    loci_by_row = (cells[len(_FIRST_HEADINGS) :] for _, cells in first_rows)
    allele_counts = (sum(map(bool, map(_ALLELE.fullmatch, loci))) for loci in loci_by_row)
    has_header = any("st" in map(name_key, cells) for _, cells in first_rows)
    if max(allele_counts) >= _MIN_ALLELES and not has_header:
        raise source.line_error(
            first_rows[0][0],
            "this is the output of mlst, which has no header and names files, not organisms. Keep "
            "its first and third columns under the header 'organism' and 'ST', with the organisms' "
            "names in the first, and give that to `load organisms` or --metadata.",
        )


def mlst_allele_headings(header: Sequence[str]) -> Sequence[str]:
    """Return the headings after ST if this is the header of mlst's output, and otherwise none.

    Those columns hold alleles and scores, which are not traits.
    """
    count = len(_FIRST_HEADINGS)
    return header[count:] if list(map(name_key, header[:count])) == _FIRST_HEADINGS else []
