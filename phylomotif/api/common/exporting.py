"""What the exports of all kinds of run share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import batches
from phylomotif.cypher import results as stored
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.outputs import exports
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

#: The rank of a result, the role of a family in it, and that family.
Member = tuple[int, str, str]
_RESULTS_AT_ONCE = 50


@dataclass(frozen=True)
class Export:
    """The `table` of a run's best `top` results, on its way into `folder` in these `formats`."""

    study: Study
    run: Run
    dataset: StoredDataset
    table: pd.DataFrame
    folder: Path
    formats: Sequence[str]
    top: int | None
    written: list[Path] = field(default_factory=list)

    def file(self, ending: str) -> Path:
        """The path of a file that is about to be written."""
        self.written.append(self.folder / f"{self.run.id}{ending}")
        return self.written[-1]

    def write_tables(self, carriers: Mapping[int, set[str]] | None = None) -> None:
        """The results and their proteins. With `carriers` by rank, the proteins' are marked."""
        if "tsv" in self.formats:
            write_tsv(self.file(".tsv"), self.table)
        if "loci" in self.formats:
            write_tsv(
                self.file("-loci.tsv"),
                _loci(self.study, self.run, self.dataset, self.table, carriers),
            )

    def write_graph(
        self, edges: list[exports.Edge], results: Mapping[str, dict[Any, Any]] | None = None
    ) -> None:
        """A node `family:<id>` for each family, with these edges and the nodes of `results`."""
        labels = self.dataset.labels
        described = self.dataset.families.drop(columns="display_name").to_dict("index")
        nodes = {
            f"family:{f}": {**described[f], "kind": "family", "family": f, "label": labels[f]}
            for own in self.table["families"]
            for f in own
        }
        if "graphml" in self.formats:
            exports.write_graphml(self.file(".graphml"), {**nodes, **(results or {})}, edges)

    def write_memberships(self, kind: str, members: Iterable[Member] | None = None) -> None:
        """A graph with a node for each result. The roles `a` and `b` point at it; others away."""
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
        self.write_graph(
            edges,
            {
                f"{kind}:{r['rank']}": {
                    **r,
                    "kind": kind,
                    "label": r.get("rule", f"{kind} {r['rank']}"),
                }
                for r in rows
            },
        )


def _loci(
    study: Study,
    run: Run,
    dataset: StoredDataset,
    table: pd.DataFrame,
    carriers: Mapping[int, set[str]] | None,
) -> Iterator[pd.DataFrame]:
    """Each result's proteins by genome, in chunks."""
    families = sorted({family for own in table["families"] for family in own})
    selection = dataset.selection
    loci = stored.loci(study.db, run.id, families, selection.network, selection.min_score)
    if loci.empty and families:
        log.warning("These families have no proteins in the study, so there are no locus tags.")
    loci.insert(2, "gene", loci["family"].map(dataset.labels))
    rows, none = loci.groupby("family").indices, np.empty(0, int)
    own = dict(zip(table["rank"].tolist(), map(set, table["families"]), strict=True))
    for ranks in batches(np.array(list(own), int), _RESULTS_AT_ONCE):
        parts = [
            np.sort(np.concatenate([none, *(rows.get(f, none) for f in own[r])])) for r in ranks
        ]
        chunk = loci.iloc[np.concatenate([none, *parts])].copy()
        chunk.insert(0, "rank", np.repeat(ranks, list(map(len, parts))))
        linked = chunk.pop("linked_to")
        if carriers is not None:
            each = list(zip(chunk["rank"], chunk["organism"].tolist(), linked, strict=True))
            chunk["carrier"] = [organism in carriers.get(rank, ()) for rank, organism, _ in each]
            chunk["linked"] = [not own[rank].isdisjoint(others) for rank, _, others in each]
        yield chunk
