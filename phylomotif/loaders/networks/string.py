"""STRING's proteins, families and links, streamed one species at a time."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Literal

import numpy as np

from phylomotif.data.genome import Genome, Links
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.genomes.gene_tables import COG, protein_frame
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.reading import text
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.spool import Spool
from phylomotif.loaders.reading.table import check_ids
from phylomotif.loaders.samples import files_in
from phylomotif.notices import log, track

Network = Literal["functional", "physical"]

_PER_SPECIES = re.compile(r"(\d+|STRG\w+)\.(?:protein|COG)\.")
#: Lines of one species that follow each other in a file, with the number of the first.
_Run = tuple[int, str]


@dataclass(frozen=True)
class _File:
    """`taxid` is set if the file's name says that it holds one species."""

    source: Source
    header: list[str]
    kind: str
    taxid: str | None


@dataclass(frozen=True)
class Folder:
    """STRING's files, told apart by their headers. Within a kind, the preferred come first."""

    network: Network
    links: list[_File]
    info: list[_File]
    groups: list[_File]

    @property
    def taxids(self) -> list[str]:
        """The species that have their own file of links."""
        return [file.taxid for file in self.links if file.taxid]

    @property
    def all_species(self) -> bool:
        """Whether a file of links may hold any species."""
        return len(self.taxids) < len(self.links)


def find_files(
    sources: Sequence[Source], *, network: Network | None = None, channels: bool = False
) -> Folder:
    """Choose among files and folders: one kind of network, and the smallest file that serves.

    Without `network`, it is the kind that covers more species, and functional in a tie.
    """
    files, skipped = [], []
    for given in sources:
        is_folder = given.path.is_dir()
        for source in map(given.at, files_in(given.path)) if is_folder else [given]:
            name = source.path.name
            if is_folder and not name.lower().removesuffix(".gz").endswith((".txt", ".tsv")):
                skipped.append(name)
            elif file := _recognise(source):
                files.append(file)
            elif is_folder and not re.search(r"protein\..*(links|info|orthology)|COG\.map", name):
                skipped.append(name)
            else:
                raise source.fault(1, "no header of STRING's links, info or groups. Get it again.")
    if skipped:
        log.info("%d other files are not read: %s.", len(skipped), some(skipped))
    kinds: tuple[Network, ...] = ("functional", "physical")
    covered = {kind: {file.taxid for file in files if file.kind == kind} for kind in kinds}
    network = network or max(kinds, key=lambda kind: (None in covered[kind], len(covered[kind])))
    if not covered[network]:
        raise PhylomotifError(
            f"{some(sources)} has no {network} links. Add files such as "
            "511145.protein.links.v12.0.txt.gz, or change --links."
        )
    if lacking := sorted(filter(None, set.union(*covered.values()) - covered[network])):
        log.warning("Reading %s links, which %s lack; see --links.", network, some(lacking))
    links = [file for file in files if file.kind == network]
    links.sort(key=lambda file: (channels and len(file.header) < 4, len(file.header), _age(file)))
    best = {file.taxid: file for file in reversed(links) if file.taxid}
    shared = [file for file in links if not file.taxid]
    groups = [file for file in files if file.kind == "mappings"]
    return Folder(
        network,
        [best[taxid] for taxid in sorted(best)]
        + [f for f in shared if f.header == shared[0].header],
        sorted((file for file in files if file.kind == "info"), key=_age),
        sorted(groups or (file for file in files if file.kind == "orthology"), key=_age),
    )


def _age(file: _File) -> float:
    version = re.search(r"\.v(\d+\.\d+)", file.source.path.name)
    return -float(version[1]) if version else 0


def _recognise(source: Source) -> _File | None:
    header = next(source.lines(), (1, ""))[1].lstrip("# ").split()
    species = _PER_SPECIES.match(source.path.name)
    if header[:2] == ["protein1", "protein2"]:
        physical = "physical" in source.path.name or (len(header) > 3 and "fusion" not in header)
        kind = "physical" if physical else "functional"
    elif "preferred_name" in header:
        kind = "info"
    elif "orthologous_group" in header:
        kind = "mappings"
    elif "orthologous_group_or_ortholog" in header and "taxonomy_level" in header:
        kind = "orthology"
    else:
        return None
    return _File(source, header, kind, species[1] if species else None)


def read_string(
    folder: Folder,
    taxids: Collection[str],
    *,
    min_score: int = 400,
    without: Collection[str] = (),
    level: str | None = None,
) -> Iterator[Genome]:
    """Yield a genome for each taxid that has links. Protein ids lose their ``taxid.`` prefix.

    `level` picks the groups of one taxonomic level from orthology files, in place of COGs.
    """
    string_scores.check_options(min_score, without)
    if level and not any(file.kind == "orthology" for file in folder.groups):
        raise PhylomotifError("--level needs protein.orthology files, and no COG.mappings.")
    for file in folder.links:
        string_scores.Scoring.of(file.source, file.header, without)
    links, info, groups = (
        _Species(files, taxids) for files in (folder.links, folder.info, folder.groups)
    )
    counted = Counter[str]()
    for taxid in track(taxids, "Reading species", len(taxids)):
        if found := links.of(taxid):
            products = _products(*about) if (about := info.of(taxid)) else {}
            families = _families(*own, level) if (own := groups.of(taxid)) else {}
            rows = {name: row for row, name in enumerate(products | families)}
            edges = _links(taxid, *found, rows, min_score, without, counted)
            columns = {
                "id": [name[len(taxid) + 1 :] for name in rows],
                "families": [tuple(families.get(name, ())) for name in rows],
                "product": list(map(products.get, rows)),
            }
            yield Genome(taxid, protein_frame(columns), links=edges)
    log.info(
        "Of %s rows of %s links, %s score under %d, and %s repeat a pair.",
        *(f"{counted['rows']:,}", folder.network, f"{counted['weak']:,}", min_score),
        f"{counted['repeated']:,}",
    )


class _Species:
    """Files of one kind, by species. Those of all species are sifted once, onto disk."""

    def __init__(self, files: list[_File], taxids: Collection[str]) -> None:
        self._own = {file.taxid: file for file in reversed(files) if file.taxid}
        self._shared: dict[str, _File] = {}
        self._spool: Spool[_Run] = Spool()
        for file in files:
            wanted = set(taxids).difference(self._own, self._shared)
            if file.taxid is None and wanted:
                log.info("Sifting %s for %d species.", file.source, len(wanted))
                for taxid, run in _runs(file):
                    if taxid in wanted:
                        self._shared[taxid] = file
                        self._spool.add(taxid, run)

    def of(self, taxid: str) -> tuple[_File, Iterator[_Run]] | None:
        if file := self._own.get(taxid):
            return file, _only(file, taxid)
        return (self._shared[taxid], self._spool.get(taxid)) if taxid in self._shared else None


def _only(file: _File, taxid: str) -> Iterator[_Run]:
    run = None
    for found, run in _runs(file):
        if found != taxid:
            raise file.source.fault(
                run[0], f"a protein of {found!r}, not of {taxid}. Mend the file."
            )
        yield run
    if run is None:
        raise file.source.fault(1, "there are no rows below the header. Get the file again.")


def _runs(file: _File) -> Iterator[tuple[str, _Run]]:
    """Cut a file into runs of lines by the taxid that begins them, without parsing the rest."""
    blocks = text.blocks(file.source.path, encoding=file.source.encoding, whole=True)
    _, top = next(blocks)
    for line, block in chain([(2, top.partition("\n")[2])], blocks):
        taxid = block.partition(".")[0]
        if taxid.isalnum() and block.count(f"\n{taxid}.") == block.count("\n") - 1:
            yield taxid, (line, block)
            continue
        for taxid, group in groupby(block.split("\n")[:-1], lambda row: row.partition(".")[0]):
            rows = list(group)
            if taxid.isalnum() and taxid not in rows:
                yield taxid, (line, "\n".join(rows) + "\n")
            elif taxid.strip() and not taxid.startswith("#"):
                raise file.source.fault(
                    line, f"{rows[0][:60]!r} lacks a taxid. Get the file again."
                )
            line += len(rows)


def _rows(file: _File, runs: Iterator[_Run], needed: int) -> Iterator[tuple[int, list[str]]]:
    for first, run in runs:
        for line, row in enumerate(run[:-1].split("\n"), first):
            if len(cells := row.split("\t")) < needed:
                raise _misshapen(file, line, len(cells))
            yield line, cells


def _misshapen(file: _File, line: int, cells: int) -> PhylomotifError:
    problem = f"{cells} columns, where the header has {len(file.header)}. Get the file again."
    return file.source.fault(line, problem)


def _products(file: _File, runs: Iterator[_Run]) -> dict[str, str | None]:
    rows = list(_rows(file, runs, len(file.header)))
    check_ids(file.source, (line for line, _ in rows), [cells[0] for _, cells in rows], "protein")
    return {cells[0]: cells[len(file.header) - 1].partition("; ")[0] or None for _, cells in rows}


def _families(file: _File, runs: Iterator[_Run], level: str | None) -> dict[str, dict[str, None]]:
    mapped = file.kind == "mappings"
    group = file.header.index("orthologous_group" if mapped else "orthologous_group_or_ortholog")
    at = 0 if mapped else file.header.index("taxonomy_level")
    families: dict[str, dict[str, None]] = defaultdict(dict)
    for line, cells in _rows(file, runs, max(group, at) + 1):
        if not cells[group]:
            raise file.source.fault(line, "the group is missing. Get the file again.")
        if mapped or (cells[at] == level if level else COG.fullmatch(cells[group])):
            families[cells[0]][cells[group]] = None
    return families


def _links(
    taxid: str,
    file: _File,
    runs: Iterator[_Run],
    rows: dict[str, int],
    min_score: int,
    without: Collection[str],
    counted: Counter[str],
) -> Links:
    """The links at or above `min_score`. Proteins that only they name are added to `rows`."""
    scoring, width = string_scores.Scoring.of(file.source, file.header, without), len(file.header)
    parts = []
    for first, run in runs:
        cells, lines = run.split(), range(first, first + run.count("\n"))
        if len(cells) != width * len(lines):
            for line, row in zip(lines, run.split("\n"), strict=False):
                if len(row.split()) != width:
                    raise _misshapen(file, line, len(row.split()))
        score = scoring.scores(lines, [cells[column::width] for column in scoring.columns])
        sides = cells[::width], cells[1::width]
        for name in sorted(set(chain(*sides)).difference(rows)):
            if not name.startswith(f"{taxid}."):
                line = lines[cells.index(name) // width]
                raise file.source.fault(line, f"{name!r} is no protein of {taxid}. Mend the file.")
            rows[name] = len(rows)
        ends = np.array([list(map(rows.__getitem__, side)) for side in sides], np.int32).T
        strong = score >= max(min_score, scoring.recombined)
        parts.append((ends[strong], score[strong]))
        counted.update(rows=len(lines), weak=int((~strong).sum()))
    ends, score = map(np.concatenate, zip(*parts, strict=True))
    links = Links(*string_scores.each_once(ends, score))
    counted.update(repeated=len(score) - len(links.scores))
    return links
