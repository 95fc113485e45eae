// The best logic triplets of a run, with the counts of organisms that contradict each rule.
// $run = null: a triplets run; the latest by default
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(triplet:Triplet)
RETURN triplet.rank AS rank, triplet.rule AS rule, triplet.type AS type, triplet.delta_u AS delta_u,
       triplet.q_value AS q_value, triplet.breaks AS breaks, run.id AS run
ORDER BY rank LIMIT $limit
