"""Pooling the changes of each gene into features of their own.

Many different changes can break one gene, and each alone may be too rare to test. The pools are
made without looking at any trait, so they are tested like every other feature.
"""

from collections import defaultdict
from collections.abc import Sequence

from phylomotif.data.names import ABSENT_ID
from phylomotif.data.variants import (
    MAX_MISSING_SHARE,
    SILENT_CONSEQUENCES,
    Locus,
    Variant,
    everyone,
)

#: A change is rare if at most this share of the organisms with a call has it, which is the usual
#: limit in burden tests. Commoner changes mostly mark lineages, and are tested singly.
MAX_RARE_SHARE = 0.05
#: In a small study, a change with this many carriers is rare too, as it is not tested singly.
_MAX_CARRIERS_ALWAYS_RARE = 2
#: The kind and the wording of each pool, by its `Variant.change`.
_POOLS = {
    "loss": ("loss", "{} loss of function"),
    "rare": ("burden", "any rare change in {}"),
    "promoter": ("burden", "any rare change in the {} promoter"),
}


def pools_of(variants: Sequence[Variant], organism_count: int) -> list[Variant]:
    """Return each gene's pools that join two or more changes.

    If nearly all organisms have a change, it is the reference that is unusual. The few organisms
    that agree with the reference then count as having a rare change.
    """
    members = defaultdict[tuple[Locus, str], list[tuple[str, int, int]]](list)
    for variant in variants:
        locus, missing = variant.locus, variant.missing
        called = organism_count - missing.bit_count()
        if locus is None or variant.kind != "variant" or variant.consequence in SILENT_CONSEQUENCES:
            continue
        if called < (1 - MAX_MISSING_SHARE) * organism_count:
            continue
        count, limit = variant.carriers.bit_count(), MAX_RARE_SHARE * called
        limit = max(limit, min(_MAX_CARRIERS_ALWAYS_RARE, (called - 1) // 2))
        region = "promoter" if variant.consequence == "upstream" else "rare"
        if count >= called - limit:
            if others := everyone(organism_count) & ~variant.carriers & ~missing:
                members[locus, region].append((ABSENT_ID + variant.id, others, missing))
            continue
        if count <= limit:
            members[locus, region].append((variant.id, variant.carriers, missing))
        if variant.is_loss:
            members[locus, "loss"].append((variant.id, variant.carriers, missing))
    return [_pool(*key, joined) for key, joined in members.items() if len(joined) > 1]


def _pool(locus: Locus, name: str, members: list[tuple[str, int, int]]) -> Variant:
    """Join members, each of which is its id, its carriers and its missing calls."""
    carriers, missing = 0, -1
    for _, member_carriers, member_missing in members:
        carriers, missing = carriers | member_carriers, missing & member_missing
    kind, wording = _POOLS[name]
    ids = sorted(member for member, *_ in members)
    return Variant(
        kind=kind,
        change=name,
        carriers=carriers,
        missing=missing,
        locus=locus,
        wording=wording,
        members=ids,
    )
