// The significant pairs of a run of `replacements`: families that stand in for each other, with
// the partner that needs one of them, and candidates for the genomes that have neither.
// $run = null: a replacements run; the latest by default
// $level = 0.05: the highest q that counts
// $limit = 25: the most rows
MATCH (run:Run {kind: 'replacements'}) WHERE run.id = coalesce($run, run.id)
WITH run ORDER BY run.number DESC LIMIT 1
MATCH (:Family)-[r:REPLACES {run: run.id}]->() WHERE r.q_value <= $level
RETURN r.gene_a AS one, r.gene_b AS other, r.gene_c AS partner, r.rank AS best_rank,
       r.group AS group, r.q_value AS q_value, r.gaps AS gaps, r.candidate_genes AS candidates,
       run.id AS run
ORDER BY best_rank LIMIT $limit
