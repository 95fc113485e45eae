// The organisms that have the trait but lack a module, and whether they lack some of its families
// or only the links between them.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run; the latest by default
// $rank = 1: the rank of the module in that run
MATCH (run:Run {kind: 'modules'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(module:Module {rank: $rank})
// For a numeric trait, `positive` says whether the run counted the organism as having it.
MATCH (run)-[used:USED]->(organism)
WHERE coalesce(used.positive, used.value) = true AND NOT (module)-[:CONSERVED_IN]->(organism)
WITH run, organism, COLLECT {
  MATCH (module)-[:CONTAINS]->(family) WHERE NOT (family)-[:PRESENT_IN]->(organism)
  RETURN coalesce(family.label, family.gene, family.id) AS gene ORDER BY gene
} AS absent
RETURN organism.id AS organism, organism.name AS name, absent AS absent_families,
       CASE absent WHEN [] THEN 'links' ELSE 'families' END AS lacks, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY size(absent), organism
