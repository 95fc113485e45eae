"""The options of `triplets`. The command line imports this module, so it imports nothing heavy."""

from dataclasses import dataclass
from math import inf
from typing import Annotated, Literal

from phylomotif.arguments import as_names, as_optional_name
from phylomotif.errors import OptionError, check_range
from phylomotif.options import Help, Seed, check_seed

#: Each replicate repeats the whole search, and 60 already allow a single finding to be significant.
#: This limit is a convention that catches a mistyped number.
MAX_REPLICATES = 1000

_DELTA_U_HELP = "Keep triplets with at least this ΔU. [default: any; 0.3 with --test paper]"
_CELL_HELP = "Fewest organisms in each state of a and b. [default: 5; a tenth with --test paper]"
_TEST_HELP = "Rank by support on the tree, or by ΔU as the paper does."
_FAMILY_HELP = "Only triplets with this family or gene. Repeatable."
_REFERENCE_HELP = "Keep, and thin by, only this organism's families."
_REPLICATES_HELP = "Searches with decoys, for the q-values. [default: 2 to 150, by size]"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a search for triplets. None leaves a value to the default of the test."""

    min_delta_u: Annotated[float | None, Help(_DELTA_U_HELP)] = None
    min_cell: Annotated[int | None, Help(_CELL_HELP)] = None
    raw: Annotated[bool, Help("Weigh organisms equally, not the four states of a and b.")] = False
    test: Annotated[Literal["tree", "paper"], Help(_TEST_HELP)] = "tree"
    keep_identical: Annotated[bool, Help("Do not merge families with one profile.")] = False
    families: Annotated[tuple[str, ...], Help(_FAMILY_HELP, "NAME")] = ()
    reference: Annotated[str | None, Help(_REFERENCE_HELP, "ORGANISM")] = None
    replicates: Annotated[int | None, Help(_REPLICATES_HELP)] = None
    seed: Seed = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "families", as_names(self.families))
        object.__setattr__(self, "reference", as_optional_name(self.reference))
        if self.min_delta_u is not None and not -1 <= self.min_delta_u <= 1:
            message = "{min_delta_u} is {delta_u}. Give a value from -1 to 1, such as 0.3."
            raise OptionError(message, delta_u=self.min_delta_u)
        check_range("min_cell", self.min_cell, 1, inf)
        if self.test not in ("tree", "paper"):
            raise OptionError("{test} is {name!r}. Give 'tree' or 'paper'.", name=self.test)
        if self.replicates is not None and self.test == "paper":
            raise OptionError("{test} paper simulates nothing. Leave out {replicates}.")
        if self.replicates is not None and not 1 <= self.replicates <= MAX_REPLICATES:
            message = "{replicates} is {count}. Give 1 to {maximum:,}."
            raise OptionError(message, count=self.replicates, maximum=MAX_REPLICATES)
        check_seed(self.seed)
