// name: profile
MATCH (:Organism {id: $organism})<-[presence:PRESENT_IN]-(family)
RETURN collect([family.id, presence.copies])

// name: proteins
// Returns [node id, families, properties...] for each protein, and whether the organism has any
// network. The blank lists the properties.
MATCH (organism:Organism {id: $organism})
RETURN COLLECT { MATCH (organism)<-[:IN_ORGANISM]-(protein)
                 RETURN [id(protein), [(protein)-[:IN_FAMILY]->(family) | family.id], %s] },
       EXISTS { (organism)-[:HAS_NETWORK]->() }

// name: network
// Returns four lists. One holds the JSON parameters with which the organism's network was loaded,
// and is empty if the organism lacks the network. The other three are parallel, and hold the edges.
MATCH (organism:Organism {id: $organism})
CALL (organism) {
  MATCH (organism)<-[:IN_ORGANISM]-(source)-[edge:ASSOCIATED]->(target)
  WHERE edge.network = $network
  RETURN collect(id(source)) AS sources, collect(id(target)) AS targets,
         collect(edge.score) AS scores
}
RETURN COLLECT { MATCH (organism)-[:HAS_NETWORK]->(network {name: $network})
                 RETURN network.parameters },
       sources, targets, scores
