"""What a run records about the test of its trait."""

from collections.abc import Sequence
from dataclasses import dataclass

from phylomotif.descent.model import TreeCheck


@dataclass(frozen=True, kw_only=True)
class AssociationFacts:
    """The facts that runs of `modules` and `explain` share. Their names are stored in the graph.

    A fact is None if it does not apply, as most do not under the paper's test, or if the version
    that made a stored run did not record it.
    """

    #: The significance level, and the number of null traits.
    level: float | None = None
    replicates: int | None = None
    #: The fewest carriers with which a module was tested, and the number of candidates.
    min_support: int | None = None
    candidates: int | None = None
    #: The families whose neighbourhoods were too dense to search in full.
    narrowed: Sequence[str] = ()
    #: Whether any measure of completeness was used, and the names of those and of the covariates.
    completeness_adjusted: bool | None = None
    adjusted_for: Sequence[str] | None = None
    #: For a numeric trait, the lowest value that counts as positive in the tables.
    positive_from: str | None = None
    tree: TreeCheck | None = None
    #: The trait's gains and losses on the tree, and whether they are too few to reach the level.
    trait_changes: int | None = None
    too_few_changes: bool | None = None
    #: How the trait goes with the number of families in a genome, beyond descent.
    gene_count_correlation: float | None = None
    gene_count_p: float | None = None
    #: The number of traits that the command tested, if there were several.
    traits_tested: int | None = None
    #: Why the run has no result, if it has none.
    empty: str | None = None
