"""Refusing a trait sheet if leaving out its unmatched rows would bias an analysis.

A row that names no organism of the study is left out, and its labels (its trait values) are lost.
That is harmless if the sheet simply covers more organisms. It is not if the names are spelled
differently, or if mostly one class is lost, as when genomes without a resistance gene are missing
from a table of hits. The thresholds below are judgements, and were not fitted.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from phylomotif.data.traits import MIN_GROUP_SIZE, Trait
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders import organism_names
from phylomotif.notices import log
from phylomotif.values import TraitValue

#: The value of each trait in each organism, as ``values[trait][organism]``. None means unknown.
ValuesByTrait = dict[str, dict[str, TraitValue | None]]

JOIN_NAMES_ADVICE = (
    "Say which files belong to which organism with --samples SHEET, or join the names with "
    "--rename, --strip-prefix or --strip-suffix."
)
#: A loss is uneven only if one class loses at least this share of its labels.
_MIN_SHARE_LOST = 0.1
#: The class's lost share must also be `_MIN_LOSS_RATIO` times the share that the other classes
#: lose, or exceed it by `_MIN_LOSS_DIFFERENCE`. The ratio alone could never be reached where the
#: others lose over a quarter of their labels.
_MIN_LOSS_RATIO = 4
_MIN_LOSS_DIFFERENCE = 0.5
#: The significance level of the test for an uneven loss, before it is divided among the traits.
_ALPHA = 0.01
#: Any subset of the organisms is uneven in a few of many traits, whereas a fault in the inputs
#: shows in many. So an uneven loss in this share of the traits is always refused.
_MIN_SHARE_OF_TRAITS = 0.25


def check_unmatched_labels(
    sheet: ValuesByTrait, organisms: Collection[str], origin: object
) -> None:
    """Refuse a sheet whose unmatched rows are misspelt organisms, or are mainly of one class.

    `organisms` are those of the study, and `origin` names the sheet in messages. An uneven loss in
    under `_MIN_SHARE_OF_TRAITS` of the traits gives a warning instead, provided that the organisms
    without a row are under half as many as the lost rows.
    """
    organisms = set(organisms)
    # Every trait has an entry for every row, so the first trait's keys are the rows' names.
    rows = list(next(iter(sheet.values()), ()))
    unmatched = (row for row in rows if row not in organisms)
    lost = [row for row in unmatched if any(values[row] is not None for values in sheet.values())]
    if not lost:
        return
    without_row = sorted(organisms.difference(rows))
    alpha = _ALPHA / len(sheet)
    losses = {trait: _describe_uneven_loss(sheet[trait], organisms, alpha) for trait in sheet}
    uneven = [f"{trait!r} would lose {loss}" for trait, loss in losses.items() if loss]
    # One or two misspelt names are tolerated in a large study, and the caller warns of them. In a
    # small study, a tenth of the organisms is enough to refuse.
    min_misspelt = max(min(MIN_GROUP_SIZE, len(organisms) // 10), 1)
    misspelt = list(islice(_nearly_matching(lost, without_row), min_misspelt))
    # If many organisms lack a row, the lost rows may be theirs, under quite different names.
    may_be_renamed = len(without_row) >= len(lost) / 2
    is_biased = uneven and (may_be_renamed or len(uneven) >= _MIN_SHARE_OF_TRAITS * len(sheet))
    if len(misspelt) == min_misspelt or is_biased:
        problem = f"{len(lost):,} of {len(rows):,} rows match no organism: {quoted(lost)}. "
        if uneven:
            problem += f"The loss falls mainly on one class: {uneven[0]}. "
        if without_row:
            problem += f"{len(without_row):,} organisms have no row: {quoted(without_row)}. "
        else:
            problem += "The data may be a subset, or a combined table of hits, which "
            problem += "has no row for a genome without a hit. "
        hint = organism_names.near_match_hint(lost, without_row)
        raise PhylomotifError(
            f"{origin}: {problem}{hint}{JOIN_NAMES_ADVICE} If those rows are left out on purpose, "
            "list the organisms to use with --organisms."
        )
    if uneven:
        log.warning(f"{origin}: the rows that match no organism are uneven: {'; '.join(uneven)}.")


def _describe_uneven_loss(
    values: Mapping[str, TraitValue | None], organisms: set[str], alpha: float
) -> str | None:
    """Describe the loss of a class that loses too many of one trait's labels, or return None.

    Each class is compared with all the others by a one-sided Fisher's exact test at level `alpha`.
    A significant loss must also be large, by the limits at the top of this module. Whatever the
    test says, a loss counts if it takes all of one of two classes, at least `MIN_GROUP_SIZE`
    labels, and nothing of the other class.
    """
    from scipy.stats import hypergeom

    classes = _class_by_row({row: value for row, value in values.items() if value is not None})
    sizes = Counter(classes.values())
    losses = Counter(name for row, name in classes.items() if row not in organisms)
    if len(sizes) < 2:
        return None
    for name, lost in losses.most_common():
        others_lost, others_size = losses.total() - lost, sizes.total() - sizes[name]
        share, others_share = lost / sizes[name], others_lost / others_size
        is_large = share >= min(_MIN_LOSS_RATIO * others_share, others_share + _MIN_LOSS_DIFFERENCE)
        p_value = hypergeom.sf(lost - 1, sizes.total(), sizes[name], losses.total())
        # A small study cannot reach significance, but one class alone leaves nothing to analyse.
        is_wiped_out = share == 1 and not others_lost and len(sizes) == 2 and lost >= MIN_GROUP_SIZE
        if is_wiped_out or (is_large and share >= _MIN_SHARE_LOST and p_value <= alpha):
            others = f"{others_lost:,} of the {others_size:,} others"
            return f"{lost:,} of its {sizes[name]:,} labels {name}, and {others}"
    return None


def _class_by_row(values: Mapping[str, TraitValue]) -> dict[str, str]:
    """Return each row's class, as a message words it.

    Numbers make two classes, high and low, which are split at `Trait.split_value`.
    """
    trait = Trait.from_values("", list(values.values()))
    if trait.kind == "binary":
        return {row: "'yes'" if value else "'no'" for row, value in values.items()}
    if trait.kind == "class" or len(np.unique(trait.scores)) < 2:
        return {row: repr(str(value)) for row, value in values.items()}
    sides = np.where(trait.positive, f"from {trait.split_value} up", f"below {trait.split_value}")
    return dict(zip(values, sides.tolist(), strict=True))


def _nearly_matching(rows: Sequence[str], organisms: Collection[str]) -> Iterator[str]:
    """Yield the rows whose name nearly matches an organism's.

    One search tells whether any of many rows does, so bisection is faster than a search for each.
    """
    if rows and organism_names.near_match_hint(rows, organisms):
        if len(rows) == 1:
            yield rows[0]
        else:
            yield from _nearly_matching(rows[: len(rows) // 2], organisms)
            yield from _nearly_matching(rows[len(rows) // 2 :], organisms)
