"""Loading sheets of traits."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress

import pandas as pd

from phylomotif.api.load.common import (
    AS_IS,
    File,
    Known,
    Reading,
    check_name,
    outcome,
    say_read,
)
from phylomotif.arguments import Names, optional_texts, texts
from phylomotif.cypher import reads, store_tables
from phylomotif.data.covariates import covariate_column
from phylomotif.data.metadata import default_traits
from phylomotif.data.traits import kind_of
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import organism_names
from phylomotif.loaders.traits.read_traits import read_traits
from phylomotif.loaders.traits.unmatched_labels import JOIN_NAMES, Sheet, check_lost_labels
from phylomotif.notices import log, silenced
from phylomotif.study.opening import Study, uses_server
from phylomotif.values import Measured, Value

_COUNTS = ["trait", "positives", "negatives", "unknown", "kind", "values"]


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
    organisms: Names | None = None,
    reading: Reading = AS_IS,
    replace: bool = False,
    drop_others: bool = False,
) -> pd.DataFrame:
    """Load the columns named in `traits`, or all that hold traits, and count their values.

    See `read_sheet`. Organisms that the study lacks are left out, unless it has none at all, and
    so are those outside a list of `organisms`. Those that the file lacks keep their values, unless
    `drop_others`.
    """
    check_name(name)
    known, columns = Known.of(study).organism_ids, texts(traits)
    given = read_sheet(
        path,
        known,
        traits=columns,
        positive=positive,
        negative=negative,
        threshold=threshold,
        name=name,
        cohort=organisms,
        reading=reading,
    )
    held = reads.trait_kinds(study.db)
    is_binary = {trait: kind_of(values.values()) == "binary" for trait, values in given.items()}
    if not (columns or replace) and (
        kept := [t for t in given if held.get(t) == "binary" and not is_binary[t]]
    ):
        log.warning("%s stay yes or no; --replace stores them as measured.", some(kept))
        given = {trait: own for trait, own in given.items() if trait not in kept}
    converted = []
    is_converting = bool(texts(positive)) or threshold is not None
    if is_converting and (measured := [t for t in given if held.get(t, "binary") != "binary"]):
        # What is stored is then in the file, so making it yes or no loses nothing.
        with suppress(PhylomotifError), silenced():
            source, renaming = reading.source(path), reading.renaming()
            raw = _by_trait(
                read_traits(source, columns=columns, organisms=known, renaming=renaming)
            )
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


def read_sheet(
    path: File,
    organisms: Collection[str],
    *,
    traits: Names = (),
    covariates: Names = (),
    positive: Names = (),
    negative: Names = (),
    threshold: float | None = None,
    name: str | None = None,
    cohort: Names | None = None,
    reading: Reading = AS_IS,
) -> Sheet:
    """Read and check a sheet of traits without touching a study.

    Parameters
    ----------
    organisms
        Those that have genomes. Other rows are left out, unless that loses labels unevenly or
        comes from a mismatch of names, which is an error. With no organisms, all rows are kept.
    traits, covariates, positive, negative, threshold
        See `loaders.traits.read_traits`.
    cohort
        The organisms that the user chose. Other rows are left out on purpose, and are not checked.

    Returns
    -------
    Each trait's value by organism, with None for unknown. The covariates' columns come last.
    """
    values = read_traits(
        reading.source(path),
        columns=texts(traits),
        covariates=texts(covariates),
        positive=texts(positive),
        negative=texts(negative),
        threshold=threshold,
        organisms=organisms,
        renaming=reading.renaming(),
    )
    covariate_names = set(map(covariate_column, texts(covariates))) - set(texts(traits))
    beside = [column for column in values if column in covariate_names]
    if name:
        renamed = _renamed(values.drop(columns=beside), name, is_chosen=bool(texts(traits)))
        values = pd.concat([renamed, values[beside]], axis="columns")
    say_read(path, f"a sheet of traits: {len(values):,} organisms by {len(values.columns):,}")
    if (chosen := optional_texts(cohort)) is not None:
        if not (is_chosen := values.index.isin(chosen)).any():
            raise PhylomotifError(
                f"{path} has none of the organisms chosen with --organisms. It has "
                f"{some(values.index)}, and the list has {some(chosen)}. Join them with --rename."
            )
        if not is_chosen.all():
            log.info("%s: --organisms leaves out %s rows.", path, f"{(~is_chosen).sum():,}")
        values = values[is_chosen]
    if not organisms:
        return _by_trait(values)
    if (is_known := values.index.isin(list(organisms))).any():
        sheet = _by_trait(values.drop(columns=beside))
        with silenced():
            tested = list(sheet) if texts(traits) else default_traits(sheet)
        check_lost_labels({trait: sheet[trait] for trait in tested}, organisms, path)
    organism_names.compare(
        values.index.tolist(),
        organisms,
        what="organisms",
        where=path,
        fate="are left out (load the traits again after their genes)",
        remedy=JOIN_NAMES,
    )
    return _by_trait(values[is_known])


def _renamed(values: pd.DataFrame, name: str, *, is_chosen: bool) -> pd.DataFrame:
    """The one trait that --name can mean, under that name."""
    if len(values.columns) > 1:
        if is_chosen or len((flags := values.select_dtypes("boolean")).columns) != 1:
            raise PhylomotifError(
                f"--name fits one trait. Pick one of {some(values.columns)} with --trait."
            )
        log.info("--name goes to %r, and the other columns are left out.", flags.columns[0])
        values = flags
    return values.set_axis([name], axis="columns")


def _by_trait(values: pd.DataFrame) -> Sheet:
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
