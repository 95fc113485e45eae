// name: first_matching_relationship
// The blanks are the relationship types and a condition. Each end comes as [label, name].
MATCH (source)-[edge:%s]->(target) WHERE %s
RETURN elementId(edge), type(edge), properties(edge),
       [node IN [source, target] | [labels(node)[0], coalesce(node.id, node.name, elementId(node))]]
LIMIT 1

// name: first_bad_trait_value
// Finds one HAS_TRAIT whose value does not suit the trait's kind, or whose organism has a second,
// different value. Returns its element id, the kind, and whether the second value is the problem.
// The comparison with 1e308 fails for text, NaN and infinity.
MATCH (trait:Trait) WHERE $trait IS NULL OR trait.name = $trait
MATCH (organism)-[has:HAS_TRAIT]->(trait) WHERE has.value IS NOT NULL
WITH organism, trait, has,
     CASE WHEN trait.kind IN ['numeric', 'class'] THEN trait.kind ELSE 'binary' END AS kind
WITH organism, trait, has, kind, CASE
  WHEN kind = 'binary' THEN has.value IS :: BOOLEAN
  WHEN kind = 'class' THEN has.value IS :: STRING
  ELSE coalesce(-1e308 < has.value < 1e308, false)
       AND coalesce(has.censored, '') IN ['', '<', '<=', '>=', '>'] END AS is_valid
WITH organism, trait, kind,
     count(DISTINCT [has.value, coalesce(has.censored, '')]) > 1 AS is_contradicted,
     collect(CASE WHEN NOT is_valid THEN elementId(has) END) AS invalid_ids,
     max(elementId(has)) AS last_id
WHERE is_contradicted OR invalid_ids <> []
RETURN coalesce(invalid_ids[0], last_id), kind, invalid_ids = [] LIMIT 1

// name: nodes
MATCH (node:%s) RETURN collect([elementId(node), properties(node)])
