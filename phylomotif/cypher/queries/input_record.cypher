// name: set_columns
// A row is [kind, name, cells as JSON].
UNWIND $rows AS row
MERGE (column:InputRecord {kind: row[0], name: row[1]}) SET column.cells = row[2]

// name: delete_columns
MATCH (column:InputRecord {kind: $kind}) WHERE column.name IN $names DELETE column
