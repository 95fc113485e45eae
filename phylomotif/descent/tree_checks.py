"""Two checks of the user's tree against gene content: of single tips, and of the whole tree.

Any shared descent that a tree misses is counted as independent events, which gives false results.
`model.Descent.fit` acts on these checks. The limits here are judgements and were not fitted.
docs/validation/accuracy.md has the error rates that they give with wrong trees.

`patterns` are the packed profiles of `inference.informative_patterns`, with a bit for each of the
`organisms`.
"""

import numpy as np

from phylomotif.compute.arrays import Bits, Floats, Ints, count_bits, row_batches, transpose, unpack
from phylomotif.compute.reuse import cached_result
from phylomotif.data.tree import Tree
from phylomotif.descent.inference import distances, infer_tree, rarity_weights
from phylomotif.descent.parsimony import count_changes

#: A tip's neighbours are the smallest clade around it with at least this many tips, so that a
#: slightly different order among close relatives does not count as an error.
MIN_NEIGHBOURHOOD = 4
#: A tip is tested further if its best neighbour is farther from it than its best match anywhere, by
#: this share of a scale. The scale is the smaller of the distance to that match, and the amount by
#: which an average genome is farther than that match.
MIN_RELATIVE_GAP = 0.5
#: The standard errors by which a tip, or the whole tree, must fit worse. `MIN_Z_FOR_TIP` is the
#: higher because every tip is tested, whereas the tree is tested once.
MIN_Z_FOR_TIP, MIN_Z_FOR_TREE = 5.0, 3.0


def misplaced_tips(backbone: Tree, patterns: Bits, organisms: tuple[str, ...]) -> list[str]:
    """Return the tips that are much more like a genome elsewhere than like any neighbour."""
    key = ("misplaced", backbone.tips, backbone.parent, patterns, organisms)
    (tips,) = cached_result(key, lambda: (_find_misplaced(backbone, patterns, organisms),))
    return [backbone.tips[tip] for tip in tips]


def _find_misplaced(backbone: Tree, patterns: Bits, organisms: tuple[str, ...]) -> Ints:
    """Return the positions in `backbone.tips` of the misplaced tips."""
    distance = distances(patterns, rarity_weights(patterns), len(organisms))
    mean_distance = distance.mean(axis=0, dtype=float)
    content = transpose(patterns, len(organisms))
    column_of = {name: j for j, name in enumerate(organisms)}
    # In postorder a node follows all its tips, which are `sizes[node]` tips from `start[node]` on.
    nodes, sizes = np.array(backbone.postorder()), backbone.clade_sizes()
    is_tip = nodes < len(backbone.tips)
    start = np.cumsum(is_tip)[np.argsort(nodes)] - sizes
    # The organisms' columns, in the tips' postorder. `adjusted` below is in this order too.
    columns = np.array([column_of[backbone.tips[tip]] for tip in nodes[is_tip]])
    misplaced = []
    for tip, name in enumerate(backbone.tips):
        column, clade = column_of[name], backbone.parent[tip]
        while sizes[clade] < min(MIN_NEIGHBOURHOOD, len(backbone.tips)):
            clade = backbone.parent[clade]
        # As in neighbour joining, a genome that is far from all others counts as nearer.
        adjusted = (distance[column] - mean_distance)[columns]
        average = (adjusted.sum() - adjusted[start[tip]]) / (len(adjusted) - 1)
        adjusted[start[tip]] = np.inf
        match = adjusted.argmin()
        neighbour = start[clade] + adjusted[start[clade] : start[clade] + sizes[clade]].argmin()
        scale = min(average - adjusted[match], distance[column, columns[match]])
        if adjusted[neighbour] - adjusted[match] > MIN_RELATIVE_GAP * scale:
            # This is a sign test on the profiles in which the neighbour and the match differ.
            unlike_neighbour, unlike_match = content[columns[[neighbour, match]]] ^ content[column]
            error = np.sqrt(count_bits(unlike_neighbour ^ unlike_match))
            if count_bits(unlike_neighbour) - count_bits(unlike_match) > MIN_Z_FOR_TIP * error:
                misplaced.append(tip)
    return np.array(misplaced, int)


def backbone_fit(backbone: Tree, patterns: Bits, organisms: tuple[str, ...]) -> tuple[float, bool]:
    """Measure by cross-validation how much of the phylogenetic signal a backbone explains.

    Half the profiles give two trees: one that keeps the backbone, and one that is free of it. The
    gains and losses of the other half are counted on both, and on the free tree with shuffled tips.

    Returns
    -------
    share
        0 if the backbone does no better than shuffled tips, and 1 if it does as well as the free
        tree. It may lie outside that range, and is exactly 1 if gene content has too little signal
        to judge by.
    is_worse
        Whether the backbone needs significantly more changes than the free tree.
    """
    training, held_out = patterns[::2], patterns[1::2]
    weights = rarity_weights(training)
    free_tree = infer_tree(training, weights, organisms)
    constrained_tree = infer_tree(training, weights, organisms, backbone)
    # The seed is fixed, so that all runs on the same data reach the same verdict.
    shuffle = np.random.default_rng(0).permutation(len(organisms))
    by_size = np.argsort(count_bits(transpose(training, len(organisms))), kind="stable")
    # For each genome, this is the one with the next fewest patterns. The smallest gets the largest.
    next_smaller = np.roll(by_size, 1)[np.argsort(by_size)]
    counts = []
    for batch in row_batches(held_out):
        rows = unpack(batch, len(organisms))
        arrangements = rows, rows[:, shuffle], rows[:, next_smaller]
        on_free = [count_changes(free_tree, arranged) for arranged in arrangements]
        counts.append([count_changes(constrained_tree, rows), *on_free])
    constrained, free, shuffled, size_matched = np.hstack(counts).astype(float)
    # Incomplete genomes resemble each other without being related. So the signal counts only if
    # swapping each genome for one of nearly its size destroys more than half of the signal:
    # size_matched - free > (shuffled - free) / 2.
    signal = (shuffled - free).sum()
    if not _sum_is_significant(2 * size_matched - shuffled - free) or signal <= 0:
        return 1.0, False
    return float((shuffled - constrained).sum() / signal), _sum_is_significant(constrained - free)


def _sum_is_significant(differences: Floats) -> bool:
    """Tell whether paired differences add up to more than `MIN_Z_FOR_TREE` standard errors."""
    return bool(differences.sum() > MIN_Z_FOR_TREE * np.sqrt((differences**2).sum()))
