"""A system, route or module with all that figures, exports and the report show of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from phylomotif.compute.arrays import Bools


@dataclass(frozen=True, kw_only=True, eq=False)
class Hit:
    """A result that some organisms carry. Its `key` is unique in a study.

    `present` has a row for each of `families`. If `is_absent`, the trait goes with not carrying it.
    `related` gives the roles of families that are not its own. `verdict` says how sure it is.
    One that has `parts` is drawn as those, and not as its families.
    """

    run: str
    kind: str
    rank: int | None
    name: str
    families: list[str]
    labels: list[str]
    present: Bools
    carriers: Bools
    is_absent: bool = False
    passes: bool = True
    verdict: str = ""
    parts: Sequence["Hit"] = ()
    related: Mapping[str, str] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.kind if self.rank is None else f"{self.kind} {self.rank}"

    @property
    def key(self) -> str:
        return f"{self.run}-{self.title}".replace(" ", "-")
