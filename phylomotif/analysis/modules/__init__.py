"""Sets of linked families that go with a trait: the motif finder of Schmidt et al. (2011)."""
