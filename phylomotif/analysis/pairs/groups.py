"""Large blocks of families that travel together, as a prophage's do.

Damping lowers the score of every pair within such a block, so the block is reported as a whole.
"""

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs.coevolution import DAMPING, TIP_NOISE
from phylomotif.compute.arrays import Array, Floats, batches, count, pack, unpack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.profiles import Profiles
from phylomotif.descent.contrasts import normalise
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import changes

#: The least correlation of a member's contrasts with those of its block's central family.
TOGETHER = 0.7
#: With fewer gains and losses, the families may only mark a lineage.
FEWEST_CHANGES = 5
_CELLS = 1 << 22


def travelling_groups(
    profiles: Profiles, descent: Descent, first: int, runner: Runner
) -> pd.DataFrame:
    """Each `group` of `DAMPING` or more `families` around one of the `first`, largest first.

    `carriers` have over half of them, and `changes` counts the gains and losses of that.
    """
    present, rows, size = profiles.present, [], len(profiles.families)
    units = normalise(descent.contrasts(TIP_NOISE)(present))
    parts = batches(units[:first], max(_CELLS // size, 1))
    blocks = runner("Finding groups", _near_block, (parts, units), len(parts))
    near, is_free = np.concatenate([bits for (bits,) in blocks]), np.ones(size, bool)
    sizes = count(near)
    for centre in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= DAMPING)]:
        members = np.flatnonzero(unpack(near[centre], size) & is_free)
        if is_free[centre] and len(members) >= DAMPING:
            carriers = present[members].mean(axis=0) > 0.5
            if (events := int(changes(descent.tree, carriers[None])[0])) >= FEWEST_CHANGES:
                is_free[members] = False
                families = sorted(profiles.families[i] for i in members)
                rows.append((families, len(members), int(carriers.sum()), events))
    table = pd.DataFrame(rows, columns=["families", "size", "carriers", "changes"])
    table = table.sort_values("size", ascending=False, kind="stable", ignore_index=True)
    return table.assign(group=table.index + 1)[["group", "size", "carriers", "changes", "families"]]


def _near_block(shared: tuple[list[Array], Floats], block: int) -> Block:
    parts, units = shared
    return (pack(parts[block] @ units.T >= TOGETHER),)
