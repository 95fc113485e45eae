"""Finding logic triplets: rules by which a family c is present when some function of a and b holds.

a and b are the rule's *inputs*, and c is its *output*. Start at `find.py`, which leads to
`tree_search.py` (the default test) and `paper_search.py` (that of Cui et al. 2011).
"""

from typing import Any


def __getattr__(name: str) -> Any:
    """Import `Settings` or `find_triplets` on demand, which keeps ``--help`` free of numpy."""
    if name not in ("Settings", "find_triplets"):
        raise AttributeError(name)
    from phylomotif.analysis.triplets import find

    return getattr(find, name)
