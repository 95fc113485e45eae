"""Logic triplets: c is present exactly when some function of a and b holds."""

from phylomotif.analysis.triplets.find import find_triplets
from phylomotif.analysis.triplets.prepare import one_per_taxon, thin
from phylomotif.analysis.triplets.settings import Settings

__all__ = ["Settings", "find_triplets", "one_per_taxon", "thin"]
