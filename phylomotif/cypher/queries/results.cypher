// name: nodes
// Returns each result's properties, in which `families` is replaced by the sorted ids of the
// families that the result is joined to, and then the result's own property `families`, or null.
MATCH (:Run {id: $run})-[:FOUND]->(n) WHERE $label IN labels(n)
RETURN n {.*, families: COLLECT { MATCH (n)-->(f:Family|Variant) RETURN DISTINCT f.id ORDER BY f.id }},
       n.families
ORDER BY n.rank

// name: pairs
// The blank is the type of the relationships.
MATCH (a)-[c:%s {run: $run}]->(b)
WITH a, c, b ORDER BY c.rank
RETURN collect(c {.*, a: a.id, b: b.id, families: [a.id, b.id]})

// name: carriers
MATCH (:Run {id: $run})-[:FOUND]->(n) WHERE $label IN labels(n) AND n.rank <= $top
RETURN n.rank, [(n)-[:CONSERVED_IN]->(o) | o.id]

// name: roles
// An INPUT relationship has the role a or b. The OUTPUT relationship has none, and leads to c.
MATCH (:Run {id: $run})-[:FOUND]->(t:Triplet)-[r]->(f:Family)
RETURN t.rank, coalesce(r.role, 'c'), f.id

// name: loci
// Returns the organism's id, the family's id, [element id, properties] of the protein, and the ids
// of the other $families that have a protein linked to it.
MATCH (f:Family)<-[:IN_FAMILY]-(p)-[:IN_ORGANISM]->(o)<-[:USED]-(:Run {id: $run})
WHERE f.id IN $families
RETURN o.id, f.id, [elementId(p), properties(p)],
       CASE WHEN $network IS NULL THEN [] ELSE
       COLLECT { MATCH (p)-[e:ASSOCIATED {network: $network}]-()-[:IN_FAMILY]->(g)
                 WHERE g <> f AND g.id IN $families
                   AND ($min_score IS NULL OR e.score >= $min_score)
                 RETURN DISTINCT g.id } END
