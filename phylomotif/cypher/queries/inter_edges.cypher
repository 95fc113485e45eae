// name: first_proteins
// Returns [family id, node id of the family's protein with the lowest id] for each of $families in
// one organism.
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(protein)-[:IN_FAMILY]->(family)
WHERE family.id IN $families
WITH family, protein ORDER BY protein.id
WITH family, collect(id(protein))[0] AS node_id
RETURN collect([family.id, node_id])

// name: edges
// Returns [relationship id, source node id, target node id, source family, target family] for each
// edge from one organism to the $cohort. ORTHOLOGOUS has one family, and belongs to no network.
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(source)-[edge:ORTHOLOGOUS|CONSERVED]->(target)
WHERE edge:ORTHOLOGOUS OR edge.network = $network
MATCH (target)-[:IN_ORGANISM]->(other) WHERE other.id IN $cohort
RETURN collect([id(edge), id(source), id(target)]
               + coalesce(edge.families, [edge.family, edge.family]))

// name: add_orthologous
// Here and in the next query, a row is [source node id, target node id, source family,
// target family].
UNWIND $rows AS row
MATCH (source) WHERE id(source) = row[0]
MATCH (target) WHERE id(target) = row[1]
CREATE (source)-[:ORTHOLOGOUS {family: row[2]}]->(target)

// name: add_conserved
UNWIND $rows AS row
MATCH (source) WHERE id(source) = row[0]
MATCH (target) WHERE id(target) = row[1]
CREATE (source)-[:CONSERVED {network: $network, families: [row[2], row[3]]}]->(target)

// name: delete
UNWIND $rows AS relationship_id MATCH ()-[edge]->() WHERE id(edge) = relationship_id DELETE edge
