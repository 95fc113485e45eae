"""Exporting a run of `replacements`, which gives the same files as one of `pairs`."""

from phylomotif.api.pairs.export import FORMATS, ON_REQUEST, write

__all__ = ["FORMATS", "ON_REQUEST", "write"]
