"""Applying `samples` to resistance reports, whose rows may name their genomes themselves."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import file_names, samples
from phylomotif.loaders.matrices.resistance import Hit, Report
from phylomotif.loaders.samples import USE_A_SHEET
from phylomotif.notices import log


class Part(NamedTuple):
    """What one report says of one organism. A report with no row shows none of its `searches`."""

    organism: str
    report: Report
    searches: set[str]
    hits: list[Hit]


def assign(
    reports: Sequence[Report],
    listed: Mapping[Path, Sequence[str]],
    is_chosen: Callable[[str], bool],
    *,
    has_databases: bool,
) -> list[Part]:
    """Give the hits in one tool's reports to organisms, check the result, and show it.

    `listed` has the organisms of each file if a sample sheet gives them. A tool that
    `has_databases` may have a report on one organism for each of them.
    """
    for report in reports:
        # Joined reports that all mention one file, such as contigs.fa, may be of many genomes.
        doubtful = report.resumed if len(report.genomes) == 1 else report.repeated
        for genome, line in doubtful.items():
            raise report.source.fault(
                line,
                f"another report on {genome!r} begins. Keep one. If they are different genomes, "
                f"give a folder with a report for each, or {USE_A_SHEET}.",
            )
    sidecars = _mutation_lists(reports, listed)
    reports = [report for report in reports if report.source.path not in sidecars]
    stated = _stated_names(reports)
    parts = _by_sheet(reports, stated, listed) if listed else _by_names(reports, stated)
    by_organism: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        by_organism[part.organism].append(part)
    chosen = {name: found for name, found in by_organism.items() if is_chosen(name)}
    for found in chosen.values():
        _refuse_repeats(found, has_databases=has_databases)
    if not listed:
        samples.refuse_repeated_genomes(chosen)
    unsearched = _lacking_a_search(reports, by_organism)
    files = {name: [part.report.source for part in found] for name, found in chosen.items()}
    samples.show({name: files[name] for name in files if name not in unsearched}, sidecars)
    return [part for part in parts if part.organism not in unsearched]


def _mutation_lists(reports: Sequence[Report], listed: Mapping[Path, Sequence[str]]) -> list[Path]:
    """The files of AMRFinderPlus's --mutation_all that lie beside their genomes' reports."""

    def may_be_list(report: Report) -> bool:
        path = report.source.path
        names = (file_names.stem(path), path.parent.name)
        is_called_so = any(map(file_names.MUTATION_LIST.search, names))
        return report.lists_mutations or (is_called_so and not report.has_genes)

    candidates = {report.source.path: report for report in reports if may_be_list(report)}
    if len(candidates) in (0, len(reports)):
        return []
    on_disk = samples.by_path([report.source.path for report in reports])

    def names(report: Report) -> set[str]:
        path = report.source.path
        return {*listed[path]} if listed else {on_disk[path].organism, *report.genomes} - {""}

    reported = set().union(*(names(r) for r in reports if r.source.path not in candidates))

    def has_report(report: Report) -> bool:
        starts = (name[: m.start()] for name in names(report) for m in re.finditer("[._-]|$", name))
        return not reported.isdisjoint(names(report) if listed else starts)

    sidecars = [path for path, report in candidates.items() if has_report(report)]
    if sidecars and (alone := sorted(candidates.keys() - sidecars)):
        raise PhylomotifError(
            f"{some(alone, 3)} list mutations only, and have no report of their genome's genes "
            f"beside them. Add those reports, remove these files, or {USE_A_SHEET}."
        )
    return sidecars


def _stated_names(reports: Sequence[Report]) -> dict[str, str]:
    """The organism for each name in the reports' rows, which is "" if the name tells nothing."""
    written = list(dict.fromkeys(genome for report in reports for genome in report.genomes))
    if not reports[0].names_files:
        # A pipeline may pass the assembly's default name, such as contigs, as every sample's.
        is_default = len(reports) > 1 and len(written) == 1 and _is_default_name(written[0])
        return {name: "" if is_default else name for name in written}
    stated = samples.by_mention(written)
    for report in reports:
        searches = [(stated[name], s) for name, found in report.genomes.items() for s in found]
        if len(set(searches)) < len(searches):
            log.warning(
                "%s names several files alike, so organisms are called by their whole paths. "
                "--rename gives them other names.",
                report.source,
            )
            return dict(zip(written, written, strict=True))
    name, *others = set(stated.values()) or [""]
    # Every genome's file had one name, such as draft.fa, so only the reports' names differ.
    if len(reports) > 1 and not others and not re.search(r"\d", name):
        on_disk = samples.by_path([report.source.path for report in reports]).values()
        if not any(samples.are_related(owner.organism, name) for owner in on_disk):
            return dict.fromkeys(written, "")
    return stated


def _is_default_name(name: str) -> bool:
    return file_names.is_default(Path(f"{name}.fasta"))


def _parts(report: Report, organisms: Mapping[str, str]) -> list[Part]:
    """A report's part for each organism, given the organism of each name in its rows."""
    parts = {name: Part(name, report, set(), []) for name in organisms.values()}
    for genome, searches in report.genomes.items():
        parts[organisms[genome]].searches.update(searches)
        parts[organisms[genome]].hits.extend(report.hits[genome])
    return list(parts.values())


def _whole(report: Report, organism: str) -> Part:
    hits = [hit for found in report.hits.values() for hit in found]
    return Part(organism, report, set().union(*report.genomes.values()), hits)


def _by_names(reports: Sequence[Report], stated: Mapping[str, str]) -> list[Part]:
    names = {report.source.path: {stated[name] for name in report.genomes} for report in reports}
    single = {path: min(found, default="") for path, found in names.items() if len(found) < 2}
    organisms = samples.of_reports(single)
    parts = []
    for report in reports:
        if (path := report.source.path) in single:
            parts.append(_whole(report, organisms[path]))
            continue
        if unnamed := [name for name in report.genomes if not stated[name]]:
            raise PhylomotifError(
                f"{path} has hits in {some(unnamed)}, which is a tool's default name and may be "
                f"several genomes. Give a folder with a report for each genome, or {USE_A_SHEET}."
            )
        parts += _parts(report, {name: stated[name] for name in report.genomes})
        log.info(
            "%s: a genome with no hit has no row, and so gets no profile. A folder with each "
            "genome's own report includes it.",
            path,
        )
    return parts


def _by_sheet(
    reports: Sequence[Report], stated: Mapping[str, str], listed: Mapping[Path, Sequence[str]]
) -> list[Part]:
    """A table of many genomes keeps its names. An organism that it has no row for has no hit."""
    parts = []
    for report in reports:
        organisms = dict.fromkeys(listed[report.source.path])
        in_rows = {name: name if name in organisms else stated[name] for name in report.genomes}
        if len(organisms) == 1 and len(set(in_rows.values())) < 2:
            parts.append(_whole(report, *organisms))
            continue
        found = {part.organism: part for part in _parts(report, in_rows)}
        unlisted = [name for name in found if name not in organisms]
        if unlisted and (without_rows := [name for name in organisms if name not in found]):
            rows = f"its rows name {some(unlisted, 3)}" if any(unlisted) else "no row names them"
            raise PhylomotifError(
                f"The sample sheet gives {report.source} to {some(without_rows, 3)}, but {rows}. "
                "Give each organism its own report, or the name that the rows have."
            )
        if unlisted:
            log.warning(
                "%s: %s are not in the sheet, and are left out.", report.source, some(unlisted)
            )
        parts += [found.get(name) or Part(name, report, set(), []) for name in organisms]
    return parts


def _refuse_repeats(parts: Sequence[Part], *, has_databases: bool) -> None:
    """Refuse two reports of one search on one organism."""
    first: dict[str, Part] = {}
    for part in parts:
        for search in part.searches if has_databases else [""]:
            if (earlier := first.setdefault(search, part)) is not part:
                raise samples.twice(part.organism, earlier.report.source, part.report.source)


def _lacking_a_search(reports: Sequence[Report], parts: Mapping[str, Sequence[Part]]) -> set[str]:
    """The organisms that have fewer reports than there are databases, and are left out.

    That shows only if each file is one search of one genome, since a joint table has no row for
    a search that found nothing.
    """
    searches = [set().union(*report.genomes.values()) for report in reports]
    if sum(map(len, parts.values())) > len(reports) or any(len(found) > 1 for found in searches):
        return set()
    databases = sorted(set().union(*searches))
    lacking = [organism for organism, found in parts.items() if len(found) < len(databases)]
    if len(lacking) == len(parts):
        raise PhylomotifError(
            f"The reports are searches of {some(databases)}, and no organism has a report for "
            f"each. Search all genomes alike, or {USE_A_SHEET}."
        )
    if lacking:
        log.warning(
            "Left out %d organisms that lack a report for one of %s: %s.",
            *(len(lacking), some(databases), some(lacking)),
        )
    return set(lacking)
