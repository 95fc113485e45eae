// The best logic triplets of a run, with the counts that break each rule.
// $run = null: a triplets run; the latest by default
// $limit = 25: the most rows
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(t:Triplet)
RETURN t.rank AS rank, t.rule AS rule, t.type AS type, t.delta_u AS delta_u,
       t.q_value AS q_value, t.breaks AS breaks, run.id AS run
ORDER BY rank LIMIT $limit
