// The significant results of every kind that involve one family or its variants, by run.
// $family: a family id or gene name
// $trait = null: the trait, or trait=class, whose results to show; all by default
// $level = 0.05: the significance level, for an adjusted p or a q
// $limit = 5: the maximum number of rows of each kind for each run
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
// Each branch gives one kind of row. The first describes the family itself.
CALL (family) {
  RETURN 'family' AS kind, null AS run, {} AS result,
         coalesce(family.name, family.id) + ', in ' + COUNT { (family)-[:PRESENT_IN]->() }
         + ' organisms' + CASE WHEN EXISTS { (family)<-[:VARIANT_OF]-() }
                               THEN ' as gene content; gene-variants lists its variants'
                               ELSE '' END AS detail
  UNION
  MATCH (source:Run)-[:FOUND]->(node:Route|System|Module)-[membership:CONTAINS]->()
        -[:VARIANT_OF*0..1]->(family)
  WHERE node.p_adjusted <= $level
    AND coalesce($trait, source.trait) IN [source.trait, source.trait + '=' + source.class]
  RETURN toLower(labels(node)[0]) AS kind, source.id AS run, node {.rank, .p_adjusted} AS result,
         reduce(text = source.trait + coalesce('=' + source.class, '')
                       + CASE WHEN node.direction = 'absent' OR membership.absent
                              THEN ', when absent:' ELSE ':' END,
                gene IN [(node)-[:CONTAINS]->(member) | coalesce(member.label, member.gene, member.id)] |
                text + ' ' + gene) AS detail
  UNION
  MATCH (family)-[pair:COEVOLVES]-(other) WHERE pair.q_value <= $level
  RETURN 'pair' AS kind, pair.run AS run, pair {.rank, .q_value, .sign} AS result,
         CASE WHEN pair.sign < 0 THEN 'avoids ' ELSE 'goes with ' END
         + coalesce(other.gene, other.id) AS detail
  UNION
  MATCH (family)-[pair:REPLACES]-(other) WHERE pair.q_value <= $level
  RETURN 'replacement' AS kind, pair.run AS run, pair {.rank, .q_value} AS result,
         'stands in for ' + coalesce(other.gene, other.id) AS detail
  UNION
  MATCH (source:Run)-[:FOUND]->(triplet:Triplet)-[:INPUT|OUTPUT]->(family)
  WHERE triplet.q_value <= $level
  RETURN 'triplet' AS kind, source.id AS run, triplet {.rank, .q_value} AS result,
         triplet.rule AS detail
}
// Keep the best rows of each kind and run. `total` is their number before that limit.
WITH family, kind, run, result, detail ORDER BY result.rank
WITH family, kind, run, count(*) AS total, collect(result {.*, detail: detail})[..$limit] AS best
UNWIND best AS row
RETURN family.id AS family, kind, run, row.rank AS rank, row.p_adjusted AS p_adjusted,
       row.q_value AS q_value, row.sign AS sign, row.detail AS detail, total
ORDER BY family, kind, run, rank
