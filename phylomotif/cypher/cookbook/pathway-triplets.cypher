// The triplets that join two or more families of a pathway, as a graph. Those that fail the
// tree test are not drawn.
// $pathway: part of a pathway's name
// $run = null: a triplets run; the latest by default
// $level = 0.05: the highest q that counts
// $limit = 40: the most triplets
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (f:Family) WHERE toLower(f.pathway) CONTAINS toLower($pathway)
MATCH (run)-[:FOUND]->(t:Triplet)-[:INPUT|OUTPUT]->(f) WHERE coalesce(t.q_value, 0) <= $level
WITH run, t, count(f) AS members WHERE members >= 2
WITH run, t ORDER BY t.rank LIMIT $limit
MATCH path = (t)-[:INPUT|OUTPUT]->()
RETURN path, t.q_value AS q_value, run.id AS run
