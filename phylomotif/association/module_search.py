"""Finding the modules of a cohort: the sets of families that are linked in the same organisms.

The search works on the set of organisms that links each pair of families. It never builds the
divided network of Schmidt et al. (2011), which has a node for each family in each organism.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from phylomotif.association.cliques import Goal, search_neighbourhoods
from phylomotif.association.options import DEFAULT_BUDGET, Support
from phylomotif.association.search_graph import Graph, build_search_graph
from phylomotif.compute.arrays import Bits, Bools, Ints, pack
from phylomotif.compute.blocks import ONE_THREAD, Block, Runner
from phylomotif.compute.reuse import cached_result
from phylomotif.data.networks import Networks
from phylomotif.errors import OptionError

#: More modules than this would take gigabytes, and far too long to test, so they are refused.
MAX_MODULES = 5_000_000
#: One block of parallel work has about this many neighbourhoods. The value does not affect which
#: modules are found.
_NEIGHBOURHOODS_PER_BLOCK = 32


class TooManyModules(OptionError):
    """The search found more than `MAX_MODULES` modules."""


@dataclass(frozen=True)
class FamilySets:
    """Many sets of families, each with the organisms that carry it.

    Set i has the families ``members[start[i]:start[i + 1]]``, given as rows of the matrix, which is
    also what ``sets[i]`` returns. ``carriers[i]`` has one bit for each organism.
    """

    start: Ints
    members: Ints
    carriers: Bits

    @classmethod
    def from_parts(cls, parts: Sequence[Block]) -> Self:
        """Join parts that each hold three arrays: the sets' sizes, members and carriers."""
        sizes, members, carriers = (np.concatenate(column) for column in zip(*parts, strict=True))
        return cls(_start_offsets(sizes), members, carriers)

    def __len__(self) -> int:
        return len(self.carriers)

    def __getitem__(self, i: int) -> Ints:
        return self.members[self.start[i] : self.start[i + 1]]

    @property
    def sizes(self) -> Ints:
        """The number of families in each set."""
        return np.diff(self.start)

    def take(self, rows: Ints) -> "FamilySets":
        """Return the sets at these positions, in the order given."""
        sizes = self.sizes[rows]
        start = _start_offsets(sizes)
        positions = np.repeat(self.start[rows] - start[:-1], sizes) + np.arange(start[-1])
        return FamilySets(start, self.members[positions], self.carriers[rows])

    def named(self, names: Sequence[str]) -> list[list[str]]:
        """Return the members of each set by name, given a name or an id for each row."""
        by_row = np.array(names, object)
        return [by_row[self[i]].tolist() for i in range(len(self))]


def search_modules(
    networks: Networks,
    is_positive: Bools,
    positives_needed: Ints,
    *,
    support: Support = "whole",
    budget: int = DEFAULT_BUDGET,
    runner: Runner = ONE_THREAD,
) -> tuple[FamilySets, tuple[str, ...]]:
    """Return the modules of two or more families, and the ids of the narrowed families.

    A module with b negative carriers is kept if it has ``positives_needed[b]`` positive ones. Under
    ``whole`` support, a carrier has every edge of the module. Under ``partial`` support it has one
    member that is linked to all the others, which gives the maximal cliques of the divided network.

    The result is complete, except where a family's neighbourhood takes more than `budget` steps.
    That search is narrowed: each linked pair is grown greedily, by the family that loses the fewest
    organisms, and the modules on the way are kept.
    """
    goal = Goal(pack(is_positive), positives_needed.astype(np.int64), support == "partial", budget)
    start, members, carriers, narrowed = cached_result(
        ("modules", networks.families, networks.pairs, networks.carriers, *goal),
        lambda: _search_all_neighbourhoods(networks, goal, runner),
    )
    narrowed_ids = sorted(networks.families[family] for family in narrowed)
    return FamilySets(start, members, carriers), tuple(narrowed_ids)


def _search_all_neighbourhoods(networks: Networks, goal: Goal, runner: Runner) -> Block:
    """Return the three arrays of a `FamilySets`, and the families whose search was narrowed."""
    graph = build_search_graph(
        networks, goal.positive, goal.min_positives[0], partial=goal.partial, runner=runner
    )
    by_rank = np.argsort(graph.rank)
    linked_families = by_rank[np.diff(graph.start)[by_rank] > 0]
    blocks = len(linked_families) // _NEIGHBOURHOODS_PER_BLOCK + 1
    parts, narrowed, module_count = [], [], 0
    inputs = graph, goal, linked_families, blocks
    for sizes, members, carriers, too_dense in runner("Searching", _search_block, inputs, blocks):
        parts.append((sizes, members, carriers))
        narrowed += too_dense.tolist()
        module_count += len(sizes)
        if module_count > MAX_MODULES:
            raise TooManyModules(
                "The networks hold more than {limit:,} modules. Raise {min_score}, {min_support} "
                "or {alpha}, or lower {budget}.",
                limit=MAX_MODULES,
            )
    modules = FamilySets.from_parts(parts)
    if narrowed:
        # Greedy growth can leave the neighbourhood that it began in, and find a module twice.
        distinct = {modules[i].tobytes(): i for i in range(len(modules))}
        modules = modules.take(np.fromiter(distinct.values(), np.int64))
    return modules.start, modules.members, modules.carriers, np.array(narrowed, int)


def _search_block(inputs: tuple[Graph, Goal, Ints, int], block: int) -> Block:
    """Search one block's share of the neighbourhoods, and sort the members of each module."""
    graph, goal, families, blocks = inputs
    # The families are in order of rising degree, so taking them in turn gives each block a similar
    # share of the dense neighbourhoods.
    roots = families[block::blocks].copy()
    sizes, members, carriers, narrowed = search_neighbourhoods(graph, goal, roots)
    members = members[np.lexsort((members, np.repeat(np.arange(len(sizes)), sizes)))]
    return sizes, members.astype(np.int32), carriers.reshape(-1, len(goal.positive)), narrowed


def _start_offsets(sizes: Ints) -> Ints:
    """Return where each set starts in a flat array of members, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(sizes)])
