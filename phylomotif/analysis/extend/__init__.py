"""The extension of a set of families into the quasi-cliques of one network."""
