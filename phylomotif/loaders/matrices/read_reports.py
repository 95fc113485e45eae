"""Finding resistance reports, and joining their hits into the profiles of their organisms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import samples
from phylomotif.loaders.file_names import GENOME_FILES, REPORTS, ends_in
from phylomotif.loaders.formats import FORMATS, Format, as_report
from phylomotif.loaders.genomes.descriptions import Descriptions
from phylomotif.loaders.matrices import report_samples
from phylomotif.loaders.matrices.counts import Counts, empty_matrix, of_same_organisms
from phylomotif.loaders.matrices.presence import MOST_COPIES
from phylomotif.loaders.matrices.report_samples import Part
from phylomotif.loaders.matrices.resistance import Report
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import peek
from phylomotif.loaders.sample_sheet import SampleSheet
from phylomotif.notices import log, track

_TOOLS = "AMRFinderPlus, abricate or hAMRonization"
#: A report, and the tool that wrote it.
_Found = tuple[Format, Report]


def read_reports(
    sources: Sequence[Source],
    sheet: SampleSheet | None = None,
    is_chosen: Callable[[str], bool] = lambda _: True,
) -> Counts:
    """Read reports and folders of them, or else the reports that a `sheet` names.

    One tool's reports add organisms. Those of other tools or databases add families.
    """
    listed: dict[Path, list[str]] = {}
    if sheet:
        found, listed = _in_sheet(sheet)
        organisms = (organism for _, report in found for organism in listed[report.source.path])
        samples.check_sheet(sheet, organisms, [source.path for source in sources], "report")
    else:
        found = [report for source in sources for report in _at(source)]
    by_tool: dict[Format, dict[Path, Report]] = defaultdict(dict)
    for tool, report in found:
        by_tool[tool].setdefault(report.source.path.absolute(), report)
    tables = {}
    for tool, distinct in by_tool.items():
        reports = list(distinct.values())
        parts = report_samples.assign(
            reports, listed, is_chosen, has_databases=tool.name != "amrfinder"
        )
        tables[reports[0].source] = _counts(tool, parts)
    return of_same_organisms(tables) if len(tables) > 1 else next(iter(tables.values()))


def _at(source: Source) -> list[_Found]:
    """The report that a path names, or those of its folder, which must be from one tool."""
    found = _read(source, samples.files_at([source.path]), named=[source.path])
    first_tool, first = found[0]
    for tool, report in found:
        if tool is not first_tool:
            raise PhylomotifError(
                f"{report.source} is {tool.title}, and {first.source} is {first_tool.title}. "
                f"Keep one tool's reports in a folder, or {samples.USE_A_SHEET}."
            )
    return found


def _in_sheet(sheet: SampleSheet) -> tuple[list[_Found], dict[Path, list[str]]]:
    """The reports of a sheet, and the organisms that it gives each file to."""
    listed = defaultdict(list)
    for organism, entry in sheet.entries:
        for path in samples.files_at([entry]):
            listed[path].append(organism)
    named = {path for _, path in sheet.entries if not ends_in(path, GENOME_FILES)}
    return _read(sheet.source, list(listed), named=named), listed


def _read(origin: Source, paths: Sequence[Path], named: Collection[Path]) -> list[_Found]:
    """The reports among these files. A file that the user `named` need not end as tables do."""
    tables = [
        path
        for path in paths
        if path in named or (ends_in(path, REPORTS) and "readme" not in path.name.lower())
    ]
    found: dict[Path, _Found] = {}
    faults: dict[Path, PhylomotifError] = {}
    unsupported: dict[Path, PhylomotifError] = {}
    for path in track(tables, "Reading reports", len(tables)):
        source = origin.at(path)
        try:
            first, rest = peek(source)
        except PhylomotifError as fault:
            faults[path] = fault
            continue
        if recognised := as_report(source, first, rest):
            tool, table = recognised
            assert tool.reports
            found[path] = tool, tool.reports(table)
        elif refusal := unsupported_formats.unread_report(path, first):
            unsupported[path] = refusal
    if not found:
        nothing = PhylomotifError(
            f"{origin} has no report from {_TOOLS}. Name the one file of a matrix, or give "
            "genomes to `load genes`."
        )
        raise next(iter((unsupported | faults).values()), nothing)
    _settle_unreadable(origin, faults, found, named)
    if others := sorted(path.name for path in paths if path not in found):
        log.warning("%s: %d other files are not read: %s.", origin, len(others), some(others))
    return [found[path] for path in tables if path in found]


def _settle_unreadable(
    origin: Source,
    faults: dict[Path, PhylomotifError],
    found: dict[Path, _Found],
    named: Collection[Path],
) -> None:
    """Raise the fault of a file that seems to be a report, and count in hAMRonization's empty ones.

    hAMRonization writes nothing, not even a header, for a genome with no hit. An empty file from
    another tool is a job that failed.
    """
    hamronization = FORMATS["hamronization"]
    is_hamronized = all(tool is hamronization for tool, _ in found.values())
    extensions = {path.suffix for path in found}
    empty = []
    for path, fault in faults.items():
        if path in named or path.suffix in extensions:
            if not is_hamronized or any(text.strip() for _, text in origin.at(path).lines()):
                raise fault
            found[path] = hamronization, Report(origin.at(path), names_files=True)
            empty.append(path)
    if empty:
        log.info("%s are empty, which from hAMRonization means no hit.", some(empty))


def _counts(tool: Format, parts: Sequence[Part]) -> Counts:
    """A gene that several searches find has the most copies that any one of them gives it."""
    organisms = {name: at for at, name in enumerate(dict.fromkeys(p.organism for p in parts))}
    reports = {part.report.source: part.report for part in parts}.values()
    about, totals = Descriptions(), Counter(chain.from_iterable(part.hits for part in parts))
    for hit, times in totals.items():
        about.add(hit.family, times, name=hit.name, gene=hit.family, pathway=hit.drug_class)
    in_order = (hit for report in reports for hit in report.distinct.values() if hit in totals)
    rows = {family: at for at, family in enumerate(dict.fromkeys(hit.family for hit in in_order))}
    copies = empty_matrix(parts[0].report.source, len(rows), len(organisms))
    for search in {hit.search for hit in totals}:
        row_of = {hit: rows[hit.family] for hit in totals if hit.search == search}
        cells = [
            row_of[hit] * len(organisms) + organisms[part.organism]
            for part in parts
            for hit in part.hits
            if hit.search == search
        ]
        filled, amounts = np.unique(cells, return_counts=True)
        copies.flat[filled] = np.maximum(copies.flat[filled], amounts.clip(0, MOST_COPIES))
    notes = Counter[str]()
    for report in reports:
        notes += report.notes
    for note, count in notes.items():
        log.info("%s %s.", f"{count:,}", note)
    return Counts(tool.title, about.table(list(rows)), list(organisms), copies)
