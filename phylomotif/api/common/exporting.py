"""The run that is being exported, with the writers that the analyses' exports share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import row_batches
from phylomotif.cypher import results
from phylomotif.cypher.runs import Run
from phylomotif.data.dataset import GENE_KIND
from phylomotif.notices import log
from phylomotif.outputs import exports
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

#: A family's membership of a result: the result's rank, the family's role in it, and its id.
Member = tuple[int, str, str]
#: The table of loci can have millions of rows, so it is written for this many results at a time.
_RESULTS_PER_PIECE = 50


@dataclass(frozen=True)
class Export:
    """One export, as an analysis's function `write` receives it.

    `table` has the run's best `top` results, or all that are stored if `top` is None. Each `write_`
    method skips the files whose format is not among `formats`. `written` collects the paths of the
    files that were written.
    """

    study: Study
    run: Run
    dataset: StoredDataset
    table: pd.DataFrame
    folder: Path
    formats: Sequence[str]
    top: int | None
    written: list[Path] = field(default_factory=list)

    def file(self, ending: str) -> Path:
        """Return the path named by the run's id and this `ending`, and add it to `written`."""
        self.written.append(self.folder / f"{self.run.id}{ending}")
        return self.written[-1]

    def write_tables(self, carriers: Mapping[int, set[str]] | None = None) -> None:
        """Write the table of results, and the table of the proteins in their families.

        `carriers` has the ids of the organisms that carry each result, by the result's rank. If it
        is given, the table of proteins also says whether each protein's organism is a carrier, and
        whether the protein is linked to a family of the result.
        """
        if "tsv" in self.formats:
            write_tsv(self.file(".tsv"), self.table)
        if "loci" in self.formats:
            write_tsv(self.file("-loci.tsv"), self._loci(carriers))

    def write_graph(
        self, edges: list[exports.Edge], result_nodes: Mapping[str, dict[Any, Any]] | None = None
    ) -> None:
        """Write GraphML with these `edges`, and a node ``family:<id>`` for each family in `table`.

        `result_nodes` has the attributes of any further nodes, by their ids.
        """
        if "graphml" not in self.formats:
            return
        names = self.dataset.display_names
        listed = sorted({family for families in self.table["families"] for family in families})
        details = self.dataset.features.loc[listed].drop(columns="display_name").to_dict("index")
        kinds = {f: "variant" for f, row in details.items() if row["kind"] != GENE_KIND}
        nodes = {
            f"family:{f}": {
                **details[f],
                "kind": kinds.get(f, "family"),
                "family": f,
                "label": names[f],
            }
            for families in self.table["families"]
            for f in families
        }
        exports.write_graphml(self.file(".graphml"), {**nodes, **(result_nodes or {})}, edges)

    def write_memberships(self, kind: str, members: Iterable[Member] | None = None) -> None:
        """Write GraphML with a node ``<kind>:<rank>`` for each result, joined to its families.

        `kind` is what a result is called, such as "module". By default, each of a result's
        `families` has the role ``member``, or ``absent`` if that is the result's direction. An edge
        leads from the result to the family. It is reversed for the roles ``a`` and ``b``, which are
        the inputs of a triplet's rule.
        """
        rows = self.table.to_dict("records")
        if members is None:
            members = [
                (row["rank"], "absent" if row.get("direction") == "absent" else "member", family)
                for row in rows
                for family in row["families"]
            ]
        edges: list[exports.Edge] = []
        for rank, role, family in members:
            result, member = f"{kind}:{rank}", f"family:{family}"
            source, target = (member, result) if role in ("a", "b") else (result, member)
            edges.append((source, target, {"role": role}))
        nodes = {}
        for row in rows:
            label = row.get("rule", f"{kind} {row['rank']}")
            nodes[f"{kind}:{row['rank']}"] = row | {"kind": kind, "label": label}
        self.write_graph(edges, nodes)

    def _loci(self, carriers: Mapping[int, set[str]] | None) -> Iterator[pd.DataFrame]:
        """Yield, in pieces, a row for each result and each protein in one of its families."""
        db, selection, table = self.study.db, self.dataset.selection, self.table
        families_of = dict(zip(table["rank"].tolist(), map(set, table["families"]), strict=True))
        families = sorted(set[str]().union(*families_of.values()))
        loci = results.loci(db, self.run.id, families, selection.network, selection.min_score)
        if loci.empty and families:
            hint = " The query `gene-variants` places variants." * bool(self.dataset.variant_calls)
            log.warning(
                "These families have no proteins in the study, so there are no locus tags.%s", hint
            )
        loci.insert(2, "gene", loci["family"].map(self.dataset.display_names))
        rows_of_family, no_rows = loci.groupby("family").indices, np.empty(0, int)
        for ranks in row_batches(np.array(list(families_of), int), _RESULTS_PER_PIECE):
            family_rows = ([rows_of_family.get(f, no_rows) for f in families_of[r]] for r in ranks)
            rows_by_rank = [np.sort(np.concatenate([no_rows, *rows])) for rows in family_rows]
            piece = loci.iloc[np.concatenate([no_rows, *rows_by_rank])].copy()
            piece.insert(0, "rank", np.repeat(ranks, list(map(len, rows_by_rank))))
            linked_to = piece.pop("linked_to")
            if carriers is not None:
                rows = list(zip(piece["rank"], piece["organism"].tolist(), linked_to, strict=True))
                piece["carrier"] = [organism in carriers.get(r, ()) for r, organism, _ in rows]
                piece["linked"] = [not families_of[r].isdisjoint(linked) for r, _, linked in rows]
            yield piece
