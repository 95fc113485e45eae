"""The `Trait`: a phenotype or covariate with one value for each organism.

A trait is binary (yes or no), numeric, or a set of classes. A numeric trait has three derived
forms: `scores` for tests, `amounts` for effect sizes, and `positive` wherever two groups are
needed. docs/reference/traits.md describes them for users.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from phylomotif import values as parsing
from phylomotif.arguments import as_name
from phylomotif.compute.arrays import Array, Bools, Floats, Ints
from phylomotif.data.measurements import merged_dilutions
from phylomotif.data.profiles import Ids
from phylomotif.data.robust_statistics import MAX_SKEWNESS, best_split, find_outliers, skewness
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log
from phylomotif.values import DASHES, Measurement, TraitValue

TraitKind = Literal["binary", "numeric", "class"]

#: The smallest group of organisms that counts, such as a class that is tested or one side of a
#: split. One or two organisms could be mere errors. The value is a convention and was not fitted.
MIN_GROUP_SIZE = 3
#: For each kind of trait, the function that reads a cell, and what an error says it must be.
_READERS: dict[TraitKind, tuple[Callable[[str], TraitValue | None], str]] = {
    "binary": (parsing.parse_yes_no, "true or false"),
    "numeric": (parsing.parse_measurement, "a number"),
    "class": (str, "known"),
}


def kind_of_values(values: Iterable[TraitValue | None], default: TraitKind = "binary") -> TraitKind:
    """Return the kind of the first value that is not None, or `default` if there is none."""
    first = next((value for value in values if value is not None), None)
    if first is None:
        return default
    return "binary" if isinstance(first, bool) else "class" if isinstance(first, str) else "numeric"


def kind_of_cells(cell_counts: Mapping[str, int]) -> TraitKind:
    """Infer a column's kind from how often each text occurs in it, unknown cells left out.

    The kind that fits at least half the cells wins, and the caller treats the rest as errors. 0 and
    1 fit two kinds, and count as numbers if all cells are numbers and some are neither 0 nor 1. If
    the column has other words and only one of yes and no, it holds classes: F beside M is a sex.
    """

    def count_readable(read: Callable[[str], object]) -> int:
        return sum(n for cell, n in cell_counts.items() if read(cell) is not None or cell in DASHES)

    n_binary, n_numbers = map(count_readable, (parsing.parse_yes_no, parsing.parse_measurement))
    total = sum(cell_counts.values())
    has_yes_and_no = {True, False} <= set(map(parsing.parse_yes_no, cell_counts))
    mostly_binary, mostly_numbers = n_binary >= total / 2, n_numbers >= total / 2
    is_faulty_binary = mostly_binary and n_numbers < total and (has_yes_and_no or mostly_numbers)
    if n_binary == total or is_faulty_binary:
        return "binary"
    return "numeric" if mostly_numbers else "class"


@dataclass(frozen=True)
class Trait:
    """One value for each organism, in the order of the profiles' columns.

    The derived forms, from `outliers` on, assume that every value is known. Take `without_unknown`
    first if some may not be.

    Attributes
    ----------
    name
        The name of the trait's column.
    kind, values
        The values are booleans, floats or class names, according to the kind.
    censored
        For each number, the sign that stood before it (<, <=, >=, > or the empty string). It is
        None if no number is censored. `take` keeps the array, so a subset of a censored trait still
        counts as censored even if all its signs are empty.
    is_unknown
        A mask of the organisms that have no value, whose entry in `values` is only a placeholder.
        None means that all have a value, except after `parse_numeric`, which leaves NaN unmarked.
    of_class
        For a binary trait that tells one class from all the others, that class.
    positive_from
        The `split_value` that a stored run recorded. If an organism still has that value, it
        overrides the search for the best split.
    """

    name: str
    kind: TraitKind
    values: Array
    censored: Array | None = None
    is_unknown: Bools | None = None
    of_class: str | None = None
    positive_from: str | None = None

    @classmethod
    def from_values(cls, name: str, values: Sequence[TraitValue | None]) -> Self:
        """Build a trait from values that are all of one kind, with None for unknown."""
        kind = kind_of_values(values)
        unknown = np.array([value is None for value in values]) if None in values else None
        if kind == "numeric":
            numbers = [v if isinstance(v, Measurement) else Measurement(np.nan) for v in values]
            floats, signs = map(np.array, zip(*numbers, strict=True))
            return cls(name, kind, floats, signs if (signs != "").any() else None, unknown)
        placeholder = False if kind == "binary" else ""
        return cls(name, kind, np.array([value or placeholder for value in values]), None, unknown)

    @classmethod
    def parse(cls, name: str, given: Any, organisms: Ids, *, allow_missing: bool = False) -> Self:
        """Build a trait from what a Python user gave, and infer its kind.

        `given` is as in `cells_by_organism`. If it is a named Series, its name replaces `name`.
        Missing values are refused unless `allow_missing` is set.
        """
        cells = list(map(parsing.strip_quotes_and_unit, cells_by_organism(name, given, organisms)))
        not_binary = {cell for cell in cells if parsing.parse_yes_no(cell) is None}
        blanks = set(filter(parsing.is_unknown_or_dash, not_binary))
        read, expected = _READERS[kind_of_cells(Counter(c for c in cells if c not in blanks))]
        values = [None if cell in blanks else read(cell) for cell in cells]
        allowed = blanks if allow_missing else ()
        rows = zip(organisms, cells, values, strict=True)
        if unreadable := [o for o, cell, value in rows if value is None and cell not in allowed]:
            problem = f"must be {expected} in every organism, and is not in {quoted(unreadable)}."
            way_out = "Mend those values, or drop those organisms."
            raise PhylomotifError(f"The {name} {problem} {way_out}")
        is_named = isinstance(given, pd.Series) and isinstance(given.name, str)
        return cls.from_values(given.name if is_named else name, values)

    @classmethod
    def parse_numeric(cls, name: str, given: Any, organisms: Ids) -> Self:
        """Build a numeric trait with NaN for unknown. `given` is as in `cells_by_organism`."""
        cells = cells_by_organism(name, given, organisms)
        not_numbers = [cell for cell in cells if parsing.parse_number(cell) is None]
        if unreadable := [cell for cell in not_numbers if not parsing.is_unknown_or_dash(cell)]:
            raise PhylomotifError(f"The {name} holds {quoted(unreadable)}. Give numbers, or NaN.")
        return cls(name, "numeric", np.array(list(map(parsing.parse_number, cells)), float))

    def take(self, organisms: Ints) -> "Trait":
        """Return the trait of the organisms at these positions."""
        censored = None if self.censored is None else self.censored[organisms]
        unknown = None if self.is_unknown is None else self.is_unknown[organisms]
        return replace(self, values=self.values[organisms], censored=censored, is_unknown=unknown)

    def as_one_class(self, of_class: str) -> "Trait":
        """Return the binary trait that tells whether each organism is of this class."""
        return replace(self, kind="binary", values=self.values == of_class, of_class=of_class)

    @property
    def title(self) -> str:
        """The trait's name, with its class if it stands for one, as in ``host=pig``."""
        return self.name if self.of_class is None else f"{self.name}={self.of_class}"

    @property
    def positive_label(self) -> str:
        """A legend for the `positive` organisms, such as ``motile`` or ``MIC from 8``."""
        return self.title if self.kind != "numeric" else f"{self.name} from {self.split_value}"

    @property
    def is_known(self) -> Bools:
        """A mask of the organisms that have a value."""
        return np.ones(len(self.values), bool) if self.is_unknown is None else ~self.is_unknown

    @cached_property
    def without_unknown(self) -> "Trait":
        """The trait of only those organisms that have a value."""
        return self.take(np.flatnonzero(self.is_known))

    def to_values(self) -> list[TraitValue | None]:
        """Return each organism's value, with None for unknown. This undoes `from_values`."""
        values = self.values.tolist()
        if self.kind == "numeric":
            signs = [""] * len(values) if self.censored is None else self.censored.tolist()
            values = list(map(Measurement, values, signs))
        return [v if is_known else None for v, is_known in zip(values, self.is_known, strict=True)]

    def check_varies(self) -> None:
        """Refuse a trait that is the same in all organisms that have a value."""
        trait = self.without_unknown
        if len(np.unique(trait.scores)) < 2:
            only_value = str(trait.to_values()[0]).lower() if len(trait.values) else "unknown"
            where = f"in all {len(trait.values) or len(self.values):,} organisms used"
            problem = f"The trait {self.title!r} is {only_value} {where}."
            raise PhylomotifError(f"{problem} Add some that differ.")

    def warn_of_outliers(self) -> None:
        """Log a warning that names the outliers of a numeric trait, if it has any."""
        if self.kind == "numeric" and self.without_unknown.outliers.any():
            outliers = self.without_unknown.values[self.without_unknown.outliers]
            log.warning(
                "In %r, %s lies far from all the other numbers. It keeps its rank, but counts as "
                "the nearest of them in effects and predictions. If it is a mistake or a code for "
                "a missing value, leave it blank.",
                self.name,
                quoted([f"{value:g}" for value in np.unique(outliers)]),
            )

    @cached_property
    def _numbers(self) -> Floats:
        """The values with one spelling for each dilution: 0.12 counts as 0.125 if both occur."""
        numbers = self.values.astype(float)
        for spelling, usual in merged_dilutions(numbers.tolist()).items():
            numbers[numbers == spelling] = usual
        return numbers

    @cached_property
    def outliers(self) -> Bools:
        """A mask of the numbers that lie so far out that one of them could reverse an effect."""
        return find_outliers(self._numbers)

    @cached_property
    def _winsorised(self) -> Floats:
        """The numbers, with each outlier moved to the nearest of the others."""
        others = self._numbers[~self.outliers]
        return np.clip(self._numbers, others.min(), others.max()) if self.outliers.any() else others

    @cached_property
    def scores(self) -> Array:
        """The values that tests use. For a trait that is not numeric, they are `values`.

        Numbers become the standardised `amounts`. If those are skewed, censored or have outliers,
        the normal scores of their ranks are used instead. Censored numbers are ranked after Gehan
        (1965), by how many others lie surely below them less how many lie surely above.
        """
        if self.kind != "numeric":
            return self.values
        is_plain = self.censored is None and not self.outliers.any()
        if is_plain and abs(skewness(self.amounts)) <= MAX_SKEWNESS:
            return np.asarray((self.amounts - self.amounts.mean()) / (self.amounts.std() or 1))
        from scipy.special import ndtri

        numbers = replace(self, values=self._numbers).to_values()
        low, high = np.array([m.bounds for m in numbers if isinstance(m, Measurement)]).T
        n_below = np.searchsorted(np.sort(high), low)
        n_not_above = np.searchsorted(np.sort(low), high, "right")
        # This sum is Gehan's score plus the number of organisms, so it has the same ranks.
        ranks = pd.Series(n_below + n_not_above).rank().to_numpy()
        return np.asarray(ndtri(ranks / (len(ranks) + 1)))

    @cached_property
    def is_log2_scale(self) -> bool:
        """Whether `amounts` are log2 values: the numbers are positive, and censored or skewed."""
        if self.kind != "numeric" or self._winsorised.min() <= 0:
            return False
        return self.censored is not None or skewness(self._winsorised) > MAX_SKEWNESS

    @cached_property
    def amounts(self) -> Floats:
        """The values on which effects are measured, which are 0 and 1 for a binary trait.

        For a numeric trait they are the numbers, with each outlier moved to the nearest of the
        others. If `is_log2_scale`, their log2 is taken, with ``>32`` as 64 and ``<1`` as 0.5.
        """
        if not self.is_log2_scale:
            return self._winsorised if self.kind == "numeric" else self.values.astype(float)
        signs = np.array("" if self.censored is None else self.censored)
        return np.asarray(np.log2(self._winsorised) + (signs == ">") - (signs == "<"))

    @property
    def unit(self) -> str:
        """The unit of an effect on `amounts`, as tables show it. ``chance`` is a probability."""
        return "chance" if self.kind == "binary" else "doublings" if self.is_log2_scale else "value"

    @cached_property
    def positive(self) -> Bools:
        """A mask of the organisms that have a binary trait, or the higher values of a numeric one.

        Numbers are split at `positive_from`, or else into the two groups whose `amounts` differ
        most. A trait of classes must first be made binary by `as_one_class`.
        """
        if self.kind == "binary":
            return self.values
        cells = list(map(str, self.to_values()))
        if self.positive_from in cells:
            return np.asarray(self.scores >= self.scores[cells.index(self.positive_from)])
        order = np.argsort(self.scores, kind="stable")
        cuts = np.flatnonzero(np.diff(self.scores[order])) + 1
        amounts = self.amounts[order]
        n_low = best_split(amounts, cuts, MIN_GROUP_SIZE, are_logarithms=self.is_log2_scale)
        return np.asarray(self.scores >= self.scores[order[n_low]])

    @property
    def split_value(self) -> str | None:
        """The lowest number that counts as `positive`, as text. It is None for other kinds."""
        if self.kind != "numeric":
            return None
        return str(self.to_values()[np.where(self.positive, self.scores, np.inf).argmin()])


def tested_classes(name: str, values: Iterable[object]) -> list[str]:
    """Return the classes that are each to be tested against the rest, commonest first.

    Of two classes only one is tested: the resistant one, or else the rarer. Of more, those with
    under `MIN_GROUP_SIZE` organisms are not tested.
    """
    counts = Counter(map(str, values))
    classes = sorted(counts, key=lambda label: (-counts[label], label))
    if len(classes) <= 2:
        resistant = [label for label in classes if parsing.class_key(label) == "r"]
        return resistant[:1] or classes[-1:]
    rare = [label for label in classes if counts[label] < MIN_GROUP_SIZE]
    if rare == classes:
        raise PhylomotifError(f"No class of {name!r} has {MIN_GROUP_SIZE} organisms. Merge some.")
    if rare:
        log.info("%r: the classes %s are too rare to be tested themselves.", name, quoted(rare))
    return classes[: len(classes) - len(rare)]


def cells_by_organism(name: str, given: Any, organisms: Ids) -> list[str]:
    """Return each organism's value as text, which is empty if the value is missing.

    `given` is a Series or mapping by organism id, or a list or array in the order of `organisms`.
    `name` is what error messages call it.
    """
    if isinstance(given, pd.Series | Mapping):
        by_id = {as_name(organism): value for organism, value in given.items()}
        if len(by_id) < len(given) or by_id.keys().isdisjoint(organisms):
            problem = f"The {name} must name each organism once, as the profiles do"
            details = f"it has {quoted(by_id)}, and they have {quoted(organisms)}"
            raise PhylomotifError(f"{problem}: {details}.")
        given = [by_id.get(organism) for organism in organisms]
    if np.shape(given) != (len(organisms),):
        raise PhylomotifError(f"Give one {name} value for each of {len(organisms)} organisms.")
    return ["" if pd.isna(value) else str(value).strip() for value in given]
