"""The report's chapter on a run of `predict`."""

from dataclasses import replace

from phylomotif.analysis.predict.accuracy import summary
from phylomotif.cypher.runs import Run
from phylomotif.kinds.predict.storage import read
from phylomotif.kinds.reporting import listing, outline
from phylomotif.outputs.calibration_plot import calibration_plot
from phylomotif.outputs.report import Chapter, Picture
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_NOTE = (
    "Organisms with no label come first, and then those whose label is suspect. A labelled one is "
    "predicted by a model that saw none of its clade. One that is far is unlike any that was "
    "trained on. A family after “!” counts by its absence."
)


def chapter(study: Study, run: Run, dataset: StoredDataset, draw: int) -> Chapter:
    table, pictures = read(study.db, run.id), []
    if bins := run.facts.get("calibration"):
        caption = (
            "How often the held-out predictions came true, by the chance that they were given."
        )
        pictures.append(Picture(f"{run.id}-calibration", caption, calibration_plot({"": bins})))
    return replace(
        outline(study, run, dataset, f"Predictions of the trait “{run.trait}”"),
        summary=summary(str(run.trait), run.facts),
        listings=[listing(study, run, "Predictions", _NOTE, table, list(table.columns), run.found)],
        pictures=pictures,
    )
