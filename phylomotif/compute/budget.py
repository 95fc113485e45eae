"""The cores, memory and disk that this process may use, and refusing work that cannot fit."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from phylomotif.errors import PhylomotifError
from phylomotif.notices import log

MB, GB = 1 << 20, 1 << 30
#: A task is announced if it takes at least this many seconds, or a gigabyte of memory. Both limits
#: are judgements of what users notice.
_MIN_SECONDS_TO_ANNOUNCE = 10


def available_cores() -> int:
    """Return the fewest cores that the CPU affinity, the control group or a batch job allows."""
    affinity = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # These variables are set by Slurm, PBS, Grid Engine and LSF.
    limits = _environment_limits("SLURM_CPUS_PER_TASK", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC")
    limits += [max(1, int(quota) // int(period)) for quota, period in _cgroup_limits("cpu.max")]
    return min([affinity or 1, *limits])


def available_memory() -> int:
    """Return the fewest bytes that the machine, the control group or a batch job allows.

    This is a total, from which memory in use is not subtracted. `PHYLOMOTIF_MEMORY_MB` can lower
    it.
    """
    limits = [int(psutil.virtual_memory().total)]
    limits += [int(limit) for (limit,) in _cgroup_limits("memory.max")]
    limits += [mb * MB for mb in _environment_limits("SLURM_MEM_PER_NODE", "PHYLOMOTIF_MEMORY_MB")]
    limits += [available_cores() * mb * MB for mb in _environment_limits("SLURM_MEM_PER_CPU")]
    return min(limits)


def check_memory(task: str, *, seconds: float, size: float, remedy: str) -> None:
    """Refuse a task that needs more memory than is available, and announce a heavy one.

    Parameters
    ----------
    task
        The subject of the message, such as "Finding modules".
    seconds
        A rough estimate of the time on one core. It is only shown, and never refuses anything.
    size
        The bytes of memory that the task needs.
    remedy
        A sentence that tells the user how to make the task smaller.
    """
    if size > (limit := available_memory()):
        problem = f"{task} needs about {size / GB:.1f} GB, and this job has {limit / GB:.1f} GB."
        raise PhylomotifError(f"{problem} {remedy}")
    if seconds >= _MIN_SECONDS_TO_ANNOUNCE or size >= GB:
        duration = f"{seconds / 60:,.0f} minutes" if seconds >= 120 else f"{seconds:.0f} s"
        log.info("%s: about %s of one core, and %.1f GB.", task, duration, size / GB)


def check_disk(task: str, needs: Sequence[tuple[Path, float]], remedy: str) -> None:
    """Refuse a task that would fill a disk.

    `needs` pairs each folder with the bytes that will be written to it. The needs of folders on the
    same disk are added up.
    """
    for folder, _ in needs:
        size = sum(need for other, need in needs if other.stat().st_dev == folder.stat().st_dev)
        if size > (free := shutil.disk_usage(folder).free):
            disk = f"the disk of {folder}, which has {format_bytes(free)} free"
            raise PhylomotifError(f"{task} needs about {format_bytes(size)} on {disk}. {remedy}")


def format_bytes(size: float) -> str:
    """Return a number of bytes as text, such as "1.5 GB" or "300 MB"."""
    return f"{size / GB:,.1f} GB" if size >= GB else f"{size / MB:,.0f} MB"


def _environment_limits(*variables: str) -> list[int]:
    """Return the values of those environment variables that hold a positive whole number."""
    values = (os.environ.get(variable, "") for variable in variables)
    return [int(value) for value in values if value.isdecimal() and int(value) > 0]


def _cgroup_limits(setting: str) -> list[list[str]]:
    """Return the fields of a setting in this process's Linux control group and in its ancestors.

    Containers are limited in this way. A group whose setting is "max" has no limit, and is skipped.
    """
    limits = []
    with suppress(OSError):
        group = Path(Path("/proc/self/cgroup").read_text().rpartition("::")[2].strip())
        for level in (group, *group.parents):
            with suppress(OSError):
                limits.append(Path(f"/sys/fs/cgroup{level}", setting).read_text().split())
    return [fields for fields in limits if fields[0] != "max"]
