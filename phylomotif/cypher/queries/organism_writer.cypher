// The first four queries take a table as one list parameter for each column, and i is the row.
// The blank in braces is filled with the properties of row i, such as `id: $id[i]`.

// name: merge
UNWIND range(0, $size - 1) AS i MERGE (node:%s {%s}) RETURN collect(id(node)) AS node_ids

// name: create
UNWIND range(0, $size - 1) AS i CREATE (node:%s {%s}) RETURN collect(id(node)) AS node_ids

// name: update
UNWIND range(0, size($nodes) - 1) AS i MATCH (node) WHERE id(node) = $nodes[i] SET node += {%s}

// name: relate
// $nodes lists node ids. $sources and $targets give the ends of each relationship as positions in
// that list. If a node has been deleted, the positions would shift, so nothing is created.
WITH COLLECT { UNWIND $nodes AS node_id MATCH (node) WHERE id(node) = node_id RETURN node } AS nodes
WHERE size(nodes) = size($nodes)
UNWIND range(0, size($sources) - 1) AS i
WITH i, nodes[$sources[i]] AS source, nodes[$targets[i]] AS target
CREATE (source)-[:%s {%s}]->(target)
RETURN count(*) AS created

// name: protein_nodes
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(protein)
RETURN collect(protein.id), collect(id(protein))

// name: delete_profile
MATCH (:Organism {id: $organism})<-[presence:PRESENT_IN]-() DELETE presence RETURN count(presence)

// name: delete_edges
// A null $network means all networks, here and in delete_network_marks.
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-()-[edge:ASSOCIATED]->()
WHERE $network IS NULL OR edge.network = $network DELETE edge RETURN count(edge)

// name: delete_network_marks
// Deletes the organism's HAS_NETWORK relationship to the network, and the Network node too if no
// other organism has it.
MATCH (:Organism {id: $organism})-[mark:HAS_NETWORK]->(network)
WHERE $network IS NULL OR network.name = $network DELETE mark
WITH network WHERE NOT EXISTS { (network)<-[:HAS_NETWORK]-() } DELETE network
RETURN count(*)

// name: delete_inter_edges
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-()-[edge:ORTHOLOGOUS|CONSERVED]-()
DELETE edge RETURN count(edge)

// name: delete_proteins
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(protein)
DETACH DELETE protein RETURN count(protein)
