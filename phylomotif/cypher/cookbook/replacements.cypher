// The significant results of a run of `replacements`: two families that can replace each other, the
// partner family that needs one of them, and candidate replacements in the genomes that have
// neither.
// $run = null: a replacements run; the latest by default
// $level = 0.05: the significance level, for q
// $limit = 25: the maximum number of rows
MATCH (run:Run {kind: 'replacements'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (:Family)-[replacement:REPLACES {run: run.id}]->() WHERE replacement.q_value <= $level
RETURN replacement.gene_a AS one, replacement.gene_b AS other, replacement.gene_c AS partner,
       replacement.rank AS best_rank, replacement.group AS group, replacement.q_value AS q_value,
       replacement.gaps AS gaps, replacement.candidate_genes AS candidates, run.id AS run
ORDER BY best_rank LIMIT $limit
