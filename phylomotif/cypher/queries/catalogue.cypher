// name: in_use
MATCH (:Representative)-[:REPRESENTS]->(f) WHERE EXISTS { (f)-[:PRESENT_IN]->() } RETURN 1 LIMIT 1

// name: settings
MATCH (c:Clustering) RETURN properties(c) LIMIT 1

// name: representatives
MATCH (r:Representative)-[:REPRESENTS]->(f:Family)
WHERE r.sequence IS :: STRING NOT NULL AND ($families IS NULL OR f.id IN $families)
WITH f, r ORDER BY r.rank
RETURN f.id, collect(r.sequence)

// name: assigned
MATCH (p:Protein) WHERE p.checksum IN $checksums
MATCH (p)-[:IN_FAMILY]->(f)
WITH p.checksum AS checksum, min(f.id) AS family
RETURN collect([checksum, family])

// name: unrepresented
MATCH (f:Family) WHERE NOT EXISTS { (f)<-[:REPRESENTS]-() }
MATCH (f)<-[:IN_FAMILY]-(p)-[:IN_ORGANISM]->(o)
WHERE p.checksum IS NOT NULL AND NOT o.id IN $organisms
RETURN DISTINCT o.id

// name: set_settings
MERGE (c:Clustering) SET c = $settings

// name: add_representatives
UNWIND $rows AS row MATCH (f:Family {id: row[0]}) WHERE NOT EXISTS { (f)<-[:REPRESENTS]-() }
UNWIND range(1, size(row[1])) AS rank
CREATE (:Representative {sequence: row[1][rank - 1], rank: rank})-[:REPRESENTS]->(f)
