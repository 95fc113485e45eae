"""The arguments and the result that `find_modules` and `find_routes` have in common."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from phylomotif.association.facts import AssociationFacts
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait, tested_classes
from phylomotif.data.tree import Tree
from phylomotif.records import to_record


def datasets_from_arguments(
    profiles: Profiles,
    trait: Any,
    networks: Networks | None,
    tree: Tree | None,
    completeness: Any,
    covariates: Any,
) -> list[Dataset]:
    """Build the datasets to test from the arguments that `find_modules` describes."""
    ids, columns = profiles.organisms, {} if covariates is None else covariates
    qualities = [] if completeness is None else [completeness]
    dataset = Dataset(
        profiles=profiles,
        traits=(Trait.parse("trait", trait, ids),),
        covariates=tuple(Trait.parse(str(name), values, ids) for name, values in columns.items()),
        genome_qualities=tuple(Trait.parse_numeric("completeness", q, ids) for q in qualities),
        networks=networks,
        tree=tree,
    )
    return split_by_class(dataset)


def split_by_class(dataset: Dataset) -> list[Dataset]:
    """Return a dataset for each class that is tested, with that class as a binary trait.

    A dataset whose trait is binary or numeric is returned alone, unchanged.
    """
    (trait,) = dataset.traits
    if trait.kind != "class":
        return [dataset]
    classes = tested_classes(trait.name, trait.values)
    return [replace(dataset, traits=(trait.as_one_class(name),)) for name in classes]


def public_frame(tables: Sequence[pd.DataFrame], facts: Sequence[AssociationFacts]) -> pd.DataFrame:
    """Join the tables of a trait's classes into one frame, with their facts in its `attrs`.

    The facts of a single table are keys of `attrs`. Those of several are listed under ``classes``.
    """
    frame, records = pd.concat(tables, ignore_index=True), list(map(to_record, facts))
    frame.attrs.update(records[0] if len(records) == 1 else {"classes": records})
    return frame
