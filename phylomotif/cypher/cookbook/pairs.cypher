// The best co-evolving pairs of a run.
// $run = null: a pairs run; the latest by default
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (one)-[pair:COEVOLVES {run: run.id}]->(other)
RETURN pair.rank AS rank, one.id AS a, other.id AS b, one.gene AS gene_a, other.gene AS gene_b,
       pair.score AS score, pair.sign AS sign, pair.q_value AS q_value, run.id AS run
ORDER BY rank LIMIT $limit
