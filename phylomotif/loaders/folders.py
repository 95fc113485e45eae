"""Finding the files of genes among paths, and telling their formats."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import foreign, names
from phylomotif.loaders.columns import ORGANISM_COLUMNS
from phylomotif.loaders.formats import FORMATS, Format, by_beginning, by_columns
from phylomotif.loaders.genes import FAMILY_LISTS, GENE_COLUMNS
from phylomotif.loaders.names import FASTA, RECORDS
from phylomotif.loaders.source import Source
from phylomotif.loaders.table import Table, read_table
from phylomotif.notices import log

GeneFormat = Literal["table", "gff", "eggnog", "ptt", "cog-csv", "genbank", "fasta", "kofam"]

TABLES = (".tsv", ".csv", ".txt", ".tab", ".xlsx")
_FEATURES = (".gff", ".gff3", ".ptt")
_EGGNOG = (".annotations", ".annotations.tsv")
GENOME_FILES = _FEATURES + _EGGNOG + RECORDS + FASTA
#: What NCBI and Bakta write beside a genome, and which is no genome.
_EXTRACTS = ("from_genomic.fna", "translated_cds.faa", "hypotheticals.faa")


class GeneFile(NamedTuple):
    source: Source
    format: Format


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


def ends_in(path: Path, endings: tuple[str, ...]) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(endings)


def genome_of(path: Path) -> str:
    """What the files of one genome have in common. NCBI ends their names by their content."""
    return names.stem(path).removesuffix("_protein").removesuffix("_genomic")


def preference(file: GeneFile) -> int:
    """Of several files of one genome, the lowest says most about its genes."""
    if file.format.name != "fasta":
        return int(file.format.name != "gff")
    return next((2 + at for at, e in enumerate(FASTA) if ends_in(file.source.path, (e,))), 2)


def find_genes(
    sources: Sequence[Source], format: GeneFormat | None, *, wants_kos: bool = False
) -> tuple[list[GeneFile], list[Source]]:
    """The files of genes with their formats, and any pangenome tables that were named."""
    found: dict[Path, GeneFile] = {}
    pangenomes = []
    given = FORMATS[format] if format else None
    for source in sources:
        if source.path.is_dir():
            files = _in_folder(source, given, wants_kos)
        else:
            kind = given or by_beginning(source) or by_columns(read_table(source))
            if kind and (kind.counts or kind.reports):
                raise foreign.misplaced(source.path, kind.title, "profiles")
            files = [GeneFile(source, kind or FORMATS["table"])]
            if kind and kind.gene_lists:
                pangenomes.append(files.pop().source)
        found.update({file.source.path.resolve(): file for file in files})
    if not found:
        raise PhylomotifError(
            f"No genes in {some(sources) if sources else 'the paths given'}. Name the GFF3 files "
            "too, or load a pangenome table alone with `load profiles`."
        )
    return list(found.values()), pangenomes


def _in_folder(folder: Source, given: Format | None, wants_kos: bool) -> list[GeneFile]:
    """Annotations at any depth; or else the folder's own gene tables; or else its sequences.

    Annotation tools write tables and sequences beside their GFF3, and pangenome tools write
    sequences that are no genome. So beside annotations, only the sequences of their names count.
    """
    everything = files_in(folder.path, deep=True)

    def ending(endings: tuple[str, ...]) -> list[Path]:
        return [p for p in everything if ends_in(p, endings) and not ends_in(p, _EXTRACTS)]

    def known(path: Path, kind: Format | None = None) -> GeneFile:
        if not (kind := kind or by_beginning(folder.at(path))):
            raise folder.at(path).fault(
                1, "empty, or not what its name says. Get it again, or remove it."
            )
        return GeneFile(folder.at(path), kind)

    features, searches, sequences = ending(_FEATURES), ending(_EGGNOG), ending(RECORDS + FASTA)
    files = [known(path, given) for path in features + searches]
    if not searches and (wants_kos or not features):
        tables = [folder.at(path) for path in ending(TABLES) if path.parent == folder.path]
        forced = None if given and given.annotation else given
        kinds = (forced or _of_table(table, is_alone=not features + sequences) for table in tables)
        files += [
            GeneFile(table, kind)
            for table, kind in zip(tables, kinds, strict=True)
            if kind and (kind.assignments or not features)
        ]
    if not files:
        files = [known(path, given) for path in sequences]
    else:
        files += [GeneFile(folder.at(path), _by_ending(path)) for path in _needed(files, sequences)]
    if not files:
        raise PhylomotifError(
            f"{folder} holds no GFF3, GenBank, FASTA, ptt or eggNOG-mapper file, and no table with "
            f"the columns 'gene' and 'families'. It holds {some([p.name for p in everything])}."
        )
    used = {file.source.path for file in files}
    genomes = set(map(genome_of, used))
    if unread := [path.name for path in sequences if genome_of(path) not in genomes]:
        log.warning(
            "%s: the sequences %s have no annotation of their name, and are not read. Name the "
            "files themselves if they are genomes.",
            *(folder, some(unread)),
        )
    if others := [path.name for path in everything if path not in used]:
        log.info("%s: %d other files are not read: %s.", folder, len(others), some(others))
    return files


def _needed(files: list[GeneFile], sequences: list[Path]) -> list[Path]:
    """The sequences that may serve a GFF3; or GenBank files, if each search has one."""
    if placed := {genome_of(file.source.path) for file in files if file.format.annotation}:
        return [path for path in sequences if genome_of(path) in placed]
    searched = {genome_of(file.source.path) for file in files if file.format.assignments}
    records = [p for p in sequences if genome_of(p) in searched and ends_in(p, RECORDS)]
    return records if searched == set(map(genome_of, records)) else []


def _by_ending(path: Path) -> Format:
    return FORMATS["genbank" if ends_in(path, RECORDS) else "fasta"]


def _of_table(source: Source, *, is_alone: bool) -> Format | None:
    """The format of a table in a folder, or None if it holds no genes.

    Where tables are alone, any that does not describe organisms counts, so that its faults show.
    """
    if "readme" in source.path.name.lower():
        return None
    try:
        if kind := by_beginning(source):
            return kind
        table = read_table(source)
    except PhylomotifError:
        if is_alone:
            raise
        return None
    if kind := by_columns(table):
        return kind if kind.gene_table else None
    has_genes = is_gene_table(table) or (is_alone and table.find(*ORGANISM_COLUMNS) is None)
    return FORMATS["table"] if has_genes else None


def is_gene_table(table: Table) -> bool:
    return table.find(*GENE_COLUMNS) is not None and table.find(*FAMILY_LISTS) is not None
