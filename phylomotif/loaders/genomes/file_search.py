"""Finding the files of genes among paths or in a sample sheet, and telling their formats."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import file_names, samples
from phylomotif.loaders.file_names import EGGNOG, FASTA, FEATURES, RECORDS, TABLES, ends_in
from phylomotif.loaders.formats import FORMATS, Format, by_beginning, by_columns, report_format
from phylomotif.loaders.genomes.gene_tables import FAMILY_LISTS, GENE_COLUMNS
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.column_roles import ORGANISM_COLUMNS
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, peek, read_table
from phylomotif.loaders.sample_sheet import SampleSheet
from phylomotif.loaders.samples import files_in
from phylomotif.notices import log

GeneFormat = Literal["table", "gff", "eggnog", "ptt", "cog-csv", "genbank", "fasta", "kofam"]


class GeneFile(NamedTuple):
    """A file of genes. One that `is_supporting` only gives sequences to an annotation."""

    source: Source
    format: Format
    organism: str = ""
    is_supporting: bool = False


class Rank(NamedTuple):
    """Of several files of one genome, the lowest says most about its genes."""

    is_extract: bool
    content: int
    is_second_choice: bool
    extension: int


def rank(file: GeneFile) -> Rank:
    """GFF3 comes before GenBank and EMBL, then proteins, an assembly, and the DNA of genes."""
    path = file.source.path
    stem = file_names.stem(path).lower()
    if file.format.name != "fasta":
        content = int(file.format.name != "gff")
        extension = int(ends_in(path, (".embl",)))
        # PGAP writes its GFF3 with sequences and without.
        is_second_choice = stem.endswith("with_genomic_fasta")
    else:
        is_protein = ends_in(path, file_names.PROTEINS) or stem.endswith(("protein", "proteins"))
        is_coding = ends_in(path, (".ffn",)) or stem.endswith(("genes", "cds"))
        content = 2 if is_protein else 4 if is_coding else 3
        extension = next((at for at, e in enumerate(FASTA) if ends_in(path, (e,))), 0)
        is_second_choice = bool(file_names.SECOND_CHOICE.search(stem))
    return Rank(bool(file_names.EXTRACT.search(path.name)), content, is_second_choice, extension)


def find_genes(
    sources: Sequence[Source],
    format: GeneFormat | None,
    *,
    wants_kos: bool = False,
    has_families: bool = False,
    sheet: SampleSheet | None = None,
) -> tuple[list[GeneFile], list[Source]]:
    """The files of genes with their formats and organisms, and any pangenome tables.

    With a `sheet`, the files of genes are those that it names. `has_families` says that a table
    gives the families, so that a genome without an annotation cannot be loaded.
    """
    given = FORMATS[format] if format else None
    files: list[GeneFile] = []
    if sheet:
        pangenomes = [s for s in sources if not s.path.is_dir() and _named(s, None).gene_lists]
        files = _in_sheet(sheet, given, wants_kos)
        others = [source.path for source in sources if source not in pangenomes]
        samples.check_sheet(sheet, [file.organism for file in files], others, "file of genes")
    else:
        for source in sources:
            is_folder = source.path.is_dir()
            files += _in_folder(source, given, wants_kos) if is_folder else [_file(source, given)]
        pangenomes = [file.source for file in files if file.format.gene_lists]
        files = _with_organisms([file for file in files if not file.format.gene_lists])
    if not files:
        where = sheet.source if sheet else some(sources) if sources else "the paths given"
        raise PhylomotifError(
            f"No genes in {where}. Name the GFF3 files too, or load a pangenome table or "
            "resistance reports with `load profiles`."
        )
    distinct = {(file.organism, file.source.path.resolve()): file for file in files}
    return _needed(list(distinct.values()), has_families or bool(pangenomes)), pangenomes


def _named(source: Source, given: Format | None) -> Format:
    """The format of a file that the user named."""
    if kind := given or by_beginning(source) or report_format(source):
        return kind
    if refusal := unsupported_formats.unread_report(source.path, peek(source)[0]):
        raise refusal
    return by_columns(read_table(source)) or FORMATS["table"]


def _file(source: Source, given: Format | None) -> GeneFile:
    kind = _named(source, given)
    if kind.counts or kind.reports:
        raise unsupported_formats.misplaced(source.path, kind.title, "profiles")
    return GeneFile(source, kind)


def _in_sheet(sheet: SampleSheet, given: Format | None, wants_kos: bool) -> list[GeneFile]:
    """The files of genes in a sheet, which may list resistance reports too."""
    files, reports = [], []
    for organism, path in sheet.entries:
        source = sheet.source.at(path)
        if path.is_dir():
            found = _in_folder(source, given, wants_kos, is_quiet=True)
            files += [file._replace(organism=organism) for file in found]
        elif not ends_in(path, file_names.GENOME_FILES) and report_format(source):
            reports.append(path)
        else:
            files.append(_file(source, given)._replace(organism=organism))
            if files[-1].format.gene_lists:
                raise PhylomotifError(
                    f"{sheet.source} gives {organism!r} the file {path}, which is "
                    f"{files[-1].format.title}. Give that file to --families."
                )
    if reports and files:
        log.info("%s are resistance reports, which `load profiles` reads.", some(reports, 3))
    return files


def _with_organisms(files: list[GeneFile]) -> list[GeneFile]:
    leading = [file for file in files if not file.is_supporting]
    leading.sort(key=lambda file: (not file.format.annotation, rank(file)))
    owners = samples.by_path(
        [file.source.path for file in leading],
        [file.source.path for file in files if file.is_supporting],
    )
    annotations = [file.source.path for file in leading if file.format.annotation]
    searches = [file.source.path for file in leading if file.format.assignments]
    for paths in (annotations, searches):
        samples.refuse_unclear({path: owners[path] for path in paths})
    return [file._replace(organism=owners[file.source.path].organism) for file in files]


def _in_folder(
    folder: Source, given: Format | None, wants_kos: bool, *, is_quiet: bool = False
) -> list[GeneFile]:
    """Annotations at any depth; or else the folder's own gene tables; or else its sequences.

    Annotation tools write tables and sequences beside their GFF3, and pangenome tools write
    sequences that are no genome. So sequences beside annotations only support them.
    """
    everything = files_in(folder.path, deep=True)
    finished = _without_working_files(everything, folder.path)

    def ending(extensions: tuple[str, ...]) -> list[Path]:
        found = (path for path in finished if ends_in(path, extensions))
        return [path for path in found if not file_names.EXTRACT.search(path.name)]

    def known(path: Path) -> GeneFile:
        if not (kind := given or by_beginning(folder.at(path))):
            raise folder.at(path).fault(
                1, "empty, or not what its name says. Get it again, or remove it."
            )
        return GeneFile(folder.at(path), kind)

    features, searches, sequences = ending(FEATURES), ending(EGGNOG), ending(RECORDS + FASTA)
    files = [known(path) for path in features + searches]
    if not searches and (wants_kos or not features):
        tables = [folder.at(path) for path in ending(TABLES) if path.parent == folder.path]
        forced = None if given and given.annotation else given
        kinds = (forced or _of_table(table, is_alone=not features + sequences) for table in tables)
        files += [
            GeneFile(table, kind)
            for table, kind in zip(tables, kinds, strict=True)
            if kind and (kind.assignments or not features)
        ]
        if not files and not sequences:
            deeper = [folder.at(path) for path in ending(TABLES) if path.parent != folder.path]
            files = [GeneFile(t, kind) for t in deeper if (kind := _of_table(t, is_alone=False))]
    if files:
        files += [GeneFile(folder.at(p), _by_ending(p), is_supporting=True) for p in sequences]
    else:
        files = [known(path) for path in sequences]
    if not files:
        raise PhylomotifError(
            f"{folder} holds no GFF3, GenBank, FASTA, ptt or eggNOG-mapper file, and no table with "
            f"the columns 'gene' and 'families'. It holds {some([p.name for p in everything])}."
        )
    used = {file.source.path for file in files}
    if not is_quiet and (others := [path.name for path in everything if path not in used]):
        log.info("%s: %d other files are not read: %s.", folder, len(others), some(others))
    return files


def _without_working_files(paths: list[Path], root: Path) -> list[Path]:
    """Leave out what lies in an assembler's working folders, such as SPAdes' ``K55``."""
    sequences = [path for path in paths if ends_in(path, FASTA)]
    runs = {path.parent for path in sequences if file_names.is_default(path)}
    unfinished = {
        path.parent.parent
        for path in sequences
        if file_names.stem(path) in ("final_contigs", "simplified_contigs")
        and file_names.WORKING_FOLDER.fullmatch(path.parent.name)
        and path.parent != root
    }.difference(path.parent for path in sequences)
    if unfinished:
        log.warning(
            "%s hold an assembler's working files and no assembly, and are left out.",
            some(sorted(unfinished)),
        )
    runs |= unfinished | {
        path.parent
        for path in sequences
        if file_names.extends(path.name, path.parent.name) and path.parent != root
    }
    working = {
        folder
        for folder in {folder for path in paths for folder in path.parents}
        if folder.parent in runs and file_names.WORKING_FOLDER.fullmatch(folder.name)
    }
    return [path for path in paths if working.isdisjoint(path.parents)] if working else paths


def _needed(files: list[GeneFile], has_families: bool) -> list[GeneFile]:
    """Keep the supporting sequences that are of use.

    Those are the sequences of an annotation, GenBank files if each search has one, and the
    assemblies that NCBI has not annotated, in a download in which it has annotated others.
    """
    leading: dict[str, list[Format]] = defaultdict(list)
    for file in files:
        if not file.is_supporting:
            leading[file.organism].append(file.format)
    annotated = {name for name, kinds in leading.items() if any(k.annotation for k in kinds)}
    searched = {name for name, kinds in leading.items() if any(k.assignments for k in kinds)}
    with_records = {file.organism for file in files if file.format.name == "genbank"}
    reads_records = not annotated and searched <= with_records
    reads_assemblies = bool(annotated) and not (searched or has_families)
    kept, unread = [], []
    for file in files:
        path = file.source.path
        if not file.is_supporting or file.organism in annotated:
            kept.append(file)
        elif file.organism in leading:
            is_read = reads_records and file.organism in searched and ends_in(path, RECORDS)
            kept += [file] * is_read
        elif reads_assemblies and samples.ASSEMBLY_ACCESSION.fullmatch(path.parent.name):
            kept.append(file)
        else:
            unread.append(path)
    if unread:
        log.warning(
            "The sequences %s have no annotation of their name, and are not read. If they are "
            "genomes, name the files themselves, or %s.",
            *(some(unread), samples.USE_A_SHEET),
        )
    return kept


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
