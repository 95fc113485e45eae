"""Readers of networks, whose edges are called links and have a score from 0 to 1000.

`string.py` reads STRING's network of the proteins of each species. `family_links.py` reads one
network of families that all organisms share. `string_scores.py` holds the scoring that both use.
"""
