"""Readers of networks between proteins or families."""
