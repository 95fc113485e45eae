"""One reader per file format, each giving plain tables."""
