// The stored modules, pairs or triplets that only one of two runs has.
// $first: a run id
// $second: another run id
// $limit = 25: the maximum number of rows
MATCH (run:Run) WHERE run.id IN [$first, $second]
CALL (run) {
  MATCH (run)-[:FOUND]->(module:Module) RETURN module.rank AS rank, module.families AS result
  UNION
  MATCH (run)-[:FOUND]->(triplet:Triplet) RETURN triplet.rank AS rank, [triplet.rule] AS result
  UNION
  MATCH (one)-[pair:COEVOLVES {run: run.id}]->(other)
  RETURN pair.rank AS rank,
         CASE WHEN one.id < other.id THEN [one.id, other.id] ELSE [other.id, one.id] END AS result
}
// A result is identified by its families or its rule. Keep those that only one run has.
WITH result, collect(DISTINCT run.id) AS runs, min(rank) AS rank WHERE size(runs) = 1
RETURN runs[0] AS only_in, rank, result
ORDER BY rank, only_in LIMIT $limit
