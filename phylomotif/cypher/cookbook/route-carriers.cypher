// The organisms that have a route. Those that lack the trait come first.
// $trait = null: the trait, or trait=class; any by default
// $run = null: an explain run; the latest by default
// $rank = 1: the number of the route in that run
MATCH (run:Run {kind: 'explain'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(route:Route {rank: $rank})-[:CONSERVED_IN]->(organism)
RETURN organism.id AS organism, organism.name AS name,
       EXISTS { (route)-[:EXPLAINS]->(organism) } AS has_trait, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY has_trait, organism
