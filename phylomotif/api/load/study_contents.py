"""Comparing the organisms and families of a load with those that the study already holds.

Files from different tools often spell one organism differently. These checks refuse a load whose
names match none of the study's, since it would otherwise add a second set of nodes in silence.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from phylomotif.api.load.options import StoreOptions
from phylomotif.cypher import reads, variants
from phylomotif.cypher.connection import Database
from phylomotif.cypher.store_tables import store_families, store_organisms
from phylomotif.data.dataset import FAMILY_COLUMNS, ORGANISM_COLUMNS
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.organism_names import near_match_hint, report_unmatched
from phylomotif.study.opening import Study


@dataclass(frozen=True)
class StudyContents:
    """The organisms and families of a study, which are read when they are first needed.

    `db` is None for a study that has no database yet. The checks take the ids in a load, and an
    `origin`, which names the load's files in messages.
    """

    db: Database | None

    @classmethod
    def of(cls, study: Study) -> Self:
        """Return the contents of a study, without creating one that does not exist yet."""
        return cls(None if study.is_new else study.db)

    @cached_property
    def organisms(self) -> pd.DataFrame:
        """The properties of the organisms, indexed by id."""
        return reads.organisms(self.db) if self.db else pd.DataFrame(columns=list(ORGANISM_COLUMNS))

    @cached_property
    def families(self) -> pd.DataFrame:
        """The properties of the families, indexed by id."""
        return reads.families(self.db) if self.db else pd.DataFrame(columns=list(FAMILY_COLUMNS))

    @cached_property
    def profiled_organisms(self) -> set[str]:
        """The ids of the organisms whose gene content has been loaded."""
        return reads.organisms_with_profiles(self.db) if self.db else set()

    @property
    def organism_ids(self) -> list[str]:
        """The ids of all organisms."""
        return list(self.organisms.index.tolist())

    @property
    def family_ids(self) -> list[str]:
        """The ids of all families."""
        return list(self.families.index.tolist())

    def check_organisms(self, organisms: Collection[str], origin: object, all_new: bool) -> None:
        """Report organisms that only the load or the study has, and refuse a likely mismatch.

        A load that shares no organism with the study needs `all_new` if an organism of the study
        still lacks its gene content, or if a name nearly matches one of the study's.
        """
        stored_ids = self.organism_ids
        if set(organisms).isdisjoint(stored_ids):
            awaits_genes = not self.profiled_organisms.issuperset(stored_ids)
            if all_new or not (awaits_genes or near_match_hint(organisms, stored_ids)):
                return
        remedy = (
            "Join the names with --rename, --strip-prefix or --strip-suffix. If they really are "
            "all new, add --all-new."
        )
        report_additions(organisms, stored_ids, "organisms", origin, remedy)

    def check_families(self, families: Collection[str], origin: object) -> None:
        """Report families that only the load or the study has, and refuse if they share none.

        Such a load would mix two schemes of families, such as COGs and KOs.
        """
        stored_ids = self.family_ids
        if self.db and not self.profiled_organisms:
            # The genes of a reference, in which variants lie, are no scheme of families.
            stored_ids = sorted(set(stored_ids) - variants.variant_families(self.db).keys())
        if stored_ids:
            remedy = "A study has one scheme of families: use the same, or another --workspace."
            report_additions(families, stored_ids, "families", origin, remedy)

    def check_gene_content(
        self,
        organisms: Collection[str],
        families: Collection[str],
        origin: object,
        storing: StoreOptions,
    ) -> None:
        """Check both the organisms and the families of a load of gene content.

        With `all_new` or `replace`, the load may bring a new scheme of families, provided that it
        covers every organism that has gene content, so that none keeps the old scheme.
        """
        self.check_organisms(organisms, origin, storing.all_new)
        covers_study = self.profiled_organisms.issubset(organisms)
        may_change_scheme = covers_study and (storing.all_new or storing.replace)
        if not (may_change_scheme and set(families).isdisjoint(self.family_ids)):
            self.check_families(families, origin)


def fill_family_properties(study: Study, table: pd.DataFrame | None) -> None:
    """Store the properties in `table`, such as names, without overwriting any stored value.

    `table` has a column ``id``, and a column for each property.
    """
    if table is not None and len(table.columns) > 1:
        with study.db.locked():
            store_families(study.db, _values_not_stored(table, reads.families(study.db)))


def fill_organism_properties(study: Study, table: pd.DataFrame) -> None:
    """Store the properties in `table`, such as taxids, without overwriting any stored value."""
    with study.db.locked():
        store_organisms(study.db, _values_not_stored(table, reads.organisms(study.db)))


def _values_not_stored(table: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """Blank each cell of `table` that has a value in `stored`, and drop the rows left empty."""
    table = table.set_index("id").astype(object)
    is_unset = stored.reindex(index=table.index, columns=table.columns).isna()
    return table.where(is_unset).dropna(how="all").reset_index()


def report_additions(
    ids: Collection[str], stored_ids: Collection[str], noun: str, origin: object, remedy: str
) -> None:
    """Report the `ids` that a load adds to the study. Refuse, with `remedy`, if all are new."""
    report_unmatched(
        ids, stored_ids, noun=noun, origin=origin, consequence="are added", remedy=remedy
    )


def check_requested_ids(organisms: Collection[str], ids: Collection[str], origin: str) -> None:
    """Report the chosen `organisms` that a file's `ids` lack, and refuse if they lack all."""
    report_unmatched(
        organisms,
        ids,
        noun="organisms",
        origin="--organisms",
        other_origin=origin,
        consequence="are not loaded",
    )


def check_name(name: str | None) -> None:
    """Refuse a blank name for a network, a tree or a trait."""
    if name is not None and not name.strip():
        raise PhylomotifError("--name is empty. Give a name.")
