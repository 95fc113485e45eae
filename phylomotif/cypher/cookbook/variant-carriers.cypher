// The organisms that carry a variant or a pool, and then those in which it was not called.
// $variant: a variant's id, or its label such as gyrA S91F
MATCH (variant:Variant) WHERE variant.id = $variant OR variant.label = $variant
MATCH (organism)-[called:CALLED_IN]->(:VariantSet {load: variant.load})
// Cypher's bytes are signed, and those past the end are null.
WITH variant, organism,
     [calls IN [variant.bits, variant.missing] |
      (coalesce(calls[called.bit / 8], 0) + 256) / toInteger(2 ^ (called.bit % 8)) % 2 = 1] AS flags
WHERE flags[0] OR flags[1]
RETURN variant.label AS variant, organism.id AS organism, organism.name AS name,
       CASE WHEN flags[0] THEN 'carrier' ELSE 'not called' END AS call
ORDER BY variant, call, organism
