// The organisms that have a route. Those that lack the trait come first.
// $run = null: an explain run; the latest by default
// $rank = 1: the number of the route in that run
MATCH (run:Run {kind: 'explain'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(r:Route {rank: $rank})-[:CONSERVED_IN]->(o)
RETURN o.id AS organism, o.name AS name, EXISTS { (r)-[:EXPLAINS]->(o) } AS has_trait, run.id AS run
ORDER BY has_trait, organism
