// name: size
RETURN COUNT { () } + COUNT { ()-->() }

// name: nodes
MATCH (node) RETURN id(node), labels(node), properties(node)

// name: relationships
MATCH (source)-[edge]->(target) RETURN id(source), id(target), type(edge), properties(edge)

// name: node_list
// Puts back an empty list that was imported as a placeholder. The blanks are the labels, the
// property, the placeholder, and the property again.
MATCH (node%s) WHERE node.`%s` = '%s' SET node.`%s` = []

// name: edge_list
// Puts back a relationship's empty list. The blanks are as in node_list, with the type for labels.
MATCH ()-[edge%s]->() WHERE edge.`%s` = '%s' SET edge.`%s` = []
