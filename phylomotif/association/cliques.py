"""The compiled search for modules: Bron and Kerbosch's (1973) clique search, on sets of organisms.

A clique of families grows one family at a time, and a packed set of organisms follows it. The
carriers of a clique depend on the *support*:

- under whole support, they are the organisms that have every edge of the clique;
- under partial support, they are the union of its members' stars. The *star* of a member is the
  set of organisms in which it is linked to all the other members.

In this file, a *candidate* is a family that could join the clique, and not a candidate of the tree
test. It is *free* if joining would cost no carrier or, under partial support, no organism of any
member's star. A clique with no free candidate is *closed*, and the closed cliques are the modules.
The search takes one *root* family at a time, and finds the modules in which that family has the
lowest `Graph.rank`. docs/methods/modules.md describes the method.

In loops, w is one 64-bit word of a set of organisms, d is a candidate, and e is an edge.
"""

from typing import NamedTuple

import numpy as np

from phylomotif.association.search_graph import Graph
from phylomotif.compute import arrays
from phylomotif.compute.arrays import Bits, Ints, popcount

#: Work is counted in steps, each one comparison of two sets of organisms. A module that is kept
#: costs this many, so that the budget limits the output too. The value is a judgement, not fitted.
STEPS_PER_MODULE = 500

#: The status of a candidate at one level. An EXCLUDED one may not be added, because the cliques
#: with it belong to an earlier branch or another root. A DEFERRED one starts no branch at this
#: level, but may be added deeper. A BRANCH is still to be tried. The code relies on this order.
EXCLUDED, DEFERRED, BRANCH = 0, 1, 2


class Goal(NamedTuple):
    """Which modules the search is to report, and how much work it may do.

    Attributes
    ----------
    positive
        The packed set of the positive organisms.
    min_positives
        A module with b negative carriers is reported if it has `min_positives[b]` positive ones.
    partial
        Whether the support is partial rather than whole.
    budget
        The steps that the search from one root may take.
    """

    positive: Bits
    min_positives: Ints
    partial: bool
    budget: int


class _Stack(NamedTuple):
    """The state of the search from one root, with a *level* for each depth of the recursion.

    Families have local numbers here: the root's neighbours come first, and the root is last. In the
    full search, the clique at level k has k + 1 members.

    Attributes
    ----------
    family
        The graph's number for each local family.
    edge
        `edge[a, b]` is the graph's edge between two local families, or -1 if there is none.
    members
        The members of the clique, in the order in which they joined.
    candidates, n_candidates
        The first `n_candidates[level]` entries of `candidates[level]` are the candidates.
    status
        `status[level, d]` is EXCLUDED, DEFERRED or BRANCH.
    bound
        `bound[level]` holds every organism that may carry the clique or an extension of it. Under
        whole support, these are exactly the clique's carriers.
    bound_with
        `bound_with[level, d]` is the same for the clique with candidate d added.
    star
        `star[level, a]` holds the organisms in which the member or candidate a is linked to all
        other members. Only partial support keeps it up to date.
    scratch
        Room for one set of organisms, so that inner loops allocate nothing.
    """

    family: Ints
    edge: Ints
    members: Ints
    candidates: Ints
    n_candidates: Ints
    status: Ints
    bound: Bits
    bound_with: Bits
    star: Bits
    scratch: Bits


class _Modules(NamedTuple):
    """The modules found so far, as flat lists.

    `sizes` has an entry for each module. `members` has the families of one module after another,
    and `carriers` likewise has the machine words of their packed carriers.
    """

    sizes: list[int]
    members: list[int]
    carriers: list[np.uint64]


def search_neighbourhoods(graph: Graph, goal: Goal, roots: Ints) -> tuple[Ints, Ints, Bits, Ints]:
    """Find the modules of these root families.

    Returns
    -------
    sizes
        The number of families in each module.
    members
        The families of all modules, one module after another.
    carriers
        The packed carriers of all modules, one after another in a flat array.
    narrowed
        The roots whose full search ran out of budget, and which were searched greedily instead.
    """
    *complete, narrowed = _search_in_full(graph, goal, roots)
    # The greedy search is compiled only if it is ever needed.
    parts = [complete, _search_greedily(graph, goal, narrowed)] if len(narrowed) else [complete]
    sizes, members, carriers = map(np.concatenate, zip(*parts, strict=True))
    return sizes, members, carriers, narrowed


@arrays.compiled
def _search_in_full(graph: Graph, goal: Goal, roots: Ints) -> tuple[Ints, Ints, Bits, Ints]:
    """Return the same as `search_neighbourhoods`, but with no modules for the narrowed roots."""
    # An empty slice of a list gives Numba the type of the items, which a bare [] would not.
    out = _Modules([0][:0], [0][:0], [np.uint64(0)][:0])
    narrowed = [0][:0]
    local = np.full(len(graph.rank), -1, np.int32)
    for root in roots:
        n_before = len(out.sizes)
        if not _enumerate(graph, goal, _new_stack(graph, root, local), out):
            # The budget ran out, so the modules that this root has given are taken back.
            while len(out.sizes) > n_before:
                for _ in range(out.sizes.pop()):
                    out.members.pop()
                for _ in goal.positive:
                    out.carriers.pop()
            narrowed.append(root)
    return np.array(out.sizes), np.array(out.members), np.array(out.carriers), np.array(narrowed)


@arrays.compiled
def _search_greedily(graph: Graph, goal: Goal, roots: Ints) -> tuple[Ints, Ints, Bits]:
    """Return the sizes, members and carriers of the modules that greedy growth finds."""
    out = _Modules([0][:0], [0][:0], [np.uint64(0)][:0])
    local = np.full(len(graph.rank), -1, np.int32)
    for root in roots:
        _grow_greedily(graph, goal, _new_stack(graph, root, local), out)
    return np.array(out.sizes), np.array(out.members), np.array(out.carriers)


@arrays.compiled_helper
def _new_stack(graph: Graph, root: int, local: Ints) -> _Stack:
    """Return a stack whose level 0 is the clique of `root` alone.

    `local` is working space for the local number of each family. It is all -1 before and after.
    """
    neighbours = graph.neighbour[graph.start[root] : graph.start[root + 1]]
    # The number of neighbours, n, is also the local number of the root.
    n, n_words = len(neighbours), graph.linked.shape[1]
    family = np.full(n + 1, root)
    local[root] = n
    # The greedy search needs three levels. The full one needs one for each family that it may add.
    n_levels = 3
    for d in range(n):
        family[d], local[neighbours[d]] = neighbours[d], d
        n_levels += graph.rank[neighbours[d]] > graph.rank[root]
    edge = np.full((n + 1, n + 1), -1, np.int32)
    for a in range(n + 1):
        for i in range(graph.start[family[a]], graph.start[family[a] + 1]):
            if local[graph.neighbour[i]] >= 0:
                edge[a, local[graph.neighbour[i]]] = graph.edge[i]
    for member in family:
        local[member] = -1
    stack = _Stack(
        family=family,
        edge=edge,
        members=np.full(n + 1, n),
        candidates=np.empty((n_levels, n), np.int64),
        n_candidates=np.full(n_levels, n),
        status=np.empty((n_levels, n), np.int8),
        bound=np.zeros((n_levels, n_words), np.uint64),
        bound_with=np.empty((n_levels, n, n_words), np.uint64),
        star=np.empty((n_levels, n + 1, n_words), np.uint64),
        scratch=np.empty(n_words, np.uint64),
    )
    stack.star[0, n] = 0
    for d in range(n):
        stack.candidates[0, d] = d
        stack.status[0, d] = DEFERRED if graph.rank[neighbours[d]] > graph.rank[root] else EXCLUDED
        for w in range(n_words):
            stack.bound_with[0, d, w] = graph.bound[edge[n, d], w]
            stack.star[0, d, w] = graph.linked[edge[n, d], w]
            stack.bound[0, w] |= stack.bound_with[0, d, w]
            stack.star[0, n, w] |= stack.star[0, d, w]
    return stack


@arrays.compiled_helper
def _enumerate(graph: Graph, goal: Goal, stack: _Stack, out: _Modules) -> bool:
    """Add the root's modules that meet the goal to `out`. Return False if the budget ran out."""
    # `position[level]` is the next entry of that level's candidates to look at.
    position = np.zeros(len(stack.n_candidates), np.int64)
    # This is 0. For a literal 0, Numba would compile the functions below a second time.
    level = position[0]
    steps = _choose_branches(graph, goal, stack, level)[1]
    while level >= 0:
        if position[level] == stack.n_candidates[level]:
            level -= 1
            continue
        new = stack.candidates[level, position[level]]
        position[level] += 1
        if stack.status[level, new] != BRANCH:
            continue
        steps += _add(graph, goal, stack, level, level + 1, level + 1, new)
        stack.status[level, new] = EXCLUDED
        if _can_meet_goal(graph, goal, stack, level + 1):
            level += 1
            position[level] = 0
            is_closed, pivot_steps = _choose_branches(graph, goal, stack, level)
            steps += pivot_steps
            if is_closed:
                steps += _report(goal, stack, level, level + 1, out)
        if steps > goal.budget:
            return False
    return True


@arrays.compiled_helper
def _grow_greedily(graph: Graph, goal: Goal, stack: _Stack, out: _Modules) -> None:
    """Grow each edge of the root into one maximal clique, commonest edge first.

    The family that costs the fewest organisms joins next. The closed cliques on the way are added
    to `out` if they meet the goal. This stops when the budget is spent.
    """
    organisms_with = stack.star if goal.partial else stack.bound_with
    # Different edges grow into the same cliques. A clique is recognised by its members' hashes.
    # The 0 is the hash of the root alone.
    visited = {0}
    steps = 0
    while steps <= goal.budget:
        level, size, clique_hash = 0, 1, 0
        new, best_count = -1, 0
        for d in range(stack.n_candidates[0]):
            if stack.status[0, d] == DEFERRED and _count(organisms_with[0, d]) > best_count:
                new, best_count = d, _count(organisms_with[0, d])
        if new < 0:
            return
        stack.status[0, new] = EXCLUDED
        while new >= 0:
            clique_hash += _hash(new)
            if clique_hash in visited:
                break
            visited.add(clique_hash)
            # Growth never backtracks, so it alternates between the levels 1 and 2.
            prev, level = level, 1 + size % 2
            steps += _add(graph, goal, stack, prev, level, size, new)
            size += 1
            new, best_count, is_closed = -1, 0, True
            for d in stack.candidates[level, : stack.n_candidates[level]]:
                if _is_free(graph, goal, stack, level, size, d):
                    new, is_closed = d, False
                    break
                n_organisms = _count(organisms_with[level, d])
                if n_organisms > best_count:
                    new, best_count = d, n_organisms
            if is_closed:
                steps += _report(goal, stack, level, size, out)


@arrays.compiled_helper_no_alloc
def _add(
    graph: Graph, goal: Goal, stack: _Stack, prev: int, level: int, size: int, new: int
) -> int:
    """Fill `level` with the clique of level `prev`, which has `size` members, and family `new`.

    A candidate stays one if it is linked to `new` and could leave enough positive carriers. Return
    the steps taken.
    """
    linked, edge_bound, positive = graph.linked, graph.bound, goal.positive
    _, edge, members, candidates, n_candidates, status, bound, bound_with, star, _ = stack
    n_words = len(positive)
    members[size] = new
    for w in range(n_words):
        bound[level, w] = bound_with[prev, new, w] & bound[prev, w]
        if goal.partial:
            star[level, new, w] = star[prev, new, w]
            for i in range(size):
                member = members[i]
                star[level, member, w] = star[prev, member, w] & linked[edge[new, member], w]
    n_candidates[level] = 0
    steps = n_candidates[prev]
    for i in range(n_candidates[prev]):
        d = candidates[prev, i]
        e = edge[new, d]
        if e < 0:
            continue
        positives = 0
        for w in range(n_words):
            bound_with[level, d, w] = bound_with[prev, d, w] & bound[level, w] & edge_bound[e, w]
            positives += popcount(bound_with[level, d, w] & positive[w])
        if positives < goal.min_positives[0]:
            continue
        if goal.partial:
            # If d joined, neither its star nor that of any member may be empty.
            star_left = np.uint64(0)
            for w in range(n_words):
                star[level, d, w] = star[prev, d, w] & linked[e, w]
                star_left |= star[level, d, w]
            for j in range(size + 1):
                if not star_left:
                    break
                star_left = np.uint64(0)
                steps += 1
                for w in range(n_words):
                    star_left |= star[level, members[j], w] & linked[edge[members[j], d], w]
            if not star_left:
                continue
        candidates[level, n_candidates[level]] = d
        # An excluded candidate stays excluded, and any other starts as deferred.
        status[level, d] = min(status[prev, d], DEFERRED)
        n_candidates[level] += 1
    return int(steps)


@arrays.compiled_helper_no_alloc
def _can_meet_goal(graph: Graph, goal: Goal, stack: _Stack, level: int) -> bool:
    """Tell whether the clique or an extension may meet the goal, by the α and β bounds.

    No extension has more positive carriers than `bound` holds. None has fewer negative carriers
    than the organisms that would still carry the clique if every candidate that is not excluded
    joined. Under partial support, this also tightens `bound`.
    """
    linked = graph.linked
    _, edge, members, candidates, n_candidates, status, bound, bound_with, star, _ = stack
    max_positives = min_negatives = 0
    for w in range(len(goal.positive)):
        if goal.partial:
            in_any_star = sure_negatives = np.uint64(0)
            for j in range(level + 1):
                member = members[j]
                in_any_star |= star[level, member, w]
                staying = star[level, member, w] & ~goal.positive[w]
                for i in range(n_candidates[level] if staying else 0):
                    if status[level, candidates[level, i]] != EXCLUDED:
                        staying &= linked[edge[member, candidates[level, i]], w]
                sure_negatives |= staying
            for i in range(n_candidates[level]):
                if status[level, candidates[level, i]] != EXCLUDED:
                    in_any_star |= star[level, candidates[level, i], w]
            bound[level, w] &= in_any_star
        else:
            sure_negatives = bound[level, w] & ~goal.positive[w]
            for i in range(n_candidates[level]):
                d = candidates[level, i]
                if sure_negatives and status[level, d] != EXCLUDED:
                    sure_negatives &= bound_with[level, d, w]
                    for j in range(i):
                        e = edge[d, candidates[level, j]]
                        if e >= 0 and status[level, candidates[level, j]] != EXCLUDED:
                            sure_negatives &= linked[e, w]
        max_positives += popcount(bound[level, w] & goal.positive[w])
        min_negatives += popcount(sure_negatives)
    return bool(max_positives >= goal.min_positives[min_negatives])


@arrays.compiled_helper_no_alloc
def _is_free(graph: Graph, goal: Goal, stack: _Stack, level: int, size: int, d: int) -> bool:
    """Tell whether candidate d could join the `size` members without costing an organism."""
    for w in range(len(goal.positive)):
        if goal.partial:
            for j in range(size):
                member = stack.members[j]
                if stack.star[level, member, w] & ~graph.linked[stack.edge[member, d], w]:
                    return False
        elif stack.bound_with[level, d, w] != stack.bound[level, w]:
            return False
    return True


@arrays.compiled_helper_no_alloc
def _choose_branches(graph: Graph, goal: Goal, stack: _Stack, level: int) -> tuple[bool, int]:
    """Mark the candidates to branch on. Return whether the clique is closed, and the steps taken.

    Any free candidate can serve as a pivot: a closed extension must contain either the pivot or a
    family that stops it from being free. The pivot that leaves the fewest branches is used.
    """
    candidates = stack.candidates[level, : stack.n_candidates[level]]
    pivot, min_branches = -1, len(candidates) + 1
    steps = len(candidates)
    for d in candidates:
        if min_branches > 1 and _is_free(graph, goal, stack, level, level + 1, d):
            steps += len(candidates)
            n_branches = _mark_branches(graph, goal, stack, level, d)
            if n_branches < min_branches:
                pivot, min_branches = d, n_branches
    _mark_branches(graph, goal, stack, level, pivot)
    return pivot < 0, steps


@arrays.compiled_helper_no_alloc
def _mark_branches(graph: Graph, goal: Goal, stack: _Stack, level: int, pivot: int) -> int:
    """Mark as branches, and count, the pivot and the candidates that may stop it from being free.

    Excluded candidates stay so, and the rest are deferred. If `pivot` is -1, none is deferred.
    """
    linked = graph.linked
    organisms_with = stack.star if goal.partial else stack.bound_with
    n_words, n_branches = len(goal.positive), 0
    # The pivot's star if all deferred families joined. Under partial support it may not be empty.
    pivot_star = stack.scratch
    if pivot >= 0:
        for w in range(n_words):
            pivot_star[w] = organisms_with[level, pivot, w]
    for i in range(stack.n_candidates[level]):
        d = stack.candidates[level, i]
        if stack.status[level, d] == EXCLUDED:
            continue
        stack.status[level, d] = DEFERRED
        e = stack.edge[pivot, d]
        if pivot >= 0 and e >= 0:
            lost = star_left = np.uint64(0)
            for w in range(n_words):
                lost |= organisms_with[level, d, w] & ~linked[e, w]
                star_left |= pivot_star[w] & linked[e, w]
            if not lost and not goal.partial:
                continue
            if not lost and star_left:
                for w in range(n_words):
                    pivot_star[w] &= linked[e, w]
                continue
        n_branches += 1
        stack.status[level, d] = BRANCH
    return n_branches


@arrays.compiled_helper
def _report(goal: Goal, stack: _Stack, level: int, size: int, out: _Modules) -> int:
    """Add the clique to `out` if its carriers meet the goal. Return the steps charged."""
    carriers = stack.scratch
    positives = 0
    for w in range(len(carriers)):
        carriers[w] = stack.bound[level, w]
        if goal.partial:
            carriers[w] = 0
            for j in range(size):
                carriers[w] |= stack.star[level, stack.members[j], w]
        positives += popcount(carriers[w] & goal.positive[w])
    if positives < goal.min_positives[_count(carriers) - positives]:
        return 0
    out.sizes.append(size)
    for j in range(size):
        out.members.append(stack.family[stack.members[j]])
    for word in carriers:
        out.carriers.append(word)
    return STEPS_PER_MODULE


@arrays.compiled_helper_no_alloc
def _count(organisms: Bits) -> int:
    """Return the number of organisms in a packed set."""
    total = 0
    for word in organisms:
        total += popcount(word)
    return total


@arrays.compiled_helper_no_alloc
def _hash(number: int) -> int:
    """Mix the bits of a number. The multiplier is that of Knuth's 64-bit congruential generator."""
    for _ in range(3):
        number = (number ^ number >> 31) * 0x5851F42D4C957F2D + 1
    return number
