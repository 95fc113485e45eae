"""STRING's protein networks, read one species at a time.

STRING's downloads are recognised by their headers. Four kinds of file are read:

- `protein.links` and `protein.physical.links` begin with `protein1` and `protein2`, and score each
  link. The "detailed" and "full" variants add a score for each channel of evidence.
- `protein.info` has the column `preferred_name`, and describes each protein.
- `COG.mappings` has the column `orthologous_group`, and gives each protein's families.
- `protein.orthology` has the columns `orthologous_group_or_ortholog` and `taxonomy_level`, and
  gives each protein's families at each taxonomic level.

A file whose name begins with a taxid holds that species. Any other may hold all of them, and be far
too large for memory. Every row begins with a protein's id, which begins with its taxid, as in
``511145.b0002``. So a file can be cut into chunks of one species without parsing its rows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Literal, NamedTuple

import numpy as np

from phylomotif.data.genome import Genome, Links
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.file_names import has_extension
from phylomotif.loaders.genomes.protein_frames import COG_ID, protein_frame
from phylomotif.loaders.networks.string_scores import ScoreReader, check_options, unique_links
from phylomotif.loaders.reading import text
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.loaders.reading.table import check_ids
from phylomotif.loaders.samples import files_in
from phylomotif.notices import log, track_progress

#: STRING's two networks: all functional associations, or only physical interactions.
NetworkType = Literal["functional", "physical"]

#: The start of the name of one species' file. Proteomes that users upload have ids with STRG.
_SPECIES_PREFIX = re.compile(r"(\d+|STRG\w+)\.(?:protein|COG)\.")
#: A file with such a name must have a known header. Other files in a folder are passed over.
_EXPECTED_NAME = re.compile(r"protein\..*(links|info|orthology)|COG\.map")
#: Consecutive lines of one species: the number of the first, and their text with its line ends.
_Chunk = tuple[int, str]
#: The position of each of a species' proteins, by the protein's id.
_Indices = dict[str, int]


class _File(NamedTuple):
    """One of STRING's files. `taxid` is None unless its name says that it holds one species."""

    source: Source
    header: list[str]
    kind: NetworkType | Literal["info", "mappings", "orthology"]
    taxid: str | None


@dataclass(frozen=True)
class StringFiles:
    """The files to read for one network. A species' own file goes before one of all species.

    Among files of the same scope, the first in its list is used.

    Attributes
    ----------
    links
        The files of the network's links.
    info
        The files that describe proteins.
    groups
        The files that give the proteins' orthologous groups, which become their families.
    """

    network: NetworkType
    links: list[_File]
    info: list[_File]
    groups: list[_File]

    @property
    def taxids(self) -> list[str]:
        """The species that have their own file of links."""
        return [file.taxid for file in self.links if file.taxid]

    @property
    def has_all_species_file(self) -> bool:
        """Whether a file of links has no taxid in its name, and so may hold any species."""
        return len(self.taxids) < len(self.links)


def find_files(
    sources: Sequence[Source], *, network: NetworkType | None = None, needs_channels: bool = False
) -> StringFiles:
    """Choose which of STRING's files to read, among these files and folders.

    Without `network`, the one that covers more species is chosen, or the functional one in a tie.
    Of several files of links for a species, that with the fewest columns is chosen, and then the
    latest version. With `needs_channels`, files that score each channel come before those that do
    not. Orthology files are used only if there is no `COG.mappings` file at all.
    """
    files, skipped = [], []
    for given in sources:
        is_folder = given.path.is_dir()
        for source in map(given.with_path, files_in(given.path)) if is_folder else [given]:
            name = source.path.name
            if is_folder and not has_extension(source.path, (".txt", ".tsv")):
                skipped.append(name)
            elif file := _recognise_file(source):
                files.append(file)
            elif is_folder and not _EXPECTED_NAME.search(name):
                skipped.append(name)
            else:
                problem = "no header of STRING's links, info or groups. Get it again."
                raise source.line_error(1, problem)
    if skipped:
        log.info("%d other files are not read: %s.", len(skipped), quoted(skipped))
    by_kind = defaultdict(list)
    for file in sorted(files, key=_version, reverse=True):
        by_kind[file.kind].append(file)
    networks: tuple[NetworkType, ...] = ("functional", "physical")
    # The taxid None stands for a file of all species, which outweighs any number of single ones.
    taxids = {kind: {file.taxid for file in by_kind[kind]} for kind in networks}
    network = network or max(networks, key=lambda kind: (None in taxids[kind], len(taxids[kind])))
    if not taxids[network]:
        advice = "Add files such as 511145.protein.links.v12.0.txt.gz, or change --links."
        raise PhylomotifError(f"{quoted(sources)} has no {network} links. {advice}")
    if lacking := sorted(filter(None, set.union(*taxids.values()) - taxids[network])):
        log.warning("Reading %s links, which %s lack; see --links.", network, quoted(lacking))
    links = sorted(by_kind[network], key=lambda file: len(file.header))
    if needs_channels:
        links.sort(key=lambda file: not _has_channels(file.header))
    # `links` is sorted best first. In reverse, a species' best file overwrites its others.
    best_of_species = {file.taxid: file for file in reversed(links) if file.taxid}
    of_any_species = [file for file in links if not file.taxid]
    links = [best_of_species[taxid] for taxid in sorted(best_of_species)]
    links += [file for file in of_any_species if file.header == of_any_species[0].header]
    return StringFiles(network, links, by_kind["info"], by_kind["mappings"] or by_kind["orthology"])


def _version(file: _File) -> float:
    """Return the version of STRING in a file's name, or 0 if it has none."""
    version = re.search(r"\.v(\d+\.\d+)", file.source.path.name)
    return float(version[1]) if version else 0


def _has_channels(header: list[str]) -> bool:
    """Tell whether a file of links has more than the two proteins and their combined score."""
    return len(header) > 3


def _recognise_file(source: Source) -> _File | None:
    """Return what a file is, or None if its header is none of STRING's."""
    _, first_line = next(source.lines(), (1, ""))
    header = first_line.lstrip("# ").split()
    prefix = _SPECIES_PREFIX.match(source.path.name)
    taxid = prefix[1] if prefix else None
    if header[:2] == ["protein1", "protein2"]:
        # The physical network has no channel for gene fusions.
        lacks_fusion = _has_channels(header) and "fusion" not in header
        is_physical = "physical" in source.path.name or lacks_fusion
        return _File(source, header, "physical" if is_physical else "functional", taxid)
    if "preferred_name" in header:
        return _File(source, header, "info", taxid)
    if "orthologous_group" in header:
        return _File(source, header, "mappings", taxid)
    if "orthologous_group_or_ortholog" in header and "taxonomy_level" in header:
        return _File(source, header, "orthology", taxid)
    return None


def read_string(
    files: StringFiles,
    taxids: Collection[str],
    *,
    min_score: int = 400,
    drop_channels: Collection[str] = (),
    level: str | None = None,
) -> Iterator[Genome]:
    """Yield a genome for each taxid that has links. Protein ids lose their ``taxid.`` prefix.

    Parameters
    ----------
    min_score
        The lowest score of a link to keep. The default is what STRING calls medium confidence.
    drop_channels
        The channels of evidence to leave out of the scores.
    level
        The taxid of a clade, such as 2 for Bacteria, whose orthologous groups are taken from the
        orthology files. None takes the COGs.
    """
    check_options(min_score, drop_channels)
    if level and not any(file.kind == "orthology" for file in files.groups):
        raise PhylomotifError("--level needs protein.orthology files, and no COG.mappings.")
    # Making the readers checks every header, before any large file is read.
    readers = {
        file.source: ScoreReader(file.source, file.header, min_score, drop_channels)
        for file in files.links
    }
    link_index = _SpeciesIndex(files.links, taxids)
    info_index = _SpeciesIndex(files.info, taxids)
    group_index = _SpeciesIndex(files.groups, taxids)
    tally = Counter[str]()
    for taxid in track_progress(taxids, "Reading species", len(taxids)):
        if link_file := link_index.files.get(taxid):
            products = _read_products(info_index, taxid) if taxid in info_index.files else {}
            families = _read_groups(group_index, taxid, level) if taxid in group_index.files else {}
            # `_read_links` adds to `proteins` any that only the links name.
            proteins = {name: i for i, name in enumerate(products | families)}
            links = _read_links(link_index, taxid, readers[link_file.source], proteins, tally)
            columns = {
                "id": [name[len(taxid) + 1 :] for name in proteins],
                "families": [tuple(families.get(name, ())) for name in proteins],
                "product": list(map(products.get, proteins)),
            }
            yield Genome(taxid, protein_frame(columns), links=links)
    total = f"Of {tally['all']:,} rows of {files.network} links"
    weak = f"{tally['weak']:,} score under {min_score:.0f}"
    log.info(f"{total}, {weak}, and {tally['repeated']:,} repeat a pair.")


class _SpeciesIndex:
    """Gives each species' lines, from files of one kind.

    `files` holds the file of each species that has one. A species' own file is read when its lines
    are asked for. A file of all species is read once, at the start, and the lines of the wanted
    `taxids` wait in a temporary file.
    """

    def __init__(self, files: list[_File], taxids: Collection[str]) -> None:
        self.files = {file.taxid: file for file in reversed(files) if file.taxid}
        self._spool: Spool[_Chunk] = Spool()
        for file in files:
            wanted = set(taxids).difference(self.files)
            if file.taxid is None and wanted:
                log.info("Sifting %s for %d species.", file.source, len(wanted))
                for taxid, chunk in _split_by_species(file.source):
                    if taxid in wanted:
                        self.files[taxid] = file
                        self._spool.add(taxid, chunk)

    def chunks(self, taxid: str) -> Iterator[_Chunk]:
        """Yield a species' lines in chunks.

        A file that is named for the species is refused if it is empty or holds another species.
        """
        if self.files[taxid].taxid is None:
            yield from self._spool.get(taxid)
            return
        source, is_empty = self.files[taxid].source, True
        for species, (line, chunk) in _split_by_species(source):
            if species != taxid:
                problem = f"a protein of {species!r}, not of {taxid}. Mend the file."
                raise source.line_error(line, problem)
            is_empty = False
            yield line, chunk
        if is_empty:
            raise source.line_error(1, "there are no rows below the header. Get the file again.")

    def rows(self, taxid: str, min_cells: int) -> Iterator[tuple[int, list[str]]]:
        """Yield the line number and the tab-separated cells of each of a species' rows."""
        for first_line, chunk in self.chunks(taxid):
            for line, row in enumerate(chunk[:-1].split("\n"), first_line):
                if len(cells := row.split("\t")) < min_cells:
                    raise _width_error(self.files[taxid], line, len(cells))
                yield line, cells


def _split_by_species(source: Source) -> Iterator[tuple[str, _Chunk]]:
    """Yield the lines below a file's header in chunks, each with the taxid that its lines share."""
    blocks = text.read_blocks(source.path, encoding=source.encoding, require_line_end=True)
    _, first_block = next(blocks)
    below_header = first_block.partition("\n")[2]
    for line, block in chain([(2, below_header)], blocks):
        # Fast path: most blocks hold one species, which counting shows without splitting them.
        taxid = block.partition(".")[0]
        if taxid.isalnum() and block.count(f"\n{taxid}.") == block.count("\n") - 1:
            yield taxid, (line, block)
            continue
        for taxid, group in groupby(block.split("\n")[:-1], lambda row: row.partition(".")[0]):
            rows = list(group)
            # For a row without a dot, `taxid` is the whole row, which `not in rows` detects. Such a
            # row is refused, unless it is blank or a comment.
            if taxid.isalnum() and taxid not in rows:
                yield taxid, (line, "\n".join(rows) + "\n")
            elif taxid.strip() and not taxid.startswith("#"):
                problem = f"{rows[0][:60]!r} lacks a taxid. Get the file again."
                raise source.line_error(line, problem)
            line += len(rows)


def _width_error(file: _File, line: int, cell_count: int) -> PhylomotifError:
    problem = f"{cell_count} columns, where the header has {len(file.header)}. Get the file again."
    return file.source.line_error(line, problem)


def _read_products(index: _SpeciesIndex, taxid: str) -> dict[str, str | None]:
    """Return each protein's product, which is its annotation up to the first semicolon."""
    source, width = index.files[taxid].source, len(index.files[taxid].header)
    rows = list(index.rows(taxid, width))
    check_ids(source, (line for line, _ in rows), [cells[0] for _, cells in rows], "protein")
    return {cells[0]: cells[width - 1].partition("; ")[0] or None for _, cells in rows}


def _read_groups(index: _SpeciesIndex, taxid: str, level: str | None) -> dict[str, dict[str, None]]:
    """Return each protein's orthologous groups, as a dictionary's keys, which keep their order.

    Every group in `COG.mappings` counts. Of an orthology file, the groups at the taxonomic `level`
    count, or else the COGs.
    """
    file = index.files[taxid]
    is_mappings = file.kind == "mappings"
    group_name = "orthologous_group" if is_mappings else "orthologous_group_or_ortholog"
    group_column = file.header.index(group_name)
    # `COG.mappings` has no levels, and the 0 is never used as one.
    level_column = 0 if is_mappings else file.header.index("taxonomy_level")
    families: dict[str, dict[str, None]] = defaultdict(dict)
    for line, cells in index.rows(taxid, max(group_column, level_column) + 1):
        protein, group = cells[0], cells[group_column]
        if not group:
            raise file.source.line_error(line, "the group is missing. Get the file again.")
        if is_mappings or (cells[level_column] == level if level else COG_ID.fullmatch(group)):
            families[protein][group] = None
    return families


def _read_links(
    index: _SpeciesIndex, taxid: str, reader: ScoreReader, proteins: _Indices, tally: Counter[str]
) -> Links:
    """Return a species' links that reach the minimum score, with each pair once.

    `proteins` holds each protein's index, and gains the proteins that only the links name.
    `tally` gains the numbers of "all" rows, of "weak" ones below the minimum score, and of
    "repeated" ones, which repeat a pair in either direction or link a protein to itself.
    """
    file = index.files[taxid]
    width, parts = len(file.header), []
    for first_line, chunk in index.chunks(taxid):
        # For speed the whole chunk is split at once, so column j is cells[j::width].
        cells, lines = chunk.split(), range(first_line, first_line + chunk.count("\n"))
        if len(cells) != width * len(lines):
            for line, row in zip(lines, chunk.split("\n"), strict=False):
                if len(row.split()) != width:
                    raise _width_error(file, line, len(row.split()))
        scores = reader.scores(lines, [cells[j::width] for j in reader.columns])
        sides = cells[::width], cells[1::width]
        for name in sorted(set(chain(*sides)).difference(proteins)):
            if not name.startswith(f"{taxid}."):
                problem = f"{name!r} is no protein of {taxid}. Mend the file."
                raise file.source.line_error(lines[cells.index(name) // width], problem)
            proteins[name] = len(proteins)
        ends = np.array([list(map(proteins.__getitem__, side)) for side in sides], np.int32).T
        is_strong = scores >= reader.min_score
        parts.append((ends[is_strong], scores[is_strong]))
        tally.update(all=len(lines), weak=int((~is_strong).sum()))
    ends, scores = map(np.concatenate, zip(*parts, strict=True))
    links = Links(*unique_links(ends, scores))
    tally.update(repeated=len(scores) - len(links.scores))
    return links
