"""The machinery that all readers share: files, text, tables and their columns."""
