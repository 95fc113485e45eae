"""Comparative genomics on Neo4j: trait modules, co-evolving pairs and logic triplets.

The public names are the analyses of the registry and those in __init__.pyi, which also tells type
checkers about them. Each is imported when it is first used.
"""

import lazy_loader

from phylomotif.registry import ANALYSES

__version__ = "0.3.0"

_name_from_stub, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in ANALYSES:
        return getattr(ANALYSES[name].module("run"), name)
    return _name_from_stub(name)
