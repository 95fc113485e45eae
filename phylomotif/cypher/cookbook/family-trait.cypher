// The 2 x 2 table of a family against a yes-or-no trait, over the organisms in which both were
// measured.
// $family: a family id or gene name
// $trait: the trait
MATCH (family:Family) WHERE family.id = $family OR toLower(family.gene) = toLower($family)
MATCH (organism)-[has_trait:HAS_TRAIT]->(:Trait {name: $trait})
WHERE EXISTS { (organism)<-[:PRESENT_IN]-() }
WITH family, has_trait.value AS positive, EXISTS { (family)-[:PRESENT_IN]->(organism) } AS present
RETURN family.id AS family,
       sum(toInteger(positive AND present)) AS positive_present,
       sum(toInteger(NOT positive AND present)) AS negative_present,
       sum(toInteger(positive AND NOT present)) AS positive_absent,
       sum(toInteger(NOT positive AND NOT present)) AS negative_absent
