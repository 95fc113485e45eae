"""Choosing the profiles that a search for triplets works on."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.analysis.triplets.settings import Settings
from phylomotif.compute.arrays import Bits, Bools, pack
from phylomotif.data.profiles import Profiles
from phylomotif.errors import OptionError, quoted


@dataclass(frozen=True)
class SearchProfiles:
    """The profiles that vary enough to be searched, with identical ones merged by default.

    Attributes
    ----------
    families
        For each row, the ids of the families that have this profile. The first one names the row.
    present
        A row for each profile, and a column for each genome.
    is_requested
        Every triplet must include a row that is marked here. If the user named no family, all are.
    """

    families: tuple[tuple[str, ...], ...]
    present: Bools
    is_requested: Bools

    @cached_property
    def bits(self) -> Bits:
        """The rows of `present`, packed."""
        return pack(self.present)

    @property
    def n_genomes(self) -> int:
        """The number of columns of `present`."""
        return int(self.present.shape[1])


def varies_enough(present: Bools, min_cell: int) -> Bools:
    """Mark the rows that are present in at least `min_cell` genomes, and absent from as many."""
    n_carriers = present.sum(axis=1)
    return np.asarray((n_carriers >= min_cell) & (present.shape[1] - n_carriers >= min_cell))


def select_profiles(profiles: Profiles, settings: Settings, min_cell: int) -> SearchProfiles:
    """Select the profiles to search, or raise an error if the settings allow no triplet.

    A family is kept if it `varies_enough`, and if the reference, when there is one, has it.
    Identical profiles are merged unless `settings.keep_identical` is true.
    """
    requested, n_genomes = set(settings.families), len(profiles.organisms)
    if 4 * min_cell > n_genomes:
        way_out = "Add organisms or lower {min_cell}." if min_cell > 1 else "Add organisms."
        message = "Four cells of {size} need {needed} organisms, and there are {actual}. "
        raise OptionError(message + way_out, size=min_cell, needed=4 * min_cell, actual=n_genomes)
    if unknown := sorted(requested.difference(profiles.families)):
        message = "There is no family {unknown}. Give {families} a family id."
        raise OptionError(message, unknown=quoted(unknown))
    profiles = profiles.of_reference(settings.reference)
    profiles = profiles.take_rows(varies_enough(profiles.present, min_cell))
    if dropped := sorted(requested.difference(profiles.families)):
        problem = "{dropped}: present in, or absent from, fewer than {size} organisms"
        problem += ", or not in the reference" if settings.reference else ""
        way_out = ", and so in no triplet. Lower {min_cell}, or choose another {families}."
        raise OptionError(problem + way_out, dropped=quoted(dropped), size=min_cell)
    rows_of_profile = defaultdict[bytes | int, list[int]](list)
    for row, bits in enumerate(profiles.bits):
        rows_of_profile[row if settings.keep_identical else bits.tobytes()].append(row)
    merged = [[profiles.families[row] for row in rows] for rows in rows_of_profile.values()]
    # A requested family is sorted to the front, so that it names its row.
    families = tuple(tuple(sorted(ids, key=lambda f: f not in requested)) for ids in merged)
    present = np.array(profiles.present[[rows[0] for rows in rows_of_profile.values()]])
    is_requested = np.array([not requested or ids[0] in requested for ids in families], np.bool_)
    return SearchProfiles(families, present, is_requested)
