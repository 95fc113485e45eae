// The proteins of a family, with the contig and position of each.
// $family: a family id or gene name
// $organism = null: an organism id or name; all by default
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
MATCH (family)<-[:IN_FAMILY]-(protein)-[:IN_ORGANISM]->(organism)
WHERE coalesce($organism, organism.id) IN [organism.id, organism.name]
RETURN family.id AS family, organism.id AS organism, protein.id AS protein,
       protein.contig AS contig, protein.position AS position, protein.product AS product
ORDER BY family, organism, contig, position
