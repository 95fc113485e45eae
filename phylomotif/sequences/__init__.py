"""Work on DNA and protein sequences: gene calling and clustering into families."""
