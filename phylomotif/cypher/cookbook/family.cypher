// Everything known about one family: its best systems, modules, pairs and triplets in each run.
// $family: a family id or gene name
// $limit = 5: the most rows of each kind for each run
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
CALL (f) {
  RETURN 'family' AS kind, null AS run, null AS rank, null AS score,
         coalesce(f.name, f.id) + ', in ' + COUNT { (f)-[:PRESENT_IN]->() } + ' organisms' AS detail
  UNION
  MATCH (r:Run)-[:FOUND]->(n:System|Module)-[:CONTAINS]->(f)
  RETURN toLower(labels(n)[0]) AS kind, r.id AS run, n.rank AS rank,
         coalesce(n.p_adjusted, n.p_value) AS score,
         reduce(text = r.trait + ':', g IN [(n)-[:CONTAINS]->(x) | coalesce(x.gene, x.id)] |
                text + ' ' + g) AS detail
  UNION
  MATCH (f)-[c:COEVOLVES]-(other)
  RETURN 'pair' AS kind, c.run AS run, c.rank AS rank, c.score AS score,
         coalesce(other.gene, other.id) AS detail
  UNION
  MATCH (r:Run)-[:FOUND]->(t:Triplet)-[:INPUT|OUTPUT]->(f)
  RETURN 'triplet' AS kind, r.id AS run, t.rank AS rank, t.delta_u AS score, t.rule AS detail
}
WITH f, kind, run, rank, score, detail ORDER BY rank
WITH f, kind, run, count(*) AS total, collect([rank, score, detail])[..$limit] AS best
UNWIND best AS row
RETURN f.id AS family, kind, run, row[0] AS rank, row[1] AS score, row[2] AS detail, total
ORDER BY family, kind, run, rank
