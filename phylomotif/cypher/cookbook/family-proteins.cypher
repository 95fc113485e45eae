// A family's proteins, with their places.
// $family: a family id or gene name
// $organism = null: an organism id or name; all by default
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
MATCH (f)<-[:IN_FAMILY]-(p)-[:IN_ORGANISM]->(o) WHERE coalesce($organism, o.id) IN [o.id, o.name]
RETURN f.id AS family, o.id AS organism, p.id AS protein, p.contig AS contig,
       p.position AS position, p.product AS product
ORDER BY family, organism, contig, position
