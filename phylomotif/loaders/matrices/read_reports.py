"""Finding resistance reports among files and folders, and joining their hits into profiles.

Each file is read into a `Report` by its format's reader. `report_organisms.py` then decides which
organism each hit belongs to, and the hits are counted here.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import samples
from phylomotif.loaders.file_names import GENOME_EXTENSIONS, REPORT_EXTENSIONS, has_extension
from phylomotif.loaders.formats import FORMATS, Format, open_report
from phylomotif.loaders.genomes.descriptions import FamilyDescriptions
from phylomotif.loaders.matrices.cells import MAX_COPIES
from phylomotif.loaders.matrices.counts import Counts, join_families, zero_matrix
from phylomotif.loaders.matrices.report_organisms import OrganismHits, assign_hits
from phylomotif.loaders.matrices.resistance_report import Report
from phylomotif.loaders.reading import unsupported_formats
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import peek_rows
from phylomotif.loaders.sample_sheet import SampleSheet
from phylomotif.notices import log, track_progress


def read_reports(
    sources: Sequence[Source],
    sheet: SampleSheet | None = None,
    is_selected: Callable[[str], bool] = lambda _: True,
) -> Counts:
    """Read reports and folders of reports, or else the reports that a sample `sheet` names.

    More reports from one tool add organisms. Reports from other tools or databases add families,
    and an organism that lacks a report from one of them is left out.
    Only the organisms for which `is_selected` is true are checked for repeated reports.
    """
    sheet_organisms: dict[Path, list[str]] = defaultdict(list)
    if sheet:
        for organism, entry in sheet.entries:
            for path in samples.expand_folders([entry]):
                sheet_organisms[path].append(organism)
        named = {path for _, path in sheet.entries if not has_extension(path, GENOME_EXTENSIONS)}
        reports = _read_files(sheet.source, list(sheet_organisms), named)
        organisms = (name for _, report in reports for name in sheet_organisms[report.source.path])
        samples.warn_of_sheet_gaps(sheet, organisms, [source.path for source in sources], "report")
    else:
        reports = [report for source in sources for report in _read_file_or_folder(source)]
    # A file that is given twice, such as by itself and in its folder, counts once.
    by_format: dict[Format, dict[Path, Report]] = defaultdict(dict)
    for format, report in reports:
        by_format[format].setdefault(report.source.path.absolute(), report)
    tables = {}
    for format, by_path in by_format.items():
        tool_reports = list(by_path.values())
        assigned = assign_hits(tool_reports, sheet_organisms, is_selected)
        tables[tool_reports[0].source] = _count_hits(assigned, format.title)
    return join_families(tables)


def _read_file_or_folder(source: Source) -> list[tuple[Format, Report]]:
    """Read one report, or the reports in a folder, which must all have one format."""
    reports = _read_files(source, samples.expand_folders([source.path]), named_paths=[source.path])
    first_format, first = reports[0]
    for format, report in reports:
        if format is not first_format:
            tools = f"{report.source} is {format.title}, and {first.source} is {first_format.title}"
            advice = f"Keep one tool's reports in a folder, or {samples.USE_A_SHEET}."
            raise PhylomotifError(f"{tools}. {advice}")
    return reports


def _read_files(
    origin: Source, paths: Sequence[Path], named_paths: Collection[Path]
) -> list[tuple[Format, Report]]:
    """Read the reports among these files, each with its format, and warn of the other files.

    `origin` is the file, folder or sample sheet that led to the `paths`. The `named_paths` are
    those that the user gave one by one. They are tried whatever their extension.
    """
    table_paths = {path for path in paths if has_extension(path, REPORT_EXTENSIONS)}
    table_paths -= {path for path in table_paths if "readme" in path.name.lower()}
    candidates = [path for path in paths if path in named_paths or path in table_paths]
    reports: dict[Path, tuple[Format, Report]] = {}
    unreadable: dict[Path, PhylomotifError] = {}
    unsupported: dict[Path, PhylomotifError] = {}
    for path in track_progress(candidates, "Reading reports", len(candidates)):
        source = origin.with_path(path)
        try:
            first_rows, later_rows = peek_rows(source)
        except PhylomotifError as error:
            unreadable[path] = error
            continue
        if opened := open_report(source, first_rows, later_rows):
            format, table = opened
            assert format.read_report
            reports[path] = format, format.read_report(table)
        elif refusal := unsupported_formats.unsupported_report_error(path, first_rows):
            unsupported[path] = refusal
    if not reports:
        no_report = PhylomotifError(
            f"{origin} has no report from AMRFinderPlus, abricate or hAMRonization. Name the one "
            "file of a matrix, or give genomes to `load genes`."
        )
        # The most specific error is raised: an unsupported tool, or else an unreadable file.
        raise next(iter((unsupported | unreadable).values()), no_report)

    # An unreadable file that seems meant as a report is an error, such as the empty file that a
    # failed job leaves. hAMRonization is the exception: for no hit it writes not even a header.
    extensions = {path.suffix for path in reports}
    failed_paths = [path for path in unreadable if path in named_paths or path.suffix in extensions]
    hamronization = FORMATS["hamronization"]
    are_hamronized = all(format is hamronization for format, _ in reports.values())
    for path in failed_paths:
        if not are_hamronized or any(text.strip() for _, text in origin.with_path(path).lines()):
            raise unreadable[path]
        reports[path] = hamronization, Report(origin.with_path(path))
    if failed_paths:
        log.info("%s are empty, which from hAMRonization means no hit.", quoted(failed_paths))
    if others := sorted(path.name for path in paths if path not in reports):
        log.warning("%s: %d other files are not read: %s.", origin, len(others), quoted(others))
    return [reports[path] for path in candidates if path in reports]


def _count_hits(assigned: Sequence[OrganismHits], description: str) -> Counts:
    """Count the copies of each family in each organism, and log the reports' notices.

    Several searches may find the same gene, so their counts are not added: the highest is taken.
    A hit's drug class is stored as its family's `pathway`.
    """
    organisms = list(dict.fromkeys(part.organism for part in assigned))
    column_of = {organism: j for j, organism in enumerate(organisms)}
    reports = {part.report.source: part.report for part in assigned}.values()
    hit_totals = Counter(chain.from_iterable(part.hits for part in assigned))
    descriptions = FamilyDescriptions()
    for hit, total in hit_totals.items():
        descriptions.add(hit.family, total, name=hit.name, gene=hit.family, pathway=hit.drug_class)
    hits_in_order = (hit for report in reports for hit in report.distinct_hits.values())
    families = list(dict.fromkeys(hit.family for hit in hits_in_order if hit in hit_totals))
    row_of = {family: i for i, family in enumerate(families)}
    copies = zero_matrix(assigned[0].report.source, len(families), len(organisms))
    for search in {hit.search for hit in hit_totals}:
        hits = ((part, hit) for part in assigned for hit in part.hits if hit.search == search)
        width = len(organisms)
        flat_indices = [row_of[hit.family] * width + column_of[part.organism] for part, hit in hits]
        cells, counts = np.unique(flat_indices, return_counts=True)
        copies.flat[cells] = np.maximum(copies.flat[cells], counts.clip(0, MAX_COPIES))
    for notice, row_count in sum((report.notices for report in reports), Counter[str]()).items():
        log.info(f"{row_count:,} {notice}.")
    return Counts(description, descriptions.table(families), organisms, copies)
