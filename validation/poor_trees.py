"""Coarse and wrong versions of a true tree, to measure error rates when the user's tree is poor."""

from dataclasses import replace

import numpy as np

from phylomotif.compute.arrays import pack
from phylomotif.data.tree import Tree
from phylomotif.descent.backbone import backbone_of
from phylomotif.descent.inference import infer_tree

_COARSE = ("star", "phyla", "genera")
#: The kinds of tree that `degrade_tree` makes, apart from "resolved at random".
KINDS = ("true", "inferred", *_COARSE, "shuffled", "tenth swapped", "third lacking")
#: Any number of random profiles will do that leaves few ties between distances.
_RANDOM_PROFILES = 200


def degrade_tree(tree: Tree, kind: str, rng: np.random.Generator) -> Tree | None:
    """Return what a user might give in place of the true `tree`. The kinds are:

    - "true": the tree itself;
    - "inferred": None, so that the analysis infers a tree;
    - "star": no clades at all;
    - "phyla": only the largest clades of up to a quarter of the tips;
    - "genera": those, and the largest of up to a sixteenth of the tips and of up to four tips;
    - "resolved at random": the clades of "phyla", made binary by arbitrary splits;
    - "shuffled": the tree with all its tips' names permuted;
    - "tenth swapped": the tree with a tenth of the names permuted;
    - "third lacking": the tree without a third of its tips.
    """
    n_tips, sizes = len(tree.tips), tree.clade_sizes()

    def coarsen(*max_sizes: float) -> Tree | None:
        """Keep only the clades that are as large as possible within one of these sizes."""
        is_kept = np.arange(len(sizes)) < n_tips
        for max_size in max_sizes:
            is_kept |= (sizes <= max_size) & (sizes[tree.parent] > max_size)
        # The other branches get length zero, and so are collapsed.
        return backbone_of(replace(tree, length=is_kept.astype(float)), tree.tips)

    match kind:
        case "true":
            return tree
        case "inferred":
            return None
        case "star":
            return coarsen()
        case "phyla":
            return coarsen(n_tips / 4)
        case "genera":
            return coarsen(n_tips / 4, n_tips / 16, 4)
        case "resolved at random":
            phyla = coarsen(n_tips / 4)
            noise = pack(rng.random((_RANDOM_PROFILES, n_tips)) < 0.5)
            return infer_tree(noise, np.ones(len(noise)), phyla.tips, phyla)
        case "shuffled":
            return replace(tree, tips=tuple(rng.permutation(tree.tips).tolist()))
        case "tenth swapped":
            names = np.array(tree.tips)
            swapped = rng.choice(n_tips, n_tips // 10, replace=False)
            names[swapped] = names[np.roll(swapped, 1)]
            return replace(tree, tips=tuple(names.tolist()))
        case "third lacking":
            return tree.of_organisms(rng.permutation(tree.tips)[n_tips // 3 :].tolist())
    raise ValueError(kind)
