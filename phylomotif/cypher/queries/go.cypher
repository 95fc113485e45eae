// name: family_terms
// Returns each family's GO terms, which are the ids of its processes. A null $organism means all.
MATCH (family:Family)-[annotation:IN_PROCESS]->(process:Process)
WHERE $organism IS NULL OR annotation.organism = $organism
RETURN family.id, collect(process.id)

// name: organisms_with_proteins
MATCH (protein:Protein) WHERE protein.id IN $ids
MATCH (protein)-[:IN_ORGANISM]->(organism)
WITH organism, count(protein) AS proteins
RETURN organism.id ORDER BY proteins DESC, organism.id

// name: delete_annotations
MATCH ()-[annotation:IN_PROCESS {organism: $organism}]->() DELETE annotation

// name: add_annotations
// A row is [GO id, name of the process, family ids].
UNWIND $rows AS row
MERGE (process:Process {id: row[0]}) SET process.name = row[1]
WITH process, row UNWIND row[2] AS family_id
MATCH (family:Family {id: family_id})
CREATE (family)-[:IN_PROCESS {organism: $organism}]->(process)

// name: delete_unused_processes
MATCH (process:Process) WHERE NOT EXISTS { (process)--() } DELETE process
