"""The `sweep` analysis, which chooses the lowest score at which a network's edges count."""
