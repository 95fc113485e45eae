"""Finding the files of genes among the user's paths or in a sample sheet.

This is the first step of reading genomes. It gives each file its format and its organism, and reads
no more than the files' beginnings. The folders of annotation tools hold many files besides the
annotation, so most of the work is in deciding which files of a folder to take.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import file_names, formats, samples
from phylomotif.loaders.file_names import FASTA_EXTENSIONS, FLAT_FILE_EXTENSIONS, has_extension
from phylomotif.loaders.formats import FORMATS, Format, format_from_first_lines, report_format
from phylomotif.loaders.genomes.gene_table import FAMILY_HEADERS, GENE_HEADERS
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.column_roles import ORGANISM_HEADINGS
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table, peek_rows, read_table
from phylomotif.loaders.sample_sheet import SampleSheet
from phylomotif.notices import log

#: The formats that the option --format may name.
GeneFormat = Literal["table", "gff", "eggnog", "ptt", "cog-csv", "genbank", "fasta", "kofam"]

#: What a file may hold, from the most informative about a genome's genes to the least.
_GFF, _GENBANK_OR_EMBL, _PROTEINS, _ASSEMBLY, _DNA_OF_GENES = range(5)
#: The names of the assemblies that SPAdes writes into its working folders.
_INTERIM_ASSEMBLIES = ("final_contigs", "simplified_contigs")


class GeneFile(NamedTuple):
    """A file of genes, with its format and the name of its organism before any renaming.

    `organism` is "" until the files have been named. A file `is_supporting` if it is a FASTA,
    GenBank or EMBL file in a folder that also has GFF3, ptt, searches or gene tables. Such a file
    mostly supplies the sequences of another. `_drop_unneeded_sequences` decides if it is kept.
    """

    source: Source
    format: Format
    organism: str = ""
    is_supporting: bool = False


class FileRank(NamedTuple):
    """A sort key for the files of one genome. The file with the lowest key is the one to read.

    Attributes
    ----------
    is_extract
        Whether the file holds only sequences that a tool extracted from the genome, as NCBI's
        ``cds_from_genomic.fna`` does.
    content
        What the file holds: GFF3 comes first, then GenBank or EMBL, proteins, an assembly, and
        the DNA of genes.
    is_alternative
        Whether the file is a tool's second version of that content, such as scaffolds.
    extension
        The order of preference among extensions for the same content.
    """

    is_extract: bool
    content: int
    is_alternative: bool
    extension: int


def rank(file: GeneFile) -> FileRank:
    """Rank a file by its format and its name."""
    path = file.source.path
    stem = file_names.stem(path).lower()
    is_extract = bool(file_names.EXTRACT.search(path.name))
    if file.format.name != "fasta":
        content = _GFF if file.format.name == "gff" else _GENBANK_OR_EMBL
        # PGAP writes its GFF3 twice, with the sequences and without.
        is_alternative = stem.endswith("with_genomic_fasta")
        return FileRank(is_extract, content, is_alternative, int(has_extension(path, ".embl")))
    if has_extension(path, file_names.PROTEIN_EXTENSIONS) or stem.endswith(("protein", "proteins")):
        content = _PROTEINS
    elif has_extension(path, ".ffn") or stem.endswith(("genes", "cds")):
        content = _DNA_OF_GENES
    else:
        content = _ASSEMBLY
    is_alternative = bool(file_names.ALTERNATIVE_ASSEMBLY.search(stem))
    extensions = (i for i, ending in enumerate(FASTA_EXTENSIONS) if has_extension(path, ending))
    return FileRank(is_extract, content, is_alternative, next(extensions, 0))


def find_gene_files(
    sources: Sequence[Source],
    format: GeneFormat | None,
    wants_kos: bool = False,
    needs_annotation: bool = False,
    sheet: SampleSheet | None = None,
) -> tuple[list[GeneFile], list[Source]]:
    """Return the files of genes, and any pangenome tables, among these files and folders.

    Parameters
    ----------
    format
        The format that the user chose, or None to recognise each file's format.
    wants_kos
        Whether the families are to be KOs. Only then are KofamScan's tables looked for in a folder
        that also has GFF3 or ptt files.
    needs_annotation
        Whether the families come from a table or from the files' cross-references, so that a bare
        assembly is of no use.
    sheet
        A sample sheet. With one, the files of genes are those that it names.
    """
    forced = FORMATS[format] if format else None
    if sheet:
        named_files = [source for source in sources if not source.path.is_dir()]
        pangenomes = [source for source in named_files if _recognise(source).open_pangenome]
        files = _files_in_sheet(sheet, forced, wants_kos)
        paths = [source.path for source in sources if source not in pangenomes]
        samples.warn_of_sheet_gaps(sheet, [file.organism for file in files], paths, "file of genes")
    else:
        files = []
        for source in sources:
            if source.path.is_dir():
                files += _files_in_folder(source, forced, wants_kos, lists_unread=True)
            else:
                files.append(_named_file(source, forced))
        pangenomes = [file.source for file in files if file.format.open_pangenome]
        files = _name_organisms([file for file in files if not file.format.open_pangenome])
    if not files:
        searched = quoted(sources) if sources else "the paths given"
        raise PhylomotifError(
            f"No genes in {sheet.source if sheet else searched}. Name the GFF3 files too, or load "
            "a pangenome table or resistance reports with `load profiles`."
        )
    files = list({(file.organism, file.source.path.resolve()): file for file in files}.values())
    return _drop_unneeded_sequences(files, needs_annotation or bool(pangenomes)), pangenomes


def is_gene_table(table: Table) -> bool:
    """Tell whether a table has a column of genes and a column of families."""
    required = (GENE_HEADERS, FAMILY_HEADERS)
    return all(table.find_column(*headers) is not None for headers in required)


def _recognise(source: Source) -> Format:
    """Return the format of a file that the user named, which is a gene table if no other fits."""
    if format := format_from_first_lines(source) or report_format(source):
        return format
    if error := unsupported_formats.unsupported_report_error(source.path, peek_rows(source)[0]):
        raise error
    return formats.format_from_columns(read_table(source)) or FORMATS["table"]


def _named_file(source: Source, forced: Format | None) -> GeneFile:
    """Give a file that the user named its format, and refuse one that is for ``load profiles``.

    Here and below, `forced` is the format that --format names, or None.
    """
    format = forced or _recognise(source)
    if format.read_counts or format.read_report:
        raise unsupported_formats.wrong_command_error(source.path, format.title, "profiles")
    return GeneFile(source, format)


def _files_in_sheet(sheet: SampleSheet, forced: Format | None, wants_kos: bool) -> list[GeneFile]:
    """Return the files of genes that a sheet lists, and pass over its resistance reports."""
    files, reports = [], []
    for organism, path in sheet.entries:
        source = sheet.source.with_path(path)
        if path.is_dir():
            in_folder = _files_in_folder(source, forced, wants_kos, lists_unread=False)
            files += [file._replace(organism=organism) for file in in_folder]
        elif not has_extension(path, file_names.GENOME_EXTENSIONS) and report_format(source):
            reports.append(path)
        else:
            file = _named_file(source, forced)
            if file.format.open_pangenome:
                problem = f"gives {organism!r} the file {path}, which is {file.format.title}"
                raise PhylomotifError(f"{sheet.source} {problem}. Give that file to --families.")
            files.append(file._replace(organism=organism))
    if reports and files:
        log.info("%s are resistance reports, which `load profiles` reads.", quoted(reports, 3))
    return files


def _name_organisms(files: list[GeneFile]) -> list[GeneFile]:
    """Give each file its organism. The name is spelled as in the organism's best annotation."""
    primary = [file for file in files if not file.is_supporting]
    primary.sort(key=lambda file: (not file.format.read_annotation, rank(file)))
    supporting = [file.source.path for file in files if file.is_supporting]
    names = samples.organisms_of_files([file.source.path for file in primary], supporting)
    annotations = [file.source.path for file in primary if file.format.read_annotation]
    searches = [file.source.path for file in primary if file.format.read_assignments]
    for paths in (annotations, searches):
        samples.refuse_ambiguous_names({path: names[path] for path in paths})
    return [file._replace(organism=names[file.source.path].organism) for file in files]


def _files_in_folder(
    folder: Source, forced: Format | None, wants_kos: bool, *, lists_unread: bool
) -> list[GeneFile]:
    """Return the files of genes in a folder. `lists_unread` also names the others in a notice.

    The folder gives the first of these that it has. The exception is that, unless there are
    eggNOG-mapper files, `wants_kos` adds KofamScan's tables of step 2 to the files of step 1.

    1. GFF3, ptt and eggNOG-mapper files, at any depth.
    2. Gene tables and the tables of KofamScan or DRAM, in the folder itself.
    3. GenBank, EMBL and FASTA files, at any depth.
    4. The tables of step 2, in its subfolders.

    Annotation tools write tables and sequences beside their GFF3, and pangenome tools write
    sequences that are no genome. So if step 1 or 2 finds files, those of step 3 are returned
    too, but are marked `is_supporting`.
    """
    all_paths = samples.files_in(folder.path, recursive=True)
    paths = _without_working_files(all_paths, folder.path)
    paths = [path for path in paths if not file_names.EXTRACT.search(path.name)]

    def sources_with(extensions: tuple[str, ...]) -> list[Source]:
        return [folder.with_path(path) for path in paths if has_extension(path, extensions)]

    features = sources_with(file_names.FEATURE_EXTENSIONS)
    searches = sources_with(file_names.EGGNOG_EXTENSIONS)
    sequences = sources_with(FLAT_FILE_EXTENSIONS + FASTA_EXTENSIONS)
    files = [_genome_file(source, forced) for source in features + searches]
    if not searches and (wants_kos or not features):
        tables = sources_with(file_names.TABLE_EXTENSIONS)
        forced_on_tables = None if forced and forced.read_annotation else forced
        has_only_tables = not features and not sequences
        for table in (table for table in tables if table.path.parent == folder.path):
            format = forced_on_tables or _table_format(table, has_only_tables)
            # Beside GFF3, a table is of use only if it gives those genes their KOs.
            if format and (format.read_assignments or not features):
                files.append(GeneFile(table, format))
        if not files and not sequences:
            for table in (table for table in tables if table.path.parent != folder.path):
                if format := _table_format(table, is_expected=False):
                    files.append(GeneFile(table, format))
    if files:
        for source in sequences:
            name = "genbank" if has_extension(source.path, FLAT_FILE_EXTENSIONS) else "fasta"
            files.append(GeneFile(source, FORMATS[name], is_supporting=True))
    else:
        files = [_genome_file(source, forced) for source in sequences]
    used = {file.source.path for file in files}
    unread = [path.name for path in all_paths if path not in used]
    if not files:
        raise PhylomotifError(
            f"{folder} holds no GFF3, GenBank, FASTA, ptt or eggNOG-mapper file, and no table with "
            f"the columns 'gene' and 'families'. It holds {quoted(unread)}."
        )
    if unread and lists_unread:
        log.info("%s: %d other files are not read: %s.", folder, len(unread), quoted(unread))
    return files


def _genome_file(source: Source, forced: Format | None) -> GeneFile:
    """Give a format to a file whose extension promises genes, and refuse one that shows none."""
    if format := forced or format_from_first_lines(source):
        return GeneFile(source, format)
    raise source.line_error(1, "empty, or not what its name says. Get it again, or remove it.")


def _table_format(source: Source, is_expected: bool) -> Format | None:
    """Return the format of a table in a folder, or None if it holds no genes.

    A table `is_expected` to hold genes if the folder has nothing else that could. So that its
    errors are reported, it then counts as a gene table even without the required columns, unless
    it has a column of organisms and so may be a sheet of traits or metadata.
    """
    if "readme" in source.path.name.lower():
        return None
    try:
        if format := format_from_first_lines(source):
            return format
        table = read_table(source)
    except PhylomotifError:
        if is_expected:
            raise
        return None
    if format := formats.format_from_columns(table):
        return format if format.to_gene_table else None
    if is_gene_table(table) or (is_expected and table.find_column(*ORGANISM_HEADINGS) is None):
        return FORMATS["table"]
    return None


def _without_working_files(paths: list[Path], root: Path) -> list[Path]:
    """Leave out the files in an assembler's working folders, such as SPAdes' ``K55``.

    A sample could have such a name too. So a folder of such a name is left out only if its parent
    is an assembler's output folder. An output folder has a FASTA file with a default name or with
    the folder's name, or else has SPAdes' interim contigs in a subfolder and no assembly.
    """
    sequences = [path for path in paths if has_extension(path, FASTA_EXTENSIONS)]
    in_subfolders = [path for path in sequences if path.parent != root]
    stages = {path.parent for path in in_subfolders if file_names.stem(path) in _INTERIM_ASSEMBLIES}
    begun = {stage.parent for stage in stages if file_names.WORKING_FOLDER.fullmatch(stage.name)}
    unfinished = begun.difference(path.parent for path in sequences)
    if unfinished:
        message = "%s hold an assembler's working files and no assembly, and are left out."
        log.warning(message, quoted(sorted(unfinished)))
    assemblies = [path for path in sequences if file_names.has_default_name(path)]
    assemblies += [p for p in in_subfolders if file_names.has_prefix(p.name, p.parent.name)]
    output_folders = unfinished | {path.parent for path in assemblies}
    folders = {folder for path in paths for folder in path.parents}
    subfolders = [folder for folder in folders if folder.parent in output_folders]
    working = {path for path in subfolders if file_names.WORKING_FOLDER.fullmatch(path.name)}
    return [path for path in paths if working.isdisjoint(path.parents)] if working else paths


def _drop_unneeded_sequences(files: list[GeneFile], needs_annotation: bool) -> list[GeneFile]:
    """Drop the supporting files that are of no use, and warn of those that may be genomes.

    A supporting file is kept in three cases:

    - Its organism has an annotation, to which it can give sequences.
    - It is a GenBank or EMBL file, no organism has another annotation, and every organism with a
      search has such a file. It then gives the order of the searched genes.
    - It is the only kind of file for its organism, and its folder is named for an NCBI accession.
      Other organisms must have annotations, none may have a search, and `needs_annotation` must be
      false. This is an assembly that NCBI has not annotated, whose genes are called and clustered.
    """
    primary = [file for file in files if not file.is_supporting]
    organisms = {file.organism for file in primary}
    annotated = {file.organism for file in primary if file.format.read_annotation}
    searched = {file.organism for file in primary if file.format.read_assignments}
    with_flat_file = {file.organism for file in files if file.format.name == "genbank"}
    uses_flat_files = not annotated and searched <= with_flat_file
    uses_assemblies = bool(annotated) and not (searched or needs_annotation)
    needed, unread = [], []
    for file in files:
        if not file.is_supporting or file.organism in annotated:
            needed.append(file)
        elif file.organism in organisms:
            if uses_flat_files and file.organism in searched and file.format.name == "genbank":
                needed.append(file)
        elif uses_assemblies and samples.ASSEMBLY_ACCESSION.fullmatch(file.source.path.parent.name):
            needed.append(file)
        else:
            unread.append(file.source.path)
    if unread:
        message = "The sequences %s have no annotation of their name, and are not read. %s"
        advice = f"If they are genomes, name the files themselves, or {samples.USE_A_SHEET}."
        log.warning(message, quoted(unread), advice)
    return needed
