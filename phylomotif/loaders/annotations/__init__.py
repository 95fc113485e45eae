"""Readers of what describes organisms and families: metadata, trees, definitions and GO terms."""
