// How often a family is an input and an output of triplets, by logic type. Triplets that fail the
// tree test are not counted.
// $family: a family id or gene name
// $run = null: a triplets run; the latest by default
// $level = 0.05: the highest q that counts
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
MATCH (run)-[:FOUND]->(t:Triplet)-[role:INPUT|OUTPUT]->(f) WHERE coalesce(t.q_value, 0) <= $level
WITH * ORDER BY t.rank
RETURN f.id AS family, toLower(type(role)) AS role, t.type AS type, count(t) AS triplets,
       collect(t.rule)[0] AS best_rule, min(t.q_value) AS q_value, run.id AS run
ORDER BY family, role, type
