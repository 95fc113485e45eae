// Each trait, with its positive and negative organisms if it is yes or no, and all that have a value.
MATCH (t:Trait)
RETURN t.name AS trait,
       COUNT { (t)<-[:HAS_TRAIT {value: true}]-() } AS positives,
       COUNT { (t)<-[:HAS_TRAIT {value: false}]-() } AS negatives,
       t.kind AS kind, COUNT { (t)<-[:HAS_TRAIT]-() } AS organisms
ORDER BY trait
