"""Scores for pairs of families whose profiles suggest a shared function."""
