// The families whose proteins are linked to those of a family in the most organisms, for each
// network.
// $family: a family id or gene name
// $limit = 25: the maximum number of rows
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
MATCH (family)<-[:IN_FAMILY]-(protein)-[:IN_ORGANISM]->(organism)
MATCH (protein)-[edge:ASSOCIATED]-()-[:IN_FAMILY]->(other) WHERE other <> family
WITH family, other, edge.network AS network, count(DISTINCT organism) AS organisms
RETURN family.id AS family, other.id AS neighbour, other.gene AS gene, network, organisms
ORDER BY organisms DESC, neighbour LIMIT $limit
