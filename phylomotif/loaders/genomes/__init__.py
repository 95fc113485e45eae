"""Readers of genomes: sequences, annotations and lists of genes."""
