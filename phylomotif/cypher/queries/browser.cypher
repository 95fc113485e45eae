// name: latest
// The best systems or routes of each trait
MATCH (run:Run)-[:FOUND]->(:Route|System)
WITH DISTINCT run ORDER BY run.number DESC
WITH run.trait AS trait, run.class AS class, collect(run)[0] AS run LIMIT 10
MATCH path = (run)-[:FOUND]->(n:Route|System)-[:CONTAINS]->() WHERE n.rank <= 3
RETURN path

// name: draw_relationships
MATCH p=()-[n:%s {run:%s}]->() WHERE %s RETURN p

// name: draw_nodes
MATCH p=(:Run {id:%s})-->(n:%s)-->(:Family) WHERE %s RETURN p
