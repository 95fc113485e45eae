"""The managed server: the Neo4j that phylomotif installs and runs for a workspace.

`workspace` describes the folder and its locks, `distribution` downloads Neo4j, and `lifecycle`
starts and stops it. None of this is used when NEO4J_URI selects the user's own server.
"""
