// name: create_routes
// A member is [family id, whether it must be absent], and a carrier is [organism id, whether it
// has the trait]. A route EXPLAINS those of its carriers that have the trait.
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(route:Route) SET route = row.properties
WITH route, row
CALL (route, row) {
  UNWIND row.members AS member
  CALL (member) {
    MATCH (feature:Family {id: member[0]}) RETURN feature
    UNION
    MATCH (feature:Variant {id: member[0]}) WHERE EXISTS { (:VariantSet {load: feature.load}) }
    RETURN feature
  }
  CREATE (route)-[:CONTAINS {absent: member[1]}]->(feature)
}
CALL (route, row) {
  UNWIND row.carriers AS carrier MATCH (organism:Organism {id: carrier[0]})
  CREATE (route)-[:CONSERVED_IN]->(organism)
  WITH route, organism, carrier WHERE carrier[1]
  CREATE (route)-[:EXPLAINS]->(organism)
}
