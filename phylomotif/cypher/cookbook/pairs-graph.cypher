// The best co-evolving pairs, as a graph. Pairs that fail the tree test are not drawn.
// $run = null: a pairs run; the latest by default
// $level = 0.05: the highest q that counts
// $limit = 100: the most pairs
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH path = ()-[c:COEVOLVES {run: run.id}]->() WHERE coalesce(c.q_value, 0) <= $level
RETURN path, c.sign AS sign, c.q_value AS q_value, run.id AS run ORDER BY c.rank LIMIT $limit
