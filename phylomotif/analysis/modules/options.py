"""The options of a search for modules, and their defaults."""

from dataclasses import asdict, dataclass
from math import sqrt
from typing import Any, Literal, get_args

from phylomotif.errors import OptionError, PhylomotifError

Support = Literal["whole", "partial"]
Test = Literal["tree", "paper"]
Direction = Literal["both", "present", "absent"]

BUDGET = 5_000_000
REPLICATES = 999
#: Unless told otherwise, a single family is tested if it has this many carriers.
FEWEST_CARRIERS = 3
MOST_REPLICATES = 100_000
#: Defaults of the commands: results stored, the steps of DENSE, and edges between organisms.
TOP, WORK_LIMIT, MOST_INTER_EDGES = 500, 30_000_000, 1_000_000


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of a search for modules. Values that are out of range or at odds are refused.

    `p_value` is the level for `p_adjusted` under the tree test, and for the hypergeometric p
    under the paper's, where `alpha` and `beta` may replace it. `direction`, `min_support`,
    `replicates` and `seed` belong to the tree test. `budget` is the work allowed in one family's
    neighbourhood.
    """

    test: Test = "tree"
    support: Support = "whole"
    direction: Direction = "both"
    p_value: float | None = None
    alpha: int | None = None
    beta: int | None = None
    min_support: int | None = None
    replicates: int = REPLICATES
    seed: int = 0
    budget: int = BUDGET

    def __post_init__(self) -> None:
        for name, choices in (("test", Test), ("support", Support), ("direction", Direction)):
            if getattr(self, name) not in (known := get_args(choices)):
                raise PhylomotifError(
                    f"`{name}` is {getattr(self, name)!r}. Give {' or '.join(known)}."
                )
        least = {"alpha": 1, "beta": 0, "min_support": 1, "replicates": 1, "seed": 0, "budget": 1}
        for name, low in least.items():
            value, high = (
                getattr(self, name),
                MOST_REPLICATES if name == "replicates" else 2**63 - 1,
            )
            if value is not None and not low <= value <= high:
                way = f"{low} or more" if value < low else f"at most {high:,}"
                raise PhylomotifError(f"`{name}` is {value}. Give {way}.")
        if self.p_value is not None and not 0 < self.p_value <= 1:
            raise OptionError(
                "{p_value} is {value}. Give one above 0 and up to 1.", value=self.p_value
            )
        if (self.alpha is None) != (self.beta is None):
            raise OptionError("{alpha} and {beta} go together. Give both, or {p_value}.")
        if self.alpha is not None and self.p_value is not None:
            raise OptionError("{alpha} and {beta} replace {p_value}. Give one or the other.")
        if self.test == "paper" and (self.min_support or self.replicates != REPLICATES):
            raise OptionError(
                "{min_support} and {replicates} belong to {test} tree. Drop them, or {test} paper."
            )
        if self.test == "paper" and self.direction == "absent":
            raise OptionError("{test} paper finds presence only. Drop it, or {direction}.")
        if self.test == "tree" and self.alpha is not None:
            raise OptionError("{alpha} and {beta} select by the paper's test. Add {test} paper.")
        if self.test == "tree" and (self.replicates + 1) * (self.p_value or 0.05) < 1 - 1e-9:
            raise OptionError(
                "{value:,} replicates cannot give an adjusted p of "
                "{limit:g}. Raise {replicates} or {p_value}, or for the "
                "hypergeometric p add {test} paper.",
                value=self.replicates,
                limit=self.p_value or 0.05,
            )

    def recorded(self) -> dict[str, Any]:
        """The options of the chosen test, without the seed."""
        unused = (
            ("alpha", "beta") if self.test == "tree" else ("direction", "min_support", "replicates")
        )
        return {k: v for k, v in asdict(self).items() if k not in (*unused, "seed")}

    @property
    def sign(self) -> int:
        """1 if only presence is tested, -1 if only absence, and 0 if both."""
        return {"both": 0, "present": 1, "absent": -1}[self.direction]

    @property
    def family_floor(self) -> int:
        """The fewest carriers of a single family that is tested."""
        return self.min_support or FEWEST_CARRIERS

    def level(self, organisms: int) -> float:
        """`p_value`, or else 0.05 adjusted, or Schmidt et al.'s for a cohort of this size."""
        if self.p_value or self.test == "tree":
            return self.p_value or 0.05
        return 0.005 if organisms < 100 else 1e-5

    def floor(self, organisms: int, positives: int) -> int:
        """The fewest carriers of a module of several families.

        It is `min_support`, or else sqrt(organisms / 2), but at most half the rarer class.
        """
        rarer = min(positives, organisms - positives)
        return self.min_support or max(FEWEST_CARRIERS, min(round(sqrt(organisms / 2)), rarer // 2))
