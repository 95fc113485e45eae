// The routes to a trait from its latest run of `explain`, or from that of each of its classes.
// $trait = null: the trait, or trait=class; any by default
MATCH (run:Run {kind: 'explain'})
WHERE coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC
// Take the trait of the latest run, and then the latest run for each class of that trait.
WITH collect(run) AS runs
UNWIND [other IN runs WHERE other.trait = runs[0].trait] AS run
WITH run.class AS class, collect(run)[0] AS run
MATCH (run)-[:FOUND]->(route:Route)
RETURN run.id AS run, run.trait AS trait, class, route.rank AS route, route.genes AS genes,
       route.grade AS grade, route.positives AS positives, route.negatives AS negatives,
       route.new_positives AS new_positives, route.p_adjusted AS p_adjusted,
       route.equivalents AS equivalents, route.passengers AS passengers
ORDER BY class, route
