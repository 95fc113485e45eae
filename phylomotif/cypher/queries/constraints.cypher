// The constraints and indexes of a new study. A uniqueness constraint also indexes its property.

// name: workspace_tool
CREATE CONSTRAINT workspace_tool IF NOT EXISTS FOR (n:Workspace) REQUIRE n.tool IS UNIQUE

// name: lock_id
CREATE CONSTRAINT lock_id IF NOT EXISTS FOR (n:Lock) REQUIRE n.id IS UNIQUE

// name: organism_id
CREATE CONSTRAINT organism_id IF NOT EXISTS FOR (n:Organism) REQUIRE n.id IS UNIQUE

// name: family_id
CREATE CONSTRAINT family_id IF NOT EXISTS FOR (n:Family) REQUIRE n.id IS UNIQUE

// name: trait_name
CREATE CONSTRAINT trait_name IF NOT EXISTS FOR (n:Trait) REQUIRE n.name IS UNIQUE

// name: tree_name
CREATE CONSTRAINT tree_name IF NOT EXISTS FOR (n:Tree) REQUIRE n.name IS UNIQUE

// name: run_id
CREATE CONSTRAINT run_id IF NOT EXISTS FOR (n:Run) REQUIRE n.id IS UNIQUE

// name: process_id
CREATE CONSTRAINT process_id IF NOT EXISTS FOR (n:Process) REQUIRE n.id IS UNIQUE

// name: coevolves_run
// Pairs do not hang from their Run node, so this index finds those of one run.
CREATE INDEX coevolves_run IF NOT EXISTS FOR ()-[r:COEVOLVES]-() ON (r.run)

// name: variant_id
// Ids are not unique while a load is replacing a set, so this is no constraint.
CREATE INDEX variant_id IF NOT EXISTS FOR (n:Variant) ON (n.id)
