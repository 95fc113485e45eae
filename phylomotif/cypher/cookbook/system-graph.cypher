// A system, its families and its five best modules, as a graph.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run; the latest by default
// $rank = 1: the rank of the system in that run
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(system:System {rank: $rank})
CALL (system) {
  MATCH path = (system)-[:CONTAINS]->() RETURN path
  UNION
  MATCH (module:Module)-[:PART_OF]->(system)
  WITH module ORDER BY module.rank LIMIT 5
  MATCH path = (system)<-[:PART_OF]-(module)-[:CONTAINS]->() RETURN path
}
RETURN path, run.id AS run, run.trait + coalesce('=' + run.class, '') AS trait
