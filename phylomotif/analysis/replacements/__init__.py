"""Finding families, and whole pathways, that stand in for each other. Start at `find.py`."""
