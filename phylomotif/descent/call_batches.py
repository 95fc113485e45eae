"""Finding the batches in which variants were called, from the calls alone.

Calls in repeats depend on read length and on the pipeline. So many silent variants, all over the
genome, come and go together among close relatives, which mutation does not bring about.
A trait that follows the batches, as when each hospital sequenced its own isolates, would go with
those variants. The limits here are judgements; validation/variants.py measures the error rates.
"""

import numpy as np

from phylomotif.compute.arrays import Floats, row_batches, unpack
from phylomotif.data.dataset import Dataset
from phylomotif.data.tree import Tree
from phylomotif.descent.contrasts import Contrasts
from phylomotif.descent.parsimony import count_changes

#: Batches are sought only in a clonal species, where at most this share of the silent variants
#: changes more than twice. Elsewhere, mosaic genes that are selected together would pass for one.
MAX_SHARE_RECURRENT = 1 / 3
#: A variant is examined if it changes at least this often on the tree.
MIN_CHANGES = 8
#: At most this many genes are examined, those whose variants change most, and at most `MAX_AXES`
#: principal components are kept.
MAX_LOCI, MAX_AXES = 500, 10
#: A component must rest on at least this many genes, which is more than one recombination spans.
MIN_LOCI_OF_AXIS = 15
#: Its variance must be this many times the largest that independent variants would give.
MIN_VARIANCE_RATIO = 1.5


def batch_axes(dataset: Dataset, tree: Tree, contrasts: Contrasts) -> Floats:
    """Return a row of scores over the organisms for each axis along which calls differ by batch.

    The axes are principal components of the contrasts of silent variants, one from each gene.
    """
    organisms, genes = len(dataset.organisms), dataset.features["gene"].to_numpy()
    rows = np.flatnonzero(dataset.is_silent & dataset.features["gene"].notna().to_numpy())
    if len(rows) < MIN_LOCI_OF_AXIS:
        return np.empty((0, organisms))
    bits = dataset.profiles.bits
    changes = np.concatenate(
        [count_changes(tree, unpack(b, organisms)) for b in row_batches(bits[rows])]
    )
    if np.mean(changes > 2) > MAX_SHARE_RECURRENT:
        return np.empty((0, organisms))
    order = np.argsort(-changes, kind="stable")[: (changes >= MIN_CHANGES).sum()]
    _, first_of_gene = np.unique(genes[rows[order]], return_index=True)
    calls = unpack(bits[rows[order[np.sort(first_of_gene)[:MAX_LOCI]]]], organisms)
    if len(calls) < MIN_LOCI_OF_AXIS:
        return np.empty((0, organisms))
    differences = contrasts(calls).astype(float)
    lengths = np.linalg.norm(differences, axis=1, keepdims=True)
    variances, loadings = np.linalg.eigh((differences / lengths) @ (differences / lengths).T)
    # This is the upper edge of the Marchenko-Pastur distribution.
    by_chance = (1 + np.sqrt(len(calls) / organisms)) ** 2
    is_widespread = 1 / (loadings**4).sum(axis=0) >= MIN_LOCI_OF_AXIS
    kept = np.flatnonzero(is_widespread & (variances >= MIN_VARIANCE_RATIO * by_chance))
    return np.asarray(loadings[:, kept[-MAX_AXES:]].T @ (calls / lengths))
