"""The public function that finds triplets in data that is in memory."""

from collections.abc import Mapping
from math import inf

import pandas as pd

from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.analysis.triplets.tree_search import TreeSearch
from phylomotif.arguments import as_name
from phylomotif.compute.blocks import ONE_THREAD, Runner
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import display_names
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree
from phylomotif.errors import check_range
from phylomotif.notices import log


def find_triplets(
    profiles: Profiles,
    tree: Tree | None = None,
    settings: Settings | None = None,
    *,
    names: Mapping[str, str] | None = None,
    top: int = 1_000_000,
    runner: Runner = ONE_THREAD,
) -> pd.DataFrame:
    """Search all triplets of families, and return those that pass, best first.

    The tree test returns one row for each finding, whatever its q-value, with its variants listed.

    Without a `tree`, the tree test infers one from gene content. `names` maps family ids to the
    gene names that the rules are to use. If more than `top` triplets pass, the best are returned
    with a warning, and `attrs["found"]` counts them all. docs/reference/triplets.md describes the
    columns.
    """
    check_range("top", top, 0, inf)
    settings = settings or Settings()
    genes = {as_name(family): name for family, name in dict({} if names is None else names).items()}
    labels = display_names(dict.fromkeys(profiles.families) | genes)
    if settings.test == "paper":
        search = PaperSearch.prepare(profiles, settings)
        best, n_found = search.best_hits(top, runner)
        table = search.table(best, labels)
    else:
        findings = TreeSearch.prepare(Dataset(profiles=profiles, tree=tree), settings).run(runner)
        table, n_found = findings.table(labels, top), len(findings.rows)
    table.attrs["found"] = n_found
    if n_found > top:
        log.warning("Returning the best %d of %d triplets. Raise top for more.", top, n_found)
    return table
