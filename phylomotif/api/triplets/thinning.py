"""Reading a study's data for `triplets`, without the genomes that thinning drops."""

from dataclasses import replace

import numpy as np

from phylomotif.analysis.triplets.thinning import distant_organisms, one_per_taxon
from phylomotif.errors import OptionError, quoted
from phylomotif.notices import log
from phylomotif.study.datasets import StoredDataset, read_dataset
from phylomotif.study.opening import Study
from phylomotif.study.selection import Selection


def read_thinned_dataset(
    study: Study, selection: Selection, one_per_family: bool, thin: float, reference: str | None
) -> StoredDataset:
    """Read the dataset, and apply `one_per_family` and then `thin` (see `run.triplets`).

    With a `reference` organism, genomes are compared on its families only, and it is never dropped.
    """
    dataset = read_dataset(study, selection)
    profiles = dataset.gene_profiles.of_reference(reference)
    left_out: dict[str, list[str]] = {}

    def keep_only(organisms: set[str], reason: str) -> None:
        nonlocal profiles
        if dropped := sorted(set(profiles.organisms) - organisms - {reference}):
            left_out[reason] = dropped
            log.info("Left out %s organisms %s: %s.", f"{len(dropped):,}", reason, quoted(dropped))
            profiles = profiles.of_organisms(sorted(set(profiles.organisms).difference(dropped)))

    if one_per_family:
        taxa = {str(o): str(taxon) for o, taxon in dataset.organisms["family"].dropna().items()}
        if not taxa:
            raise OptionError(
                "{one_per_family} needs taxonomic families, and these organisms have none. "
                "Give `phylomotif load organisms` a table with a `family` column."
            )
        genes = dataset.organisms["genes"].to_numpy(float)
        largest = one_per_taxon(profiles, taxa, None if np.isnan(genes).any() else genes)
        keep_only(largest, "whose taxonomic family has a larger genome")
    if thin:
        keep_only(distant_organisms(profiles, thin), "that nearly copy a larger genome")
    if not left_out:
        return dataset
    if len(profiles.organisms) < 4:
        raise OptionError(
            "Thinning leaves only {remaining}, and a triplet needs four organisms. Lower {thin}, "
            "or leave out {one_per_family}.",
            remaining=quoted(profiles.organisms),
        )
    thinned = read_dataset(study, replace(dataset.selection, organisms=profiles.organisms))
    return replace(thinned, left_out=dataset.left_out | left_out)
