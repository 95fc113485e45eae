// name: internal_ids
// Returns [id, node id] pairs, in one list for $families and one for $organisms. Each is looked up
// once here, and not once for every result that it is in.
RETURN COLLECT { UNWIND $families AS id MATCH (f:Family {id: id}) RETURN [id, id(f)] }
       + COLLECT { UNWIND $families AS id MATCH (v:Variant {id: id})
                   WHERE EXISTS { (:VariantSet {load: v.load}) } RETURN [id, id(v)] },
       COLLECT { UNWIND $organisms AS id MATCH (o:Organism {id: id}) RETURN [id, id(o)] }

// name: create
// The blank is the label. A row has the result's `properties`, and the node ids of its `families`
// and `carriers`. CONSERVED_IN joins a result to an organism that carries it.
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(result:%s) SET result = row.properties
WITH result, row
CALL { WITH result, row UNWIND row.families AS node MATCH (family) WHERE id(family) = node
       CREATE (result)-[:CONTAINS]->(family) }
CALL { WITH result, row UNWIND row.carriers AS node MATCH (organism) WHERE id(organism) = node
       CREATE (result)-[:CONSERVED_IN]->(organism) }
