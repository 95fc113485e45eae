// name: relationship
MATCH (a)-[r:%s]->(b) WHERE %s
RETURN elementId(r), type(r), properties(r),
       [n IN [a, b] | [labels(n)[0], coalesce(n.id, n.name, elementId(n))]] LIMIT 1

// name: odd_values
MATCH (t:Trait) WHERE $trait IS NULL OR t.name = $trait
MATCH (o)-[h:HAS_TRAIT]->(t) WHERE h.value IS NOT NULL
WITH o, t, h, CASE WHEN t.kind IN ['numeric', 'class'] THEN t.kind ELSE 'binary' END AS kind
WITH o, t, h, kind, CASE
  WHEN kind = 'binary' THEN h.value IS :: BOOLEAN
  WHEN kind = 'class' THEN h.value IS :: STRING
  ELSE coalesce(-1e308 < h.value < 1e308, false)
       AND coalesce(h.censored, '') IN ['', '<', '<=', '>=', '>'] END AS fits
WITH o, t, kind, count(DISTINCT [h.value, coalesce(h.censored, '')]) > 1 AS is_double,
     collect(CASE WHEN NOT fits THEN elementId(h) END) AS odd, max(elementId(h)) AS last
WHERE is_double OR odd <> []
RETURN coalesce(odd[0], last), kind, odd = [] LIMIT 1

// name: nodes
// One record with a list is read faster than a record for each node.
MATCH (n:%s) RETURN collect([elementId(n), properties(n)])
