// The migration from format 1 to format 2. schema.py runs these in order, in one transaction.

// name: set_trait_kinds
// Format 1 had only yes-or-no traits.
MATCH (trait:Trait) SET trait.kind = 'binary'

// name: set_directions
// In format 1, the tree test only asked whether the presence of a module goes with the trait.
MATCH (run:Run {kind: 'modules'})-[:FOUND]->(result:Module|System)
WHERE run.parameters CONTAINS '"test": "tree"'
SET result.direction = 'present', result.trait = run.trait

// name: set_run_formats
// A run records the format under which it was made.
MATCH (run:Run) SET run.format = 1

// name: remove_organism_digests
// Format 1 stored hashes of what was loaded. Format 2 compares with the graph itself.
MATCH (organism:Organism)
OPTIONAL MATCH (organism)-[mark:HAS_NETWORK]->()
REMOVE organism.profile_digest, organism.proteins_digest, mark.digest

// name: remove_other_digests
MATCH (node:Network|Run) REMOVE node.digest, node.sources
