// Families of unknown function (category R or S, or none) tied to a trait by several kinds of
// evidence: in one of its modules, paired with a module's family, or in a triplet with one.
// $run = null: a modules run; the latest by default
// $kinds = 2: the fewest kinds of evidence
// $limit = 25: the most rows
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(m:Module)-[:CONTAINS]->(known)
WITH known, min(m.rank) AS best
CALL (known) {
  RETURN known AS f, 'module' AS kind
  UNION
  MATCH (known)-[:COEVOLVES]-(f) RETURN f, 'pair' AS kind
  UNION
  MATCH (known)<-[:INPUT|OUTPUT]-(:Triplet)-[:INPUT|OUTPUT]->(f) RETURN f, 'triplet' AS kind
}
WITH * WHERE coalesce(f.category, '') =~ '[RS]*'
WITH * ORDER BY best, kind
WITH f, collect(DISTINCT kind) AS evidence, min(best) AS best_module,
     collect(DISTINCT CASE WHEN known <> f THEN coalesce(known.gene, known.id) END) AS partners
WHERE size(evidence) >= $kinds
RETURN f.id AS family, f.name AS name, evidence, best_module, partners[..5] AS first_partners
ORDER BY size(evidence) DESC, best_module, family LIMIT $limit
