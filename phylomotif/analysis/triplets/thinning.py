"""Two ways of dropping redundant genomes before a search, both from Cui et al. (2011)."""

from collections.abc import Mapping

import numpy as np

from phylomotif.compute.arrays import Floats, count_bits, transpose
from phylomotif.data.profiles import Profiles
from phylomotif.errors import quoted
from phylomotif.notices import log


def one_per_taxon(
    profiles: Profiles, taxa: Mapping[str, str], gene_counts: Floats | None = None
) -> set[str]:
    """Return the largest organism of each taxon, and every organism that has no taxon.

    `taxa` maps an organism to its taxon. Size is measured by `gene_counts`, which follows the order
    of `profiles.organisms`, or else by the number of families. On a tie, the earlier organism wins.
    """
    largest: dict[str, str] = {}
    sizes = profiles.family_counts if gene_counts is None else gene_counts
    for column in np.argsort(-sizes, kind="stable"):
        organism = profiles.organisms[column]
        if taxa.get(organism):
            largest.setdefault(taxa[organism], organism)
    if without_taxon := [organism for organism in profiles.organisms if not taxa.get(organism)]:
        log.info("Kept the organisms that have no taxonomic family: %s.", quoted(without_taxon))
    return {*largest.values(), *without_taxon}


def distant_organisms(profiles: Profiles, min_share: float) -> set[str]:
    """Return organisms of which each two differ in at least `min_share` of the families.

    Organisms are taken greedily, those with the most families first, and on a tie the earlier one.
    The share is of the families that some organism has.
    """
    gene_content = transpose(profiles.bits, len(profiles.organisms))
    min_differences = min_share * np.count_nonzero(profiles.carrier_counts)
    columns: list[int] = []
    for column in np.argsort(-profiles.family_counts, kind="stable").tolist():
        if (count_bits(gene_content[columns] ^ gene_content[column]) >= min_differences).all():
            columns.append(column)
    return {profiles.organisms[column] for column in columns}
