"""Finding the files of genes among paths, and telling their formats."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import pangenome
from phylomotif.loaders.columns import ORGANISM_COLUMNS
from phylomotif.loaders.genes import FAMILY_LISTS, GENE_COLUMNS
from phylomotif.loaders.source import Source
from phylomotif.loaders.table import is_workbook, read_table
from phylomotif.notices import log

GeneFormat = Literal["table", "gff", "eggnog", "ptt", "cog-csv"]

_ANNOTATIONS = (".gff", ".gff3", ".ptt", ".annotations", ".annotations.tsv")
_TABLES = (".tsv", ".csv", ".txt", ".tab", ".xlsx")
_SEQUENCES = (".gbk", ".gbff", ".gb", ".embl", ".fa", ".faa", ".fna", ".fasta")
_HEADS: dict[GeneFormat, re.Pattern[str]] = {
    "eggnog": re.compile(r"#?query(_name)?\tseed_|#+ emapper[- ]"),
    "gff": re.compile(
        r"##gff-version|##sequence-region|([^\t]*\t){3}\d+\t\d+\t[^\t]*\t[-+.?]\t[.012]\t"
    ),
    "ptt": re.compile(r"Location\tStrand\t"),
    "cog-csv": re.compile(r"([^,\t]*,){6}COG\d{4}(,[^,]*){6}"),
}


def files_in(folder: Path, *, deep: bool = False) -> list[Path]:
    """The files of a folder that are not hidden, in order of name."""
    found = sorted(folder.rglob("*") if deep else folder.glob("*"))
    hidden = (".", "~$", "__MACOSX")
    return [
        path
        for path in found
        if not path.is_dir()
        and not any(part.startswith(hidden) for part in path.relative_to(folder).parts)
    ]


def find_genes(
    sources: Sequence[Source], format: GeneFormat | None
) -> tuple[list[tuple[Source, GeneFormat]], list[Source]]:
    """The files of genes with their formats, and any pangenome tables that were named.

    A folder gives its GFF3, ptt and eggNOG-mapper files at any depth. Only if it has none does
    it give its gene tables, since annotation tools write other tables beside their GFF3.
    """
    found: dict[Path, tuple[Source, GeneFormat]] = {}
    pangenomes = []
    for source in sources:
        if source.path.is_dir():
            files = _in_folder(source, format)
        elif kind := format or _by_head(source):
            files = [(source, kind)]
        elif pangenome.recognise(read_table(source)):
            pangenomes.append(source)
            files = []
        else:
            files = [(source, "table")]
        found.update({file.path.resolve(): (file, kind) for file, kind in files})
    if not found:
        raise PhylomotifError(
            f"No genes in {some(sources) if sources else 'the paths given'}. Name the GFF3 files "
            "too, or load a pangenome table alone with `load profiles`."
        )
    return list(found.values()), pangenomes


def _in_folder(folder: Source, format: GeneFormat | None) -> list[tuple[Source, GeneFormat]]:
    everything = files_in(folder.path, deep=True)
    paths = [path for path in everything if _ends(path, _ANNOTATIONS)]
    paths = paths or [p for p in everything if p.parent == folder.path and _ends(p, _TABLES)]
    files: list[tuple[Source, GeneFormat]] = []
    for source in map(folder.at, paths):
        if kind := format or _by_head(source):
            files.append((source, kind))
        elif _ends(source.path, _ANNOTATIONS):
            raise source.fault(1, "empty, or not what its name says. Get it again, or remove it.")
        elif "readme" not in source.path.name.lower() and _is_gene_table(source):
            files.append((source, "table"))
    if not files:
        for path in everything:
            if _ends(path, _SEQUENCES):
                _by_head(folder.at(path))  # Reading it gives the refusal that names its format.
        raise PhylomotifError(
            f"{folder} holds no GFF3, ptt or eggNOG-mapper file, and no table with the columns "
            f"'gene' and 'families'. It holds {some([path.name for path in everything])}."
        )
    used = {source.path for source, _ in files}
    if others := [path.name for path in everything if path not in used]:
        log.info("%s: %d other files are not read: %s.", folder, len(others), some(others))
    return files


def _ends(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(endings)


def _by_head(source: Source) -> GeneFormat | None:
    if not is_workbook(source.path):
        for _, line in islice(source.lines(), 8):
            for format, head in _HEADS.items():
                if head.match(line):
                    return format
    return None


def _is_gene_table(source: Source) -> bool:
    """Any table that does not describe organisms is taken for one, so that its faults show."""
    table = read_table(source)
    if table.find(*GENE_COLUMNS) is not None and table.find(*FAMILY_LISTS) is not None:
        return not pangenome.recognise(table)
    return table.find(*ORGANISM_COLUMNS) is None
