"""Loading profiles, which say how many copies of each family each organism has.

Unlike a load of genomes, a load of profiles stores no single genes and no network.
"""

import dataclasses
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd

from phylomotif.api.load import options as load_options
from phylomotif.api.load import sources, study_contents
from phylomotif.api.load.options import DEFAULT_READING, Files, Reading, StoreOptions
from phylomotif.api.load.result import with_summary
from phylomotif.api.load.study_contents import StudyContents
from phylomotif.arguments import as_optional_names
from phylomotif.compute.arrays import row_batches
from phylomotif.cypher import store_tables
from phylomotif.errors import quoted
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.matrices.counts import Counts
from phylomotif.loaders.matrices.read_profiles import read_and_join, read_profiles
from phylomotif.loaders.organism_names import read_name_mapping
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log
from phylomotif.options import Expanded, expand_options
from phylomotif.study.loading import store_profiles
from phylomotif.study.opening import Study, uses_server


@uses_server
@expand_options
def load_profiles(
    study: Study,
    path: Files = (),
    *,
    options: Annotated[load_options.ProfileLoadOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
    storing: load_options.ExpandedStoreOptions,
    drop_others: bool | None = None,
) -> pd.DataFrame:
    """Load a matrix, a long table or a tool's table, for all its organisms or for `organisms`.

    `path` may be a folder or a list of reports from AMRFinderPlus, abricate or hAMRonization, or a
    list of tables with more families of the same organisms. `samples` is a sheet with the column
    ``organism`` and columns with the paths of its reports. With `samples`, `path` is optional.

    An organism may already have families that the file does not list. With `replace`, it loses
    them if `drop_others` is true, and keeps them if it is false. By default it loses them, but the
    load is refused if they make up over half of the stored profiles of the file's organisms.

    Returns
    -------
    A row for each `organism`, which counts its `families`, and their copies as `genes`.
    """
    contents = StudyContents.of(study)
    counts, origin = read_counts(contents, path, options=options, reading=reading)
    return _store_counts(study, contents, counts, origin, storing, drop_others)


@expand_options
def read_counts(
    contents: StudyContents,
    paths: Files = (),
    *,
    options: Annotated[load_options.ProfileLoadOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
) -> tuple[Counts, str]:
    """Read and check profiles without writing anything. `load_profiles` and `analyse` do this.

    The ids in `contents` help to tell whether a matrix's rows are families or organisms. Return
    the counts, and their `origin`: the text that names their files in messages.
    """
    organisms = as_optional_names(options.organisms)
    renaming = sources.read_renaming(reading)

    def read_table(source: Source) -> Counts:
        return read_profiles(
            source,
            format=options.format,
            rows=options.rows,
            count_column=options.count_column,
            merge_repeats=options.merge_repeats,
            organisms=[*contents.organism_ids, *(organisms or ())],
            families=contents.family_ids,
            renaming=renaming,
        )

    inputs = sources.find_inputs(paths, options.samples, reading)
    wanted = None if organisms is None else set(organisms)
    counts = read_and_join(
        inputs.sources, read_table, renaming, sheet=inputs.sample_sheet, selected_organisms=wanted
    )
    return _select_organisms(counts, inputs.origin, organisms)


@uses_server
@expand_options
def load_blast(
    study: Study,
    paths: Files,
    *,
    options: Annotated[load_options.BlastLoadOptions, Expanded()],
    reading: Reading = DEFAULT_READING,
    storing: load_options.ExpandedStoreOptions,
    drop_others: bool | None = None,
) -> pd.DataFrame:
    """Load profiles from the BLAST or DIAMOND hits of one proteome in other organisms.

    Each query becomes a family, with a copy for each subject that it hits at or under `evalue`. A
    subject's organism comes from the table `subjects`, or stands before `separator` in its id, or
    else is the name of its file. See `load_profiles` for `drop_others` and the result.
    """
    inputs = sources.InputFiles(sources.as_sources(paths, reading))
    subjects = options.subjects
    counts = read_blast(
        inputs.sources,
        evalue=options.evalue,
        subjects=read_name_mapping(sources.as_source(subjects, reading)) if subjects else None,
        separator=options.separator,
        renaming=sources.read_renaming(reading),
    )
    counts, origin = _select_organisms(counts, inputs.origin, as_optional_names(options.organisms))
    return _store_counts(study, StudyContents.of(study), counts, origin, storing, drop_others)


def _select_organisms(
    counts: Counts, origin: str, organisms: Sequence[str] | None
) -> tuple[Counts, str]:
    """Log what was read, and keep only `organisms` if they are given.

    Return the counts, and the text that names them in messages, which is based on `origin`.
    """
    ids = counts.organisms
    size = f"{len(counts.families):,} families in {len(ids):,} organisms"
    log.info("Read %s as %s: %s.", origin, counts.description, size)
    if organisms is not None:
        study_contents.check_requested_ids(organisms, ids, origin)
        columns = np.flatnonzero(pd.Index(ids).isin(organisms))
        listed = [ids[j] for j in columns]
        counts = dataclasses.replace(counts, organisms=listed, copies=counts.copies[:, columns])
        origin = f"the chosen part of {origin}"
    if empty := [counts.organisms[j] for j in np.flatnonzero(~counts.copies.any(axis=0))]:
        message = "%s have no family at all. Leave them out if they were not measured."
        log.warning(message, quoted(empty))
    return counts, origin


def _store_counts(
    study: Study,
    contents: StudyContents,
    counts: Counts,
    origin: str,
    storing: StoreOptions,
    drop_others: bool | None,
) -> pd.DataFrame:
    """Compare the ids in `counts` with the study's, and store the profiles."""
    families = counts.families["id"].tolist()
    copies = counts.copies  # The rows are families, and the columns are organisms.
    if absent := [families[i] for i in np.flatnonzero(~copies.any(axis=1))]:
        log.info("%s families are in no organism: %s.", f"{len(absent):,}", quoted(absent))
    contents.check_gene_content(counts.organisms, families, origin, storing)
    matrix = pd.DataFrame(copies, index=families, columns=counts.organisms, copy=False)
    stored = store_profiles(study, matrix, replace=storing.replace, drop_others=drop_others)
    if absent:
        # Storing the profiles makes a node only for a family that occurs.
        store_tables.store_families(study.db, pd.DataFrame({"id": absent}))
    study_contents.fill_family_properties(study, counts.families)
    table = pd.DataFrame({"organism": counts.organisms})
    # Counting in batches avoids a temporary array as large as the matrix.
    table["families"] = sum(np.count_nonzero(rows, axis=0) for rows in row_batches(copies))
    table["genes"] = copies.sum(axis=0, dtype=np.int64)
    return with_summary(table, stored, "Profiles")
