"""Finding the traits and covariates that a command names."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import pandas as pd

from phylomotif.arguments import Names, as_names
from phylomotif.cypher import checks, reads
from phylomotif.cypher.connection import Database
from phylomotif.data.covariates import as_declared_type, covariate_column, resolve_covariate_type
from phylomotif.data.dataset import family_ids
from phylomotif.data.metadata import default_traits, holds_groups
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait, tested_classes
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log, skipping_on_error
from phylomotif.study.selection import Selection, choose_name
from phylomotif.values import Measurement, TraitValue, normalise_text

#: The value of a trait or covariate in each organism that has one.
Values = Mapping[str, TraitValue]

_GENE_COUNT_SPELLINGS = ("gene count", "gene-count", "gene_count")
#: The sequence type and the taxid are codes: numbers that only name a class, and are read as one.
_CODE_PROPERTIES = ("st", "taxid")


def select_traits(
    db: Database, base: Selection, traits: Names | None, *, all_traits: bool, by_class: bool = True
) -> list[Selection]:
    """Return a copy of `base` for each trait that the user named, or for all the study's traits.

    `all_traits` leaves out the covariates, and metadata such as the sequence type. With `by_class`,
    a trait of classes gives a selection for each class that `tested_classes` chooses: one of two,
    or all but the rare ones of more. A name of the form ``trait=class`` always selects that class.

    Only the organisms of `base` that have a profile decide which traits and classes there are, and
    whether a covariate's numbers are amounts or only the names of classes.
    """
    kinds, named = reads.trait_kinds(db), () if traits is None else as_names(traits)
    if all_traits == bool(named):
        choices = quoted(kinds, 20)
        raise PhylomotifError(f"Give either --all-traits, or --trait with some of {choices}.")
    cohort = reads.organisms_with_profiles(db)
    if base.organisms is not None:
        cohort &= set(as_names(base.organisms))
    # If a covariate's type is in doubt, the run records it as NAME:class or NAME:number, so that
    # the covariate is later read in the same way.
    covariates = [
        resolve_covariate_type(name, (covariate_values(db, name, cohort) or {}).values())
        for name in as_names(base.covariates)
    ]
    names = named or _default_traits(db, kinds, covariates, cohort)
    class_traits = [name for name, kind in kinds.items() if kind == "class"]
    # Each pair is a trait and the class to test, or None to test the trait as a whole.
    pairs: list[tuple[str, str | None]] = []
    for name in names:
        trait = next((stored for stored in class_traits if name.startswith(f"{stored}=")), None)
        if trait and name not in kinds:
            spellings = map(str, _trait_values(db, trait, cohort).values())
            classes = {normalise_text(spelling): spelling for spelling in spellings}
            if (wanted := normalise_text(name.removeprefix(f"{trait}="))) not in classes:
                remedy = f"Choose from {quoted(sorted(classes.values()), 20)}."
                raise PhylomotifError(f"{name!r} names no class. {remedy}")
            pairs.append((trait, classes[wanted]))
        elif kinds[choose_name("trait", name, kinds)] == "class" and by_class:
            with skipping_on_error(is_one_of_several=len(names) > 1):
                tested = tested_classes(name, _trait_values(db, name, cohort).values())
                # If there is no class at all, reading the dataset will say what the organisms lack.
                pairs += [(name, of_class) for of_class in tested] or [(name, None)]
        else:
            if kinds[name] == "numeric" and named:
                _refuse_codes(name, _trait_values(db, name, cohort).values())
            pairs.append((name, None))
    base = replace(base, covariates=covariates)
    return [replace(base, trait=name, of_class=of_class) for name, of_class in dict.fromkeys(pairs)]


def _trait_values(db: Database, name: str, cohort: Collection[str] | None) -> dict[str, TraitValue]:
    values = reads.trait(db, name)
    return {organism: v for organism, v in values.items() if cohort is None or organism in cohort}


def _default_traits(
    db: Database, stored_traits: Iterable[str], covariates: Iterable[str], cohort: Collection[str]
) -> list[str]:
    """Return the stored traits that the cohort has, except covariates and metadata such as ST."""
    covariate_names = set(map(covariate_column, covariates))
    columns = {n: _trait_values(db, n, cohort) for n in stored_traits if n not in covariate_names}
    with_values = {name: values for name, values in columns.items() if values}
    if not with_values:
        # Reading these traits will say what the organisms lack. If the study has no trait at all,
        # `choose_name` raises that error.
        return list(columns) or [choose_name("trait", None, ())]
    if without_values := [name for name in columns if name not in with_values]:
        log.info("None of the organisms used has a value for %s.", quoted(without_values))
    return default_traits(with_values)


def _refuse_codes(name: str, values: Iterable[TraitValue]) -> None:
    """Refuse a numeric trait whose name and values show that it holds codes, such as STs."""
    if holds_groups(name, set(map(str, values))):
        problem = f"The trait {name!r} is stored as amounts, but its name says that they are codes."
        remedy = "Load its sheet again with --replace to store them as classes."
        raise PhylomotifError(f"{problem} {remedy}")


def covariate_values(db: Database, covariate: str, cohort: Iterable[str] | None) -> Values | None:
    """Return each organism's value of a trait, of a column of the organisms, or of the gene count.

    A trait comes before a column of the same name. Return None if the covariate is none of these,
    in which case it may be a family. If a `cohort` is given, only its organisms are looked at.
    """
    name, cohort = covariate_column(covariate), None if cohort is None else set(cohort)
    trait = _trait_values(db, name, cohort) if name in reads.trait_kinds(db) else None
    if not (values := trait or _organism_property(db, name, cohort)):
        return trait
    return {organism: as_declared_type(covariate, value) for organism, value in values.items()}


def property_key(covariate: str) -> str:
    """Return the property of Organism nodes that a covariate's name would refer to."""
    key = normalise_text(covariate)
    return "genes" if key in _GENE_COUNT_SPELLINGS else key


def _organism_property(db: Database, name: str, cohort: Collection[str] | None) -> Values:
    """Return a property of the organisms, as numbers if it holds only amounts and else as text."""
    key = property_key(name)
    values = {
        node["id"]: value
        for node in checks.read_checked_nodes(db, "Organism")
        if cohort is None or node["id"] in cohort
        for column, value in node.items()
        if normalise_text(column) == key
    }
    if key not in _CODE_PROPERTIES and {type(value) for value in values.values()} <= {int, float}:
        return {organism: Measurement(float(value)) for organism, value in values.items()}
    return {organism: str(value) for organism, value in values.items()}


def family_covariate(name: str, families: pd.DataFrame, profiles: Profiles) -> Trait:
    """Return the presence of the family with this id or gene name, as a covariate."""
    try:
        (family,) = family_ids(families, covariate_column(name))
    except PhylomotifError as error:
        raise PhylomotifError(
            f"The covariate {name!r} is no trait, no column of the organisms and not 'gene count'. "
            f"{error}"
        ) from error
    is_family = pd.Index(profiles.families) == family
    return Trait(name, "binary", profiles.take_rows(is_family).family_counts > 0)
