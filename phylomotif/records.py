"""Converting a typed result to and from the flat record that a run stores as JSON.

A field that is itself a dataclass is flattened by one level, with its name as a prefix:
`tree.moved` is stored as `tree_moved`. A field of the result that is None is left out of the
record, but a None inside a nested dataclass is kept.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args

T = TypeVar("T")


def to_record(result: Any) -> dict[str, Any]:
    """Return the fields of a dataclass as a flat dictionary."""
    record: dict[str, Any] = {}
    for field in fields(result):
        if is_dataclass(value := getattr(result, field.name)):
            record |= {f"{field.name}_{name}": part for name, part in vars(value).items()}
        elif value is not None:
            record[field.name] = value
    return record


def from_record(result_type: type[T], record: Mapping[str, Any], prefix: str = "") -> T:
    """Build a dataclass from a record, and ignore the keys for which it has no field.

    A field that the record lacks takes its default. So every field that a released version may not
    have stored needs a default. `prefix` begins the keys of a nested dataclass's fields.
    """
    values: dict[str, Any] = {}
    for field in fields(result_type):  # type: ignore[arg-type]
        key = prefix + field.name
        nested: Any = next(filter(is_dataclass, (field.type, *get_args(field.type))), None)
        if nested and any(name.startswith(f"{key}_") for name in record):
            values[field.name] = from_record(nested, record, f"{key}_")
        elif key in record:
            values[field.name] = record[key]
    return result_type(**values)
