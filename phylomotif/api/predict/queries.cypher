// name: create_predictions
// A row is [organism id, the properties of its prediction].
MATCH (trait:Trait {name: $trait})
UNWIND $rows AS row
MATCH (organism:Organism {id: row[0]})
CREATE (organism)-[prediction:PREDICTED]->(trait) SET prediction = row[1], prediction.run = $run

// name: read_predictions
MATCH (:Trait)<-[prediction:PREDICTED {run: $run}]-(organism)
WITH organism, prediction ORDER BY prediction.rank
RETURN collect(prediction {.*, organism: organism.id, name: organism.name})
