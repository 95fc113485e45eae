"""`report`: one HTML file on a study's runs."""

from pathlib import Path

from phylomotif import kinds
from phylomotif.arguments import Names, texts
from phylomotif.cypher import runs
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError, some
from phylomotif.files import check_writable
from phylomotif.notices import log, track
from phylomotif.outputs import figures
from phylomotif.outputs.report import write_report
from phylomotif.study.datasets import dataset_of
from phylomotif.study.opening import Study, uses_server


@uses_server
def report(
    study: Study,
    out: Path | str,
    *,
    run: Names = (),
    draw: int = 10,
    figure_folder: Path | str | None = None,
) -> None:
    """Write one HTML file on these runs; by default the latest of each analysis and trait.

    The best `draw` systems of each modules run get figures, which `figure_folder` also receives
    as SVG and PNG.
    """
    check_writable(out)
    named = dict.fromkeys(texts(run))
    chosen = [runs.find(study.db, name, *kinds.having("report")) for name in named] or _latest(
        study
    )
    with figures.styled():
        chapters = [
            kinds.part(r.kind, "report").chapter(study, r, dataset_of(study, r), draw)
            for r in chosen
        ]
        write_report(out, chapters)
        if figure_folder is not None:
            Path(figure_folder).mkdir(parents=True, exist_ok=True)
            pictures = [picture for chapter in chapters for picture in chapter.all_pictures]
            for picture in track(pictures, "Saving figures", len(pictures)):
                figures.save(picture.figure, Path(figure_folder, picture.name))


def _latest(study: Study) -> list[Run]:
    """The latest whole search of each analysis and trait, and a narrower one that came after."""
    every = [run for run in runs.every(study.db) if run.kind in kinds.having("report")]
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
    return sorted(chosen.values(), key=lambda run: kinds.NAMES.index(run.kind))
