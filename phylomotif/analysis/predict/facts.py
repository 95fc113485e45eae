"""What a run of `predict` records, which is mostly its accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass

from phylomotif.association.options import DEFAULT_LEVEL
from phylomotif.descent.model import TreeCheck


@dataclass(frozen=True, kw_only=True)
class PredictFacts:
    """The accuracy of held-out predictions, beside two baselines. The graph stores these names.

    The baseline *relative* copies the label of the nearest genome in another fold, and the baseline
    *guess* uses no genes. A fact keeps its default if it does not apply to the kind of trait, or if
    the version that made a stored run did not record it.
    """

    #: For yes or no and for classes, these are the model's area under the ROC curve, its Brier
    #: score and its balanced accuracy. For classes, the area is the mean over the classes, and the
    #: Brier score is the sum.
    auroc: float | None = None
    brier: float | None = None
    balanced_accuracy: float | None = None
    #: With two possible labels, one is called where its probability exceeds `cut_off`, which is its
    #: share of the labels. For yes or no, that label is yes. For two classes it is the rarer one,
    #: and `cut_off_class` names it.
    cut_off: float | None = None
    cut_off_class: str | None = None
    #: These are the balanced accuracies of the two baselines, for any number of classes.
    relative_balanced_accuracy: float | None = None
    guess_balanced_accuracy: float | None = None
    #: For numbers, these are the model's coefficient of determination and its mean absolute error.
    r_squared: float | None = None
    mean_error: float | None = None
    #: These are the mean absolute errors of copying the nearest relative, and of guessing the mean.
    relative_mean_error: float | None = None
    guess_mean_error: float | None = None
    #: These are one-sided p-values for the model's lead over each baseline.
    p_relative: float | None = None
    p_guess: float | None = None
    #: These are the number of pairs of close relatives whose labels differ, and the one-sided
    #: p-value for the model telling them apart.
    contrasting_pairs: int | None = None
    p_among_relatives: float | None = None
    #: Despite its name, this is true only if all three of those p-values are significant.
    beats_relative: bool = False
    #: Predicted probabilities are binned by tenths, and each bin that is not empty has a row here:
    #: its mean probability, the share of its predictions that came true, and their number.
    calibration: Sequence[Sequence[float]] | None = None
    #: The mean errors are in this unit: ``doublings`` on the log2 scale, and otherwise ``value``.
    unit: str | None = None
    #: These count the labelled organisms and the suspect labels.
    labelled: int = 0
    suspects: int = 0
    #: This says in words what was held out together, such as "each order whole".
    held_out: str = ""
    #: This is the outcome of checking the user's tree against gene content.
    tree: TreeCheck | None = None

    @property
    def may_only_know_lineages(self) -> bool:
        """Whether the model was tested on close relatives, and was not shown to tell them apart."""
        return self.p_among_relatives is not None and self.p_among_relatives > DEFAULT_LEVEL
