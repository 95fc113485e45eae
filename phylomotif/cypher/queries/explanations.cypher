// name: routes
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(route:Route) SET route = row.properties
WITH route, row
CALL (route, row) {
  UNWIND row.members AS member MATCH (f:Family {id: member[0]})
  CREATE (route)-[:CONTAINS {absent: member[1]}]->(f)
}
CALL (route, row) {
  UNWIND row.carriers AS carrier MATCH (o:Organism {id: carrier[0]})
  CREATE (route)-[:CONSERVED_IN]->(o)
  WITH route, o, carrier WHERE carrier[1]
  CREATE (route)-[:EXPLAINS]->(o)
}

// name: predict
MATCH (t:Trait {name: $trait})
UNWIND $rows AS row
MATCH (o:Organism {id: row[0]})
CREATE (o)-[p:PREDICTED]->(t) SET p = row[1], p.run = $run

// name: predictions
MATCH (:Trait)<-[p:PREDICTED {run: $run}]-(o)
WITH o, p ORDER BY p.rank
RETURN collect([o.id, o.name, properties(p)])
