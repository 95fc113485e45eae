"""What a run of `predict` records, which is mostly its accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass

from phylomotif.descent.model import TreeCheck


@dataclass(frozen=True, kw_only=True)
class PredictFacts:
    """The accuracy of held-out predictions, beside two baselines. The graph stores these names.

    The baseline *relative* copies the label of the nearest genome in another fold, and the baseline
    *guess* uses no genes. A fact is None if it does not apply to the kind of trait, or if the
    version that made a stored run did not record it.
    """

    #: Yes or no, or classes: the area under the ROC curve, the Brier score, and balanced accuracy.
    auroc: float | None = None
    brier: float | None = None
    balanced_accuracy: float | None = None
    #: Two classes: the probability above which a positive, or else `cut_off_class`, is called.
    cut_off: float | None = None
    cut_off_class: str | None = None
    relative_balanced_accuracy: float | None = None
    guess_balanced_accuracy: float | None = None
    #: Numbers: the coefficient of determination, and mean absolute errors in `unit`.
    r_squared: float | None = None
    mean_error: float | None = None
    relative_mean_error: float | None = None
    guess_mean_error: float | None = None
    #: One-sided p-values for the model's lead over each baseline, and whether both are significant.
    p_relative: float | None = None
    p_guess: float | None = None
    beats_relative: bool = False
    #: The result of `accuracy.calibration_bins`.
    calibration: Sequence[Sequence[float]] | None = None
    unit: str | None = None
    #: The numbers of labelled organisms and of suspect labels, and what was held out, in words.
    labelled: int = 0
    suspects: int = 0
    held_out: str = ""
    tree: TreeCheck | None = None
