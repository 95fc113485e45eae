"""One organism's proteins and the links between them, as a loader hands them to the graph."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Ints

#: Where a gene lies. `position` numbers the genes along a contig, `start` and `end` are in bases,
#: and `strand` is "+" or "-".
_LOCATION = ("contig", "position", "start", "end", "strand")
#: The properties that the graph stores for a protein.
PROTEIN_PROPERTIES = ("id", *_LOCATION, "product", "old_locus_tag", "checksum")
#: Links are scored on STRING's scale, from 0 to 1000. Neighbouring genes get the highest score.
_NEIGHBOUR_SCORE = 1000


@dataclass(frozen=True)
class Links:
    """The undirected links between one genome's proteins. Each pair is listed once.

    `ends` has the shape (links, 2). Link e joins the proteins at the two positions `ends[e]` in
    `Genome.proteins`, with `scores[e]` from 0 to 1000.
    """

    ends: Ints
    scores: Ints

    def sorted_rows(self) -> Ints:
        """Return the links as sorted rows of (lower end, higher end, score), for comparison."""
        rows = np.column_stack([np.sort(self.ends, axis=1), self.scores])
        return np.asarray(rows[np.lexsort(rows.T[::-1])])


@dataclass(frozen=True)
class Genome:
    """Everything that a load stores for one organism.

    Attributes
    ----------
    organism
        The organism's id.
    proteins
        A row for each protein, with a unique `id`, a tuple of `families`, and any others of the
        `PROTEIN_PROPERTIES`. A missing value is not stored.
    circular
        For each circular contig, the number of gene positions on it.
    links
        The protein network that came with the genome, if any.
    """

    organism: str
    proteins: pd.DataFrame
    circular: dict[str, int] = field(default_factory=dict)
    links: Links | None = None


def neighbourhood_links(genome: Genome, window: int) -> Links:
    """Link the proteins that have a family and lie at most `window` genes apart on one contig.

    Distances wrap around on circular contigs. A protein with several families is linked to itself,
    which links those families. Proteins without a contig or a position have no neighbours.
    """
    proteins = genome.proteins.reset_index(drop=True)
    n_families = proteins["families"].map(len).to_numpy()
    placed = proteins[(n_families > 0) & proteins["contig"].notna() & proteins["position"].notna()]
    indices, positions = placed.index.to_numpy(), placed["position"].to_numpy(np.int64)
    fusions = indices[n_families[indices] > 1]
    pairs = [np.column_stack([fusions, fusions])]
    for contig, members in placed.groupby("contig", sort=False).indices.items():
        order = np.asarray(members)[np.argsort(positions[members], kind="stable")]
        rows, position = indices[order], positions[order]
        n_genes = len(rows)
        if n_positions := genome.circular.get(str(contig)):
            # A second lap of the contig lets windows run over its origin.
            rows, position = np.tile(rows, 2), np.concatenate([position, position + n_positions])
        window_end = np.searchsorted(position, position[:n_genes] + window, side="right")
        # Pair each gene with the `n_ahead` genes that follow it, at offsets 1 to `n_ahead`.
        n_ahead = np.minimum(window_end - np.arange(n_genes), n_genes) - 1
        gene = np.repeat(np.arange(n_genes), n_ahead)
        offset = np.arange(len(gene)) - np.repeat(np.cumsum(n_ahead) - n_ahead, n_ahead) + 1
        pairs.append(np.column_stack([rows[gene], rows[gene + offset]]))
    # A small circle gives a pair twice. Coding each pair as one number removes the repeats.
    low, high = np.sort(np.concatenate(pairs), axis=1).T
    ends = np.column_stack(np.divmod(np.unique(low * len(proteins) + high), len(proteins) or 1))
    return Links(ends, np.full(len(ends), _NEIGHBOUR_SCORE))
