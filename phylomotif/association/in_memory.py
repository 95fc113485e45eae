"""The arguments and the result that `find_modules` and `find_routes` have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from phylomotif.association.facts import AssociationFacts
from phylomotif.data.dataset import Dataset
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait, tested_classes
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError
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
    ids, columns = profiles.organisms, named_columns("covariates", covariates)
    qualities = [] if completeness is None else [completeness]
    dataset = Dataset(
        profiles=profiles,
        traits=(Trait.parse("trait", trait, ids),),
        covariates=tuple(Trait.parse(name, values, ids) for name, values in columns.items()),
        genome_qualities=tuple(Trait.parse_numeric("completeness", q, ids) for q in qualities),
        networks=networks,
        tree=tree,
    )
    return split_by_class(dataset)


def named_columns(argument: str, given: Any) -> dict[str, Any]:
    """Return the columns of a frame, a mapping or one Series by name. None gives no columns."""
    if isinstance(given, pd.Series):
        return {argument if given.name is None else str(given.name): given}
    if given is not None and not isinstance(given, pd.DataFrame | Mapping):
        raise PhylomotifError(
            f"`{argument}` is a {type(given).__name__}. Give a frame, or a mapping from each name "
            "to its values, such as {'gene count': profiles.family_counts}."
        )
    return {} if given is None else {str(name): values for name, values in given.items()}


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
