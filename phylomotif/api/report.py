"""`report`: one HTML file on a study's runs."""

from collections.abc import Sequence
from pathlib import Path

from phylomotif import registry
from phylomotif.api.common.reporting import Subject
from phylomotif.api.modules.shared_systems import heat_map
from phylomotif.arguments import Names, texts
from phylomotif.cypher import catalogue, runs
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError, some
from phylomotif.files import check_writable
from phylomotif.notices import log, silenced, track
from phylomotif.outputs import figures
from phylomotif.outputs.chapters import Chapter
from phylomotif.outputs.report import Report
from phylomotif.outputs.tree_layout import ShownTree
from phylomotif.study.datasets import dataset_of, keeping_datasets, read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection

#: The systems of each trait that get figures: of one trait alone, and of several.
DRAWN, DRAWN_OF_SEVERAL = 10, 3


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
    """Write one HTML file on these runs; by default the latest of each analysis and trait.

    The best `draw` systems of each modules run get vector figures: by default ten, or three if
    there are several traits. `figure_folder` also receives all figures as SVG, and with `png`
    as PNG. `notices` are shown below the answers, such as the warnings of the loads.

    Returns
    -------
    The answer with which the report opens, for each trait and for each other analysis.
    """
    check_writable(out)
    reportable = registry.names_with("report")
    chosen = [runs.find(study.db, name, *reportable) for name in dict.fromkeys(texts(run))]
    chosen = chosen or _latest(study)
    if draw is None:
        traits = {each.trait for each in chosen if each.kind == "modules"}
        draw = DRAWN if len(traits) < 2 else DRAWN_OF_SEVERAL
    with figures.styled(), keeping_datasets():
        chapters = _chapters(study, chosen, draw)
        cohort = {organism for each in chapters for organism in each.dataset.profiles.organisms}
        with silenced():
            whole = read_dataset(study, Selection(organisms=cohort))
        written = Report(
            chapters,
            whole,
            heat_map(study.db, chapters),
            catalogue.settings(study.db),
            notices=list(dict.fromkeys(texts(notices))),
        )
        written.write(out)
        if figure_folder is not None:
            Path(figure_folder).mkdir(parents=True, exist_ok=True)
            for picture in track(written.pictures, "Saving figures", len(written.pictures)):
                picture.save(Path(figure_folder), png=png)
    return written.answers


def _chapters(study: Study, chosen: Sequence[Run], draw: int) -> list[Chapter]:
    trees: dict[object, ShownTree] = {}
    chapters = []
    for run in track(chosen, "Reporting", len(chosen)):
        siblings = [other for other in chosen if other is not run and other.trait == run.trait]
        subject = Subject(study, run, dataset_of(study, run), draw, trees, siblings)
        chapters.append(registry.ANALYSES[run.kind].module("report").chapter(subject))
    return chapters


def _latest(study: Study) -> list[Run]:
    """The latest whole search of each analysis and trait, and a narrower one that came after."""
    every = [run for run in runs.every(study.db) if run.kind in registry.names_with("report")]
    if not every:
        raise PhylomotifError(
            "There is nothing to report. Run explain, modules, pairs or triplets first."
        )
    whole = {(r.kind, r.trait): r for r in every if not r.narrowed_to}
    latest = {(r.kind, r.trait): r for r in every}
    chosen = {run.id: run for run in (*whole.values(), *latest.values())}
    others = [run.id for run in every if run.id not in chosen]
    rest = f" Earlier runs need --run: {some(others, 10)}." if others else ""
    log.info("Reporting the runs %s.%s", some(chosen, 100), rest)
    return sorted(
        chosen.values(), key=lambda run: (list(registry.ANALYSES).index(run.kind), run.number)
    )
