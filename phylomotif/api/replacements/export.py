"""The files of a run of `replacements`, which are those of pairs."""

from phylomotif.api.pairs.export import FORMATS, ON_REQUEST, write

__all__ = ["FORMATS", "ON_REQUEST", "write"]
