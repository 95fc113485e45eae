"""What a run records about the test of its trait."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from phylomotif.descent.model import TreeCheck


@dataclass(frozen=True, kw_only=True)
class AssociationFacts:
    """The facts that runs of `modules` and `explain` share. Their names are stored in the graph.

    A fact is None if it does not apply, as most do not under the paper's test, or if the version
    that made a stored run did not record it. A list may be empty instead.
    """

    #: `level` is the significance level, and `replicates` is the number of null traits.
    level: float | None = None
    replicates: int | None = None
    #: `min_support` is the fewest carriers with which a module of several families was tested, and
    #: `candidates` is the number of families and modules that were tested.
    min_support: int | None = None
    candidates: int | None = None
    #: These are the ids of the families whose neighbourhoods were too dense to search in full.
    narrowed: Sequence[str] = ()
    #: `completeness_adjusted` tells whether any measure of genome quality was used. `adjusted_for`
    #: names those measures, and then the covariates.
    completeness_adjusted: bool | None = None
    adjusted_for: Sequence[str] | None = None
    #: These are the names of the covariates alone.
    covariates: Sequence[str] = ()
    #: For a numeric trait, this is the lowest value that counts as positive in the tables.
    positive_from: str | None = None
    #: This is the outcome of checking the user's tree against gene content.
    tree: TreeCheck | None = None
    #: `trait_changes` counts the trait's gains and losses on the tree. With k of them, p cannot
    #: fall below 2^-k, and `too_few_changes` tells whether that floor is above the level.
    trait_changes: int | None = None
    too_few_changes: bool | None = None
    #: This has a record for each row of `lineage_markers`.
    lineage_associated: Sequence[dict[Any, Any]] = ()
    #: This tells whether there are such markers, and the tree was inferred from so few families
    #: that a marker may have shaped it.
    too_few_families: bool | None = None
    #: This is the number of traits that the command tested, if there were several.
    traits_tested: int | None = None
    #: If the run has no result, this text says why.
    empty: str | None = None
