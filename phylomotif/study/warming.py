"""Compiling the kernels in a background process after an install, while the first load runs.

Numba compiles a kernel at its first call and caches it on disk. The background process analyses a
small random study only to make those first calls, so that the user's first analysis need not wait.
"""

import gc
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from phylomotif.compute import budget
from phylomotif.compute.reuse import digest
from phylomotif.server.distribution import download_folder

_PACKAGE = Path(__file__).parent.parent
#: The kernels for networks, pairs and triplets are compiled once the machine's use of processors
#: is below `_IDLE_CPU_PERCENT`, or after `_MAX_WAIT_SECONDS`. Both values are judgements, and
#: affect only speed.
_IDLE_CPU_PERCENT, _MAX_WAIT_SECONDS = 25, 120


def start_compiling(*, at_once: bool = False) -> None:
    """Start the background process, once for each install, if there is more than one core.

    With `at_once`, it compiles everything without delay. Otherwise it has the lowest priority, and
    waits for an idle machine before it compiles the kernels for networks, pairs and triplets.
    """
    if budget.available_cores() < 2:
        return
    modified_times = sorted(path.stat().st_mtime for path in _PACKAGE.rglob("*.py"))
    locations = [str(_PACKAGE), sys.executable, os.environ.get("NUMBA_CACHE_DIR")]
    with suppress(OSError):
        marker = download_folder() / "compiled" / digest(locations, modified_times)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch(exist_ok=False)  # This fails if the process was started for this install.
        command = [sys.executable, "-P", "-m", __name__, str(0 if at_once else _MAX_WAIT_SECONDS)]
        null = subprocess.DEVNULL
        subprocess.Popen(command, stdin=null, stdout=null, stderr=null, cwd=_PACKAGE)


def _analyse_a_small_study(max_wait_seconds: int) -> None:
    """Run the analyses on 40 random families in 40 organisms, and discard the results."""
    # Every command imports this module, and only the background process needs these.
    import numpy as np
    import psutil

    from phylomotif import Networks, Profiles, Settings, find_modules, find_pairs, find_triplets
    from phylomotif.descent.simulation import random_tree

    # The sizes and the seed are arbitrary. Names of two digits are in order when sorted as text.
    rng, names = np.random.default_rng(0), tuple(map(str, range(10, 50)))
    profiles = Profiles(names, names, rng.random((40, 40)) < 0.5)
    tree = random_tree(names, rng)
    networks = Networks.from_shared(profiles, rng.integers(40, size=(200, 2)))
    find_modules(profiles, profiles.present[0], tree=tree, replicates=99)
    for _ in range(max_wait_seconds):
        if psutil.cpu_percent(interval=1) < _IDLE_CPU_PERCENT:
            break
    find_modules(profiles, profiles.present[0], networks=networks, replicates=99)
    find_pairs(profiles, top=1)
    find_triplets(profiles, settings=Settings(replicates=1))


if __name__ == "__main__":
    # The one argument is the longest wait in seconds. A process that may wait is in no hurry, and
    # takes the lowest priority.
    gc.disable()
    os.nice(19 if int(sys.argv[1]) else 0)
    _analyse_a_small_study(int(sys.argv[1]))
