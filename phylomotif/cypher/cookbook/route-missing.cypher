// The organisms that have the trait but lack a route, and which other routes they have.
// $trait = null: the trait, or trait=class; any by default
// $run = null: an explain run; the latest by default
// $rank = 1: the number of the route in that run
MATCH (run:Run {kind: 'explain'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(route:Route {rank: $rank})
// For a numeric trait, `positive` says whether the run counted the organism as having it.
MATCH (run)-[used:USED]->(organism)
WHERE coalesce(used.positive, used.value) = true AND NOT (route)-[:EXPLAINS]->(organism)
RETURN organism.id AS organism, organism.name AS name,
       COLLECT { MATCH (run)-[:FOUND]->(other)-[:EXPLAINS]->(organism)
                 RETURN other.genes ORDER BY other.rank } AS other_routes, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY size(other_routes), organism
