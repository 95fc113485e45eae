// Each trait with its kind and the number of organisms that have a value. For a yes-or-no trait,
// the numbers of positive and negative organisms are given too.
MATCH (trait:Trait)
RETURN trait.name AS trait,
       COUNT { (trait)<-[:HAS_TRAIT {value: true}]-() } AS positives,
       COUNT { (trait)<-[:HAS_TRAIT {value: false}]-() } AS negatives,
       trait.kind AS kind, COUNT { (trait)<-[:HAS_TRAIT]-() } AS organisms
ORDER BY trait
