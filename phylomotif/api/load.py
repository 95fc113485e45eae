"""Loading organisms, families, traits, trees, profiles and family links.

Each function reads and checks all of its input before it writes, and returns a table of what it
read. `attrs["stored"]` counts what was added, unchanged and replaced.
"""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.api.load_common import (
    AS_IS,
    File,
    Known,
    Reading,
    check_name,
    describe,
    describe_families,
    outcome,
    say_read,
)
from phylomotif.arguments import Names, optional_texts, texts
from phylomotif.compute.arrays import batches
from phylomotif.cypher import reads, store_tables
from phylomotif.data.traits import kind_of
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import names, scores
from phylomotif.loaders.blast import read_blast
from phylomotif.loaders.counts import Counts
from phylomotif.loaders.families import FamilyFormat, read_families
from phylomotif.loaders.family_links import LinkFormat, read_family_links
from phylomotif.loaders.matrix import Rows
from phylomotif.loaders.organisms import OrganismFormat, read_organisms
from phylomotif.loaders.profiles import ProfileFormat, read_profiles, read_together
from phylomotif.loaders.traits import read_traits
from phylomotif.loaders.trees import read_tree
from phylomotif.notices import log, silenced
from phylomotif.study.loading import store_profiles
from phylomotif.study.opening import Study, uses_server
from phylomotif.values import Measured, Value

_COUNTS = ["trait", "positives", "negatives", "unknown", "kind", "values"]
_ORGANISM_KINDS = {
    "table": "a table of organisms",
    "list": "a list of organism ids",
    "ncbi": "NCBI's list of COG genomes",
    "checkm": "a table from CheckM",
    "gtdb": "a table from GTDB",
}


@uses_server
def load_organisms(
    study: Study,
    path: File,
    *,
    format: OrganismFormat | None = None,
    reading: Reading = AS_IS,
    all_new: bool = False,
    replace: bool = False,
) -> pd.DataFrame:
    """Load names, taxids, lineage and completeness.

    A table from CheckM or GTDB describes the organisms that the study has, and adds its own only
    to an empty study or with `all_new`.
    """
    renaming = reading.renaming()
    found = read_organisms(reading.source(path), format=format)
    table = found.table.assign(id=renaming.all(found.table["id"].tolist(), path))
    say_read(path, f"{_ORGANISM_KINDS[found.format]}: {len(table):,} organisms")
    known, ids = Known.of(study), table["id"].tolist()
    if found.format in ("checkm", "gtdb") and known.organism_ids and not all_new:
        names.compare(ids, known.organism_ids, what="organisms", where=path, fate="are left out")
        table = table[table["id"].isin(known.organism_ids)]
    elif known.organism_ids and not all_new:
        remedy = "Join the names with --rename or --strip-suffix, or add them with --all-new."
        names.compare(
            ids, known.organism_ids, what="organisms", where=path, fate="are added", remedy=remedy
        )
    return outcome(
        table, "Organisms", store_tables.store_organisms(study.db, table, replace=replace)
    )


@uses_server
def load_families(
    study: Study,
    path: File,
    *,
    format: FamilyFormat | None = None,
    reading: Reading = AS_IS,
    replace: bool = False,
) -> pd.DataFrame:
    """Load the name, gene, category and pathway of each family."""
    format, table = read_families(reading.source(path), format=format)
    kind = "NCBI's COG definitions" if format == "ncbi" else "a table of families"
    say_read(path, f"{kind}: {len(table):,} families")
    Known.of(study).check_families(table["id"].tolist(), path)
    return outcome(table, "Families", store_tables.store_families(study.db, table, replace=replace))


@uses_server
def load_traits(
    study: Study,
    path: File,
    *,
    traits: Names = (),
    positive: Names = (),
    negative: Names = (),
    threshold: float | None = None,
    name: str | None = None,
    reading: Reading = AS_IS,
    replace: bool = False,
    drop_others: bool = False,
) -> pd.DataFrame:
    """Load the columns named in `traits`, or all that hold traits, and count their values.

    See `loaders.traits.read_traits` for classes and thresholds. Organisms that the study lacks
    are left out, unless it has none at all. Those that the file lacks keep their values, unless
    `drop_others`.
    """
    check_name(name)
    known, columns = Known.of(study).organism_ids, texts(traits)
    read = partial(read_traits, reading.source(path), organisms=known, renaming=reading.renaming())
    values = read(
        columns=columns, positive=texts(positive), negative=texts(negative), threshold=threshold
    )
    if name and len(values.columns) > 1:
        if columns or len((flags := values.select_dtypes("boolean")).columns) != 1:
            raise PhylomotifError(
                f"--name fits one trait. Pick one of {some(values.columns)} with --trait."
            )
        log.info("--name goes to %r, and the other columns are left out.", flags.columns[0])
        values = flags
    if name:
        values.columns = pd.Index([name])
    say_read(path, f"a sheet of traits: {len(values):,} organisms by {len(values.columns):,}")
    if known:
        fate = "are left out (load the traits again after their genes)"
        names.compare(values.index.tolist(), known, what="organisms", where=path, fate=fate)
    given, held = _by_trait(values, known), reads.trait_kinds(study.db)
    is_binary = dict(zip(given, values.dtypes == "boolean", strict=True))
    if not (columns or replace) and (
        kept := [t for t in given if held.get(t) == "binary" and not is_binary[t]]
    ):
        log.warning("%s stay yes or no; --replace stores them as measured.", some(kept))
        given = {trait: own for trait, own in given.items() if trait not in kept}
    converted = []
    if measured := [t for t in given if is_binary[t] and held.get(t, "binary") != "binary"]:
        # What is stored is then in the file, so making it yes or no loses nothing.
        with suppress(PhylomotifError), silenced():
            raw = _by_trait(read(columns=columns), known)
            converted = [
                t for t in measured if reads.trait(study.db, t).items() <= raw.get(t, {}).items()
            ]
    stored = store_tables.store_traits(
        study.db, given, replace=replace, drop_others=drop_others, converted=converted
    )
    if converted:
        log.warning(
            "%s are now yes or no. With --name, the values as measured stay too.", some(converted)
        )
    table = pd.DataFrame([_counted(trait, own) for trait, own in given.items()], columns=_COUNTS)
    unclear = table["trait"][table["positives"] * table["negatives"] == 0]
    if one_sided := [t for t in unclear if len(set(reads.trait(study.db, t).values())) < 2]:
        log.warning("%s lack positives or negatives, and an analysis needs both.", some(one_sided))
    return outcome(table, "Trait values", stored)


def _by_trait(values: pd.DataFrame, known: list[str]) -> dict[str, dict[str, Value | None]]:
    values = values[values.index.isin(known)] if known else values
    return {
        str(trait): {
            str(o): None if value is pd.NA else value
            for o, value in zip(column.index, column.tolist(), strict=True)
        }
        for trait, column in values.items()
    }


def _counted(name: str, values: dict[str, Value | None]) -> list[object]:
    """One row of `_COUNTS`."""
    counts = Counter(values.values())
    unknown, kind = counts.pop(None, 0), kind_of(counts)
    if kind == "binary":
        return [name, counts[True], counts[False], unknown, kind, None]
    told = ", ".join(f"{value} {times:,}" for value, times in counts.most_common())
    if numbers := sorted((v for v in counts if isinstance(v, Measured)), key=lambda v: v.bounds):
        told = f"{counts.total():,} from {numbers[0]} to {numbers[-1]}"
    return [name, None, None, unknown, kind, told]


@uses_server
def load_tree(
    study: Study,
    path: File,
    *,
    name: str | None = None,
    trusted: bool = False,
    reading: Reading = AS_IS,
    replace: bool = False,
) -> pd.DataFrame:
    """Load a Newick or NEXUS tree under `name`, by default the file's. The result lists its tips.

    Analyses keep a `trusted` tree even where gene content contradicts it.
    """
    check_name(name)
    name = name or Path(Path(path).name.removesuffix(".gz")).stem
    tree = read_tree(reading.source(path), reading.renaming())
    say_read(path, f"a tree: {len(tree.tips):,} tips")
    if known := Known.of(study).organism_ids:
        if matched := names.as_in_trees(tree.tips, known):
            log.warning(
                "%s tips have '_' for a mark in an organism's name, as IQ-TREE writes them, and "
                "take that name: %r is %r.",
                f"{len(matched):,}",
                *next(iter(matched.items())),
            )
            tree = dataclasses.replace(tree, tips=tuple(matched.get(t, t) for t in tree.tips))
        names.compare(
            tree.tips, known, what="organisms", where=path, fate="stay in the tree unused"
        )
    stored = store_tables.store_tree(
        study.db, name, dataclasses.replace(tree, trusted=trusted), replace=replace
    )
    return outcome(pd.DataFrame({"tip": tree.tips}), f"Tree {name!r}", stored)


@uses_server
def load_profiles(
    study: Study,
    path: File | Sequence[File],
    *,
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

    `path` may be a folder or a list of reports from AMRFinderPlus or abricate, or a list of tables
    with more families of the same organisms.

    The result counts each organism's families and genes. See `loaders.profiles.read_profiles` for
    the layouts, and `study.loading.store_profiles` for `drop_others`.
    """
    known, organisms = Known.of(study), optional_texts(organisms)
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
    counts, where = read_together(sources, read, reading.renaming()), describe(sources)
    return _store_counts(study, known, counts, where, organisms, all_new, replace, drop_others)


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
        subjects=names.read_pairs(reading.source(subjects)) if subjects else None,
        separator=separator,
        renaming=reading.renaming(),
    )
    known, where, chosen = Known.of(study), describe(sources), optional_texts(organisms)
    return _store_counts(study, known, counts, where, chosen, all_new, replace, drop_others)


def _store_counts(
    study: Study,
    known: Known,
    counts: Counts,
    where: object,
    organisms: Sequence[str] | None,
    all_new: bool,
    replace: bool,
    drop_others: bool | None,
) -> pd.DataFrame:
    families, ids, copies = counts.families["id"].tolist(), counts.organisms, counts.copies
    say_read(where, f"{counts.kind}: {len(families):,} families in {len(ids):,} organisms")
    if organisms is not None:
        names.compare(
            organisms,
            ids,
            what="organisms",
            where="--organisms",
            other=str(where),
            fate="are not loaded",
        )
        keep = np.flatnonzero(pd.Index(ids).isin(organisms))
        ids, copies = [ids[j] for j in keep], copies[:, keep]
        where = f"the chosen part of {where}"
    sizes = sum(np.count_nonzero(rows, axis=0) for rows in batches(copies))
    table = pd.DataFrame({"organism": ids, "families": sizes, "genes": copies.sum(0, np.int64)})
    if empty := table["organism"][table["families"] == 0].tolist():
        log.warning(
            "%s have no family at all. Leave them out if they were not measured.", some(empty)
        )
    if absent := [families[i] for i in np.flatnonzero(~copies.any(axis=1))]:
        log.info("%s families are in no organism: %s.", f"{len(absent):,}", some(absent))
    known.check_content(ids, families, where, all_new=all_new, replace=replace)
    frame = pd.DataFrame(copies, index=families, columns=ids, copy=False)
    stored = store_profiles(study, frame, replace=replace, drop_others=drop_others)
    if absent:
        store_tables.store_families(study.db, pd.DataFrame({"id": absent}))
    describe_families(study, counts.families)
    return outcome(table, "Profiles", stored)


@uses_server
def load_family_links(
    study: Study,
    path: File,
    *,
    name: str = "family-links",
    format: LinkFormat | None = None,
    min_score: float | None = None,
    top: int | None = None,
    drop_channels: Sequence[str] = (),
    known_families: bool = False,
    reading: Reading = AS_IS,
    replace: bool = False,
) -> pd.DataFrame:
    """Load one network for all organisms; see `loaders.family_links.read_family_links`."""
    check_name(name)
    known, without = Known.of(study), texts(drop_channels)
    format, links = read_family_links(
        reading.source(path),
        format=format,
        min_score=min_score,
        top=top,
        without=without,
        families=set(known.family_ids) if known_families else None,
    )
    kind = "a table of scored pairs" if format == "pairs" else "links scored from 0 to 1000"
    say_read(path, f"{kind}: {len(links):,} links")
    known.check_families(sorted({*links["a"].tolist(), *links["b"].tolist()}), path)
    parameters: dict[str, object] = {"min_score": int(min_score or 0) if format == "string" else 0}
    if format == "pairs":
        parameters |= {"cut": str(min_score), "top": top}
    elif without:
        parameters["without"] = sorted(set(map(scores.channel, without)))
    stored = store_tables.store_family_links(study.db, name, links, parameters, replace=replace)
    return outcome(links, f"Network {name!r}", stored)
