"""Readers of trait sheets."""
