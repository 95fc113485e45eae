"""Readers of gene content that comes as a matrix, a long table or resistance reports."""
