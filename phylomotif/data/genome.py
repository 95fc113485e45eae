"""One organism's proteins, and the networks on them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints

PROTEIN_PROPERTIES = (
    *("id", "contig", "position", "start", "end", "strand", "product"),
    *("old_locus_tag", "checksum"),
)


@dataclass(frozen=True)
class Links:
    """Edge e joins the proteins in rows `ends[e]`, with a score from 0 to 1000. Each pair once."""

    ends: Ints
    scores: Ints

    def in_order(self) -> Ints:
        """Rows of the lower end, the higher end and the score, sorted."""
        rows = np.column_stack([np.sort(self.ends, axis=1), self.scores])
        return np.asarray(rows[np.lexsort(rows.T[::-1])])


@dataclass(frozen=True)
class Genome:
    """What a load stores for one organism.

    `proteins` has a unique `id`, a tuple of `families`, and any others of `PROTEIN_PROPERTIES`;
    a missing value is left unset. `circular` gives the number of positions on each circular
    contig. `links` is the protein network that came with the genome, if any.
    """

    organism: str
    proteins: pd.DataFrame
    circular: dict[str, int] = field(default_factory=dict)
    links: Links | None = None


def neighbourhood(genome: Genome, window: int) -> Links:
    """Link proteins with a family that lie on one contig, at most `window` positions apart.

    Distances wrap on circular contigs. A protein with several families is linked to itself.
    Proteins without a contig or position have no neighbours. Every score is 1000.
    """
    proteins = genome.proteins.reset_index(drop=True)
    families = proteins["families"].map(len).to_numpy()
    placed = proteins[(families > 0) & proteins["contig"].notna() & proteins["position"].notna()]
    fused = placed.index.to_numpy()[families[placed.index] > 1]
    parts = [np.column_stack([fused, fused])]
    indices, positions = placed.index.to_numpy(), placed["position"].to_numpy(np.int64)
    for contig, members in placed.groupby("contig", sort=False).indices.items():
        order = np.asarray(members)[np.argsort(positions[members], kind="stable")]
        rows, position = indices[order], positions[order]
        genes = len(rows)
        if length := genome.circular.get(str(contig)):
            rows, position = np.tile(rows, 2), np.concatenate([position, position + length])
        first = np.arange(genes)
        reach = np.searchsorted(position, position[:genes] + window, side="right")
        spans = np.minimum(reach - first, genes) - 1
        left = np.repeat(first, spans)
        step = np.arange(len(left)) - np.repeat(np.cumsum(spans) - spans, spans) + 1
        parts.append(np.column_stack([rows[left], rows[left + step]]))
    low, high = np.sort(np.concatenate(parts), axis=1).T
    ends = np.column_stack(np.divmod(np.unique(low * len(proteins) + high), len(proteins) or 1))
    return Links(ends, np.full(len(ends), 1000))
