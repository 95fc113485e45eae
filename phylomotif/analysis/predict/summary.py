"""Putting the accuracy of a prediction into words, for the terminal, the report and Python."""

from collections.abc import Sequence

from phylomotif.analysis.predict.accuracy import P_VALUE_STEP
from phylomotif.analysis.predict.facts import PredictFacts
from phylomotif.analysis.predict.suspects import why_model_is_unproven
from phylomotif.association.options import DEFAULT_LEVEL


def summarise_accuracy(trait: str, facts: PredictFacts) -> str:
    """State the accuracy, how it compares with each baseline, and how many labels look wrong."""
    is_numeric = facts.auroc is None
    if is_numeric:
        recorded = facts.mean_error, facts.relative_mean_error, facts.guess_mean_error
    else:
        baselines = facts.relative_balanced_accuracy, facts.guess_balanced_accuracy
        recorded = facts.balanced_accuracy, *baselines
    # A run from version 0.2.0 may have no score for a guess.
    scores = [score for score in recorded if score is not None]
    model, relative, *guess = _format_distinctly(scores, is_numeric)
    if is_numeric:
        unit = " doublings" if facts.unit == "doublings" else ""
        accuracy = f"R² is {facts.r_squared:.2f} and the mean error {model}{unit}"
    else:
        how_called = _decision_rule(facts)
        accuracy = f"AUROC is {facts.auroc:.2f} and balanced accuracy {model}{how_called}"
    is_only_lineage = facts.may_only_know_lineages and (facts.p_guess or 1) <= DEFAULT_LEVEL
    opening = f"{_only_lineages(facts)} On" if is_only_lineage else "on"
    if (facts.p_guess or 0) > DEFAULT_LEVEL:
        opening = "NOT shown to be predictable. On"
    sentences = [
        f"{trait}: {opening} {facts.labelled:,} labelled organisms, with {facts.held_out} held "
        f"out, {accuracy}.",
        f"Copying the nearest relative gives {', and a guess '.join([relative, *guess])}.",
    ]
    if facts.p_relative is None or facts.p_guess is None:
        sentences.append(
            "An earlier version made this run. Run `phylomotif predict` again to test each "
            "comparison and to list the labels that look wrong."
        )
        return " ".join(sentences)
    # `scores` has the model's, the relative's and the guess's. A lower error is better, and so is a
    # higher balanced accuracy.
    sign = -1 if is_numeric else 1
    if not is_only_lineage:
        sentences += [
            _comparison("the nearest relative", sign * (scores[0] - scores[1]), facts.p_relative),
            _comparison("a guess", sign * (scores[0] - scores[2]), facts.p_guess),
        ]
    if reason := why_model_is_unproven(facts):
        sentences.append(f"No label is questioned, since {reason}.")
    elif facts.suspects:
        sentences.append(f"Labels that look wrong: {facts.suspects:,}.")
    return " ".join(sentences)


def _only_lineages(facts: PredictFacts) -> str:
    """Say that a model which beats a guess may do so by recognising lineages alone."""
    pairs = "one pair" if facts.contrasting_pairs == 1 else f"{facts.contrasting_pairs:,} pairs"
    return (
        f"NOT shown to be predictable beyond lineage. In the {pairs} of close relatives "
        f"whose labels differ, the model is not significantly better than chance (p = "
        f"{facts.p_among_relatives:g}). The accuracy that follows may come from recognising the "
        "lineages that it was trained on, and says nothing about others."
    )


def _decision_rule(facts: PredictFacts) -> str:
    """Say how probabilities were turned into the calls that balanced accuracy counts."""
    if facts.cut_off is None:
        return ", calling the class whose chance is highest relative to its share of the labels"
    called = facts.cut_off_class or "positive"
    return (
        f", calling an organism {called} if that chance exceeds {facts.cut_off:.3g} "
        f"(the share of {called} labels)"
    )


def _comparison(baseline: str, lead: float, p_value: float) -> str:
    """Say how the model compares with a baseline. Its `lead` is positive if it does better."""
    p = f"p {'≤' if p_value <= P_VALUE_STEP else '='} {p_value:g}"
    if lead <= 0:
        return f"The genes do {'WORSE' if lead < 0 else 'NO BETTER'} than {baseline}."
    if p_value <= DEFAULT_LEVEL:
        return f"The genes do better than {baseline} ({p})."
    return f"The genes are ahead of {baseline}, but not in enough clades to be significant ({p})."


def _format_distinctly(scores: Sequence[float], is_numeric: bool) -> list[str]:
    """Format scores with few digits, but with enough that different scores look different."""
    for layout in (".3g", ".4g") if is_numeric else (".0%", ".1%", ".2%"):
        formatted = [format(score, layout) for score in scores]
        if len(set(formatted)) == len(set(scores)):
            break
    return formatted
