"""The evidence for each route, and the grade that follows from it.

A significant route can still be a marker: a gene that travels with a cause that the data lacks, or
with the cause of a correlated trait. A marker gives the trait unreliably among close relatives, or
only in one clade. The limits here are judgements. validation/grades.py measures how often causes
and markers come out strong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import bdtrc

from phylomotif.analysis.explain.description_length import Route, RuleScorer, other_routes
from phylomotif.association.gene_count import survives_gene_count
from phylomotif.association.options import DEFAULT_LEVEL
from phylomotif.association.statistic import TIP_NOISE, estimate_effects
from phylomotif.association.trait_tests import TraitAssociation
from phylomotif.compute.arrays import Bools, Ints, pack
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts, orthonormal_basis
from phylomotif.descent.parsimony import ancestral_states

STRONG, WEAK = "strong", "weak"
#: A strong route was gained or lost together with the trait at least this many times.
MIN_EVENTS = 4
#: The lower end of a strong route's interval of reliability must reach `MIN_RELIABILITY`.
MIN_RELIABILITY = 0.7
#: It need only give the trait more often than not if its penetrance is at least `HIGH_PENETRANCE`,
#: since only other causes among its relatives then lower its reliability. The same holds if it has
#: `MANY_EVENTS` and no cause is missing of which it could be a marker.
MIN_RELIABILITY_IF_SUPPORTED, HIGH_PENETRANCE, MANY_EVENTS = 0.5, 0.95, 30
#: So it does if the route alone is nearly the trait: it covers `NEARLY_ALL` of the positives, and
#: that share of its carriers are positive. Any other cause would then have the same carriers.
NEARLY_ALL = 0.95
#: A route vanishes given another trait if even the upper end of its interval of reliability falls
#: below this share of what it was. A wide interval is thus never taken for the lack of an effect.
MAX_SHARE_IF_VANISHED = 0.5


@dataclass(frozen=True)
class RouteEvidence:
    """What speaks for a route being a cause. The fields are columns of the table of routes.

    All of it is measured among the organisms that have no other route.

    Attributes
    ----------
    origins, losses
        How many of the route's gains on the tree lead to a positive, and how many of its losses
        lead to a negative.
    largest_clade_share
        The share of the route's positives that descend from one origin, at most.
    reliability, reliability_low
        By how much the route raises the chance of the trait among close relatives, and the lower
        end of the 95% interval. This is the slope by generalised least squares.
    reliability_without_clade
        The same without the descendants of the largest origin. If the route has more losses than
        origins, those of the largest loss are left out instead. It is NaN if nothing then varies.
    penetrance
        The share of the route's carriers that have the trait, again without that clade.
    explained_by
        The correlated traits given which the route vanishes, joined by commas.
    survives_gene_count
        Whether the route keeps its reliability once gene count is held constant.
    """

    origins: int
    losses: int
    largest_clade_share: float
    reliability: float
    reliability_low: float
    reliability_without_clade: float
    penetrance: float
    explained_by: str
    survives_gene_count: bool

    def weaknesses(self, is_cause_missing: bool, is_nearly_the_trait: bool) -> list[str]:
        """Return each reason why the route is weak, as a clause. A strong route has none."""
        events, needed, reasons = self.origins + self.losses, MIN_RELIABILITY, []
        has_many_events = events >= MANY_EVENTS and not is_cause_missing
        if self.penetrance >= HIGH_PENETRANCE or has_many_events or is_nearly_the_trait:
            needed = MIN_RELIABILITY_IF_SUPPORTED
        if events < MIN_EVENTS:
            times = "once" if events == 1 else f"{events} times"
            reasons.append(f"it came or went with the trait only {times}")
        if not self.reliability_low >= needed:
            reasons.append(
                "among close relatives it raises the chance of the trait by "
                f"{self.reliability:.2f}, and the lower end of the 95% interval, "
                f"{self.reliability_low:.2f}, is below the {needed} that this route needs"
            )
        elif not self.reliability_without_clade >= needed:
            reasons.append("it does not hold without its largest clade")
        if self.explained_by:
            reasons.append(
                f"it goes better with {self.explained_by} and vanishes given that, although one "
                "gene can cause both"
            )
        if not self.survives_gene_count:
            reasons.append("it does not survive gene count")
        return reasons


def gather_evidence(
    association: TraitAssociation, scorer: RuleScorer, route: Route, rule: Sequence[Route]
) -> RouteEvidence:
    """Measure the evidence for one route of a rule."""
    candidates, is_positive = scorer.candidates, scorer.is_positive
    carriers, tree = scorer.unpacked(scorer.carriers(route)), candidates.descent.tree
    has_no_other = ~scorer.unpacked(scorer.covered(other_routes(rule, route)))
    clade = _clades_of_one_state(tree, carriers)
    origin_sizes = np.bincount(clade[has_no_other & carriers & is_positive], minlength=1)
    loss_sizes = np.bincount(clade[has_no_other & ~carriers & ~is_positive], minlength=len(clade))
    # Absence that goes back to the root is no loss.
    loss_sizes = loss_sizes[: len(tree.parent) - 1]
    origins, losses = np.count_nonzero(origin_sizes), np.count_nonzero(loss_sizes)
    largest = (origin_sizes if origins >= losses else loss_sizes).argmax()
    reliability = _reliability(scorer, carriers, has_no_other)
    is_outside = has_no_other & (clade != largest)
    without_clade = _reliability(scorer, carriers, is_outside)
    labels_outside = is_positive[is_outside & carriers]
    held_constant = np.vstack([candidates.covariates, ~has_no_other])
    own = pack((carriers & has_no_other)[None])
    basis = orthonormal_basis(candidates.contrasts(held_constant))
    effect = estimate_effects(own, candidates.contrasts, is_positive, basis)["effect"]
    (survives,) = survives_gene_count(candidates, own, is_positive, held_constant, effect)
    return RouteEvidence(
        origins=int(origins),
        losses=int(losses),
        largest_clade_share=round(float(origin_sizes.max() / max(origin_sizes.sum(), 1)), 4),
        reliability=reliability["effect"],
        reliability_low=reliability["effect_low"],
        reliability_without_clade=without_clade["effect"],
        penetrance=round(float(labels_outside.mean()), 4) if len(labels_outside) else np.nan,
        explained_by=",".join(_explaining_traits(association, scorer, carriers, has_no_other)),
        survives_gene_count=bool(survives),
    )


def _clades_of_one_state(tree: Tree, row: Bools) -> Ints:
    """Return for each tip the node at which its state arose, by parsimony, or else the root."""
    (states,), parent = ancestral_states(tree, row[None]).tolist(), tree.parent.tolist()
    arose_at = list(range(len(parent)))
    for node in range(len(parent) - 2, -1, -1):
        if states[node] == states[parent[node]]:
            arose_at[node] = arose_at[parent[node]]
    return np.array(arose_at[: len(row)])


def _reliability(
    scorer: RuleScorer, carriers: Bools, is_used: Bools, also_constant: Sequence[Bools] = ()
) -> dict[str, Any]:
    """Return the `EFFECT_COLUMNS` of the carriers on the trait, among the organisms used."""
    candidates, columns = scorer.candidates, np.flatnonzero(is_used)
    if len(np.unique(carriers[columns])) < 2:
        return dict.fromkeys(("effect", "effect_low", "effect_high"), np.nan)
    tree = candidates.descent.tree
    pruned = tree.of_organisms([tree.tips[tip] for tip in columns])
    contrasts = Contrasts.from_scaled_tree(pruned, TIP_NOISE)
    held_constant = np.vstack([candidates.covariates, *also_constant])[:, columns]
    basis, trait = orthonormal_basis(contrasts(held_constant)), scorer.is_positive[columns]
    effects = estimate_effects(pack(carriers[None, columns]), contrasts, trait, basis)
    return {name: float(value) for name, (value,) in effects.items()}


def _explaining_traits(
    association: TraitAssociation, scorer: RuleScorer, carriers: Bools, has_no_other: Bools
) -> list[str]:
    """Name the other traits that the route goes with better, and given which it vanishes.

    Vanishing alone proves nothing, since one gene can cause two traits, which then stand in for
    each other. So the route's carriers must also have the other trait significantly more often than
    this one, by McNemar's exact test.
    """
    names, is_positive = [], scorer.is_positive
    for other in association.dataset.other_traits:
        is_used, has_other = has_no_other & other.is_known, other.values
        only_other = (is_used & carriers & has_other & ~is_positive).sum()
        only_this = (is_used & carriers & ~has_other & is_positive).sum()
        if not only_other or bdtrc(only_other - 1, only_other + only_this, 0.5) > DEFAULT_LEVEL:
            continue
        alone = _reliability(scorer, carriers, is_used)["effect"]
        given_other = _reliability(scorer, carriers, is_used, [has_other])["effect_high"]
        if given_other < MAX_SHARE_IF_VANISHED * alone:
            names.append(other.title)
    return names
