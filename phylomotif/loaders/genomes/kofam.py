"""KofamScan's four formats: detail, detail-tsv, mapper and mapper-one-line."""

import re
from collections.abc import Iterator
from itertools import chain

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.annotation import Assignments, Scheme
from phylomotif.loaders.genomes.gene_tables import MOST_GENES, too_many
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import is_workbook, peek
from phylomotif.notices import log

_APART = r'[ \t,;"]'
_DETAIL = rf"(?i:gene.name{_APART}+KO{_APART}+thrshld)"
_UNANNOTATED = rf'("?[^\s,;"]*\d[^\s,;"]*{_APART}*\n|{_APART}*\n|#.*\n)'
#: One cell that is no gene's id, and no header of a gene table.
_TITLE = r"(?!.*(?i:famil|\bko\b|K\d{5}))([^\t,;\d\n]*|[^\t,;\n]*\S [^\t,;\n]+)[\t,;]*"
#: The header of the detailed formats, or genes down to the first that has a KO.
BEGINS = (
    rf'{_DETAIL}|\A({_TITLE}\n){{0,5}}{_UNANNOTATED}*+"?[^\s,;"]+({_APART}+K\d{{5}})+{_APART}*$'
)
_KO = re.compile(r"K\d{5}")


def read_kofam(source: Source, *, scheme: Scheme | None, level: str | None = None) -> Assignments:
    """Read each gene's KOs. Of a detailed file, only the hits that have a star count."""
    if scheme not in (None, "ko") or level:
        raise PhylomotifError(f"{source} is from KofamScan, which gives KOs. Say --scheme ko.")
    found = Assignments({}, {})
    rows = list(_rows(source))
    header = next((at for at, (_, text) in enumerate(rows) if re.search(_DETAIL, text)), None)
    for line, text in rows[header or 0 :]:
        if text.startswith(("#", "```")) or re.search(_DETAIL, text):
            continue
        if not found.families and header is None and re.fullmatch(_TITLE, text):
            log.info("%s: line %d is a title, and is skipped.", source, line)
            continue
        is_starred = header is not None and text.startswith("*")
        gene, *rest = re.split(f"{_APART}+", text.lstrip('* \t,;"') if is_starred else text)
        if header is None:
            kos, is_whole = rest, all(map(_KO.fullmatch, rest))
        else:
            kos = rest[:1] * is_starred
            is_hit = len(rest) >= 4 and bool(_KO.fullmatch(rest[0]))
            is_whole = is_hit or (set(rest) <= {"-"} and not is_starred)
        if not gene or not is_whole:
            raise source.fault(line, f"{text[:80]!r} is no gene with its KOs. Mend the row.")
        found.families[gene] = tuple(dict.fromkeys((*found.families.get(gene, ()), *kos)))
        found.descriptions.setdefault(gene, None)
        if len(found.families) > MOST_GENES:
            raise too_many(source, line)
    if not found.families:
        raise source.fault(1, "the file lists no gene. Get it again.")
    return found


def _rows(source: Source) -> Iterator[tuple[int, str]]:
    lines = source.lines(whole=True)
    if is_workbook(source.path):
        lines = ((line, "\t".join(cells)) for line, cells in chain(*peek(source)))
    return ((line, bare) for line, text in lines if (bare := text.strip(' \t,;"')))
