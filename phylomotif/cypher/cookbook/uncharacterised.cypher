// Families of unknown function (COG category R or S, or none) that several kinds of significant
// evidence tie to a trait: being in one of its modules, forming a pair with a module's family, or
// being in a triplet with one. The best evidence of each kind is shown.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a modules run with the tree test; the latest by default
// $kinds = 2: the minimum number of kinds of evidence
// $level = 0.05: the significance level, for an adjusted p or a q
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'modules'})
WHERE run.id = coalesce($run, run.id) AND run.parameters CONTAINS '"test": "tree"'
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (run)-[:FOUND]->(module:Module)-[:CONTAINS]->(member) WHERE module.p_adjusted <= $level
WITH run, member, min(module.rank) AS module_rank, min(module.p_adjusted) AS p_adjusted
// Each family of a significant module is evidence for itself, and for its partners.
CALL (member, module_rank, p_adjusted) {
  RETURN member AS family, {kind: 'module', p: p_adjusted, rank: module_rank} AS item
  UNION
  MATCH (member)-[pair:COEVOLVES]-(family) WHERE pair.q_value <= $level
  RETURN family, {kind: 'pair', p: pair.q_value, rank: pair.rank, run: pair.run, sign: pair.sign,
                  partner: coalesce(member.gene, member.id)} AS item
  UNION
  MATCH (member)<-[:INPUT|OUTPUT]-(triplet:Triplet)-[:INPUT|OUTPUT]->(family),
        (triplet_run:Run)-[:FOUND]->(triplet)
  WHERE triplet.q_value <= $level AND family <> member
  RETURN family, {kind: 'triplet', p: triplet.q_value, rank: triplet.rank, run: triplet_run.id,
                  rule: triplet.rule} AS item
}
WITH * WHERE coalesce(family.category, '') =~ '[RS]*'
// Keep the most significant item of each kind, or null if the family has none.
WITH * ORDER BY item.p, item.rank, item.run
WITH run, family, collect(item) AS items
WITH run, family,
     [kind IN ['module', 'pair', 'triplet'] | [entry IN items WHERE entry.kind = kind][0]]
       AS best
WITH run, family, best[0] AS module, best[1] AS pair, best[2] AS triplet,
     [entry IN best WHERE entry IS NOT NULL | entry.kind] AS evidence
WHERE size(evidence) >= $kinds
RETURN family.id AS family, family.name AS name, evidence, module.rank AS best_module,
       module.p AS p_adjusted, run.id AS run,
       pair.partner AS partner, pair.sign AS sign, pair.p AS pair_q_value, pair.run AS pair_run,
       triplet.rule AS rule, triplet.p AS triplet_q_value, triplet.run AS triplet_run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY size(evidence) DESC, best_module, pair_q_value, family LIMIT $limit
