"""DENSE (Hendrix et al. 2011): the quasi-cliques of one network that are rich in a query.

Sets of families are Python integers, with one bit for each.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import ceil

import numpy as np
import pandas as pd

from phylomotif.analysis.modules.options import WORK_LIMIT
from phylomotif.data.networks import Networks
from phylomotif.errors import OptionError, PhylomotifError, some
from phylomotif.notices import log


def check_options(gamma: float, mu: float, work_limit: int) -> None:
    if not 0.5 <= gamma <= 1:
        raise OptionError("{gamma} is {value}. Give a value from 0.5 to 1.", value=gamma)
    if not 0 < mu <= 1:
        raise OptionError("{mu} is {value}. Give a value above 0 and up to 1.", value=mu)
    if work_limit < 1:
        raise OptionError("{work_limit} is {value}. Give 1 or more.", value=work_limit)


def find_extensions(
    networks: Networks,
    organism: str,
    query: Collection[str],
    *,
    gamma: float = 0.5,
    mu: float = 0.5,
    work_limit: int = WORK_LIMIT,
) -> pd.DataFrame:
    """The maximal dense, enriched sets of two or more families in one organism, largest first.

    A set S is dense when each member has at least gamma(|S| - 1) neighbours in it, and enriched
    when at least mu|S| of its members are in `query`. `families` and `added` are tuples of ids.
    If the search looks at more than `work_limit` families, it stops and `attrs["complete"]` is
    false: each row is still maximal, but others are missing.
    """
    check_options(gamma, mu, work_limit)
    if organism not in networks.organisms:
        raise PhylomotifError(f"{organism!r} has no network. {some(networks.organisms)} do.")
    edges, wanted = networks.edges_of(organism), set(query)
    used = np.unique(edges)
    names = [networks.families[family] for family in used]
    adjacent = [0] * len(names)
    for a, b in np.searchsorted(used, edges).tolist():
        adjacent[a] |= 1 << b
        adjacent[b] |= 1 << a
    asked = sum(1 << v for v, name in enumerate(names) if name in wanted)
    problem = _Problem(
        adjacent,
        asked,
        degree=_at_least(gamma, range(-1, len(names) + 1)),
        share=_at_least(mu, range(len(names) + 2)),
    )
    found, complete = _maximal_sets(problem, work_limit)
    if not complete:
        log.warning(
            "The work limit was hit. These extensions are maximal, but there are others. Raise "
            "`gamma`, `mu`, `min_score` or `work_limit`."
        )
    rows = [
        (
            tuple(names[v] for v in _each(members)),
            tuple(names[v] for v in _each(members & ~asked)),
            size := members.bit_count(),
            min((adjacent[v] & members).bit_count() for v in _each(members)) / (size - 1),
            (members & asked).bit_count() / size,
        )
        for members in found
    ]
    rows.sort(key=lambda row: (-row[2], -row[4], -row[3], row[0]))
    table = pd.DataFrame(rows, columns=["families", "added", "size", "density", "enrichment"])
    table.insert(0, "rank", np.arange(1, len(rows) + 1))
    table.attrs["complete"] = complete
    return table


@dataclass(frozen=True)
class _Problem:
    """A set of size s needs `degree[s]` neighbours for each member and `share[s]` of the query."""

    adjacent: list[int]
    query: int
    degree: list[int]
    share: list[int]


def _at_least(factor: float, numbers: range) -> list[int]:
    # The decimal as typed, so that 0.7 of 10 is 7 and not a rounding error above it.
    exact = Fraction(str(factor))
    return [ceil(exact * number) for number in numbers]


def _each(members: int) -> Iterator[int]:
    while members:
        lowest = members & -members
        yield lowest.bit_length() - 1
        members ^= lowest


def _maximal_sets(problem: _Problem, work_limit: int) -> tuple[list[int], bool]:
    """Branch on one family at a time, with it before without it.

    So every set comes after all its supersets, and is maximal if no earlier find contains it.
    """
    adjacent, query = problem.adjacent, problem.query
    found: list[int] = []
    holders = [0] * len(adjacent)
    stack, work = [(0, (1 << len(adjacent)) - 1)], 0
    while stack:
        if work > work_limit:
            return found, False
        inside, optional = stack.pop()
        if inside:
            optional, spent = _prune(problem, inside, optional)
            work += spent
            if optional < 0:
                continue
        everything = inside | optional
        members, size = list(_each(everything)), everything.bit_count()
        work += size
        if size < 2 or not everything & query:
            continue
        containing = -1
        for v in members:
            if not (containing := containing & holders[v]):
                break
        work += size * (len(found) >> 13)
        if containing:
            continue
        degrees = {v: (adjacent[v] & everything).bit_count() for v in members}
        enriched = (everything & query).bit_count() >= problem.share[size]
        if enriched and min(degrees.values()) >= problem.degree[size]:
            for v in members:
                holders[v] |= 1 << len(found)
            found.append(everything)
        elif optional:
            choice = 1 << _branch(problem, inside, optional, degrees)
            stack += [(inside, optional ^ choice), (inside | choice, optional ^ choice)]
    return found, True


def _branch(problem: _Problem, inside: int, optional: int, degrees: dict[int, int]) -> int:
    """The family to decide next: the least linked, since it constrains the rest most."""
    return min(_each(optional & problem.query or optional), key=degrees.__getitem__)


def _prune(problem: _Problem, inside: int, optional: int) -> tuple[int, int]:
    """Drop the optional families that no dense, enriched set around `inside` can have.

    Returns those that remain, or -1 if there is no such set, and the work done.
    """
    adjacent, query, degree, share = problem.adjacent, problem.query, problem.degree, problem.share
    members, work = list(_each(inside)), 0
    size, foreign = len(members), (inside & ~query).bit_count()
    while True:
        everything = inside | optional
        work += everything.bit_count()
        fewest = min((adjacent[v] & everything).bit_count() for v in members)
        missing = [size - (adjacent[v] & inside).bit_count() for v in members]
        worst, in_query = max(missing), (everything & query).bit_count()
        # The sizes that the set can end with. A member misses itself and its non-neighbours.
        sizes = [
            s
            for s in range(max(size, 2), min(everything.bit_count(), 2 * fewest + 1) + 1)
            if degree[s] <= min(fewest, s - worst) and share[s] <= min(in_query, s - foreign)
        ]
        if not sizes:
            return -1, work
        least, most = max(sizes[0], size + 1), sizes[-1]
        if most < least:
            return 0, work
        kept = optional if foreign < most - share[most] else optional & query
        for v, misses in zip(members, missing, strict=True):
            if misses >= most - degree[most]:
                kept &= adjacent[v]
            else:
                # With gamma at least a half, any two members are linked or share a neighbour.
                near = adjacent[v]
                work += (near & everything).bit_count()
                for u in _each(near & everything):
                    near |= adjacent[u]
                kept &= near
        for v in _each(kept):
            if (adjacent[v] & everything).bit_count() < degree[least] or (
                size - (adjacent[v] & inside).bit_count() >= most - degree[most]
            ):
                kept ^= 1 << v
        if kept == optional:
            return optional, work
        optional = kept
