// Each trait, with its positive and negative organisms.
MATCH (t:Trait)
RETURN t.name AS trait,
       COUNT { (t)<-[:HAS_TRAIT {value: true}]-() } AS positives,
       COUNT { (t)<-[:HAS_TRAIT {value: false}]-() } AS negatives
ORDER BY trait
