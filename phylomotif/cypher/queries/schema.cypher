// name: server_version
CALL dbms.components() YIELD versions RETURN versions[0]

// name: format
MATCH (workspace:Workspace {tool: 'phylomotif'}) RETURN workspace.format

// name: any_node
MATCH (node) RETURN 1 LIMIT 1

// name: create_workspace
MERGE (workspace:Workspace {tool: 'phylomotif'}) ON CREATE SET workspace.format = $format

// name: set_format
MATCH (workspace:Workspace {tool: 'phylomotif'}) SET workspace.format = $format

// name: constraints
SHOW CONSTRAINTS YIELD createStatement RETURN createStatement

// name: indexes
// Leaves out the indexes that Neo4j makes by itself: for lookups by label, and for constraints.
SHOW INDEXES YIELD type, owningConstraint, createStatement
WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN createStatement

// name: use_shared_names
// This query, use_label and use_type are joined into one, which is rolled back: see declare_names
// in schema.py. This part uses the names that registry.py lacks. The blank lists the properties.
CREATE (n:System:Group:InputRecord {%s}),
       (n)-[:USED]->(n)-[:FOUND]->(n)-[:CONTAINS]->(n)-[:CONSERVED_IN]->(n)-[:PART_OF]->(n),
       (n)-[:INPUT]->(n)-[:OUTPUT]->(n)-[:HAS_TRAIT]->(n)-[:EXPLAINS]->(n)

// name: use_label
CREATE (:%s)

// name: use_type
CREATE (n)-[:%s]->(n)
