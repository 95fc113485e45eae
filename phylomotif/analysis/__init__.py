"""The data types and the methods: arrays in, results out; no Neo4j, files or terminal."""
