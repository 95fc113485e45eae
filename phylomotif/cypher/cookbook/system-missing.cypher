// The organisms that have the trait but lack a system, and which of its families they do have.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run with the tree test; the latest by default
// $rank = 1: the rank of the system in that run
MATCH (run:Run {kind: 'modules'})
WHERE run.id = coalesce($run, run.id) AND run.parameters CONTAINS '"test": "tree"'
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(system:System {rank: $rank})
// For a numeric trait, `positive` says whether the run counted the organism as having it.
MATCH (run)-[used:USED]->(organism)
WHERE coalesce(used.positive, used.value) = true AND NOT (system)-[:CONSERVED_IN]->(organism)
WITH run, organism, COLLECT {
  MATCH (system)-[:CONTAINS]->(family)
  // A variant holds its carriers as bits. Cypher's bytes are signed.
  WHERE (family)-[:PRESENT_IN]->(organism) OR EXISTS {
    (organism)-[called:CALLED_IN]->(:VariantSet {load: family.load})
    WHERE (family.bits[called.bit / 8] + 256) / toInteger(2 ^ (called.bit % 8)) % 2 = 1
  }
  RETURN coalesce(family.label, family.gene, family.id) AS gene ORDER BY gene
} AS present
RETURN organism.id AS organism, organism.name AS name, present AS present_families, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY size(present) DESC, organism
