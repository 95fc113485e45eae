// The best modules of a run.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run; the latest by default
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(module:Module)
WITH run, module ORDER BY module.rank LIMIT $limit
RETURN module.rank AS rank,
       COLLECT { MATCH (module)-[:CONTAINS]->(family)
                 RETURN coalesce(family.label, family.gene, family.id) AS gene ORDER BY gene } AS genes,
       coalesce(module.direction, 'present') AS direction, module.positives AS positives,
       module.negatives AS negatives, module.p_value AS p_value, module.p_adjusted AS p_adjusted,
       run.id AS run, run.trait + coalesce('=' + run.class, '') AS trait
