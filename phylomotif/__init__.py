"""Comparative genomics on Neo4j: trait modules, co-evolving pairs and logic triplets."""

__version__ = "0.1.0"
