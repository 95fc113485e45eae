// The large groups of families that travel together, from a run of `pairs`.
// $run = null: a pairs run; the latest by default
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(family_group:Group)
RETURN family_group.rank AS group, family_group.size AS size, family_group.carriers AS carriers,
       family_group.changes AS changes, family_group.genes AS genes, run.id AS run
ORDER BY group LIMIT $limit
