// The best co-evolving pairs of a run.
// $run = null: a pairs run; the latest by default
// $limit = 25: the most rows
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (a)-[c:COEVOLVES {run: run.id}]->(b)
RETURN c.rank AS rank, a.id AS a, b.id AS b, a.gene AS gene_a, b.gene AS gene_b,
       c.score AS score, c.sign AS sign, c.q_value AS q_value, run.id AS run
ORDER BY rank LIMIT $limit
