// The organisms that carry a module, with the trait value that each had when the run was made.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run; the latest by default
// $rank = 1: the rank of the module in that run
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(:Module {rank: $rank})-[:CONSERVED_IN]->(organism)<-[used:USED]-(run)
// For a numeric trait, `positive` says whether the run counted the organism as having it.
RETURN organism.id AS organism, organism.name AS name,
       coalesce(used.positive, used.value) AS has_trait, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY has_trait DESC, organism
