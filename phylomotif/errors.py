"""The one error that users see, and wording that messages share."""

import errno
from collections.abc import Collection
from itertools import islice


class PhylomotifError(Exception):
    """A problem that the user can mend. The message names the place, the value and the way out."""


def is_disk_full(error: Exception) -> bool:
    """Whether a write failed because the disk, or the user's quota on it, is used up."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def some(names: Collection[object], most: int = 5) -> str:
    """Quote the first few names and count the rest: ``'a', 'b' and 3 more``."""
    shown = ", ".join(repr(str(name)) for name in islice(names, most)) or "none"
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
