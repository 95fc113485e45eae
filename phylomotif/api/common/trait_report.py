"""The sentences that the report's chapters on `explain` and `modules` share."""

from dataclasses import replace
from typing import Any

from phylomotif.api.common.report_context import ReportContext
from phylomotif.association.facts import AssociationFacts
from phylomotif.association.options import MIN_CARRIERS
from phylomotif.association.wording import LINEAGE_NOTE, LINEAGE_TITLE, lineage_table
from phylomotif.cypher.runs import Run
from phylomotif.outputs.chapters import Listing

#: One row of a table of results, as a dictionary from the name of a column to its value.
Row = dict[Any, Any]

_DIRECTIONS = {"both": "presence and absence", "present": "presence", "absent": "absence"}


def why_nothing_was_found(facts: AssociationFacts) -> str:
    """Return the answer for a run that has no result."""
    return f"Nothing significant explains it: {facts.empty or 'no module passes.'}"


def p_value_text(row: Row) -> str:
    """Return the adjusted p-value of a row from `format_p_values`, as in ``p ≤ 0.001``.

    The p-value that also allows for the other traits is added if it differs.
    """
    alone, across = str(row["p_adjusted"]), str(row.get("p_across_traits", row["p_adjusted"]))
    text = f"p ≤ {alone[1:]}" if alone.startswith("≤") else f"p = {alone}"
    return text if across == alone else f"{text}, or {across} across the traits"


def trait_cautions(facts: AssociationFacts) -> list[str]:
    """Return a sentence on each thing that weakens the tree test of this trait."""
    cautions = []
    if facts.too_few_changes:
        cautions.append(
            "The trait changed too few times on the tree for any test to tell cause from descent."
        )
    if facts.narrowed:
        problem = "Some neighbourhoods were too dense to search in full"
        cautions.append(f"{problem}; the run's record names them.")
    return cautions


def lineage_listing(context: ReportContext, facts: AssociationFacts) -> Listing:
    """Make the table of the families that cannot be separated from a lineage."""
    listing = context.listing(LINEAGE_TITLE, LINEAGE_NOTE, lineage_table(facts))
    return replace(listing, significant_rows=0, browser_url=None)


def tree_test_methods(context: ReportContext, facts: AssociationFacts) -> list[str]:
    """Describe the tree test of a run, in sentences for the methods section of a paper."""
    run, parameters = context.run, context.run.parameters
    tested = f"each family in {parameters.get('min_support') or MIN_CARRIERS} or more genomes"
    if run.selection["network"]:
        tested += f", and of each module ({module_definition(run)}),"
    # A run of the first release records no `adjusted_for`, and lacked Bennett's correction.
    correction = ", lowered where few events carry it (Bennett 1962)"
    details = "" if facts.adjusted_for is None else correction
    if facts.adjusted_for:
        details += f", adjusting for {' and '.join(facts.adjusted_for)}"
    sentences = [
        f"The {_DIRECTIONS[parameters.get('direction', 'present')]} of {tested} was scored by "
        f"the correlation of its contrasts with the trait's{details}.",
        "P-values were adjusted for the whole search by the maximum statistic (Westfall and Young "
        f"1993) of {context.replicates:,} traits simulated on the tree (seed {run.seed}), and "
        f"judged at {facts.level:g}.",
    ]
    if facts.traits_tested:
        sentences.append(
            f"Errors were controlled across the {facts.traits_tested} traits tested (Benjamini "
            "and Bogomolov 2014)."
        )
    return sentences


def module_definition(run: Run) -> str:
    """Say what counted as a module in a run, in words that go inside brackets."""
    min_score = run.selection["min_score"]
    from_score = "" if min_score is None else f" from a score of {min_score}"
    return (
        f"a clique of families in the network “{run.selection['network']}”{from_score}, with "
        f"{run.parameters['support']} support; Schmidt et al. 2011"
    )
