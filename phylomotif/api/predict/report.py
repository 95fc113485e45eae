"""The report's chapter on a run of `predict`."""

from dataclasses import replace

from phylomotif.analysis.predict.facts import PredictFacts
from phylomotif.analysis.predict.summary import summarise_accuracy
from phylomotif.api.common.report_context import MAX_UNTESTED_ROWS, ReportContext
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
_CAPTION = "How often the held-out predictions came true, by the chance that they were given."


def chapter(context: ReportContext) -> Chapter:
    """Write the accuracy, the predictions and, unless the trait is a number, their calibration."""
    run, stored, facts = context.run, context.stored, context.run.facts_as(PredictFacts)
    if facts.p_relative is None:
        # Only a run of version 0.2.0 lacks this fact. That version did not check its suspects
        # against the routes, so they are not shown.
        stored = stored.drop(columns="suspect")
    unlabelled, note = run.found - facts.labelled, _NOTE
    # The unlabelled and the suspect organisms are stored first, and the row limit never cuts them.
    table = stored.head(max(unlabelled + facts.suspects, MAX_UNTESTED_ROWS))
    if len(table) < run.found:
        note += f" These are the first {len(table):,} of {run.found:,}; --out writes all."
    names = context.organism_table(table["organism"].tolist())
    table = names.join(table.drop(columns=names.columns, errors="ignore"))
    listing = context.listing("Predictions", note, table.filter([*_COLUMNS, "evidence"]))
    answer = summarise_accuracy("Prediction", facts)
    if unlabelled:
        answer += f" Unlabelled organisms predicted: {unlabelled:,}."
    start = context.start_chapter("Predictions", long_facts=["calibration"])
    start.methods.append(
        "Traits were predicted by a blend of four ridge regressions on the families, weighted by "
        "their association beyond descent, and accuracy was measured in five folds with "
        f"{facts.held_out} held out (seed {run.seed})."
    )
    if facts.calibration:
        figure = calibration_plot({"": facts.calibration})
        start.pictures.append(Picture(f"{run.id}-calibration", _CAPTION, figure))
    is_folded = unlabelled + facts.suspects == 0
    return replace(start, answer=[[answer]], listings=[replace(listing, is_folded=is_folded)])
