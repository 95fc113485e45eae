// name: trait_values
MATCH (o:Organism)-[h:HAS_TRAIT]->(:Trait {name: $name})
RETURN o.id, collect([h.value, h.censored])

// name: drop_values
MERGE (t:Trait {name: $name}) SET t.kind = $kind
WITH t MATCH (o)-[h:HAS_TRAIT]->(t) WHERE o.id IN $old DELETE h

// name: add_values
MATCH (t:Trait {name: $name}) UNWIND $rows AS row
MERGE (o:Organism {id: row[0]}) CREATE (o)-[:HAS_TRAIT {value: row[1], censored: row[2]}]->(t)

// name: links
MATCH (a)-[r:LINKED {network: $name}]->(b) RETURN collect([a.id, b.id, r.score])

// name: nodes
MATCH (n:%s) RETURN collect(properties(n))

// name: merge_nodes
UNWIND $rows AS row MERGE (n:%s {id: row.id}) SET n += row

// name: tree
MATCH (t:Tree {name: $name}) RETURN t.newick, t.trusted

// name: set_tree
MERGE (t:Tree {name: $name}) SET t.newick = $newick, t.trusted = $trusted

// name: network_parameters
MATCH (n:Network {name: $name}) RETURN n.parameters

// name: drop_links
MATCH ()-[r:LINKED {network: $name}]->() DELETE r

// name: set_network
MERGE (n:Network {name: $name}) SET n.parameters = $parameters

// name: merge_families
UNWIND $rows AS id MERGE (:Family {id: id})

// name: add_links
UNWIND $rows AS row
MATCH (a:Family {id: row[0]}), (b:Family {id: row[1]})
CREATE (a)-[:LINKED {network: $name, score: row[2]}]->(b)
