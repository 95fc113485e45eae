// name: next_number
MATCH (w:Workspace) SET w.runs = coalesce(w.runs, 0) + 1 RETURN w.runs

// name: create
CREATE (r:Run)
SET r = $properties
WITH r UNWIND $used AS row
MATCH (o:Organism {id: row[0]})
CREATE (r)-[used:USED]->(o) SET used = row[1]

// name: used
MATCH (:Run {id: $run})-[u:USED]->(o) RETURN collect([o.id, u.value])

// name: delete_relationships
MATCH ()-[result:%s {run: $run}]->() DELETE result

// name: delete_results
MATCH (:Run {id: $run})-[:FOUND]->(result) DETACH DELETE result

// name: delete_run
MATCH (r:Run {id: $run}) DETACH DELETE r
