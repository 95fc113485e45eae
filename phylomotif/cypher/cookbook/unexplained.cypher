// The organisms that have the trait but none of its stored routes.
// $trait = null: the trait, or trait=class; any by default
// $run = null: an explain run; the latest by default
MATCH (run:Run {kind: 'explain'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
// For a numeric trait, `positive` says whether the run counted the organism as having it.
MATCH (run)-[used:USED]->(organism)
WHERE coalesce(used.positive, used.value) = true AND NOT (run)-[:FOUND]->()-[:EXPLAINS]->(organism)
RETURN organism.id AS organism, organism.name AS name, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY organism
