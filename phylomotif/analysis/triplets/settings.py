"""The options of a search for triplets."""

from dataclasses import dataclass
from typing import Literal

from phylomotif.arguments import optional_text, texts
from phylomotif.errors import OptionError

MOST_REPLICATES = 1000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What to search for. The fields are the options of the `triplets` command."""

    min_delta_u: float | None = None
    min_cell: int | None = None
    raw: bool = False
    test: Literal["tree", "paper"] = "tree"
    keep_identical: bool = False
    families: tuple[str, ...] = ()
    reference: str | None = None
    replicates: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "families", texts(self.families))
        object.__setattr__(self, "reference", optional_text(self.reference))
        if self.min_delta_u is not None and not -1 <= self.min_delta_u <= 1:
            raise OptionError(
                "{min_delta_u} is {value}. Give a value from -1 to 1, such as 0.3.",
                value=self.min_delta_u,
            )
        if self.min_cell is not None and self.min_cell < 1:
            raise OptionError("{min_cell} is {value}. Give 1 or more.", value=self.min_cell)
        if self.test not in ("tree", "paper"):
            raise OptionError("{test} is {value!r}. Give 'tree' or 'paper'.", value=self.test)
        if self.replicates is not None and self.test == "paper":
            raise OptionError("{test} paper simulates nothing. Leave out {replicates}.")
        if self.replicates is not None and not 1 <= self.replicates <= MOST_REPLICATES:
            raise OptionError(
                "{replicates} is {value}. Give 1 to {limit:,}.",
                value=self.replicates,
                limit=MOST_REPLICATES,
            )
        if self.seed < 0:
            raise OptionError("{seed} is {value}. Give 0 or more.", value=self.seed)
