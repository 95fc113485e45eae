"""Deciding which organism each hit in a set of resistance reports belongs to.

`loaders/samples.py` names organisms after their files. Reports need more than that, because their
rows may name genomes themselves, one file may hold many genomes, and a report with no hit has no
row at all. A sample sheet decides if there is one, then the rows' names, and then the files' names.

`resistance_report.py` defines the terms *genome* and *search*.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import file_names, samples
from phylomotif.loaders.matrices.resistance_report import Hit, Report
from phylomotif.loaders.samples import USE_A_SHEET
from phylomotif.notices import log

#: The organisms to which a sample sheet gives each file. It is empty if there is no sheet.
_SheetOrganisms = dict[Path, list[str]]


class OrganismHits(NamedTuple):
    """The part of one report that is about one organism. `searches` is empty if it has no rows."""

    organism: str
    report: Report
    searches: set[str]
    hits: list[Hit]


def assign_hits(
    reports: list[Report], sheet_organisms: _SheetOrganisms, is_selected: Callable[[str], bool]
) -> list[OrganismHits]:
    """Give the hits in one tool's reports to organisms, check the result, and log it.

    Only the organisms for which `is_selected` is true are checked for repeats and logged. The
    result lacks the files of --mutation_all, and any organism that lacks a report for a database.
    """
    for report in reports:
        # Concatenated reports that all name one file, such as contigs.fa, may be of many genomes.
        # So a file that names one genome must not resume it below a second header. A file that
        # names several is refused only if a genome's first row recurs.
        repeats = report.resumed_genomes if len(report.searches) == 1 else report.duplicated_genomes
        for genome, line in repeats.items():
            problem = f"another report on {genome!r} begins. Keep one."
            advice = "If they are different genomes, give a folder with a report for each"
            raise report.source.line_error(line, f"{problem} {advice}, or {USE_A_SHEET}.")
    mutation_lists = _find_mutation_lists(reports, sheet_organisms)
    reports = [report for report in reports if report.source.path not in mutation_lists]
    organism_of = _organisms_named_in_rows(reports)
    if sheet_organisms:
        parts = _assign_by_sheet(reports, organism_of, sheet_organisms)
    else:
        parts = _assign_by_names(reports, organism_of)
    by_organism: dict[str, list[OrganismHits]] = defaultdict(list)
    for part in parts:
        by_organism[part.organism].append(part)
    selected = list(filter(is_selected, by_organism))
    for organism in selected:
        _refuse_repeated_search(by_organism[organism])
    files = {name: [part.report.source for part in by_organism[name]] for name in selected}
    if not sheet_organisms:
        samples.refuse_repeated_genomes(files)
    left_out = _organisms_lacking_a_search(reports, by_organism)
    kept_files = {name: files[name] for name in selected if name not in left_out}
    samples.show_organism_files(kept_files, mutation_lists)
    return [part for part in parts if part.organism not in left_out]


def _find_mutation_lists(reports: list[Report], sheet_organisms: _SheetOrganisms) -> list[Path]:
    """Return the files from AMRFinderPlus's --mutation_all that accompany their genomes' reports.

    Such a file looks like a report, and would otherwise become an organism with no genes.
    """

    def may_be_list(report: Report) -> bool:
        names = (file_names.stem(report.source.path), report.source.path.parent.name)
        is_named_as_list = any(map(file_names.MUTATION_LIST.search, names))
        return not report.has_genes and (report.has_wild_type_rows or is_named_as_list)

    candidates = {report.source.path: report for report in reports if may_be_list(report)}
    # If every file is a candidate, there is no report to accompany, and all are read as reports.
    if len(candidates) in (0, len(reports)):
        return []
    owners = samples.organisms_of_files([report.source.path for report in reports])

    def organism_names(report: Report) -> set[str]:
        if sheet_organisms:
            return set(sheet_organisms[report.source.path])
        return {owners[report.source.path].organism, *report.searches} - {""}

    true_reports = (report for report in reports if report.source.path not in candidates)
    reported = set().union(*map(organism_names, true_reports))

    def has_report(candidate: Report) -> bool:
        # Without a sheet, a list called iso1_mut goes with the report on iso1.
        names = organism_names(candidate)
        prefixes = (name[: end.start()] for name in names for end in re.finditer("[._-]|$", name))
        return not reported.isdisjoint(names if sheet_organisms else prefixes)

    mutation_lists = [path for path, candidate in candidates.items() if has_report(candidate)]
    if mutation_lists and (unpaired := sorted(candidates.keys() - mutation_lists)):
        raise PhylomotifError(
            f"{quoted(unpaired, 3)} list mutations only, and have no report of their genome's "
            f"genes beside them. Add those reports, remove these files, or {USE_A_SHEET}."
        )
    return mutation_lists


def _organisms_named_in_rows(reports: list[Report]) -> dict[str, str]:
    """Return the organism of each genome that the rows name, or "" if the name identifies none."""
    genomes = list(dict.fromkeys(genome for report in reports for genome in report.searches))
    if not reports[0].genomes_are_paths:
        # A pipeline may pass the assembly's default name, such as "contigs", as every sample's.
        is_shared = len(reports) > 1 and len(genomes) == 1
        is_default = is_shared and file_names.has_default_name(Path(f"{genomes[0]}.fasta"))
        return {genome: "" if is_default else genome for genome in genomes}
    organism_of = samples.organisms_of_written_paths(genomes)
    for report in reports:
        # Two assemblies that were searched against the same database must not get the same name.
        by_genome = report.searches.items()
        pairs = [(organism_of[name], search) for name, searches in by_genome for search in searches]
        if len(set(pairs)) < len(pairs):
            log.warning(
                f"{report.source} names several files alike, so organisms are called by their "
                "whole paths. --rename gives them other names."
            )
            return {genome: genome for genome in genomes}
    # If every assembly had one name, such as draft.fa, then only the reports' own names differ.
    # A name with a digit, or one that a report is named after, is taken for a real sample's.
    name, *other_names = set(organism_of.values()) or [""]
    if len(reports) > 1 and not other_names and not re.search(r"\d", name):
        owners = samples.organisms_of_files([report.source.path for report in reports]).values()
        if not any(samples.names_overlap(owner.organism, name) for owner in owners):
            return dict.fromkeys(genomes, "")
    return organism_of


def _split_report(report: Report, organism_of: dict[str, str]) -> dict[str, OrganismHits]:
    """Return each organism's part of a report, given the organism of each genome in its rows."""
    parts: dict[str, OrganismHits] = {}
    for genome, searches in report.searches.items():
        organism = organism_of[genome]
        part = parts.setdefault(organism, OrganismHits(organism, report, set(), []))
        part.searches.update(searches)
        part.hits.extend(report.hits[genome])
    return parts


def _whole_report(report: Report, organism: str) -> OrganismHits:
    """Give all of a report to one organism, whatever its rows call the genome."""
    hits = [hit for genome_hits in report.hits.values() for hit in genome_hits]
    return OrganismHits(organism, report, report.all_searches, hits)


def _assign_by_names(reports: list[Report], organism_of: dict[str, str]) -> list[OrganismHits]:
    """Assign reports without a sample sheet, by the names in their rows or else of their files."""
    # For each report on a single organism: the name that its rows give, or "" if they give none.
    stated_names = {}
    for report in reports:
        names = {organism_of[genome] for genome in report.searches}
        if len(names) <= 1:
            stated_names[report.source.path] = min(names, default="")
    organism_of_file = samples.organisms_of_reports(stated_names)
    parts = []
    for report in reports:
        path = report.source.path
        if path in stated_names:
            parts.append(_whole_report(report, organism_of_file[path]))
            continue
        if unnamed := [genome for genome in report.searches if not organism_of[genome]]:
            raise PhylomotifError(
                f"{path} has hits in {quoted(unnamed)}, which is a tool's default name and may be "
                f"several genomes. Give a folder with a report for each genome, or {USE_A_SHEET}."
            )
        parts += _split_report(report, organism_of).values()
        log.info(
            f"{path}: a genome with no hit has no row, and so gets no profile. A folder with each "
            "genome's own report includes it."
        )
    return parts


def _assign_by_sheet(
    reports: list[Report], organism_of: dict[str, str], sheet_organisms: _SheetOrganisms
) -> list[OrganismHits]:
    """Assign reports to the organisms that a sample sheet gives them to.

    A report on one genome takes the sheet's name. A report on many is split by the names in its
    rows, and an organism of the sheet that has no row there counts as having no hit.
    """
    parts = []
    for report in reports:
        source = report.source
        listed = dict.fromkeys(sheet_organisms[source.path])
        # The organism of each genome in the rows. A name that the sheet lists is kept as it is.
        owner_of = {name: name if name in listed else organism_of[name] for name in report.searches}
        if len(listed) == 1 and len(set(owner_of.values())) <= 1:
            parts.append(_whole_report(report, next(iter(listed))))
            continue
        split = _split_report(report, owner_of)
        unlisted = [name for name in split if name not in listed]
        # With unmatched names on both sides, a misspelling is likelier than a lack of hits.
        if unlisted and (without_rows := [name for name in listed if name not in split]):
            rows = f"its rows name {quoted(unlisted, 3)}" if any(unlisted) else "no row names them"
            raise PhylomotifError(
                f"The sample sheet gives {source} to {quoted(without_rows, 3)}, but {rows}. "
                "Give each organism its own report, or the name that the rows have."
            )
        if unlisted:
            log.warning(f"{source}: {quoted(unlisted)} are not in the sheet, and are left out.")
        parts += [split.get(name) or OrganismHits(name, report, set(), []) for name in listed]
    return parts


def _refuse_repeated_search(parts: list[OrganismHits]) -> None:
    """Refuse two reports of the same search, among the reports on one organism."""
    first_part: dict[str, OrganismHits] = {}
    for part in parts:
        # A tool without databases has one search, which even a report with no rows repeats.
        for search in part.searches if part.report.has_databases else [""]:
            if (earlier := first_part.setdefault(search, part)) is not part:
                sources = earlier.report.source, part.report.source
                raise samples.duplicate_organism_error(part.organism, *sources)


def _organisms_lacking_a_search(
    reports: list[Report], by_organism: dict[str, list[OrganismHits]]
) -> set[str]:
    """Return the organisms that have fewer reports than there are databases, with a warning.

    They were not measured for some families, and must be left out. If that is true of every
    organism, the reports are refused. A missing search shows only if each file is one search of one
    genome, because a joint table has no row for a search that found nothing.
    """
    has_joint_table = sum(map(len, by_organism.values())) > len(reports)
    if has_joint_table or any(len(report.all_searches) > 1 for report in reports):
        return set()
    databases = sorted({search for report in reports for search in report.all_searches})
    lacking = [organism for organism, parts in by_organism.items() if len(parts) < len(databases)]
    if len(lacking) == len(by_organism):
        problem = f"The reports are searches of {quoted(databases)}"
        advice = f"Search all genomes alike, or {USE_A_SHEET}."
        raise PhylomotifError(f"{problem}, and no organism has a report for each. {advice}")
    if lacking:
        problem = f"lack a report for one of {quoted(databases)}"
        log.warning(f"Left out {len(lacking)} organisms that {problem}: {quoted(lacking)}.")
    return set(lacking)
