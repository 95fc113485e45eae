"""Compiling the analyses in the background after an install, while the first load runs."""

import gc
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from phylomotif.compute import budget
from phylomotif.compute.memo import digest
from phylomotif.server.distribution import downloads

_PACKAGE = Path(__file__).parent.parent
#: Seconds to wait for a quiet moment.
_PATIENCE = 120


def start_compiling(*, at_once: bool = False) -> None:
    """Start a process that fills Numba's cache, once for each install, if a core is to spare.

    Unless all is needed `at_once`, pairs and triplets wait for a quiet moment.
    """
    if budget.cores() < 2:
        return
    stamps = sorted(path.stat().st_mtime for path in _PACKAGE.rglob("*.py"))
    where = [str(_PACKAGE), sys.executable, os.environ.get("NUMBA_CACHE_DIR")]
    with suppress(OSError):
        (downloads() / "compiled").mkdir(parents=True, exist_ok=True)
        (downloads() / "compiled" / digest(where, stamps)).touch(exist_ok=False)
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-P", "-m", __name__, str(0 if at_once else _PATIENCE)]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, cwd=_PACKAGE)


def _analyse_a_small_study(patience: int) -> None:
    import numpy as np
    import psutil

    from phylomotif.analysis.modules.find import find_modules
    from phylomotif.analysis.pairs.scoring import find_pairs
    from phylomotif.analysis.triplets import Settings, find_triplets
    from phylomotif.data.networks import Networks
    from phylomotif.data.profiles import Profiles
    from phylomotif.descent.simulation import random_tree

    rng, names = np.random.default_rng(0), tuple(map(str, range(10, 50)))
    profiles, tree = Profiles(names, names, rng.random((40, 40)) < 0.5), random_tree(names, rng)
    networks = Networks.from_shared(profiles, rng.integers(40, size=(200, 2)))
    find_modules(profiles, profiles.present[0], tree=tree, replicates=99)
    for _ in range(patience):
        if psutil.cpu_percent(1) < 25:
            break
    find_modules(profiles, profiles.present[0], networks=networks, replicates=99)
    find_pairs(profiles, top=1)
    find_triplets(profiles, settings=Settings(replicates=1))


if __name__ == "__main__":
    gc.disable()
    os.nice(19 if int(sys.argv[1]) else 0)
    _analyse_a_small_study(int(sys.argv[1]))
