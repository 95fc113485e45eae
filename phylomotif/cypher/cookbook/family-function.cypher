// A family's likely function: the pathways, GO processes or categories of its significant
// partners in pairs, replacements, rules and modules, and of its neighbours. Its own is not used.
// $family: a family id or gene name
// $by = "pathway": pathway, process or category
// $level = 0.05: the highest adjusted p or q that counts
// $limit = 5: the most rows
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
// Each piece of evidence weighs from 0 to 1.
CALL (f) {
  MATCH (f)-[c:COEVOLVES|REPLACES]-(g) WHERE c.q_value <= $level AND coalesce(c.sign, 1) > 0
  RETURN g, CASE type(c) WHEN 'REPLACES' THEN 'replacement' ELSE 'pair' END AS kind,
         c.score ^ 4 / (c.score ^ 4 + 8 ^ 4) AS weight
  UNION
  MATCH (f)<-[:INPUT|OUTPUT]-(t:Triplet)-[:INPUT|OUTPUT]->(g) WHERE t.q_value <= $level
  RETURN g, 'rule' AS kind, t.support / 2 AS weight
  UNION
  MATCH (f)<-[:CONTAINS]-(m:Module)-[:CONTAINS]->(g) WHERE m.p_adjusted <= $level
  RETURN g, 'module' AS kind, 0.1 AS weight
  UNION
  MATCH (f)<-[:IN_FAMILY]-(p)
  WITH collect(p) AS proteins
  UNWIND proteins AS p
  MATCH (p)-[:ASSOCIATED]-()-[:IN_FAMILY]->(g)
  WITH g, count(DISTINCT p) AS linked, size(proteins) AS total WHERE linked > 2
  RETURN g, 'neighbour' AS kind, toFloat(linked) / (total + 2) AS weight
}
WITH f, g, kind, max(weight) AS weight WHERE g <> f AND weight >= 0.02
WITH f, g, sum(weight) AS weight, collect(kind) AS kinds ORDER BY weight DESC, g.id
UNWIND CASE $by WHEN 'process' THEN COLLECT { MATCH (g)-[:IN_PROCESS]->(p) RETURN DISTINCT p.name }
                WHEN 'category' THEN [g.category] ELSE [g.pathway] END AS function
WITH f, function, collect(weight) AS weights,
     collect(coalesce(g.gene, g.id) + ' (' + reduce(t = kinds[0], k IN kinds[1..] | t + ', ' + k)
             + ')') AS evidence
WHERE function <> ''
// The partners of one pathway repeat each other, so each counts half as much as the one before.
RETURN f.id AS family, function, size(weights) AS partners,
       round(reduce(s = 0.0, i IN range(0, size(weights) - 1) | s + weights[i] / 2 ^ i), 3) AS score,
       evidence
ORDER BY score DESC, function LIMIT $limit
