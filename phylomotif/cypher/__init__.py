"""All of Neo4j: the connection, the local server, the schema, reads and writes."""
