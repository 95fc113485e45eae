"""Work on DNA and protein sequences: translation, gene calling and clustering into families.

This package takes sequences and plain values. It knows nothing of the user's files: those are read
in `phylomotif.loaders.genomes`, which calls this package and is never imported by it.
"""
