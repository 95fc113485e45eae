"""DENSE (Hendrix et al. 2011): the quasi-cliques of one network that are enriched in a query.

A set S of families is *dense* if each member has at least gamma * (|S| - 1) neighbours in S. It is
*enriched* if at least mu * |S| of its members are in the query. The search is a branch and bound
for the maximal sets that are both.

Inside the search, families are numbered, and a set of them is a Python integer with a bit for each.
"""

from collections.abc import Collection, Iterator
from fractions import Fraction
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from phylomotif.analysis.extend.options import ExtendOptions
from phylomotif.data.networks import Networks
from phylomotif.errors import OptionMessage, PhylomotifError, quoted
from phylomotif.notices import log

#: Comparing a set with all earlier results gets slower as they grow, so each member costs one more
#: step whenever the results have grown by this number. The value is a judgement and was not fitted.
_RESULTS_PER_STEP = 8192


class _Problem(NamedTuple):
    """One organism's network, and what a set of families must satisfy in it.

    Attributes
    ----------
    neighbours
        The set of each family's neighbours.
    query
        The set of the query's families.
    min_degree, min_in_query
        A set of size s is dense if each member has `min_degree[s]` neighbours in it, and enriched
        if `min_in_query[s]` of its members are in the query.
    """

    neighbours: list[int]
    query: int
    min_degree: list[int]
    min_in_query: list[int]


def find_extensions(
    networks: Networks, organism: str, query: Collection[str], options: ExtendOptions
) -> tuple[pd.DataFrame, bool]:
    """Return the maximal dense, enriched sets of two or more families in one organism.

    The table has a row for each set, largest first. `families` is a tuple of its ids, and `added`
    has those outside the query. `density` is the smallest share of the other members that a member
    is linked to, and `enrichment` is the share of the members that are in the query.

    The second value tells whether the search was complete. If it stopped at the work limit, every
    row is still maximal, but others are missing. A step of work is about one look at a family.
    """
    if organism not in networks.organisms:
        raise PhylomotifError(f"{organism!r} has no network. {quoted(networks.organisms)} do.")
    edges = networks.edges_of(organism)
    linked_families = np.unique(edges)
    ids = [networks.families[family] for family in linked_families]
    neighbours = [0] * len(ids)
    for a, b in np.searchsorted(linked_families, edges).tolist():
        neighbours[a] |= 1 << b
        neighbours[b] |= 1 << a
    query = set(query)
    query_bits = sum(1 << v for v, family in enumerate(ids) if family in query)
    # Entry s is gamma * (s - 1), rounded up, so the totals start at -1.
    min_degree = _round_up_shares(options.gamma, range(-1, len(ids) + 1))
    min_in_query = _round_up_shares(options.mu, range(len(ids) + 2))
    problem = _Problem(neighbours, query_bits, min_degree, min_in_query)
    extensions, is_complete = _maximal_sets(problem, options.work_limit)
    if not is_complete:
        message = "The work limit was hit. These extensions are maximal, but there are others. %s"
        log.warning(message, OptionMessage("Raise {gamma}, {mu}, {min_score} or {work_limit}."))
    rows = []
    for extension in extensions:
        size = extension.bit_count()
        families = tuple(ids[v] for v in _members(extension))
        added = tuple(family for family in families if family not in query)
        lowest_degree = min((neighbours[v] & extension).bit_count() for v in _members(extension))
        rows.append((families, added, size, lowest_degree / (size - 1), (size - len(added)) / size))
    rows.sort()  # This breaks the ties in the order below.
    table = pd.DataFrame(rows, columns=["families", "added", "size", "density", "enrichment"])
    order = ["size", "enrichment", "density"]
    table = table.sort_values(order, ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "rank", np.arange(1, len(rows) + 1))
    return table, is_complete


def _round_up_shares(share: float, totals: range) -> list[int]:
    """Return ceil(share * total) for each total."""
    # The decimal is taken as typed, so that a product is never a rounding error above an integer.
    exact = Fraction(str(share))
    return [ceil(exact * total) for total in totals]


def _members(families: int) -> Iterator[int]:
    """Yield the numbers of the families in a set, in rising order."""
    while families:
        lowest_bit = families & -families
        yield lowest_bit.bit_length() - 1
        families ^= lowest_bit


def _maximal_sets(problem: _Problem, work_limit: int) -> tuple[list[int], bool]:
    """Return the maximal dense, enriched sets, and whether the search finished.

    A node of the search has the families that are `required` and those that are still `optional`.
    It branches on one optional family, first with it and then without. So every set comes after all
    its supersets, and is maximal if no earlier result contains it.
    """
    neighbours, query, min_degree, min_in_query = problem
    results: list[int] = []
    # For each family, this has a bit for each result that contains it.
    results_with = [0] * len(neighbours)
    stack = [(0, (1 << len(neighbours)) - 1)]
    work = 0
    while stack:
        if work > work_limit:
            return results, False
        required, optional = stack.pop()
        remaining, steps = _prune(problem, required, optional) if required else (optional, 0)
        work += steps
        if remaining is None:
            continue
        union = required | remaining
        members, size = list(_members(union)), union.bit_count()
        work += size
        if size < 2 or not union & query:
            continue
        work += size * (len(results) // _RESULTS_PER_STEP)
        supersets = -1  # Every bit is set.
        for v in members:
            supersets &= results_with[v]
            if not supersets:
                break
        if supersets:
            continue
        degrees = {v: (neighbours[v] & union).bit_count() for v in members}
        is_enriched = (union & query).bit_count() >= min_in_query[size]
        if is_enriched and min(degrees.values()) >= min_degree[size]:
            for v in members:
                results_with[v] |= 1 << len(results)
            results.append(union)
        elif remaining:
            # The query is decided first. The least linked family constrains the others most.
            branch = 1 << min(_members((remaining & query) or remaining), key=degrees.__getitem__)
            stack += [(required, remaining ^ branch), (required | branch, remaining ^ branch)]
    return results, True


def _prune(problem: _Problem, required: int, optional: int) -> tuple[int | None, int]:
    """Drop the optional families that no dense, enriched superset of `required` can contain.

    Return those that remain, or None if there is no such set at all, and the steps taken.
    """
    neighbours, query, min_degree, min_in_query = problem
    # Here the *members* are the required families.
    members = list(_members(required))
    size, n_outside_query = len(members), (required & ~query).bit_count()
    # A family's *misses* are the members that it is not linked to, counting itself if it is one.
    misses = [size - (neighbours[v] & required).bit_count() for v in members]
    worst_misses = max(misses)
    work = 0
    while True:
        union = required | optional
        work += union.bit_count()
        lowest_degree = min((neighbours[v] & union).bit_count() for v in members)
        n_in_query = (union & query).bit_count()
        # With gamma from 0.5 up, a member with k neighbours allows a size of at most 2k + 1.
        sizes = range(max(size, 2), min(union.bit_count(), 2 * lowest_degree + 1) + 1)
        dense = [s for s in sizes if min_degree[s] <= min(lowest_degree, s - worst_misses)]
        feasible = [s for s in dense if min_in_query[s] <= min(n_in_query, s - n_outside_query)]
        if not feasible:
            return None, work
        # These limit the size of a set that gains at least one optional family.
        min_size, max_size = max(feasible[0], size + 1), feasible[-1]
        if max_size < min_size:
            return 0, work
        max_misses = max_size - min_degree[max_size]
        has_room_outside_query = n_outside_query < max_size - min_in_query[max_size]
        remaining = optional if has_room_outside_query else optional & query
        for v, n_misses in zip(members, misses, strict=True):
            allowed = neighbours[v]
            if n_misses < max_misses:
                # v can afford a non-neighbour, but with gamma from 0.5 up they share a neighbour.
                work += (neighbours[v] & union).bit_count()
                for u in _members(neighbours[v] & union):
                    allowed |= neighbours[u]
            remaining &= allowed
        for v in _members(remaining):
            is_sparse = (neighbours[v] & union).bit_count() < min_degree[min_size]
            if is_sparse or size - (neighbours[v] & required).bit_count() >= max_misses:
                remaining ^= 1 << v
        if remaining == optional:
            return optional, work
        optional = remaining
