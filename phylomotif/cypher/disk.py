"""Checking the free space on a workspace's disk.

Neo4j stops its database if the disk fills during a write, so writes are refused before that.
"""

import shutil
from pathlib import Path

from phylomotif.compute import budget

#: The space to leave free. Neo4j grows each of its files by 32 MB at a time, and must also be able
#: to write a checkpoint.
RESERVED_BYTES = 100 * budget.MB
#: Estimates for one node or relationship. It takes `STORE_BYTES_PER_ENTITY` in Neo4j's store for
#: good, and `_LOG_BYTES_PER_ENTITY` in the transaction log until the next checkpoint.
STORE_BYTES_PER_ENTITY, _LOG_BYTES_PER_ENTITY = 75, 200
#: The allowance for the log stops here, because checkpoints prune it while a long load runs.
_MAX_LOG_BYTES = budget.GB


def check_space(folder: Path, task: str, entities: int) -> None:
    """Refuse to write this many nodes and relationships if under `RESERVED_BYTES` would stay free.

    `task` is the subject of the error's first sentence, such as "This load".
    """
    log_bytes = min(_LOG_BYTES_PER_ENTITY * entities, _MAX_LOG_BYTES)
    needed_bytes = RESERVED_BYTES + STORE_BYTES_PER_ENTITY * entities + log_bytes
    remedy = "What was committed is safe. Free some space, and repeat the command."
    budget.check_disk(task, [(folder, needed_bytes)], remedy)


def is_full(folder: Path) -> bool:
    """Tell whether so little space is free that Neo4j may have been unable to write."""
    return folder.exists() and shutil.disk_usage(folder).free < RESERVED_BYTES


def repair_advice(folder: Path) -> str:
    """Return the advice for a user whose database has stopped or does not start."""
    remedy = "room and run `phylomotif db repair`, which recovers all that was committed."
    if is_full(folder):
        free = budget.format_bytes(shutil.disk_usage(folder).free)
        return f"The disk of {folder} is full, with {free} free. Make {remedy}"
    return f"If its disk or quota filled, or the power failed, make {remedy}"
