"""Reading the results of KofamScan, which assigns genes to KEGG orthologues (KOs).

KofamScan writes four formats:

- ``detail`` and ``detail-tsv`` have a header, and a row for each hit: the gene, the KO, the
  threshold, the score, the E-value and the KO's definition. A star marks a hit above the threshold.
- ``mapper`` and ``mapper-one-line`` have no header. A row has a gene and then its KOs, if any.
  BlastKOALA writes the same.

A file is recognised by the header of the detailed formats, or else by a row of a gene and its KOs
that follows only genes without any. It may have passed through a spreadsheet, so titles,
quotes, and commas or semicolons between the cells are allowed.
"""

import re
from collections.abc import Iterator
from itertools import chain

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.annotation import Scheme, SearchAssignments
from phylomotif.loaders.genomes.protein_frames import limit_genes
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import is_workbook, peek_rows
from phylomotif.notices import log

_SEPARATORS = ' \t,;"'
_SEPARATOR = f"[{_SEPARATORS}]"
_DETAIL_HEADER = rf"(?i:gene.name{_SEPARATOR}+KO{_SEPARATOR}+thrshld)"
#: A title is a single cell that has no digit, or has several words, and so is no gene's id. A line
#: that mentions families or KOs is no title, since it could be the header of a gene table.
_TITLE = r"(?!.*(?i:famil|\bko\b|K\d{5}))([^\t,;\d\n]*|[^\t,;\n]*\S [^\t,;\n]+)[\t,;]*"
#: This matches a gene's id alone, an empty line or a comment.
_LINE_WITHOUT_KO = rf'("?[^\s,;"]*\d[^\s,;"]*{_SEPARATOR}*\n|{_SEPARATOR}*\n|#.*\n)'
_LINE_WITH_KO = rf'"?[^\s,;"]+({_SEPARATOR}+K\d{{5}})+{_SEPARATOR}*$'
#: The file's first lines match this pattern. Up to five titles are allowed, which is a judgement.
#: A title is matched atomically, since lines of many words could match in countless ways.
FIRST_LINES_PATTERN = (
    rf"{_DETAIL_HEADER}|\A(?>{_TITLE}\n){{0,5}}{_LINE_WITHOUT_KO}*+{_LINE_WITH_KO}"
)
_KO = re.compile(r"K\d{5}")
#: In a detailed file, a hit has at least a KO, a threshold, a score and an E-value.
_MIN_CELLS_OF_HIT = 4


def read_kofam(source: Source, scheme: Scheme | None, level: str | None) -> SearchAssignments:
    """Read each gene's KOs. In a detailed file, only the hits that have a star count."""
    if scheme not in (None, "ko") or level:
        raise PhylomotifError(f"{source} is from KofamScan, which gives KOs. Say --scheme ko.")
    lines = list(_filled_lines(source))
    headers = (index for index, (_, text) in enumerate(lines) if re.search(_DETAIL_HEADER, text))
    header_index = next(headers, None)
    is_detailed = header_index is not None
    families: dict[str, tuple[str, ...]] = {}
    # Without a header the index is None, and every line is read.
    for line, text in lines[header_index:]:
        if text.startswith(("#", "```")) or re.search(_DETAIL_HEADER, text):
            continue
        if not families and not is_detailed and re.fullmatch(_TITLE, text):
            log.info("%s: line %d is a title, and is skipped.", source, line)
            continue
        has_star = is_detailed and text.startswith("*")
        without_star = text.lstrip("*" + _SEPARATORS) if has_star else text
        gene, *cells = re.split(f"{_SEPARATOR}+", without_star)
        if is_detailed:
            kos = cells[:1] if has_star else []
            is_hit = len(cells) >= _MIN_CELLS_OF_HIT and bool(_KO.fullmatch(cells[0]))
            # A gene without any hit has only dashes.
            is_valid = is_hit or (set(cells) <= {"-"} and not has_star)
        else:
            kos = cells
            is_valid = all(map(_KO.fullmatch, cells))
        if not gene or not is_valid:
            raise source.line_error(line, f"{text[:80]!r} is no gene with its KOs. Mend the row.")
        families[gene] = tuple(dict.fromkeys((*families.get(gene, ()), *kos)))
        limit_genes(source, line, len(families))
    if not families:
        raise source.line_error(1, "the file lists no gene. Get it again.")
    return SearchAssignments(families, descriptions=dict.fromkeys(families))


def _filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    """Yield the number and the trimmed text of each filled line, or row of a workbook."""
    lines = source.lines(require_line_end=True)
    if is_workbook(source.path):
        lines = ((line, "\t".join(cells)) for line, cells in chain(*peek_rows(source)))
    return ((line, trimmed) for line, text in lines if (trimmed := text.strip(_SEPARATORS)))
