// name: write
UNWIND $rows AS row
MATCH (a:Family {id: row.a}), (b:Family {id: row.b})
CREATE (a)-[:COEVOLVES {run: $run, method: $method, score: row.score, rank: row.rank,
                        sign: row.sign, q_value: row.q_value}]->(b)

// name: family_links
MATCH (a)-[r:LINKED {network: $network}]->(b) WHERE r.score IS NOT NULL
RETURN collect(a.id), collect(b.id), collect(r.score)

// name: protein_links
MATCH (:Organism {id: $organism})<-[:IN_ORGANISM]-(p)-[r:ASSOCIATED {network: $network}]->(q)
WHERE r.score IS NOT NULL
MATCH (p)-[:IN_FAMILY]->(a) MATCH (q)-[:IN_FAMILY]->(b)
RETURN collect(a.id), collect(b.id), collect(r.score)
