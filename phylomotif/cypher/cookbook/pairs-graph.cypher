// The best co-evolving pairs, as a graph. Pairs that fail the tree test are not drawn.
// $run = null: a pairs run; the latest by default
// $level = 0.05: the significance level, for q
// $limit = 100: the maximum number of pairs
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
// A run without the tree test has no q, and all of its results count.
MATCH path = ()-[pair:COEVOLVES {run: run.id}]->()
WHERE coalesce(pair.q_value, 0) <= $level
RETURN path, pair.sign AS sign, pair.q_value AS q_value, run.id AS run
ORDER BY pair.rank LIMIT $limit
