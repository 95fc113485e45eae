// name: write
MATCH (run:Run {id: $run})
UNWIND $rows AS row
CREATE (run)-[:FOUND]->(t:Triplet) SET t = row.properties
WITH t, row
CALL (t, row) {
  UNWIND ['a', 'b'] AS role
  UNWIND row[role] AS id
  MATCH (f:Family {id: id}) CREATE (t)-[:INPUT {role: role}]->(f)
}
CALL (t, row) {
  UNWIND row.c AS id
  MATCH (f:Family {id: id}) CREATE (t)-[:OUTPUT]->(f)
}
