"""Choosing well-spread genomes, and the profiles worth searching."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.analysis.triplets.settings import Settings
from phylomotif.compute.arrays import Bits, Bools, Floats, count, pack, transpose
from phylomotif.data.profiles import Profiles
from phylomotif.errors import OptionError, some
from phylomotif.notices import log


def one_per_taxon(
    profiles: Profiles, taxa: Mapping[str, str], *, genes: Floats | None = None
) -> Profiles:
    """Keep the organism with the most `genes`, or else families, of each taxon.

    On a tie the first wins. An organism without a taxon is kept.
    """
    best: dict[str, str] = {}
    for column in _richest_first(profiles, genes):
        if taxon := taxa.get(organism := profiles.organisms[column]):
            best.setdefault(taxon, organism)
    if unplaced := [organism for organism in profiles.organisms if not taxa.get(organism)]:
        log.info("Kept the organisms that have no taxonomic family: %s.", some(unplaced))
    return _keep(profiles, {*best.values(), *unplaced})


def check_thinning(share: float) -> None:
    if not 0 <= share < 1:
        raise OptionError(
            "{thin} is {value}. Give a share from 0 to below 1, such as 0.05.", value=share
        )


def thin(profiles: Profiles, share: float) -> Profiles:
    """Drop each organism that differs from a richer kept one in under `share` of the families.

    Only families that some organism has count towards the total. On a tie the first is richer.
    """
    check_thinning(share)
    genomes = transpose(profiles.bits, len(profiles.organisms))
    least = share * np.count_nonzero(profiles.carriers)
    kept: list[int] = []
    for column in _richest_first(profiles):
        if (count(genomes[kept] ^ genomes[column]) >= least).all():
            kept.append(column)
    return _keep(profiles, {profiles.organisms[j] for j in kept})


def _richest_first(profiles: Profiles, genes: Floats | None = None) -> list[int]:
    sizes = profiles.sizes if genes is None else genes
    return list(np.argsort(-sizes, kind="stable").tolist())


def _keep(profiles: Profiles, kept: set[str]) -> Profiles:
    return profiles.of_organisms([organism for organism in profiles.organisms if organism in kept])


@dataclass(frozen=True)
class Usable:
    """Row i of `present` is the profile of the families `members[i]`, and is named by the first.

    Every triplet must have a row that is marked in `chosen`.
    """

    members: tuple[tuple[str, ...], ...]
    present: Bools
    chosen: Bools

    @cached_property
    def bits(self) -> Bits:
        return pack(self.present)


def varies(present: Bools, min_cell: int) -> Bools:
    """Which rows are present in at least `min_cell` genomes, and absent from as many."""
    ones = present.sum(axis=1)
    return np.asarray((ones >= min_cell) & (present.shape[1] - ones >= min_cell))


def usable(profiles: Profiles, settings: Settings, min_cell: int) -> Usable:
    """The profiles that vary enough, identical ones merged. A chosen family names its row."""
    wanted, genomes = set(settings.families), len(profiles.organisms)
    if 4 * min_cell > genomes:
        way_out = "Add organisms or lower {min_cell}." if min_cell > 1 else "Add organisms."
        raise OptionError(
            "Four cells of {size} need {needed} organisms, and there are {genomes}. " + way_out,
            size=min_cell,
            needed=4 * min_cell,
            genomes=genomes,
        )
    if unknown := sorted(wanted.difference(profiles.families)):
        raise OptionError(
            "There is no family {value}. Give {families} a family id.", value=some(unknown)
        )
    profiles = profiles.of_reference(settings.reference)
    kept = profiles.where(varies(profiles.present, min_cell))
    if flat := sorted(wanted.difference(kept.families)):
        raise OptionError(
            "{value}: present in, or absent from, fewer than {limit} organisms"
            "{or_reference}, and so in no triplet. "
            "Lower {min_cell}, or choose another {families}.",
            value=some(flat),
            limit=min_cell,
            or_reference=", or not in the reference" * bool(settings.reference),
        )
    groups = defaultdict[bytes | int, list[int]](list)
    for row, bits in enumerate(kept.bits):
        groups[row if settings.keep_identical else bits.tobytes()].append(row)
    members = tuple(
        tuple(sorted((kept.families[row] for row in rows), key=lambda name: name not in wanted))
        for rows in groups.values()
    )
    return Usable(
        members,
        np.array(kept.present[[rows[0] for rows in groups.values()]]),
        np.array([not wanted or names[0] in wanted for names in members], np.bool_),
    )
