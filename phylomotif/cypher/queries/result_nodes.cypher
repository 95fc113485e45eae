// name: nodes
RETURN COLLECT { UNWIND $families AS id MATCH (f:Family {id: id}) RETURN [id, id(f)] },
       COLLECT { UNWIND $organisms AS id MATCH (o:Organism {id: id}) RETURN [id, id(o)] }

// name: create
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(n:%s) SET n = row.properties
WITH n, row
CALL { WITH n, row UNWIND row.families AS node MATCH (f) WHERE id(f) = node
       CREATE (n)-[:CONTAINS]->(f) }
CALL { WITH n, row UNWIND row.carriers AS node MATCH (o) WHERE id(o) = node
       CREATE (n)-[:CONSERVED_IN]->(o) }

// name: part_of
MATCH (run:Run {id: $run})
WITH run, COLLECT { MATCH (run)-[:FOUND]->(s:System) RETURN s ORDER BY s.rank } AS systems
MATCH (run)-[:FOUND]->(m:Module)
WITH m, systems[m.system - 1] AS s
CREATE (m)-[:PART_OF]->(s)

// name: families
MATCH (:Run {id: $run})-[:FOUND]->(n) WHERE $label IN labels(n)
RETURN n.rank, n.families
