// A trait's routes and their families, as a graph.
// $run = null: an explain run; the latest by default
MATCH (run:Run {kind: 'explain'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH path = (run)-[:FOUND]->(:Route)-[:CONTAINS]->()
RETURN path, run.id AS run
