// name: trait_values
// Returns a row for each organism: its id, and a list with [value, censored] for each HAS_TRAIT.
MATCH (organism:Organism)-[has:HAS_TRAIT]->(:Trait {name: $name})
RETURN organism.id, collect([has.value, has.censored])

// name: set_kind_and_delete_values
// Creates the trait if it is new, and deletes its values for $organisms.
MERGE (trait:Trait {name: $name}) SET trait.kind = $kind
WITH trait MATCH (organism)-[has:HAS_TRAIT]->(trait) WHERE organism.id IN $organisms DELETE has

// name: add_values
// A row is [organism id, [value, censored]].
MATCH (trait:Trait {name: $name})
UNWIND $rows AS row
MERGE (organism:Organism {id: row[0]})
CREATE (organism)-[:HAS_TRAIT {value: row[1][0], censored: row[1][1]}]->(trait)

// name: nodes
MATCH (node:%s) RETURN collect(properties(node))

// name: merge_nodes
// A row is a map of properties, in which null removes the property.
UNWIND $rows AS row MERGE (node:%s {id: row.id}) SET node += row

// name: tree
MATCH (tree:Tree {name: $name}) RETURN tree.newick AS newick, tree.trusted AS trusted

// name: set_tree
MERGE (tree:Tree {name: $name}) SET tree.newick = $newick, tree.trusted = $trusted

// name: links
MATCH (source)-[link:LINKED {network: $name}]->(target)
RETURN collect([source.id, target.id, link.score])

// name: network_parameters
MATCH (network:Network {name: $name}) RETURN network.parameters

// name: delete_links
MATCH ()-[link:LINKED {network: $name}]->() DELETE link

// name: set_network
MERGE (network:Network {name: $name}) SET network.parameters = $parameters

// name: merge_families
UNWIND $rows AS family_id MERGE (:Family {id: family_id})

// name: add_links
// A row is [family id, family id, score].
UNWIND $rows AS row
MATCH (source:Family {id: row[0]}), (target:Family {id: row[1]})
CREATE (source)-[:LINKED {network: $name, score: row[2]}]->(target)
