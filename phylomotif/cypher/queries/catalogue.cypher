// name: in_use
// Returns one row if some organism carries a family that has representatives, and else none.
MATCH (:Representative)-[:REPRESENTS]->(family) WHERE EXISTS { (family)-[:PRESENT_IN]->() }
RETURN 1 LIMIT 1

// name: settings
MATCH (clustering:Clustering) RETURN properties(clustering) LIMIT 1

// name: representatives
MATCH (representative:Representative)-[:REPRESENTS]->(family:Family)
WHERE representative.sequence IS :: STRING NOT NULL
  AND ($families IS NULL OR family.id IN $families)
WITH family, representative ORDER BY representative.rank
RETURN family.id, collect(representative.sequence)

// name: family_by_checksum
// The family of each sequence that is stored already, so that an identical protein can join it.
MATCH (protein:Protein) WHERE protein.checksum IN $checksums
MATCH (protein)-[:IN_FAMILY]->(family)
WITH protein.checksum AS checksum, min(family.id) AS family_id
RETURN collect([checksum, family_id])

// name: unrepresented
// The organisms, other than $organisms, with a clustered protein (one that has a checksum) in a
// family that has no representative. A load that was cut short leaves such families.
MATCH (family:Family) WHERE NOT EXISTS { (family)<-[:REPRESENTS]-() }
MATCH (family)<-[:IN_FAMILY]-(protein)-[:IN_ORGANISM]->(organism)
WHERE protein.checksum IS NOT NULL AND NOT organism.id IN $organisms
RETURN DISTINCT organism.id

// name: set_settings
MERGE (clustering:Clustering) SET clustering = $settings

// name: add_representatives
// A row is [family id, sequences]. A family that has representatives already is skipped.
UNWIND $rows AS row
MATCH (family:Family {id: row[0]}) WHERE NOT EXISTS { (family)<-[:REPRESENTS]-() }
UNWIND range(1, size(row[1])) AS rank
CREATE (:Representative {sequence: row[1][rank - 1], rank: rank})-[:REPRESENTS]->(family)
