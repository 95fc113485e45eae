"""Declaring a group of options once, for both Python and the command line.

A group is a frozen dataclass, and each of its fields is annotated with its `Help`. A function
takes the group as one parameter, and `expand_options` shows its fields to callers as keywords.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from phylomotif.arguments import Names, as_names, as_optional_name, as_optional_names
from phylomotif.errors import check_choice, check_range

Result = TypeVar("Result")


@dataclass(frozen=True)
class Help:
    """What ``--help`` says of an option. `metavar` is the placeholder for its value.

    If `listed_in_file` is true, the command line takes a file that lists the option's values.
    `flags` has the flag's spellings, separated by spaces, if they differ from the default of
    `errors.flag_of`. `min` is the lowest number that the command line accepts.
    """

    text: str
    metavar: str | None = None
    listed_in_file: bool = False
    flags: str | None = None
    min: int | None = None


@dataclass(frozen=True)
class Expanded:
    """Marks a parameter as a group of options. The function does not offer those in `without`."""

    without: tuple[str, ...] = ()


def expand_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Replace each `Expanded` parameter of a function by a keyword for each field of its group.

    The function receives the group, built from the keywords that were given. A caller that
    already has the group may pass it under the parameter's name instead. A keyword that is
    annotated with a `Literal` must have one of its values.
    """
    parameters: list[inspect.Parameter] = []
    # For each `Expanded` parameter, this has the group's class and the fields that are offered.
    groups: dict[str, tuple[type, list[str]]] = {}
    signature = inspect.signature(function)
    for parameter in signature.parameters.values():
        # This unpacks `Annotated[group, marker]`. The Nones pad any other annotation.
        group, marker, *_ = (*get_args(parameter.annotation), None, None)
        if not isinstance(marker, Expanded):
            parameters.append(parameter)
            continue
        offered = [field for field in fields(group) if field.name not in marker.without]
        groups[parameter.name] = group, [field.name for field in offered]
        parameters += [
            parameter.replace(name=field.name, default=field.default, annotation=field.type)
            for field in offered
        ]
    choices = {parameter.name: _literal_values(parameter.annotation) for parameter in parameters}

    @wraps(function)
    def with_keywords(*arguments: Any, **keywords: Any) -> Result:
        for name, value in keywords.items():
            if choices.get(name):
                check_choice(name, value, choices[name])
        for name, (group, options) in groups.items():
            if name not in keywords:
                keywords[name] = group(**{o: keywords.pop(o) for o in options if o in keywords})
        return function(*arguments, **keywords)

    vars(with_keywords)["__signature__"] = signature.replace(parameters=parameters)
    return with_keywords


def _literal_values(annotation: object) -> list[object]:
    """Return the values of any `Literal` in an annotation such as ``Literal["a"] | None``."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [value for part in get_args(annotation) for value in _literal_values(part)]


Seed = Annotated[int, Help("The seed of all random draws.")]
#: The largest integer that Neo4j can store, and so the largest seed that a run can record.
MAX_INTEGER = 2**63 - 1


def check_seed(seed: int) -> None:
    """Refuse a seed that NumPy would reject, or that a run could not record."""
    check_range("seed", seed, 0, MAX_INTEGER)


@dataclass(frozen=True, kw_only=True)
class Cohort:
    """The options that choose which of a study's data an analysis uses.

    A field that is added here becomes a keyword of every analysis, a flag of its command and a
    part of its run's record. `study.datasets` applies it.
    """

    organisms: Annotated[
        Names | None, Help("Use only the organisms that are listed.", "LIST", listed_in_file=True)
    ] = None
    tree: Annotated[
        str | None, Help("Which tree to use if there are several, or lineages or inferred.", "NAME")
    ] = None
    covariates: Annotated[
        Names,
        Help(
            "Hold constant a trait, a column of the organisms, a family or gene-count. NAME:class "
            "or NAME:number says what whole numbers are. Repeatable.",
            "NAME",
        ),
    ] = ()
    network: Annotated[str | None, Help("Which network to use if there are several.", "NAME")] = (
        None
    )
    variants: Annotated[
        Names | None,
        Help("Use only this set of variants, or none. Repeatable. [default: all]", "NAME"),
    ] = None
    min_score: Annotated[
        int | None, Help("Use only the edges with at least this score, from 0 to 1000.")
    ] = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "organisms", as_optional_names(self.organisms))
        object.__setattr__(self, "covariates", tuple(dict.fromkeys(as_names(self.covariates))))
        object.__setattr__(self, "variants", as_optional_names(self.variants))
        for name in ("network", "tree"):
            object.__setattr__(self, name, as_optional_name(getattr(self, name)))


#: The cohort options of an analysis that tests a trait against families and modules.
TraitCohort = Annotated[Cohort, Expanded()]
#: `predict` uses neither a network nor covariates.
PredictCohort = Annotated[Cohort, Expanded(without=("covariates", "network", "min_score"))]
#: The cohort options of an analysis that uses only the profiles of genes.
ProfileCohort = Annotated[
    Cohort, Expanded(without=("covariates", "network", "min_score", "variants"))
]
#: `sweep` tries several values of `min_score` itself, and takes no covariates.
SweepCohort = Annotated[Cohort, Expanded(without=("covariates", "min_score", "variants"))]
#: `extend` looks at the network of one organism.
NetworkCohort = Annotated[Cohort, Expanded(without=("organisms", "tree", "covariates", "variants"))]
