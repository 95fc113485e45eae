"""The options of `modules`, `explain` and `sweep`, with their defaults."""

from dataclasses import asdict, dataclass
from math import sqrt
from typing import Annotated, Any, Literal, get_args

from phylomotif.errors import OptionError, check_range
from phylomotif.options import MAX_INTEGER, Help, Seed, check_seed

Support = Literal["whole", "partial"]
Test = Literal["tree", "paper"]
Direction = Literal["both", "present", "absent"]

#: The conventional significance level.
DEFAULT_LEVEL = 0.05
#: A result of `pairs` or `triplets` is significant if its q-value is at most this conventional
#: false discovery rate.
FDR_LEVEL = 0.05
#: With 999 null traits the smallest p-value is 0.001, and one of 0.05 is known to within 0.014.
DEFAULT_REPLICATES = 999
#: All null traits are held in memory at once, so their number is limited.
MAX_REPLICATES = 100_000
#: The clique search may take this many steps in one family's neighbourhood. The value is a
#: judgement: it bounds the time that a large clique such as the ribosome can take.
DEFAULT_BUDGET = 5_000_000
#: A family with fewer carriers cannot show a repeated association, and would only add to the
#: number of tests. The value is a judgement.
MIN_CARRIERS = 3
#: Schmidt et al. (2011) used the level `PAPER_LEVEL_SMALL` for their small cohorts and
#: `PAPER_LEVEL_LARGE` for their large ones. We count a cohort as large from `PAPER_LARGE_COHORT`
#: organisms, which is a round number.
PAPER_LEVEL_SMALL, PAPER_LEVEL_LARGE, PAPER_LARGE_COHORT = 0.005, 1e-5, 100


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of a test of a trait. Values that are out of range or in conflict are refused.

    `p_value` is the level for `p_adjusted` under the tree test. Under the paper's test it is the
    level for the hypergeometric p-value, and `alpha` and `beta` may replace it.
    """

    test: Annotated[
        Test, Help("Correct for descent and the search (tree), or use the paper's p-value alone.")
    ] = "tree"
    support: Annotated[
        Support, Help("A carrier has every edge (whole), or one member linked to all the others.")
    ] = "whole"
    direction: Annotated[
        Direction, Help("Tree test: whether presence or absence goes with the trait.")
    ] = "both"
    p_value: Annotated[
        float | None,
        Help(
            "The significance level. [default: 0.05 adjusted; under the paper's test 1e-5, or "
            "0.005 below 100 organisms]",
            "P",
        ),
    ] = None
    alpha: Annotated[int | None, Help("Paper's test: the fewest positive carriers.")] = None
    beta: Annotated[int | None, Help("Paper's test: the most negative carriers.")] = None
    min_support: Annotated[
        int | None,
        Help("Tree test: the fewest carriers. [default: 3; for a module, more in a large cohort]"),
    ] = None
    replicates: Annotated[int, Help("Tree test: how many null traits.")] = DEFAULT_REPLICATES
    seed: Seed = 0
    budget: Annotated[
        int, Help("The steps allowed in one family's neighbourhood before it is narrowed.")
    ] = DEFAULT_BUDGET

    def __post_init__(self) -> None:
        for name, literal in (("test", Test), ("support", Support), ("direction", Direction)):
            if (value := getattr(self, name)) not in get_args(literal):
                template = "{" + name + "} is {value!r}. Give {choices}."
                raise OptionError(template, value=value, choices=" or ".join(get_args(literal)))
        lowest_values = {"alpha": 1, "beta": 0, "min_support": 1, "budget": 1}
        for name, lowest in lowest_values.items():
            check_range(name, getattr(self, name), lowest, MAX_INTEGER)
        check_seed(self.seed)
        check_range("replicates", self.replicates, 1, MAX_REPLICATES)
        if self.p_value is not None and not 0 < self.p_value <= 1:
            raise OptionError("{p_value} is {p}. Give one above 0 and up to 1.", p=self.p_value)
        if (self.alpha is None) != (self.beta is None):
            raise OptionError("{alpha} and {beta} go together. Give both, or {p_value}.")
        if self.alpha is not None and self.p_value is not None:
            raise OptionError("{alpha} and {beta} replace {p_value}. Give one or the other.")
        if self.test == "paper":
            if self.min_support or self.replicates != DEFAULT_REPLICATES:
                raise OptionError(
                    "{min_support} and {replicates} belong to {test} tree. Drop them, or {test} "
                    "paper."
                )
            if self.direction == "absent":
                raise OptionError("{test} paper finds presence only. Drop it, or {direction}.")
        elif self.alpha is not None:
            raise OptionError("{alpha} and {beta} select by the paper's test. Add {test} paper.")
        elif (self.replicates + 1) * self.tree_test_level < 1 - 1e-9:
            raise OptionError(
                "{count:,} replicates cannot give an adjusted p of {level:g}. Raise {replicates} "
                "or {p_value}, or for the hypergeometric p add {test} paper.",
                count=self.replicates,
                level=self.tree_test_level,
            )

    def run_parameters(self) -> dict[str, Any]:
        """Return the options that a run records: those of its test, without the seed."""
        tree_only, paper_only = ("direction", "min_support", "replicates"), ("alpha", "beta")
        unused = ("seed", *(paper_only if self.test == "tree" else tree_only))
        return {name: value for name, value in asdict(self).items() if name not in unused}

    @property
    def sign(self) -> int:
        """1 if only presence is tested, -1 if only absence is, and 0 if both are."""
        return {"both": 0, "present": 1, "absent": -1}[self.direction]

    @property
    def tree_test_level(self) -> float:
        """The significance level of the tree test."""
        return self.p_value or DEFAULT_LEVEL

    def paper_level(self, organisms: int) -> float:
        """Return the significance level of the paper's test for a cohort of this size."""
        is_large = organisms >= PAPER_LARGE_COHORT
        return self.p_value or (PAPER_LEVEL_LARGE if is_large else PAPER_LEVEL_SMALL)

    @property
    def min_family_carriers(self) -> int:
        """The fewest carriers with which a single family is tested."""
        return self.min_support or MIN_CARRIERS

    def min_module_carriers(self, organisms: int, positives: int) -> int:
        """Return the fewest carriers with which a module of several families is tested.

        By default it is sqrt(organisms / 2), a rule of thumb: the modules of a few close relatives
        multiply in a large cohort, and each adds to the correction. It is never more than half of
        the rarer class, so that a module which explains half of that class is still tested, but it
        is always at least `MIN_CARRIERS`. `min_support` replaces all of this.
        """
        rarer_class = min(positives, organisms - positives)
        by_size = min(round(sqrt(organisms / 2)), rarer_class // 2)
        return self.min_support or max(MIN_CARRIERS, by_size)
