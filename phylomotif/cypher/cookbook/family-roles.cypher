// How often a family is an input and an output of triplets, by logic type.
// $family: a family id or gene name
// $run = null: a triplets run; the latest by default
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
MATCH (run)-[:FOUND]->(t:Triplet)-[role:INPUT|OUTPUT]->(f)
WITH * ORDER BY t.rank
RETURN f.id AS family, toLower(type(role)) AS role, t.type AS type, count(t) AS triplets,
       collect(t.rule)[0] AS best_rule
ORDER BY family, role, type
