// A module's proteins and their edges in one organism, as a graph.
// $organism: an organism id or name
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run; the latest by default
// $rank = 1: the rank of the module in that run
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (organism:Organism) WHERE $organism IN [organism.id, organism.name]
MATCH (run)-[:FOUND]->(module:Module {rank: $rank})
MATCH (module)-[:CONTAINS]->(family)<-[member:IN_FAMILY]-(protein)-[:IN_ORGANISM]->(organism)
OPTIONAL MATCH (protein)-[edge:ASSOCIATED]->(partner)
WHERE edge.network = run.network AND EXISTS { (partner)-[:IN_FAMILY]->()<-[:CONTAINS]-(module) }
RETURN family, member, protein, edge, partner, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
