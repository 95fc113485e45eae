// The best systems of a trait from its latest run with the tree test, or from that of each of its
// classes.
// $trait = null: the trait, or trait=class; any by default
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'modules'})
WHERE coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
  AND run.parameters CONTAINS '"test": "tree"'
WITH run ORDER BY run.number DESC
// Take the trait of the latest run, and then the latest run for each class of that trait.
WITH collect(run) AS runs
UNWIND [other IN runs WHERE other.trait = runs[0].trait] AS run
WITH run.class AS class, collect(run)[0] AS run
MATCH (run)-[:FOUND]->(system:System)
RETURN run.id AS run, system.rank AS rank, system.name AS name, system.direction AS direction,
       system.p_adjusted AS p_adjusted,
       COLLECT { MATCH (system)-[:CONTAINS]->(family)
                 RETURN coalesce(family.label, family.gene, family.id) AS gene ORDER BY gene } AS genes, class,
       run.trait AS trait
ORDER BY rank LIMIT $limit
