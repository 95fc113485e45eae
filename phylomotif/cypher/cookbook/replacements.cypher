// Families that may stand in for each other: the inputs of OR (type 3) and XOR (type 7) triplets.
// $run = null: a triplets run; the latest by default
// $limit = 25: the most rows
MATCH (run:Run {kind: 'triplets'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(t:Triplet) WHERE t.type IN [3, 7]
MATCH (x)<-[one:INPUT]-(t)-[two:INPUT]->(y), (t)-[:OUTPUT]->(c)
WHERE one.role <> two.role AND x.id < y.id
WITH * ORDER BY t.rank
RETURN coalesce(x.gene, x.id) AS one, coalesce(y.gene, y.id) AS other, min(t.rank) AS best_rank,
       count(DISTINCT t) AS triplets, collect(DISTINCT coalesce(c.gene, c.id))[..5] AS first_outputs
ORDER BY best_rank, one, other LIMIT $limit
