// A system, its families and its best modules, as a graph.
// $run = null: a modules run; the latest by default
// $rank = 1: the rank of the system in that run
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(s:System {rank: $rank})
CALL (s) {
  MATCH path = (s)-[:CONTAINS]->() RETURN path
  UNION
  MATCH (m:Module)-[:PART_OF]->(s)
  WITH m ORDER BY m.rank LIMIT 5
  MATCH path = (s)<-[:PART_OF]-(m)-[:CONTAINS]->() RETURN path
}
RETURN path, run.id AS run
