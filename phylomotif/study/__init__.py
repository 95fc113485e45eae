"""A study's graph as the API uses it: opening it, loading it, reading datasets and storing runs."""
