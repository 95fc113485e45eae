// name: latest
MATCH (run:Run)
WITH run ORDER BY run.number DESC LIMIT 1
RETURN COLLECT {
  MATCH (run)-[:FOUND]->(n) WHERE n.rank <= 5
  MATCH path = (n)-->(:Family) RETURN path
  UNION
  MATCH path = ()-[c:COEVOLVES]->()
  WHERE c.run = run.id AND c.rank <= 50
  RETURN path
} AS best

// name: draw_relationships
MATCH p=()-[n:%s {run:%s}]->() WHERE %s RETURN p

// name: draw_nodes
MATCH (:Run {id:%s})-->(n:%s) WHERE %s MATCH p=(n)-->(:Family) RETURN p
