"""Runs of `replacements`."""
