"""All access to a study's graph in Neo4j: the connection, the schema, and the reads and writes.

The Cypher that these modules run is in `queries/`, and the named queries for users are in
`cookbook/`. docs/reference/graph.md describes the nodes and relationships.

Two kinds of id occur here. The `id` of an organism, family or protein is a property that comes
from the user's files. A *node id* is the integer that Neo4j gives to a node, ``id(node)``.
An *entity* is a node or a relationship: sizes of writes are counted in entities.
"""
