// What two runs disagree on: the stored modules, pairs or triplets that only one of them has.
// $first: a run id
// $second: another run id
// $limit = 25: the most rows
MATCH (run:Run) WHERE run.id IN [$first, $second]
CALL (run) {
  MATCH (run)-[:FOUND]->(m:Module) RETURN m.rank AS rank, m.families AS result
  UNION
  MATCH (run)-[:FOUND]->(t:Triplet) RETURN t.rank AS rank, [t.rule] AS result
  UNION
  MATCH (a)-[c:COEVOLVES {run: run.id}]->(b)
  RETURN c.rank AS rank, CASE WHEN a.id < b.id THEN [a.id, b.id] ELSE [b.id, a.id] END AS result
}
WITH result, collect(DISTINCT run.id) AS runs, min(rank) AS rank WHERE size(runs) = 1
RETURN runs[0] AS only_in, rank, result
ORDER BY rank, only_in LIMIT $limit
