// The 2 x 2 table of a family against a trait of yes or no, over the organisms that have both measured.
// $family: a family id or gene name
// $trait: the trait
MATCH (f:Family) WHERE f.id = $family OR toLower(f.gene) = toLower($family)
MATCH (o)-[h:HAS_TRAIT]->(:Trait {name: $trait}) WHERE EXISTS { (o)<-[:PRESENT_IN]-() }
WITH f, h.value AS positive, EXISTS { (f)-[:PRESENT_IN]->(o) } AS present
RETURN f.id AS family,
       sum(toInteger(positive AND present)) AS positive_present,
       sum(toInteger(NOT positive AND present)) AS negative_present,
       sum(toInteger(positive AND NOT present)) AS positive_absent,
       sum(toInteger(NOT positive AND NOT present)) AS negative_absent
