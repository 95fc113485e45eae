"""Refusing a *stale* run, which is one whose input data has changed since it was made."""

from phylomotif.cypher import reads, runs
from phylomotif.study.opening import Study


def refuse_stale(study: Study, run: runs.Run) -> None:
    """Raise an error unless the graph still holds the data that the run read.

    A check that passes is cached. Until the data changes, a later check of this run reads no
    dataset, and does not wait for the study's lock.
    """
    key = ["current", run.id, run.fingerprint]
    cache = study.cache.valid_at(reads.graph_state(study.db), "tables")
    if cache and cache.get(key) is not None:
        return
    # This import is slow, and a query whose check is cached does not need it.
    from phylomotif.study.datasets import dataset_of_run

    dataset_of_run(study, run)
    if cache:
        cache.put(key, ())
