// The best co-evolving pairs, as a graph.
// $run = null: a pairs run; the latest by default
// $limit = 100: the most pairs
MATCH (run:Run {kind: 'pairs'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH path = ()-[c:COEVOLVES {run: run.id}]->()
RETURN path ORDER BY c.rank LIMIT $limit
