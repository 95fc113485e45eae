// The queries that Neo4j Browser draws. The two that go into links have short variable names, since
// the links are printed and each row of a report has one.

// name: latest
// What Browser shows after login: the three best systems or routes from the latest run of each
// trait or class, for up to ten of them.
MATCH (run:Run)-[:FOUND]->(:Route|System)
WITH DISTINCT run ORDER BY run.number DESC
WITH run.trait AS trait, run.class AS class, collect(run)[0] AS run LIMIT 10
MATCH path = (run)-[:FOUND]->(result:Route|System)-[:CONTAINS]->() WHERE result.rank <= 3
RETURN path

// name: draw_relationships
// The blanks are the type of the results, the quoted id of the run, and a condition on n.rank.
MATCH p=()-[n:%s {run:%s}]->() WHERE %s RETURN p

// name: draw_nodes
// The blanks are the quoted id of the run, the label of the results, and a condition on n.rank.
MATCH p=(:Run {id:%s})-->(n:%s)-->(:Family|Variant) WHERE %s RETURN p
