"""Slow versions of the scores of triplets, written straight from their definitions."""

from itertools import combinations, permutations, product
from math import log2

import numpy as np

from validation.simulators import covariance

RULES = {
    1: lambda a, b: a & b,
    2: lambda a, b: 1 - (a & b),
    3: lambda a, b: a | b,
    4: lambda a, b: 1 - (a | b),
    5: lambda a, b: a & (1 - b),
    6: lambda a, b: (1 - a) | b,
    7: lambda a, b: a ^ b,
    8: lambda a, b: 1 - (a ^ b),
}
STATES = list(product((0, 1), repeat=3))


def counts(a, b, c):
    return {s: int(((a == s[0]) & (b == s[1]) & (c == s[2])).sum()) for s in STATES}


def weights(n, raw):
    """Return the raw or the balanced weight of each state (a, b, c), from its counts `n`."""
    total = sum(n.values())
    return {s: n[s] / (total if raw else 4 * (n[*s[:2], 0] + n[*s[:2], 1])) for s in STATES}


def entropy(p, variable):
    shares = {}
    for state, weight in p.items():
        shares[variable(*state)] = shares.get(variable(*state), 0) + weight
    return -sum(share * log2(share) for share in shares.values() if share)


def uncertainty(p, given):
    """U(c | given) = [H(c) + H(given) - H(c, given)] / H(c)."""
    of_c = entropy(p, lambda a, b, c: c)
    joint = entropy(p, lambda a, b, c: (given(a, b), c))
    return (of_c + entropy(p, lambda a, b, c: given(a, b)) - joint) / of_c


def rise(p, rule):
    """How much more often c is present where the rule holds."""
    sides = [[s for s in STATES if rule(*s[:2]) == side] for side in (0, 1)]
    low, high = (sum(p[s] * s[2] for s in side) / sum(p[s] for s in side) for side in sides)
    return high - low


def best_rule(n, raw):
    """The type, whether a and b are swapped, and ΔU, U(c|f), U(c|a) and U(c|b)."""
    p = weights(n, raw)
    rules = [(1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (5, 1), (6, 1), (7, 0), (8, 0)]
    scores = {}
    for kind, swapped in rules:
        rule = (lambda a, b, kind=kind: RULES[kind](b, a)) if swapped else RULES[kind]
        if rise(p, rule) > -1e-12:
            scores[kind, swapped] = uncertainty(p, rule)
    top = max(scores.values())
    kind, swapped = next(key for key, value in scores.items() if value > top - 1e-12)
    singles = [uncertainty(p, lambda a, b: a), uncertainty(p, lambda a, b: b)]
    return kind, swapped, (top - max(singles), top, *(singles[::-1] if swapped else singles))


def triplets(present, min_cell, raw):
    """Every scored triplet (a, b, c), with its type and four values."""
    rows = [i for i, row in enumerate(present) if min(row.sum(), (~row).sum()) >= min_cell]
    scored = {}
    for (a, b), c in product(combinations(rows, 2), rows):
        if c in (a, b):
            continue
        n = counts(present[a], present[b], present[c])
        if all(n[*cell, 0] + n[*cell, 1] >= min_cell for cell in product((0, 1), repeat=2)):
            kind, swapped, values = best_rule(n, raw)
            scored[(b, a, c) if swapped else (a, b, c)] = (kind, *values)
    return scored


def support(tree, a, b, c, kind, is_sharp=False):
    """The weakest claimed correlation, by generalised least squares on the tree's covariance."""
    shared = covariance(tree)
    precision = np.linalg.inv(shared / shared.diagonal().mean() + 0.1 * np.eye(len(shared)))
    a, b, c = (row.astype(int) for row in (a, b, c))

    def correlation(x, y, *given):
        design = np.column_stack([np.ones(len(x)), *given])
        fit = design @ np.linalg.pinv(design.T @ precision @ design) @ design.T @ precision
        x, y = x - fit @ x, y - fit @ y
        size = (x @ precision @ x) * (y @ precision @ y)
        return x @ precision @ y / np.sqrt(size) if size > 1e-14 else 0.0

    f = RULES[kind](a, b)
    fit = min(correlation(c, f, a), correlation(c, f, b))
    if kind >= 7:
        cells = (a & (1 - b), b & (1 - a)) if kind == 7 else (a & b, (1 - a) & (1 - b))
        return min(fit, *(1.5 * correlation(c, x) for x in cells))
    partials = correlation(a, b, c), correlation(a, c, b), correlation(b, c, a)
    weakest, middle, _ = np.sort(np.abs(partials))
    triangle = -np.sign(np.prod(partials)) * min(middle, 1.5 * weakest)
    signs = {1: (1, 1), 2: (-1, -1), 3: (1, 1), 4: (-1, -1), 5: (1, -1), 6: (-1, 1)}[kind]
    link = min(sign * correlation(c, x) for sign, x in zip(signs, (a, b), strict=True))
    if is_sharp and link >= 0.175 and abs(correlation(a, b)) <= 0.9 * link:
        return max(triangle, min(fit, 1.5 * link))
    return triangle


def differ_from_copies(rows):
    """Apply the Mantel-Haenszel test to each two of three rows, given the third."""
    scores, needed = [], 3
    for given in range(3):
        x, y = np.delete(rows, given, 0)
        strata = [stratum for stratum in (rows[given], ~rows[given]) if stratum.sum() > 1]
        excess = sum(
            (x & y)[stratum].sum() - x[stratum].sum() * y[stratum].mean() for stratum in strata
        )
        variance = sum(
            x[stratum].var() * y[stratum].var(ddof=1) * stratum.sum() for stratum in strata
        )
        scores.append(excess / np.sqrt(variance + 1e-12))
        needed = 2 if abs(np.corrcoef(x, y)[0, 1]) < 0.3 else needed
    return np.prod(scores) < 0 and np.abs(scores).min() >= needed


def discount(rows):
    """Bennett's factor for three rows of contrasts, from the two strongest partial correlations."""
    sides = []
    for given in range(3):
        z = rows[given]
        x, y = (row - row @ z / (z @ z) * z for row in np.delete(rows, given, 0))
        x, y = x / np.linalg.norm(x), y / np.linalg.norm(y)
        sides.append((abs(x @ y), len(x) * (x * y) @ (x * y)))
    jump = max(1, *(events for _, events in sorted(sides)[1:]))
    return np.sqrt(((1 + jump) * np.log1p(jump) - jump) / (2 * np.log(2) - 1)) / jump


def assign_findings(triplets, correlation, min_correlation):
    """Return the index of each triplet's finding, by comparing it with every earlier finding."""
    finding_of = []
    for i, members in enumerate(triplets):
        matches = (
            j
            for j in sorted(set(finding_of))
            for order in permutations(triplets[j])
            if correlation[members, list(order)].min() >= min_correlation
        )
        finding_of.append(next(matches, i))
    return finding_of
