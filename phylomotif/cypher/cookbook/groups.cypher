// The large groups of families that travel together, from a run of `pairs`.
// $run = null: a pairs run; the latest by default
// $limit = 25: the most rows
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(g:Group)
RETURN g.rank AS group, g.size AS size, g.carriers AS carriers, g.changes AS changes,
       g.genes AS genes, run.id AS run
ORDER BY group LIMIT $limit
