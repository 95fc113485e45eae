"""What the loads share: how files are read, and checking their names against the study."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from phylomotif.arguments import Names, texts
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.loads import Stored
from phylomotif.cypher.store_tables import store_families, store_organisms
from phylomotif.data.dataset import FAMILY_COLUMNS, ORGANISM_COLUMNS
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders import organism_names
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.sample_sheet import SampleSheet, read_sample_sheet
from phylomotif.notices import log
from phylomotif.study.opening import Study

File = Path | str

_ALL_NEW = "If they really are all new, add --all-new."


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How files are read, and how the organisms in them are renamed.

    `rename` is a table of old and new names. `sheet` picks a workbook's sheet. `ignore` names
    columns to leave out and `keep` columns that are data, with wildcards if need be.
    `missing_as_absent` reads a blank or NA among profiles as absent.
    """

    encoding: str | None = None
    sheet: str | None = None
    rename: File | None = None
    strip_prefix: Names = ()
    strip_suffix: Names = ()
    ignore: Names = ()
    keep: Names = ()
    missing_as_absent: bool = False

    def source(self, path: File) -> Source:
        return Source(
            Path(path),
            self.encoding,
            self.sheet,
            texts(self.ignore),
            texts(self.keep),
            self.missing_as_absent,
        )

    def sources(self, paths: File | Sequence[File]) -> list[Source]:
        return [self.source(path) for path in ([paths] if isinstance(paths, File) else paths)]

    def sample_sheet(self, path: File | None, inputs: Sequence[Source]) -> SampleSheet | None:
        """The sheet at `path`, if any. A load needs either that or `inputs`."""
        if path is None and not inputs:
            raise PhylomotifError(
                "No file is given. Name files or folders, or give --samples SHEET."
            )
        return None if path is None else read_sample_sheet(self.source(path), inputs)

    def renaming(self) -> Renaming:
        table = (
            organism_names.read_pairs(Source(Path(self.rename), self.encoding))
            if self.rename
            else {}
        )
        return Renaming(table, texts(self.strip_prefix), texts(self.strip_suffix))


AS_IS: Reading = Reading()


@dataclass(frozen=True)
class Known:
    """What a study holds already, read when it is first needed."""

    db: Database | None

    @classmethod
    def of(cls, study: Study) -> "Known":
        """A study that does not exist yet is not created for this."""
        return cls(None if study.is_new else study.db)

    @cached_property
    def organisms(self) -> pd.DataFrame:
        return reads.organisms(self.db) if self.db else pd.DataFrame(columns=list(ORGANISM_COLUMNS))

    @cached_property
    def families(self) -> pd.DataFrame:
        return reads.families(self.db) if self.db else pd.DataFrame(columns=list(FAMILY_COLUMNS))

    @cached_property
    def profiled(self) -> set[str]:
        """The organisms with gene content."""
        return reads.profiled(self.db) if self.db else set()

    @property
    def organism_ids(self) -> list[str]:
        return list(self.organisms.index.tolist())

    @property
    def family_ids(self) -> list[str]:
        return list(self.families.index.tolist())

    def check_organisms(self, given: Collection[str], where: object, *, all_new: bool) -> None:
        """Compare organisms that a load may add.

        They may all be new if none of the study's still waits for its genes, and no name is nearly
        one of the study's.
        """
        known = self.organism_ids
        expected = set(known) - self.profiled or organism_names.hint(given, known)
        if set(given).isdisjoint(known) and (all_new or not expected):
            return
        remedy = f"Join the names with --rename, --strip-prefix or --strip-suffix. {_ALL_NEW}"
        organism_names.compare(
            given, known, what="organisms", where=where, fate="are added", remedy=remedy
        )

    def check_families(
        self, given: Collection[str], where: object, *, all_new: bool = False
    ) -> None:
        """Compare families that a load may add. A study has one scheme of families."""
        if (known := self.family_ids) and not (all_new and set(given).isdisjoint(known)):
            remedy = "A study has one scheme of families: use the same, or another --workspace."
            organism_names.compare(
                given, known, what="families", where=where, fate="are added", remedy=remedy
            )

    def check_content(
        self,
        organisms: Collection[str],
        families: Collection[str],
        where: object,
        *,
        all_new: bool,
        replace: bool,
    ) -> None:
        """Compare a load of gene content. Its scheme may be new only if no other would remain."""
        self.check_organisms(organisms, where, all_new=all_new)
        alone = self.profiled <= set(organisms)
        self.check_families(families, where, all_new=alone and (all_new or replace))


def describe_families(study: Study, table: pd.DataFrame | None) -> None:
    """Store what a file says in passing of its families, where the study says nothing."""
    if table is not None and len(table.columns) > 1:
        with study.db.locked():
            store_families(study.db, _gaps(table, reads.families(study.db)))


def describe_organisms(study: Study, table: pd.DataFrame) -> None:
    """Store what a file says in passing of its organisms, where the study says nothing."""
    with study.db.locked():
        store_organisms(study.db, _gaps(table, reads.organisms(study.db)))


def _gaps(table: pd.DataFrame, held: pd.DataFrame) -> pd.DataFrame:
    table = table.set_index("id").astype(object)
    unset = held.reindex(index=table.index, columns=table.columns).isna()
    return table.where(unset).dropna(how="all").reset_index()


def check_name(name: str | None, option: str = "--name") -> None:
    if name is not None and not name.strip():
        raise PhylomotifError(f"{option} is empty. Give a name.")


def describe(sources: Sequence[Source]) -> str:
    return str(sources[0]) if len(sources) == 1 else some(sources, 2)


def say_read(source: object, kind: str) -> None:
    log.info("Read %s as %s.", source, kind)


def outcome(table: pd.DataFrame, what: str, stored: Stored) -> pd.DataFrame:
    """Attach to a load's table the `Stored` counts, and a sentence that gives them."""
    table.attrs.update(stored=stored, summary=f"{what}: {stored}.")
    return table
