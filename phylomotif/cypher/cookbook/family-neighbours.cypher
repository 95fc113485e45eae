// The families whose proteins are most often linked to a family's, by network.
// $family: a family id or gene name
// $limit = 25: the most rows
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
MATCH (f)<-[:IN_FAMILY]-(p)-[:IN_ORGANISM]->(o)
MATCH (p)-[edge:ASSOCIATED]-()-[:IN_FAMILY]->(other) WHERE other <> f
WITH f, other, edge.network AS network, count(DISTINCT o) AS organisms
RETURN f.id AS family, other.id AS neighbour, other.gene AS gene, network, organisms
ORDER BY organisms DESC, neighbour LIMIT $limit
