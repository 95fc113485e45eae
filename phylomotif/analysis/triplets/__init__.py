"""Finding logic triplets: rules by which a family c is present when some function of a and b holds.

a and b are the rule's *inputs*, and c is its *output*. Start at `find.py`, which leads to
`tree_search.py` (the default test) and `paper_search.py` (that of Cui et al. 2011).
"""
