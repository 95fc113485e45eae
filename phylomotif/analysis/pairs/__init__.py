"""Scoring pairs of families by how their presence goes together. Start at `scoring.py`."""
