"""The edges between organisms in the divided network of Schmidt et al. (2011).

A vertex of that network is one family in one organism. An *orthologous* edge joins the same family
in two organisms. If two organisms both link the families a and b, two *conserved* edges join a in
either organism to b in the other.

The search for modules never builds these edges. They serve `load inter-edges`. In both functions,
`is_selected` is a mask of the families whose edges are wanted.
"""

import numpy as np

from phylomotif.compute.arrays import Bools, Ints, count_bits, unpack
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles


def count_edges(profiles: Profiles, networks: Networks, is_selected: Bools) -> tuple[int, int]:
    """Return the numbers of orthologous and of conserved edges, without listing them.

    A conserved edge is selected only if both its families are.
    """
    with_family = profiles.carrier_counts[is_selected]
    with_link = count_bits(networks.carriers[is_selected[networks.pairs].all(axis=1)])
    n_orthologous = (with_family * (with_family - 1)).sum() // 2
    return int(n_orthologous), int((with_link * (with_link - 1)).sum())


def list_edges(profiles: Profiles, networks: Networks, is_selected: Bools) -> Ints:
    """Return a row of indices (organism, its family, later organism, its family) for each edge.

    The edge is orthologous if the two families are the same, and otherwise conserved.
    """
    families = np.flatnonzero(is_selected)
    is_conserved = is_selected[networks.pairs].all(axis=1) & (count_bits(networks.carriers) > 1)
    pairs = networks.pairs[is_conserved]
    has_link = unpack(networks.carriers[is_conserved], len(networks.organisms))
    # Row k of `ends` gives an edge between every two of the organisms that row k of `occurs` marks.
    ends = np.concatenate([np.column_stack([families, families]), pairs, pairs[:, ::-1]])
    occurs = np.concatenate([profiles.present[is_selected], has_link, has_link])
    edges = []
    for organism in range(occurs.shape[1]):
        rows = np.flatnonzero(occurs[:, organism])
        shared, offset = np.nonzero(occurs[rows, organism + 1 :])
        a, b = ends[rows[shared]].T
        edges.append(np.column_stack([np.full(len(a), organism), a, organism + 1 + offset, b]))
    return np.concatenate(edges)
