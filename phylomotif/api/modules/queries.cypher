// name: join_systems
// Each module holds the rank of its system.
MATCH (run:Run {id: $run})
WITH run, COLLECT { MATCH (run)-[:FOUND]->(s:System) RETURN s ORDER BY s.rank } AS systems
MATCH (run)-[:FOUND]->(module:Module)
WITH module, systems[module.system - 1] AS system
CREATE (module)-[:PART_OF]->(system)

// name: families_by_rank
MATCH (:Run {id: $run})-[:FOUND]->(result) WHERE $label IN labels(result)
RETURN result.rank, result.families
