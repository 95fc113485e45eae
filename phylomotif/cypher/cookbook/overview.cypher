// The number of organisms, families, variants, proteins, edges, traits, trees and runs in the study.
UNWIND [
  ['organisms', COUNT { (:Organism) }],
  ['families', COUNT { (:Family) }],
  ['variants', COUNT { MATCH (set:VariantSet), (variant:Variant) WHERE variant.load = set.load }],
  ['proteins', COUNT { (:Protein) }],
  ['profile entries', COUNT { ()-[:PRESENT_IN]->() }],
  ['protein edges', COUNT { ()-[:ASSOCIATED]->() }],
  ['family links', COUNT { ()-[:LINKED]->() }],
  ['traits', COUNT { (:Trait) }],
  ['trees', COUNT { (:Tree) }],
  ['runs', COUNT { (:Run) }]
] AS row
RETURN row[0] AS what, row[1] AS count
