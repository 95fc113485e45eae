"""Families, and whole pathways, that stand in for each other."""
