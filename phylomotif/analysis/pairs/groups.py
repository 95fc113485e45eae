"""Finding large groups of families that are gained and lost together, such as a prophage's.

The method `tree` damps the score of every pair within such a group (see `coevolution.damp`), so
the group is reported as a whole.
"""

import numpy as np
import pandas as pd

from phylomotif.analysis.pairs.coevolution import DAMPING, TIP_NOISE
from phylomotif.compute.arrays import Array, Floats, count_bits, pack, row_batches, unpack
from phylomotif.compute.blocks import Block, Runner
from phylomotif.data.profiles import Profiles
from phylomotif.descent.contrasts import normalise
from phylomotif.descent.model import Descent
from phylomotif.descent.parsimony import count_changes

#: A member's contrasts correlate at least this well with those of the group's central family, so
#: the two share about half of their variance. The value is a judgement.
MIN_MEMBER_CORRELATION = 0.7
#: From this size on, damping takes half or more of the variance that the members share.
MIN_GROUP_SIZE = DAMPING
#: With fewer gains and losses, the families may only mark a lineage. The value is a judgement.
MIN_CHANGES = 5
#: This bounds the memory of one block of work, and does not affect the result.
_CORRELATIONS_PER_BLOCK = 1 << 22


def find_groups(profiles: Profiles, descent: Descent, n_rows: int, runner: Runner) -> pd.DataFrame:
    """Return the groups around any of the first `n_rows` families, largest first.

    The search is greedy: the family with the most neighbours takes all that are not yet in a
    group. In the table, `carriers` counts the organisms that have over half of a group's
    `families`, and `changes` is the parsimony count of gains and losses of that state.
    """
    n_families = len(profiles.families)
    contrasts = normalise(descent.contrasts(TIP_NOISE)(profiles.present))
    centres = row_batches(contrasts[:n_rows], max(_CORRELATIONS_PER_BLOCK // n_families, 1))
    blocks = runner("Finding groups", _neighbours_block, (centres, contrasts), len(centres))
    neighbours = np.concatenate([bits for (bits,) in blocks])
    n_neighbours = count_bits(neighbours)
    n_candidates = np.count_nonzero(n_neighbours >= MIN_GROUP_SIZE)
    is_ungrouped = np.ones(n_families, bool)
    rows = []
    for centre in np.argsort(-n_neighbours, kind="stable")[:n_candidates]:
        members = np.flatnonzero(unpack(neighbours[centre], n_families) & is_ungrouped)
        if is_ungrouped[centre] and len(members) >= MIN_GROUP_SIZE:
            is_carrier = profiles.present[members].mean(axis=0) > 0.5
            n_changes = int(count_changes(descent.tree, is_carrier[None])[0])
            if n_changes >= MIN_CHANGES:
                is_ungrouped[members] = False
                families = sorted(profiles.families[i] for i in members)
                rows.append((len(members), int(is_carrier.sum()), n_changes, families))
    table = pd.DataFrame(rows, columns=["size", "carriers", "changes", "families"])
    table = table.sort_values("size", ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "group", table.index + 1)
    return table


def _neighbours_block(job: tuple[list[Array], Floats], block: int) -> Block:
    """For each centre of one batch, mark in packed bits the families that correlate with it."""
    centres, contrasts = job
    return (pack(centres[block] @ contrasts.T >= MIN_MEMBER_CORRELATION),)
