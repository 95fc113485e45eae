// Families that may stand in for each other: the inputs of significant OR (type 3) and XOR (type 7)
// triplets.
// $run = null: a triplets run with the tree test; the latest by default
// $level = 0.05: the highest q that counts
// $limit = 25: the most rows
MATCH (run:Run {kind: 'triplets'})
WHERE run.id = coalesce($run, run.id) AND run.parameters CONTAINS '"test": "tree"'
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(t:Triplet) WHERE t.type IN [3, 7] AND t.q_value <= $level
MATCH (x)<-[one:INPUT]-(t)-[two:INPUT]->(y), (t)-[:OUTPUT]->(c)
WHERE one.role <> two.role AND x.id < y.id
WITH * ORDER BY t.rank
WITH run, x, y, min(t.rank) AS best_rank, min(t.q_value) AS q_value, count(DISTINCT t) AS triplets,
     collect(DISTINCT coalesce(c.gene, c.id))[..5] AS first_outputs
RETURN coalesce(x.gene, x.id) AS one, coalesce(y.gene, y.id) AS other, best_rank, triplets,
       first_outputs, q_value, run.id AS run
ORDER BY best_rank, one, other LIMIT $limit
