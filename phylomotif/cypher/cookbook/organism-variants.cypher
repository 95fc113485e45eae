// The variants that one organism carries, in one gene or in all. Pools are not listed.
// $organism: an organism's id or name
// $family = null: a locus tag or gene name; all by default
MATCH (organism:Organism) WHERE $organism IN [organism.id, organism.name]
MATCH (organism)-[called:CALLED_IN]->(set:VariantSet)
CALL () {
  MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
  MATCH (family)<-[:VARIANT_OF]-(variant:Variant) RETURN variant
  UNION
  WITH 1 AS once WHERE $family IS NULL
  MATCH (variant:Variant) RETURN variant
}
WITH organism, called, set, variant
// Cypher's bytes are signed, and those past the end are null.
WHERE variant.load = set.load AND variant.members IS NULL
  AND (coalesce(variant.bits[called.bit / 8], 0) + 256) / toInteger(2 ^ (called.bit % 8)) % 2 = 1
RETURN organism.id AS organism, variant.id AS id, variant.label AS variant,
       variant.consequence AS consequence, variant.contig AS contig, variant.position AS position,
       variant.ref AS ref, variant.alt AS alt
ORDER BY organism, contig, position, id
