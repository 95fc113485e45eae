"""`extend`: grow a module or system into the quasi-cliques of one organism's network."""

from pathlib import Path

import pandas as pd

from phylomotif.analysis.extend.dense import check_options, find_extensions
from phylomotif.analysis.modules.options import TOP, WORK_LIMIT
from phylomotif.api.modules.storage import stored_families
from phylomotif.arguments import Names, text, texts
from phylomotif.cypher import reads
from phylomotif.cypher import result_nodes as graph
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_writable
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run


@uses_server
def extend(
    study: Study,
    organism: str | int,
    *,
    run: str | None = None,
    module: int | None = None,
    system: int | None = None,
    families: Names = (),
    network: str | None = None,
    min_score: int | None = None,
    gamma: float = 0.5,
    mu: float = 0.5,
    work_limit: int = WORK_LIMIT,
    top: int = TOP,
    out: Path | str | None = None,
) -> pd.DataFrame:
    """The extensions of a query, largest first. The first `top` are stored.

    The query is `families`, or a `module` or `system` of a run, by rank; by default the first
    system of the latest run. The network defaults to that run's. `attrs` holds the id of the
    `run` and whether the search was `complete`.
    """
    organism, families = text(organism), texts(families)
    check_options(gamma, mu, work_limit)
    check_top(top)
    check_writable(out)
    if families and (run, module, system) != (None, None, None):
        raise PhylomotifError("--family replaces --run, --module and --system. Give one query.")
    if families:
        query, origin = family_ids(reads.families(study.db), families), "the families given"
    else:
        query, origin, source = stored_families(study, run, module=module, system=system)
        if network is None:
            network = source.selection["network"]
            min_score = source.selection["min_score"] if min_score is None else min_score
    dataset = read_dataset(
        study,
        Selection(organisms=[organism], needs_network=True, network=network, min_score=min_score),
    )
    assert dataset.networks is not None
    query = sorted(set(query))
    held = dataset.families.index.isin(query).sum()
    log.info("Extending %s: %s has %d of these %d families.", origin, organism, held, len(query))
    table = find_extensions(
        dataset.networks, organism, query, gamma=gamma, mu=mu, work_limit=work_limit
    )
    complete, labels = table.attrs["complete"], dataset.labels
    if table.empty and complete:
        log.warning(
            "No extensions: no linked families of this organism are dense and enriched enough. "
            "Lower --gamma, --mu or --min-score, or choose another organism."
        )
    for ids, genes in (("families", "genes"), ("added", "added_genes")):
        table[genes] = [", ".join(labels[family] for family in row) for row in table[ids]]
    results = [
        graph.Result({str(name): value for name, value in row.items()}, [organism])
        for row in table.head(top).to_dict("records")
    ]
    for ids in ("families", "added"):
        table[ids] = [",".join(row) for row in table[ids]]
    if out is not None:
        write_tsv(out, table)
    stored = store_run(
        study,
        dataset,
        kind="extend",
        parameters={"organism": organism, "gamma": gamma, "mu": mu, "work_limit": work_limit},
        seed=None,
        facts={"query": query, "origin": origin, "complete": complete},
        found=len(table),
        stored=len(results),
        entities=sum(result.entities for result in results),
        write=lambda tx, run_id: graph.create(tx, run_id, "Extension", results),
    )
    table.attrs["run"] = stored.id
    return table
