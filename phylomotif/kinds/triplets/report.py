"""The report's chapter on a run of `triplets`."""

from dataclasses import replace

from phylomotif.cypher.runs import Run
from phylomotif.kinds.reporting import best_results, listing, outline
from phylomotif.outputs.report import Chapter
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study

_COUNTS = [f"n{state:03b}" for state in range(8)]
_COLUMNS = ["rank", "rule", "kind", "type", "delta_u", "support", "q_value", "holds", *_COUNTS]
_COLUMNS += ["variants", "variant_genes"]


def chapter(study: Study, run: Run, dataset: StoredDataset, draw: int) -> Chapter:
    table = best_results(study, run, dataset)
    if "c_variants" in table:
        roles = table[[f"{role}_variants" for role in "abc"]].to_numpy().tolist()
        others = [dict.fromkeys(f for own in row for f in own.split(",") if f) for row in roles]
        table["variant_genes"] = [
            ", ".join(dataset.labels.get(f, f) for f in own) for own in others
        ]
    note = (
        "A rule reads “c iff a and b”. The eight counts are organisms by presence of a, b and "
        "c: n101 has a and c but not b. Shaded counts break the rule. Delta u is what the rule "
        "explains of c beyond a or b alone."
    )
    if "q_value" in table:
        note += " Support is its strength beyond descent; q is the expected share of false ones."
    listings = [listing(study, run, "Triplets", note, table, _COLUMNS, run.found)]
    return replace(outline(study, run, dataset, "Logic triplets"), listings=listings)
