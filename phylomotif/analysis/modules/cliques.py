"""The compiled search of one family's neighbourhood: Bron and Kerbosch's, on sets of organisms.

A set of families is closed when no other family is *free*, which means that it could join
without any member losing an organism. The closed sets are the modules.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.analysis.modules.graph import Graph
from phylomotif.compute.arrays import Bits, Ints, compiled, inner, light, popcount

#: A step is one comparison of two sets of organisms. Keeping a module costs this many.
STEPS_PER_MODULE = 500

# What a family that could join the current set is to it.
TRIED, WAITING, TO_TRY = 0, 1, 2

Found = tuple[list[int], list[int], list[np.uint64]]


class Goal(NamedTuple):
    """A module with b carriers outside `positive` needs `needed[b]` inside it."""

    positive: Bits
    needed: Ints
    partial: bool
    budget: int


class Stack(NamedTuple):
    """The growing set and, for each level, the families that could join it.

    Families are numbered within the neighbourhood, whose own family comes last. At a level, the
    first `listed` of `others` could join. `held` holds the organisms that may carry the set or any
    extension of it, `bound[d]` those that may once d joins, and `star[x]` those in which x is
    linked to all other members. Whole support needs no stars, and its bounds are exact.
    """

    family: Ints
    edge: Ints
    members: Ints
    others: Ints
    listed: Ints
    role: Ints
    held: Bits
    bound: Bits
    star: Bits
    scratch: Bits


def search_neighbourhoods(graph: Graph, goal: Goal, roots: Ints) -> tuple[Ints, Ints, Bits, Ints]:
    """Each module's size, all their members, their carriers' words, and the narrowed roots."""
    *whole, narrowed = _search_in_full(graph, goal, roots)
    # The greedy search is compiled only if it is ever needed.
    parts = [whole, _search_greedily(graph, goal, narrowed)] if len(narrowed) else [whole]
    sizes, members, carriers = map(np.concatenate, zip(*parts, strict=True))
    return sizes, members, carriers, narrowed


@compiled
def _search_in_full(graph: Graph, goal: Goal, roots: Ints) -> tuple[Ints, Ints, Bits, Ints]:
    sizes, members, carriers, narrowed = [0][:0], [0][:0], [np.uint64(0)][:0], [0][:0]
    local = np.full(len(graph.rank), -1, np.int32)
    for root in roots:
        before = len(sizes)
        if not _enumerate(graph, goal, _open(graph, root, local), (sizes, members, carriers)):
            while len(sizes) > before:
                for _ in range(sizes.pop()):
                    members.pop()
                for _ in goal.positive:
                    carriers.pop()
            narrowed.append(root)
    return np.array(sizes), np.array(members), np.array(carriers), np.array(narrowed)


@compiled
def _search_greedily(graph: Graph, goal: Goal, roots: Ints) -> tuple[Ints, Ints, Bits]:
    sizes, members, carriers = [0][:0], [0][:0], [np.uint64(0)][:0]
    local = np.full(len(graph.rank), -1, np.int32)
    for root in roots:
        _grow_greedily(graph, goal, _open(graph, root, local), (sizes, members, carriers))
    return np.array(sizes), np.array(members), np.array(carriers)


@inner
def _open(graph: Graph, root: int, local: Ints) -> Stack:
    """The stack whose level 0 is the set of `root` alone. `local` is all -1, before and after."""
    near = graph.neighbour[graph.start[root] : graph.start[root + 1]]
    size, words = len(near), graph.linked.shape[1]
    family = np.full(size + 1, root)
    local[root], levels = size, 3
    for d in range(size):
        family[d], local[near[d]] = near[d], d
        levels += graph.rank[near[d]] > graph.rank[root]
    edge = np.full((size + 1, size + 1), -1, np.int32)
    for a in range(size + 1):
        for i in range(graph.start[family[a]], graph.start[family[a] + 1]):
            if local[graph.neighbour[i]] >= 0:
                edge[a, local[graph.neighbour[i]]] = graph.edge[i]
    for member in family:
        local[member] = -1
    stack = Stack(
        family,
        edge,
        np.full(size + 1, size),
        np.empty((levels, size), np.int64),
        np.full(levels, size),
        np.empty((levels, size), np.int8),
        np.zeros((levels, words), np.uint64),
        np.empty((levels, size, words), np.uint64),
        np.empty((levels, size + 1, words), np.uint64),
        np.empty((2, words), np.uint64),
    )
    stack.star[0, size] = 0
    for d in range(size):
        stack.others[0, d] = d
        stack.role[0, d] = WAITING if graph.rank[near[d]] > graph.rank[root] else TRIED
        for w in range(words):
            stack.bound[0, d, w] = graph.reach[edge[size, d], w]
            stack.star[0, d, w] = graph.linked[edge[size, d], w]
            stack.held[0, w] |= stack.bound[0, d, w]
            stack.star[0, size, w] |= stack.star[0, d, w]
    return stack


@inner
def _enumerate(graph: Graph, goal: Goal, stack: Stack, found: Found) -> bool:
    """Keep every wanted module of the neighbourhood. False if the budget ran out first."""
    position = np.zeros(len(stack.listed), np.int64)
    level = position[0]
    steps = _choose_branches(graph, goal, stack, level)[1]
    while level >= 0:
        if position[level] == stack.listed[level]:
            level -= 1
            continue
        new = stack.others[level, position[level]]
        position[level] += 1
        if stack.role[level, new] != TO_TRY:
            continue
        steps += _add(graph, goal, stack, level, level + 1, level + 1, new)
        stack.role[level, new] = TRIED
        if _hopeful(graph, goal, stack, level + 1):
            level += 1
            position[level] = 0
            closed, spent = _choose_branches(graph, goal, stack, level)
            steps += spent
            if closed:
                steps += _keep(goal, stack, level, level + 1, found)
        if steps > goal.budget:
            return False
    return True


@inner
def _grow_greedily(graph: Graph, goal: Goal, stack: Stack, found: Found) -> None:
    """Grow each linked pair by the family that costs the fewest organisms, keeping closed sets.

    Pairs are taken commonest first, until the budget is spent a second time.
    """
    own = stack.star if goal.partial else stack.bound
    seen = {0}
    steps = 0
    while steps <= goal.budget:
        level, size, key = 0, 1, 0
        new, best = -1, 0
        for d in range(stack.listed[0]):
            if stack.role[0, d] == WAITING and _size(own[0, d]) > best:
                new, best = d, _size(own[0, d])
        if new < 0:
            return
        stack.role[0, new] = TRIED
        while new >= 0:
            # Paths merge. A sum of hashes tells when this one has reached an earlier one.
            key += _scramble(new)
            if key in seen:
                break
            seen.add(key)
            above, level = level, 1 + size % 2
            steps += _add(graph, goal, stack, above, level, size, new)
            size += 1
            new, best, closed = -1, 0, True
            for d in stack.others[level, : stack.listed[level]]:
                if _is_free(graph, goal, stack, level, size, d):
                    new, closed = d, False
                    break
                kept = _size(own[level, d])
                if kept > best:
                    new, best = d, kept
            if closed:
                steps += _keep(goal, stack, level, size, found)


@light
def _add(
    graph: Graph, goal: Goal, stack: Stack, above: int, level: int, size: int, new: int
) -> int:
    """Fill `level` with the `size` members of `above` and `new`. Returns the steps taken."""
    linked, reach, positive = graph.linked, graph.reach, goal.positive
    _, edge, members, others, listed, role, held, bound, star, _ = stack
    words = len(positive)
    members[size] = new
    for w in range(words):
        held[level, w] = bound[above, new, w] & held[above, w]
        if goal.partial:
            star[level, new, w] = star[above, new, w]
            for i in range(size):
                a = members[i]
                star[level, a, w] = star[above, a, w] & linked[edge[new, a], w]
    listed[level] = 0
    steps = listed[above]
    for i in range(listed[above]):
        d = others[above, i]
        e = edge[new, d]
        if e < 0:
            continue
        positives = 0
        for w in range(words):
            bound[level, d, w] = bound[above, d, w] & held[level, w] & reach[e, w]
            positives += popcount(bound[level, d, w] & positive[w])
        if positives < goal.needed[0]:
            continue
        if goal.partial:
            # Each member, d included, must stay linked to all the others in some organism.
            left = np.uint64(0)
            for w in range(words):
                star[level, d, w] = star[above, d, w] & linked[e, w]
                left |= star[level, d, w]
            for j in range(size + 1):
                if not left:
                    break
                left = np.uint64(0)
                steps += 1
                for w in range(words):
                    left |= star[level, members[j], w] & linked[edge[members[j], d], w]
            if not left:
                continue
        others[level, listed[level]] = d
        role[level, d] = min(role[above, d], WAITING)
        listed[level] += 1
    return int(steps)


@light
def _hopeful(graph: Graph, goal: Goal, stack: Stack, level: int) -> bool:
    """The α and β bounds: whether the set or an extension of it may be wanted.

    No extension has more positives than `held`, or fewer negatives than the organisms that
    carry the set with every untried family added.
    """
    linked = graph.linked
    _, edge, members, others, listed, role, held, bound, star, _ = stack
    positives = negatives = 0
    for w in range(len(goal.positive)):
        if goal.partial:
            possible = sure = np.uint64(0)
            for j in range(level + 1):
                a = members[j]
                possible |= star[level, a, w]
                stays = star[level, a, w] & ~goal.positive[w]
                for i in range(listed[level] if stays else 0):
                    if role[level, others[level, i]] != TRIED:
                        stays &= linked[edge[a, others[level, i]], w]
                sure |= stays
            for i in range(listed[level]):
                if role[level, others[level, i]] != TRIED:
                    possible |= star[level, others[level, i], w]
            held[level, w] &= possible
        else:
            sure = held[level, w] & ~goal.positive[w]
            for i in range(listed[level]):
                d = others[level, i]
                if sure and role[level, d] != TRIED:
                    sure &= bound[level, d, w]
                    for j in range(i):
                        e = edge[d, others[level, j]]
                        if e >= 0 and role[level, others[level, j]] != TRIED:
                            sure &= linked[e, w]
        positives += popcount(held[level, w] & goal.positive[w])
        negatives += popcount(sure)
    return bool(positives >= goal.needed[negatives])


@light
def _is_free(graph: Graph, goal: Goal, stack: Stack, level: int, size: int, d: int) -> bool:
    for w in range(len(goal.positive)):
        if goal.partial:
            for j in range(size):
                a = stack.members[j]
                if stack.star[level, a, w] & ~graph.linked[stack.edge[a, d], w]:
                    return False
        elif stack.bound[level, d, w] != stack.held[level, w]:
            return False
    return True


@light
def _choose_branches(graph: Graph, goal: Goal, stack: Stack, level: int) -> tuple[bool, int]:
    """Mark the families to try. Returns whether the set is closed, and the steps taken.

    A free family is a pivot: a closed extension has it, or has a family that ends its freedom.
    The pivot that leaves the fewest families to try is used.
    """
    others = stack.others[level, : stack.listed[level]]
    pivot, fewest, steps = -1, len(others) + 1, len(others)
    for d in others:
        if fewest > 1 and _is_free(graph, goal, stack, level, level + 1, d):
            steps += len(others)
            branches = _branches(graph, goal, stack, level, d)
            if branches < fewest:
                pivot, fewest = d, branches
    _branches(graph, goal, stack, level, pivot)
    return pivot < 0, steps


@light
def _branches(graph: Graph, goal: Goal, stack: Stack, level: int, pivot: int) -> int:
    """Mark and count the untried families that may end the freedom of `pivot`."""
    linked = graph.linked
    own = stack.star if goal.partial else stack.bound
    words, branches = len(goal.positive), 0
    # Organisms in which the pivot is linked to the members and to every family passed over.
    witness = stack.scratch[0]
    if pivot >= 0:
        for w in range(words):
            witness[w] = own[level, pivot, w]
    for i in range(stack.listed[level]):
        d = stack.others[level, i]
        if stack.role[level, d] == TRIED:
            continue
        stack.role[level, d] = WAITING
        e = stack.edge[pivot, d]
        if pivot >= 0 and e >= 0:
            lost = left = np.uint64(0)
            for w in range(words):
                lost |= own[level, d, w] & ~linked[e, w]
                left |= witness[w] & linked[e, w]
            if not lost and not goal.partial:
                continue
            if not lost and left:
                for w in range(words):
                    witness[w] &= linked[e, w]
                continue
        branches += 1
        stack.role[level, d] = TO_TRY
    return branches


@inner
def _keep(goal: Goal, stack: Stack, level: int, size: int, found: Found) -> int:
    """Add the current set to `found` if it is wanted. Returns the steps charged."""
    carriers = stack.scratch[1]
    positives = 0
    for w in range(len(carriers)):
        carriers[w] = stack.held[level, w]
        if goal.partial:
            carriers[w] = 0
            for j in range(size):
                carriers[w] |= stack.star[level, stack.members[j], w]
        positives += popcount(carriers[w] & goal.positive[w])
    if positives < goal.needed[_size(carriers) - positives]:
        return 0
    found[0].append(size)
    for j in range(size):
        found[1].append(stack.family[stack.members[j]])
    for word in carriers:
        found[2].append(word)
    return STEPS_PER_MODULE


@light
def _size(organisms: Bits) -> int:
    size = 0
    for word in organisms:
        size += popcount(word)
    return size


@light
def _scramble(number: int) -> int:
    for _ in range(3):
        number = (number ^ number >> 31) * 0x5851F42D4C957F2D + 1
    return number
