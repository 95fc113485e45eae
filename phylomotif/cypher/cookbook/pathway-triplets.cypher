// The triplets that join two or more families of a pathway, as a graph. Those that fail the
// tree test are not drawn.
// $pathway: part of a pathway's name
// $run = null: a triplets run; the latest by default
// $level = 0.05: the significance level, for q
// $limit = 40: the maximum number of triplets
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (family:Family) WHERE toLower(family.pathway) CONTAINS toLower($pathway)
// A run without the tree test has no q, and all of its results count.
MATCH (run)-[:FOUND]->(triplet:Triplet)-[:INPUT|OUTPUT]->(family)
WHERE coalesce(triplet.q_value, 0) <= $level
WITH run, triplet, count(family) AS members WHERE members >= 2
WITH run, triplet ORDER BY triplet.rank LIMIT $limit
MATCH path = (triplet)-[:INPUT|OUTPUT]->()
RETURN path, triplet.q_value AS q_value, run.id AS run
