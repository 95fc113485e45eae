"""The options of `pairs`. The command line imports this module, so it imports nothing heavy."""

from dataclasses import dataclass
from typing import Annotated

from phylomotif.arguments import as_names, as_optional_name
from phylomotif.errors import OptionError, PhylomotifError, check_choice
from phylomotif.options import Expanded, Help

#: The methods that are built on the weighted hypergeometric probability (see `weighted.py`).
WEIGHTED_METHODS = ("modified-runs", "runs", "weighted")
METHODS = ("tree", *WEIGHTED_METHODS, "hypergeometric", "jaccard", "pearson", "mutual-information")
#: By default, a run stores this many pairs: a round number that keeps the write to Neo4j quick.
DEFAULT_TOP = 10_000

_METHOD_HELP = (
    "tree corrects for descent and gives q-values. The paper's are modified-runs, runs and "
    "weighted; the baselines are hypergeometric, jaccard, pearson and mutual-information."
)
_FAMILY_HELP = "Score only this family or gene against all. Repeatable."
_SIGN_HELP = "Keep only pairs that go together (1), or that avoid each other (-1)."


@dataclass(frozen=True, kw_only=True)
class PairOptions:
    """Which pairs to score, and by which method.

    `reference` applies before anything is computed, so it can change the scores. `families` and
    `sign` select pairs without changing their scores. q-values allow for both signs, but only for
    the pairs that `families` selects. In each of those pairs, `a` is one of `families`.
    """

    method: Annotated[str, Help(_METHOD_HELP, "NAME")] = "tree"
    reference: Annotated[str | None, Help("Keep only this organism's families.", "ORGANISM")] = None
    families: Annotated[tuple[str, ...], Help(_FAMILY_HELP, "ID")] = ()
    sign: Annotated[int | None, Help(_SIGN_HELP)] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "reference", as_optional_name(self.reference))
        object.__setattr__(self, "families", as_names(self.families))
        check_choice("sign", self.sign, (1, -1))
        if self.sign is not None and self.method != "tree":
            raise OptionError("{sign} works with the method tree only. Drop it, or {method}.")
        if self.method not in METHODS:
            choices = ", ".join(METHODS)
            raise PhylomotifError(f"There is no method {self.method!r}. Choose from {choices}.")


#: The annotation of a parameter that callers see as one keyword, or flag, for each pair option.
PairKeywords = Annotated[PairOptions, Expanded()]
