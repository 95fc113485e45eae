"""The report's chapter on a run of `replacements`."""

from dataclasses import replace

from phylomotif.cypher.runs import Run
from phylomotif.kinds.reporting import best_results, listing, outline
from phylomotif.outputs.report import Chapter
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_COLUMNS = ["rank", "group", "gene_a", "gene_b", "gene_c", "score", "q_value", "only_a", "only_b"]
_COLUMNS += ["both", "neither", "gaps", "candidate_genes"]
_NOTE = (
    "One of a and b tends to go where the other comes, and c needs one of them. Pairs of one group "
    "are two systems that replace each other. Gaps have c but neither a nor b, and the candidates "
    "may do the job there. Only rows with a q value of 0.05 or less are significant."
)


def chapter(study: Study, run: Run, dataset: StoredDataset, draw: int) -> Chapter:
    table = best_results(study, run, dataset)
    return replace(
        outline(study, run, dataset, "Replacements"),
        summary=f"{run.facts['significant']:,} pairs have a q value of 0.05 or less.",
        listings=[listing(study, run, "Replacements", _NOTE, table, _COLUMNS, run.found)],
    )
