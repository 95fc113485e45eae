"""Loading profiles: which organisms have which families."""

import dataclasses
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from phylomotif.api.load.common import (
    AS_IS,
    File,
    Known,
    Reading,
    describe,
    describe_families,
    outcome,
    say_read,
)
from phylomotif.arguments import Names, optional_texts
from phylomotif.compute.arrays import batches
from phylomotif.cypher import store_tables
from phylomotif.errors import some
from phylomotif.loaders import organism_names
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.matrices.counts import Counts
from phylomotif.loaders.matrices.matrix import Rows
from phylomotif.loaders.matrices.read_profiles import ProfileFormat, read_profiles, read_together
from phylomotif.notices import log
from phylomotif.study.loading import store_profiles
from phylomotif.study.opening import Study, uses_server


@uses_server
def load_profiles(
    study: Study,
    path: File | Sequence[File] = (),
    *,
    samples: File | None = None,
    format: ProfileFormat | None = None,
    rows: Rows | None = None,
    count_column: str | None = None,
    merge_repeats: bool = False,
    organisms: Names | None = None,
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
    drop_others: bool | None = None,
) -> pd.DataFrame:
    """Load a matrix or a tool's table, for all its organisms or for `organisms`.

    `path` may be a folder or a list of reports from AMRFinderPlus, abricate or hAMRonization, or a
    list of tables with more families of the same organisms. `samples` is a sheet with the column
    ``organism`` and columns with the paths of its reports. With it, `path` is optional.

    The result counts each organism's families and genes. See `loaders.profiles.read_profiles` for
    the layouts, and `study.loading.store_profiles` for `drop_others`.
    """
    known = Known.of(study)
    counts, where = read_counts(
        known,
        path,
        samples=samples,
        format=format,
        rows=rows,
        count_column=count_column,
        merge_repeats=merge_repeats,
        organisms=optional_texts(organisms),
        reading=reading,
    )
    return store_counts(
        study, known, counts, where, all_new=all_new, replace=replace, drop_others=drop_others
    )


def read_counts(
    known: Known,
    path: File | Sequence[File] = (),
    *,
    samples: File | None = None,
    format: ProfileFormat | None = None,
    rows: Rows | None = None,
    count_column: str | None = None,
    merge_repeats: bool = False,
    organisms: Sequence[str] | None = None,
    reading: Reading = AS_IS,
) -> tuple[Counts, str]:
    """Read and check profiles without writing anything. The text says where they came from."""
    read = partial(
        read_profiles,
        format=format,
        rows=rows,
        count_column=count_column,
        merge_repeats=merge_repeats,
        organisms=[*known.organism_ids, *(organisms or ())],
        families=known.family_ids,
        renaming=reading.renaming(),
    )
    sources = reading.sources(path)
    sheet = reading.sample_sheet(samples, sources)
    chosen = None if organisms is None else set(organisms)
    counts = read_together(sources, read, reading.renaming(), sheet=sheet, chosen=chosen)
    return _select_organisms(counts, describe([sheet.source] if sheet else sources), organisms)


@uses_server
def load_blast(
    study: Study,
    paths: File | Sequence[File],
    *,
    evalue: float = 0.01,
    subjects: File | None = None,
    separator: str | None = None,
    organisms: Names | None = None,
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
    drop_others: bool | None = None,
) -> pd.DataFrame:
    """Load profiles from the hits of one proteome; see `loaders.blast.read_blast`."""
    sources = reading.sources(paths)
    counts = read_blast(
        sources,
        evalue=evalue,
        subjects=organism_names.read_pairs(reading.source(subjects)) if subjects else None,
        separator=separator,
        renaming=reading.renaming(),
    )
    counts, where = _select_organisms(counts, describe(sources), optional_texts(organisms))
    known = Known.of(study)
    return store_counts(
        study, known, counts, where, all_new=all_new, replace=replace, drop_others=drop_others
    )


def _select_organisms(
    counts: Counts, where: str, organisms: Sequence[str] | None
) -> tuple[Counts, str]:
    """Say what was read, and keep the columns of `organisms`."""
    ids = counts.organisms
    say_read(where, f"{counts.kind}: {len(counts.families):,} families in {len(ids):,} organisms")
    if organisms is not None:
        counts, where = _chosen_part(counts, where, organisms), f"the chosen part of {where}"
    if empty := [counts.organisms[j] for j in np.flatnonzero(~counts.copies.any(axis=0))]:
        log.warning(
            "%s have no family at all. Leave them out if they were not measured.", some(empty)
        )
    return counts, where


def _chosen_part(counts: Counts, where: str, organisms: Sequence[str]) -> Counts:
    ids = counts.organisms
    organism_names.compare(
        organisms, ids, what="organisms", where="--organisms", other=where, fate="are not loaded"
    )
    keep = np.flatnonzero(pd.Index(ids).isin(organisms))
    return dataclasses.replace(
        counts, organisms=[ids[j] for j in keep], copies=counts.copies[:, keep]
    )


def store_counts(
    study: Study,
    known: Known,
    counts: Counts,
    where: str,
    *,
    all_new: bool,
    replace: bool,
    drop_others: bool | None,
) -> pd.DataFrame:
    """Compare the names in `counts` with those that are `known`, and store the profiles."""
    families, ids, copies = counts.families["id"].tolist(), counts.organisms, counts.copies
    sizes = sum(np.count_nonzero(rows, axis=0) for rows in batches(copies))
    table = pd.DataFrame({"organism": ids, "families": sizes, "genes": copies.sum(0, np.int64)})
    if absent := [families[i] for i in np.flatnonzero(~copies.any(axis=1))]:
        log.info("%s families are in no organism: %s.", f"{len(absent):,}", some(absent))
    known.check_content(ids, families, where, all_new=all_new, replace=replace)
    frame = pd.DataFrame(copies, index=families, columns=ids, copy=False)
    stored = store_profiles(study, frame, replace=replace, drop_others=drop_others)
    if absent:
        store_tables.store_families(study.db, pd.DataFrame({"id": absent}))
    describe_families(study, counts.families)
    return outcome(table, "Profiles", stored)
