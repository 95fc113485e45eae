"""The report's chapter on a run of `predict`."""

from dataclasses import replace

from phylomotif.analysis.predict.verdict import is_from_earlier_version, summary
from phylomotif.api.common.reporting import UNTESTED, Subject
from phylomotif.api.predict.calibration_plot import calibration_plot
from phylomotif.outputs.chapters import Chapter
from phylomotif.outputs.figures import Picture

_COLUMNS = ["rank", "name", "organism", "prediction", "probability", "observed", "suspect", "far"]
_NOTE = (
    "Organisms with no label come first, and then those whose label is suspect: the model "
    "contradicts it, and the routes to the trait do not account for it. A labelled organism is "
    "predicted by a model that saw none of its clade. One that is far is unlike the genomes that "
    "the model was trained on. A family after “!” counts by its absence."
)


def chapter(subject: Subject) -> Chapter:
    run, stored, outlined = subject.run, subject.stored, subject.outline("Predictions")
    if is_from_earlier_version(run.facts):
        stored = stored.drop(columns="suspect")
    unlabelled, suspect = run.found - run.facts["labelled"], run.facts.get("suspects", 0)
    table, note = stored.head(max(unlabelled + suspect, UNTESTED)), _NOTE
    if len(table) < run.found:
        note += f" These are the first {len(table):,} of {run.found:,}; --out writes all."
    names = subject.organisms(table["organism"].tolist())
    table = names.join(table.drop(columns=names.columns, errors="ignore"))
    pictures = []
    if bins := run.facts.get("calibration"):
        caption = (
            "How often the held-out predictions came true, by the chance that they were given."
        )
        pictures.append(Picture(f"{run.id}-calibration", caption, calibration_plot({"": bins})))
    answer = summary("Prediction", run.facts)
    if unlabelled:
        answer += f" Unlabelled organisms predicted: {unlabelled:,}."
    method = (
        "Traits were predicted by a blend of four ridge regressions on the families, weighted by "
        "their association beyond descent, and accuracy was measured in five folds with "
        f"{run.facts['held_out']} held out (seed {run.seed})."
    )
    listing = subject.listing("Predictions", note, table.filter([*_COLUMNS, "evidence"]))
    return replace(
        outlined,
        answer=[[answer]],
        methods=[*outlined.methods, method],
        listings=[replace(listing, is_folded=not unlabelled + suspect)],
        pictures=pictures,
    )
