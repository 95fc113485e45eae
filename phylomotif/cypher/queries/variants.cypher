// A Variant belongs to the VariantSet that has the same `load`, a random token. A load writes its
// variants first and its set last, so a variant whose token no set has is not part of the study.

// name: sets
MATCH (set:VariantSet)
RETURN properties(set), COLLECT { MATCH (organism)-[called:CALLED_IN]->(set)
                                  RETURN [organism.id, called.bit] ORDER BY organism.id }
ORDER BY set.name

// name: read
MATCH (variant:Variant) WHERE variant.load = $load
RETURN [variant.id, variant.kind, variant.label, variant.consequence, variant.members, variant.bits,
        variant.missing, head([(variant)-[:VARIANT_OF]->(family) | family.id])]

// name: families
MATCH (family:Family) WHERE EXISTS { (family)<-[:VARIANT_OF]-() }
RETURN collect([family.id, family.gene, family.name])

// name: named
MATCH (variant:Variant) WHERE variant.id = $name OR variant.label = $name RETURN 1 LIMIT 1

// name: taken_ids
// The first few of $rows that a family, or a variant of another set than $name, has as its id.
MATCH (other:VariantSet) WHERE other.name <> $name
WITH collect(other.load) AS loads
UNWIND $rows AS id
WITH id WHERE EXISTS { (:Family {id: id}) }
           OR EXISTS { (variant:Variant {id: id}) WHERE variant.load IN loads }
RETURN id LIMIT 5

// name: merge_families
// A row is [id, gene, product]. A family of the gene content keeps its own description.
UNWIND $rows AS row
MERGE (family:Family {id: row[0]})
FOREACH (_ IN CASE WHEN EXISTS { (family)-[:PRESENT_IN]->() } THEN [] ELSE [1] END |
  SET family.gene = coalesce(family.gene, row[1]), family.name = coalesce(family.name, row[2]))
RETURN collect([row[0], id(family)])

// name: create
// A row is [properties, the node id of the variant's family or null].
UNWIND $rows AS row
CREATE (variant:Variant) SET variant = row[0]
WITH variant, row MATCH (family) WHERE id(family) = row[1]
CREATE (variant)-[:VARIANT_OF]->(family)

// name: delete_set
MATCH (set:VariantSet {name: $name}) DETACH DELETE set

// name: create_set
CREATE (set:VariantSet) SET set = $properties
WITH set UNWIND range(0, size($organisms) - 1) AS bit
MERGE (organism:Organism {id: $organisms[bit]})
CREATE (organism)-[:CALLED_IN {bit: bit}]->(set)

// name: move_results
// A stored result that contains an earlier variant is joined to the new one of the same id.
MATCH (result:Route|Module|System)-[contains:CONTAINS]->(old:Variant)
WHERE NOT EXISTS { (:VariantSet {load: old.load}) }
MATCH (new:Variant {id: old.id}) WHERE new.load = $load
CREATE (result)-[moved:CONTAINS]->(new) SET moved = properties(contains)
DELETE contains

// name: delete_leftovers
// Deletes in batches the variants of no set, unless a stored result contains them.
WITH COLLECT { MATCH (set:VariantSet) RETURN set.load } AS loads
MATCH (variant:Variant) WHERE NOT variant.load IN loads AND NOT EXISTS { (variant)<-[:CONTAINS]-() }
CALL (variant) { DETACH DELETE variant } IN TRANSACTIONS OF 10000 ROWS
