"""Refusing a trait sheet whose unmatched rows would bias an analysis."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from phylomotif.data.traits import FEWEST, Trait
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import organism_names
from phylomotif.notices import log
from phylomotif.values import Value

#: Each trait's value by organism, with None for unknown.
Sheet = dict[str, dict[str, Value | None]]

JOIN_NAMES = (
    "Say which files belong to which organism with --samples SHEET, or join the names with "
    "--rename, --strip-prefix or --strip-suffix."
)
_WAYS_OUT = (
    f"{JOIN_NAMES} If those rows are left out on purpose, list the organisms to use with "
    "--organisms."
)
#: A loss falls mainly on one class if that loses this share of its labels, and more than chance
#: would give at this level.
_MIN_SHARE_LOST, _LEVEL = 0.1, 0.01
#: Its rate of loss must also be this many times that of the other classes, or this much higher.
_MIN_RATE_RATIO, _MIN_RATE_DIFFERENCE = 4, 0.5
#: Any choice of organisms is uneven in a few of many traits. A fault in the inputs shows in more.
_MIN_SHARE_OF_TRAITS = 0.25


def check_lost_labels(sheet: Sheet, organisms: Collection[str], where: object) -> None:
    """Stop if rows match no organism because names differ, or if they are mainly of one class.

    A sheet that merely covers more organisms than there are passes.
    """
    known, rows = set(organisms), list(next(iter(sheet.values()), ()))
    lost = [row for row in rows if row not in known and _has_value(sheet, row)]
    if not lost:
        return
    without_row = sorted(known.difference(rows))
    uneven = [
        f"{trait!r} would lose {loss}"
        for trait, values in sheet.items()
        if (loss := _uneven_loss(values, known, _LEVEL / len(sheet)))
    ]
    # One or two odd names in a large study are named in a warning, like any row that is left out.
    enough = max(min(FEWEST, len(known) // 10), 1)
    is_mismatch = len(list(islice(_nearly_named(lost, without_row), enough))) == enough
    may_be_the_same = 2 * len(without_row) >= len(lost)
    is_biased = uneven and (may_be_the_same or len(uneven) >= _MIN_SHARE_OF_TRAITS * len(sheet))
    if is_mismatch or is_biased:
        problem = f"{where}: {len(lost):,} of {len(rows):,} rows match no organism: {some(lost)}. "
        if uneven:
            problem += f"The loss falls mainly on one class: {uneven[0]}. "
        if without_row:
            problem += f"{len(without_row):,} organisms have no row: {some(without_row)}. "
        else:
            problem += "A combined table of hits has no row for a genome without a hit. "
        raise PhylomotifError(problem + organism_names.hint(lost, without_row) + _WAYS_OUT)
    if uneven:
        log.warning("%s: the rows that match no organism are uneven: %s.", where, "; ".join(uneven))


def _has_value(sheet: Sheet, row: str) -> bool:
    return any(values[row] is not None for values in sheet.values())


def _uneven_loss(values: Mapping[str, Value | None], known: set[str], level: float) -> str | None:
    """The loss of the class that bears most of it, in words, by Fisher's exact test."""
    from scipy.stats import hypergeom

    classes = _classes({row: value for row, value in values.items() if value is not None})
    sizes = Counter(classes.values())
    lost = Counter(name for row, name in classes.items() if row not in known)
    if not lost or len(sizes) < 2:
        return None
    for name, class_lost in lost.most_common():
        others_lost, others = lost.total() - class_lost, sizes.total() - sizes[name]
        rate, others_rate = class_lost / sizes[name], others_lost / others
        is_large = rate >= min(_MIN_RATE_RATIO * others_rate, others_rate + _MIN_RATE_DIFFERENCE)
        p_value = hypergeom.sf(class_lost - 1, sizes.total(), sizes[name], lost.total())
        # A small study cannot reach the level, yet has nothing left to test if a class is gone.
        is_wiped_out = rate == 1 and not others_lost and len(sizes) == 2 and class_lost >= FEWEST
        if is_wiped_out or (is_large and rate >= _MIN_SHARE_LOST and p_value <= level):
            return (
                f"{class_lost:,} of its {sizes[name]:,} labels {name}, and {others_lost:,} of the "
                f"{others:,} others"
            )
    return None


def _classes(values: Mapping[str, Value]) -> dict[str, str]:
    """Each organism's class in words. Numbers are split in two, as for routes."""
    trait = Trait.of("", list(values.values()))
    if trait.kind == "binary":
        return {row: "'yes'" if value else "'no'" for row, value in values.items()}
    if trait.kind == "class" or len(np.unique(trait.scores)) < 2:
        return {row: repr(str(value)) for row, value in values.items()}
    sides = np.where(trait.positive, f"from {trait.split} up", f"below {trait.split}")
    return dict(zip(values, sides.tolist(), strict=True))


def _nearly_named(rows: Sequence[str], organisms: Collection[str]) -> Iterator[str]:
    """The rows whose name is nearly an organism's. Halving spares a search for each row."""
    if rows and organism_names.hint(rows, organisms):
        if len(rows) == 1:
            yield rows[0]
        else:
            yield from _nearly_named(rows[: len(rows) // 2], organisms)
            yield from _nearly_named(rows[len(rows) // 2 :], organisms)
