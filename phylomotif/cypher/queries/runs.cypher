// name: next_number
MATCH (w:Workspace) SET w.runs = coalesce(w.runs, 0) + 1 RETURN w.runs

// name: create
// A row of $used is [organism id, properties of its USED relationship].
CREATE (r:Run)
SET r = $properties
WITH r UNWIND $used AS row
MATCH (o:Organism {id: row[0]})
CREATE (r)-[used:USED]->(o) SET used = row[1]

// name: used
MATCH (:Run {id: $run})-[u:USED]->(o) RETURN collect([o.id, u.value])

// name: delete_relationships
// Deletes results that are relationships between families, as pairs are. The blank is their type.
MATCH ()-[result:%s {run: $run}]->() DELETE result

// name: delete_results
MATCH (:Run {id: $run})-[:FOUND]->(result) DETACH DELETE result

// name: delete_run
MATCH (r:Run {id: $run}) DETACH DELETE r
