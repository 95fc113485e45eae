"""Logic triplets: c is present exactly when some function of a and b holds."""
