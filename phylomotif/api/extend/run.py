"""`extend`: growing a module or system into the quasi-cliques of one organism's network."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import pandas as pd

from phylomotif.analysis.extend.dense import find_extensions
from phylomotif.analysis.extend.options import DEFAULT_TOP, ExtendOptions
from phylomotif.api.modules.storage import stored_families
from phylomotif.arguments import Names, as_name, as_names
from phylomotif.cypher import reads, result_nodes
from phylomotif.data.dataset import family_ids
from phylomotif.errors import PhylomotifError
from phylomotif.files import check_writable
from phylomotif.notices import log
from phylomotif.options import Expanded, NetworkCohort, expand_options
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_dataset
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top, store_run


@dataclass(frozen=True)
class ExtendFacts:
    """The query's family ids, a phrase for their source, and whether the search ran to its end."""

    query: list[str]
    origin: str
    complete: bool


@uses_server
@expand_options
def extend(
    study: Study,
    organism: str | int,
    *,
    run: str | None = None,
    module: int | None = None,
    system: int | None = None,
    families: Names = (),
    cohort: NetworkCohort,
    options: Annotated[ExtendOptions, Expanded()],
    top: int = DEFAULT_TOP,
    out: Path | str | None = None,
) -> pd.DataFrame:
    """Return the extensions of a query in one organism, largest first, and store the first `top`.

    An extension is a densely linked set of families (a quasi-clique) that is rich in those of the
    query. The query is `families`, or else a `module` or `system` of a `run` of `modules`, given by
    rank. By default it is the latest run's first system, or under the paper's test its first
    module. Unless a `network` is named, a query from a run takes that run's network and, by
    default, its `min_score`. `attrs` holds the id of the new `run`, and whether the search was
    `complete`.
    """
    organism, families = as_name(organism), as_names(families)
    check_top(top)
    check_writable(out)
    if families and (run, module, system) != (None, None, None):
        raise PhylomotifError("--family replaces --run, --module and --system. Give one query.")
    selection = replace(Selection(**vars(cohort), needs_network=True), organisms=[organism])
    if families:
        query, origin = family_ids(reads.families(study.db), families), "the families given"
    else:
        query, origin, source = stored_families(study, run, module=module, system=system)
        if cohort.network is None:
            recorded = source.selection
            min_score = recorded["min_score"] if cohort.min_score is None else cohort.min_score
            selection = replace(selection, network=recorded["network"], min_score=min_score)
    dataset, query = read_dataset(study, selection), sorted(set(query))
    assert dataset.networks is not None
    # The dataset has only this organism, and so only the families that it has.
    present = dataset.features.index.isin(query).sum()
    log.info("Extending %s: %s has %d of these %d families.", origin, organism, present, len(query))
    table, is_complete = find_extensions(dataset.networks, organism, query, options)
    if table.empty and is_complete:
        log.warning(
            "No extensions: no linked families of this organism are dense and enriched enough. "
            "Lower --gamma, --mu or --min-score, or choose another organism."
        )
    for ids, genes in (("families", "genes"), ("added", "added_genes")):
        table[genes] = [", ".join(dataset.display_names[f] for f in row) for row in table[ids]]
    nodes = [result_nodes.ResultNode(row, [organism]) for row in table.head(top).to_dict("records")]
    # The nodes keep the ids as lists. The file and the returned table have them as text.
    for ids in ("families", "added"):
        table[ids] = [",".join(row) for row in table[ids]]
    if out is not None:
        write_tsv(out, table)
    stored_run = store_run(
        study,
        dataset,
        kind="extend",
        parameters={"organism": organism, **vars(options)},
        seed=None,
        facts=ExtendFacts(query, origin, is_complete),
        found=len(table),
        stored=len(nodes),
        entities=sum(node.entity_count for node in nodes),
        write=lambda tx, run_id: result_nodes.create(tx, run_id, "Extension", nodes),
    )
    table.attrs.update(complete=is_complete, run=stored_run.id)
    return table
