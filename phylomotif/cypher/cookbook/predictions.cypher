// The predictions of a run. Organisms whose trait is unknown come first, then those whose recorded
// value is suspect, then the rest.
// $trait = null: the trait, or trait=class; any by default
// $run = null: a predict run; the latest by default
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'predict'}) WHERE run.id = coalesce($run, run.id)
  AND coalesce($trait, run.trait) IN [run.trait, run.trait + '=' + run.class]
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (:Trait {name: run.trait})<-[predicted:PREDICTED {run: run.id}]-(organism)
RETURN organism.id AS organism, organism.name AS name, predicted.prediction AS prediction,
       predicted.observed AS observed, predicted.evidence AS evidence, predicted.far AS far,
       predicted.suspect AS suspect, run.id AS run,
       run.trait + coalesce('=' + run.class, '') AS trait
ORDER BY predicted.rank LIMIT $limit
