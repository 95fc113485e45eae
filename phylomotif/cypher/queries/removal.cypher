// name: remove_gene_count
MATCH (organism:Organism {id: $organism}) REMOVE organism.genes

// name: delete_catalogue
// Deletes in batches, since a large catalogue may not fit one transaction.
MATCH (node:Representative|Clustering)
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 20000 ROWS

// name: delete_unused_families
UNWIND $rows AS family_id
MATCH (family:Family {id: family_id}) WHERE NOT EXISTS { (family)--() } DELETE family
