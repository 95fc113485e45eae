// How often a family is an input and an output of triplets, by logic type. Triplets that fail the
// tree test are not counted.
// $family: a family id or gene name
// $run = null: a triplets run; the latest by default
// $level = 0.05: the significance level, for q
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
// A run without the tree test has no q, and all of its results count.
MATCH (run)-[:FOUND]->(triplet:Triplet)-[role:INPUT|OUTPUT]->(family)
WHERE coalesce(triplet.q_value, 0) <= $level
WITH * ORDER BY triplet.rank
RETURN family.id AS family, toLower(type(role)) AS role, triplet.type AS type,
       count(triplet) AS triplets, collect(triplet.rule)[0] AS best_rule,
       min(triplet.q_value) AS q_value, run.id AS run
ORDER BY family, role, type
