// name: write
UNWIND $rows AS row
MATCH (a:Family {id: row.a}), (b:Family {id: row.b})
CREATE (a)-[r:REPLACES]->(b) SET r = row {.*, a: null, b: null, run: $run}
