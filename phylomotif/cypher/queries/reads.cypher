// name: profile
// Returns the node ids of the families that one organism has.
MATCH (:Organism {id: $organism})<-[:PRESENT_IN]-(family) RETURN collect(id(family))

// name: memberships
// Returns two parallel lists of node ids, with one element for each family of each protein.
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(protein)-[:IN_FAMILY]->(family)
RETURN collect(id(protein)), collect(id(family))

// name: proteins
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(protein)
WITH protein ORDER BY protein.contig, protein.position
RETURN collect([elementId(protein),
                protein {.*, families: [(protein)-[:IN_FAMILY]->(family) | family.id]}])

// name: protein_edges
// Returns the node ids at the two ends of the edges that reach $min_score, or of all edges if that
// is null. Comparing a score that is not a number gives null. Such an edge is returned too, and
// counted in bad_scores, so that the caller can refuse it.
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(source)-[edge:ASSOCIATED]->(target)
WHERE edge.network = $network
WITH source, target, CASE WHEN $min_score IS NULL THEN true WHEN edge.score IS NULL THEN false
                          ELSE edge.score >= $min_score END AS passes
WHERE passes IS NULL OR passes
RETURN collect(id(source)) AS sources, collect(id(target)) AS targets,
       count(*) - count(passes) AS bad_scores

// name: family_links
// Returns the same as protein_edges, for a network that links families.
MATCH (source)-[edge:LINKED]->(target) WHERE edge.network = $network
WITH source, target, CASE WHEN $min_score IS NULL THEN true WHEN edge.score IS NULL THEN false
                          ELSE edge.score >= $min_score END AS passes
WHERE passes IS NULL OR passes
RETURN collect(id(source)) AS sources, collect(id(target)) AS targets,
       count(*) - count(passes) AS bad_scores

// name: distinct_scores
MATCH ()-[edge:ASSOCIATED|LINKED]->() WHERE edge.network = $network RETURN DISTINCT edge.score

// name: occurring_families
MATCH (family:Family) WHERE EXISTS { (family)-[:PRESENT_IN]->() } RETURN collect(family.id)

// name: organisms_with_profiles
// An organism with genes = 0 was measured, and has none of the families.
MATCH (organism:Organism) WHERE organism.genes = 0 OR EXISTS { (organism)<-[:PRESENT_IN]-() }
RETURN collect(organism.id)

// name: organisms_with_proteins
MATCH (organism:Organism) WHERE EXISTS { (organism)<-[:IN_ORGANISM]-() } RETURN collect(organism.id)

// name: organisms_with_networks
// An organism is listed once for each of its networks.
MATCH (organism:Organism)-[:HAS_NETWORK]->() RETURN collect(organism.id)

// name: trait_values
MATCH (organism)-[has:HAS_TRAIT]->(:Trait {name: $name})
RETURN collect([organism.id, has.value, has.censored])

// name: network_parameters
// Returns [organism id, parameters as JSON]. The id is null if no organism has the Network node.
MATCH (network:Network {name: $name})
OPTIONAL MATCH (organism)-[:HAS_NETWORK]->(network)
RETURN collect([organism.id, network.parameters])

// name: any_family_link
MATCH ()-[:LINKED {network: $name}]->() RETURN 1 LIMIT 1

// name: organisms_with_edges
MATCH (organism:Organism)
WHERE EXISTS { (organism)<-[:IN_ORGANISM]-()-[:ASSOCIATED {network: $name}]->() }
RETURN organism.id

// name: family_nodes
MATCH (family:Family) RETURN collect(family.id), collect(id(family))

// name: any_data
MATCH (node:!Workspace) RETURN 1 LIMIT 1

// name: nodes_by_element_id
UNWIND $ids AS element_id MATCH (node) WHERE elementId(node) = element_id RETURN node

// name: database_id
CALL db.info() YIELD id RETURN id

// name: start_times
// When the database was last started. A cluster gives a row for each of its servers.
SHOW DATABASES YIELD name, aliases, lastStartTime WHERE toLower($name) IN [name] + aliases
RETURN toString(lastStartTime) AS started ORDER BY started
