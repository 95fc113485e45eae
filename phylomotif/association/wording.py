"""The words on covariates and lineage markers, which `modules` and `explain` share."""

import re
from itertools import accumulate

import pandas as pd

from phylomotif.association.facts import AssociationFacts
from phylomotif.errors import quoted

LINEAGE_TITLE = "Associated with a lineage: no evidence of cause"
LINEAGE_NOTE = (
    "These go with the trait, but no more than descent could account for, so they cannot be told "
    "from anything else that the same lineages share. A cause may be among them, or none. Each row "
    "is a group of families with nearly the same carriers, and counts the carriers of its best."
)
TOO_FEW_FAMILIES = (
    "The tree was inferred from so few families that a cause can shape it, "
    "and then looks like the marker of a lineage. Give a tree from whole genomes, or each "
    "organism's ST or taxonomy (--tree or --metadata in `analyse`, or else `load tree` or `load "
    "organisms`)."
)
#: A row of lineage markers names genes up to this many characters, so that it fills about a line,
#: and an answer names this many rows.
_MAX_CHARACTERS_OF_GENES, _MAX_ROWS_NAMED = 80, 3


def covariate_sentences(facts: AssociationFacts) -> list[str]:
    """Return a list with one sentence that names the covariates, or else an empty list."""
    if not facts.covariates:
        return []
    return [f"That is with {quoted(facts.covariates)} held constant, which may explain the rest."]


def lineage_table(facts: AssociationFacts) -> pd.DataFrame:
    """Return the lineage markers as a reader sees them, with long lists of genes cut short."""
    columns = ["genes", "direction", "positives", "negatives", "gains"]
    table = pd.DataFrame(facts.lineage_associated, columns=columns)
    return table.assign(genes=[_first_genes(row["genes"]) for row in facts.lineage_associated])


def lineage_sentences(facts: AssociationFacts) -> list[str]:
    """Name the best lineage markers, if there are any, and say if the tree may be at fault."""
    markers = [
        f"{'the absence of ' if row['direction'] == 'absent' else ''}{row['genes']} (present in "
        f"{row['positives']:,} positives and {row['negatives']:,} negatives)"
        for row in lineage_table(facts).head(_MAX_ROWS_NAMED).to_dict("records")
    ]
    if not markers:
        return []
    sentence = f"Associated with a lineage, which is no evidence of cause: {'; '.join(markers)}."
    return [sentence, TOO_FEW_FAMILIES] if facts.too_few_families else [sentence]


def _first_genes(genes: str) -> str:
    # The label of a variant can end in its gene's product, in brackets, and that can have commas.
    names = re.split(r", (?![^(]*\))", genes)
    lengths = accumulate(len(name) + 2 for name in names)
    count = max(sum(length <= _MAX_CHARACTERS_OF_GENES for length in lengths), 1)
    rest = f" and {len(names) - count:,} more" if len(names) > count else ""
    return ", ".join(names[:count]) + rest
