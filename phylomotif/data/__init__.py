"""The in-memory data that analyses work on: profiles, networks, traits and trees.

`dataset.Dataset` holds them all, aligned. Nothing in this folder reads a file or the database.
"""
