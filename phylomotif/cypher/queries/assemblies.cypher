// A Reference belongs to the set of variants that it names. An Alignment holds one genome's calls
// against the Reference of the set "assemblies".

// name: references
MATCH (reference:Reference) WHERE $set IS NULL OR reference.set = $set
RETURN reference.set, reference.content ORDER BY reference.set

// name: set_reference
MERGE (reference:Reference {set: $set}) SET reference.content = $content, reference.organism = $organism

// name: delete_reference
MATCH (reference:Reference {set: $set}) DELETE reference

// name: delete_alignments
// Those of $organisms, or all if that is null.
MATCH (alignment:Alignment)-[:ALIGNMENT_OF]->(organism)
WHERE $organisms IS NULL OR organism.id IN $organisms
DETACH DELETE alignment

// name: set_alignments
// A row is [organism, calls of DNA, calls of proteins].
UNWIND $rows AS row
MATCH (organism:Organism {id: row[0]})
MERGE (organism)<-[:ALIGNMENT_OF]-(alignment:Alignment)
SET alignment.dna = row[1], alignment.proteins = row[2]

// name: aligned_organisms
MATCH (:Alignment)-[:ALIGNMENT_OF]->(organism) WHERE EXISTS { (organism)<-[:PRESENT_IN]-() }
RETURN organism.id ORDER BY organism.id

// name: alignments
UNWIND $organisms AS id
MATCH (:Organism {id: id})<-[:ALIGNMENT_OF]-(alignment)
RETURN alignment.dna, alignment.proteins

// name: families_with_example
MATCH (family:Family) WHERE EXISTS { (family)-[:EXAMPLE_ON]->() } RETURN family.id

// name: delete_segments
MATCH (segment:Segment) CALL (segment) { DETACH DELETE segment } IN TRANSACTIONS OF 2000 ROWS

// name: add_segments
// A row is [the segment's properties, its examples as [family, properties]].
UNWIND $rows AS row
CREATE (segment:Segment) SET segment = row[0]
WITH segment, row UNWIND row[1] AS example
MATCH (family:Family {id: example[0]})
CREATE (family)-[on:EXAMPLE_ON]->(segment) SET on = example[1]

// name: example
MATCH (:Family {id: $family})-[on:EXAMPLE_ON]->(segment)
RETURN properties(segment), properties(on) LIMIT 1
