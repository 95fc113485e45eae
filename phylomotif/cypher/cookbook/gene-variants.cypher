// The variants and pools of one gene, with the numbers of organisms that carry each or have no call.
// $family: a locus tag or gene name
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
MATCH (family)<-[:VARIANT_OF]-(variant:Variant)
MATCH (organism)-[called:CALLED_IN]->(:VariantSet {load: variant.load})
// Cypher's bytes are signed, and those past the end are null.
WITH variant,
     [calls IN [variant.bits, variant.missing] |
      (coalesce(calls[called.bit / 8], 0) + 256) / toInteger(2 ^ (called.bit % 8)) % 2] AS flags
RETURN variant.id AS id, variant.label AS variant, variant.kind AS kind,
       variant.consequence AS consequence, variant.position AS position, variant.ref AS ref,
       variant.alt AS alt, sum(flags[0]) AS carriers, sum(flags[1]) AS not_called
ORDER BY position, id
