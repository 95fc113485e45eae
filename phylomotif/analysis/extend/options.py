"""The options of `extend`, with their defaults."""

from dataclasses import dataclass
from typing import Annotated

from phylomotif.errors import OptionError, check_range
from phylomotif.options import MAX_INTEGER, Help

#: How many extensions a run stores by default, which is few enough for one quick transaction.
DEFAULT_TOP = 500


@dataclass(frozen=True, kw_only=True)
class ExtendOptions:
    """How dense and how enriched an extension must be, and how long to search.

    The default `gamma` is the lowest for which the search's pruning is valid, and with the default
    `mu`, an extension can be up to twice as large as its part of the query. The default
    `work_limit` is a judgement of how long a user will wait.
    """

    gamma: Annotated[float, Help("The share of the others that each member is linked to.")] = 0.5
    mu: Annotated[float, Help("The share of the members that must be from the query.")] = 0.5
    work_limit: Annotated[int, Help("Stop after this many steps.")] = 30_000_000

    def __post_init__(self) -> None:
        if not 0.5 <= self.gamma <= 1:
            raise OptionError("{gamma} is {value}. Give a value from 0.5 to 1.", value=self.gamma)
        if not 0 < self.mu <= 1:
            raise OptionError("{mu} is {value}. Give a value above 0 and up to 1.", value=self.mu)
        check_range("work_limit", self.work_limit, 1, MAX_INTEGER)
