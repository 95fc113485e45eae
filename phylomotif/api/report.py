"""`report`: writing one HTML file on a study's runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from phylomotif import registry
from phylomotif.api.common.report_context import ReportContext
from phylomotif.arguments import Names, as_names
from phylomotif.cypher import catalogue, reads, runs
from phylomotif.cypher.runs import Run
from phylomotif.data.dataset import Dataset
from phylomotif.data.profiles import Profiles
from phylomotif.errors import PhylomotifError, check_range, quoted
from phylomotif.files import check_writable
from phylomotif.notices import log, silencing_notices, track_progress
from phylomotif.options import MAX_INTEGER
from phylomotif.outputs import figures
from phylomotif.outputs.chapters import Chapter
from phylomotif.outputs.heat_map import HeatMap
from phylomotif.outputs.report import Report
from phylomotif.outputs.tree_layout import TreeLayout
from phylomotif.study.datasets import datasets_of_runs, read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection


@uses_server
def report(
    study: Study,
    out: Path | str,
    *,
    run: Names = (),
    draw: int | None = None,
    figure_folder: Path | str | None = None,
    png: bool = True,
    notices: Sequence[str] = (),
) -> dict[str, str]:
    """Write one HTML file on these runs, or by default on the latest of each analysis and trait.

    If the latest run was confined to some families or to a reference organism, the latest full
    search is reported with it.

    The best `draw` systems of each run of `modules` get vector figures: by default ten, or three if
    there are several traits. If a `figure_folder` is given, every figure is also saved there as
    SVG and, unless `png` is false, as PNG. `notices`, such as the warnings of the loads, are shown
    below the answers.

    Returns
    -------
    The answer with which the report opens, for each trait and for each other analysis.
    """
    check_range("draw", draw, 0, MAX_INTEGER)
    check_writable(out)
    analyses = registry.names_with("report")
    reported = [runs.find(study.db, run_id, *analyses) for run_id in dict.fromkeys(as_names(run))]
    reported = reported or _latest_runs(study, analyses)
    trees: dict[object, TreeLayout] = {}
    with figures.styled():
        chapters, datasets = [], datasets_of_runs(study, reported)
        for source in track_progress(reported, "Reporting", len(reported)):
            context = ReportContext(study, source, next(datasets), draw, trees, reported)
            chapters.append(registry.ANALYSES[source.kind].module("report").chapter(context))
        all_data = _gene_content(study, chapters)
        overview, clustering = _overview(study, chapters), catalogue.clustering_settings(study.db)
        distinct_notices = list(dict.fromkeys(as_names(notices)))
        page = Report(chapters, all_data, overview, clustering, distinct_notices)
        page.write(out)
        if figure_folder is not None:
            Path(figure_folder).mkdir(parents=True, exist_ok=True)
            for picture in track_progress(page.pictures, "Saving figures", len(page.pictures)):
                picture.save(Path(figure_folder), png=png)
    return page.answers


def _gene_content(study: Study, chapters: Sequence[Chapter]) -> Dataset:
    """Return the gene content of all chapters' organisms. It is empty in a study of variants."""
    organisms = pd.concat(chapter.dataset.organisms for chapter in chapters)
    organisms = organisms[~organisms.index.duplicated()].sort_index()
    if reads.organisms_with_profiles(study.db):
        with silencing_notices():
            return read_dataset(study, Selection(organisms=organisms.index.tolist()))
    profiles = Profiles((), organisms.index.tolist(), np.empty((0, len(organisms)), bool))
    return Dataset(profiles=profiles, organisms=organisms)


def _overview(study: Study, chapters: Sequence[Chapter]) -> HeatMap | None:
    """Return the heat map across traits from the first reported analysis with an `overview`."""
    for name in dict.fromkeys(chapter.run.kind for chapter in chapters):
        if overview := getattr(registry.ANALYSES[name].module("report"), "overview", None):
            its_chapters = [chapter for chapter in chapters if chapter.run.kind == name]
            return cast(HeatMap | None, overview(study.db, its_chapters))
    return None


def _latest_runs(study: Study, analyses: list[str]) -> list[Run]:
    """Return the latest run of each analysis and trait, in the order of the report.

    If the user confined that run to some families or to a reference organism (`narrowed_to`), the
    latest full search is returned too.
    """
    reportable = [run for run in runs.all_runs(study.db) if run.kind in analyses]
    if not reportable:
        way_out = "Run explain, modules, pairs or triplets first."
        raise PhylomotifError(f"There is nothing to report. {way_out}")
    latest_full = {(run.kind, run.trait): run for run in reportable if not run.narrowed_to}
    latest = {(run.kind, run.trait): run for run in reportable}
    reported = {run.id: run for run in (*latest_full.values(), *latest.values())}
    earlier = [run.id for run in reportable if run.id not in reported]
    hint = f" Earlier runs need --run: {quoted(earlier, 10)}." if earlier else ""
    log.info("Reporting the runs %s.%s", quoted(reported, 100), hint)
    return sorted(reported.values(), key=lambda run: (analyses.index(run.kind), run.number))
