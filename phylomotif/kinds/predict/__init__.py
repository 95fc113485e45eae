"""Runs of `predict`."""
