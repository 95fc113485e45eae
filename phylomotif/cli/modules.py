"""The command `phylomotif modules`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phylomotif.association.options import Options
from phylomotif.cli import options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.terminal import print_line, print_table, without_blank_description
from phylomotif.options import Expanded, TraitCohort
from phylomotif.outputs.text import format_p_values, merge_identical_profiles

if TYPE_CHECKING:
    import pandas as pd

    from phylomotif.analysis.modules.result import ModulesResult
    from phylomotif.api.common.trait_runs import TraitRun
    from phylomotif.association.facts import AssociationFacts

_COUNTS = ["direction", "positives", "negatives"]
#: Where space is short, only this many rows are printed: of each trait's systems if there are
#: several traits, and of the near misses if some module is significant.
_BRIEF_ROWS = 3
_TOP_OPTION = typer.Option(min=0, help="How many modules to store in Neo4j. [default: up to 500]")
_BY_TRAIT_OPTION = typer.Option(metavar="FILE", help="Write the table of systems by traits as TSV.")


@with_option_flags
def modules(
    ctx: typer.Context,
    *,
    trait: options.Traits = None,
    all_traits: options.AllTraits = False,
    test_options: Annotated[Options, Expanded()],
    cohort: TraitCohort,
    top: Annotated[int | None, _TOP_OPTION] = None,
    out: options.Out = None,
    ranking: options.Ranking = None,
    by_trait: Annotated[Path | None, _BY_TRAIT_OPTION] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the sets of linked gene families that go with a trait.

    Example: phylomotif modules --trait motile --out motility.tsv
    """
    from phylomotif.api.modules.run import modules

    study = options.open_study(ctx, scheduler=scheduler)
    keywords = {"cohort": cohort, "top": top, "out": out, "ranking": ranking, "by_trait": by_trait}
    outcome = modules.typed(study, trait, test_options, all_traits=all_traits, **keywords)
    if outcome.by_trait is None:
        show_modules(outcome.runs[0])
    else:
        _show_several_traits(outcome.runs, outcome.by_trait)
    if any(run.run.found for run in outcome.runs):
        options.show_link(study, outcome.runs[-1].run.id)


def show_modules(run: "TraitRun[ModulesResult]") -> None:
    """Print one trait's systems, its best modules, and the candidates that came nearest."""
    import pandas as pd

    from phylomotif.association.wording import TOO_FEW_FAMILIES

    table, facts = run.result.modules.table, run.result.facts
    if table.empty:
        print_line("No modules.")
    elif run.result.systems is None:  # The paper's test gives no systems.
        columns = ["rank", "genes", "positives", "negatives", "p_value"]
        print_table(table[columns], "Modules", rows=15)
        print_line("These p-values ignore descent and the search; --test tree corrects for both.")
    else:
        columns = ["rank", "name", "size", *_COUNTS, "effect", "p_adjusted", "description"]
        systems = format_p_values(run.result.systems.table[columns], facts.replicates)
        title = f"Systems of {run.trait}" if "class" in table else "Systems"
        print_table(without_blank_description(systems), title, rows=10)
        table = format_p_values(merge_identical_profiles(table), facts.replicates)
        # This column says whether a module scores higher than each of its families does alone.
        beats_members = table["beats_best_member"].map({True: "yes", False: "no"})
        beats_members = beats_members.where(table["size"] > 1)
        shown = table[["rank", "genes", *_COUNTS, "gains", "p_adjusted", "system"]]
        print_table(shown.assign(**{"beats members": beats_members}), "Modules", rows=15)
    if (table["size"] > 1).any():
        print_line("An organism that has a module's genes, but not their links, is no carrier.")
    if "absent" in set(table.get("direction", ())):
        print_line("Positives and negatives count carriers, even where the direction is absent.")
    if facts.near_misses:
        columns = ["name", *_COUNTS, "p_adjusted", "q_value", "description"]
        nearest = without_blank_description(pd.DataFrame(facts.near_misses)[columns])
        title = "Near misses: not significant (--ranking writes every candidate)"
        print_table(nearest.head(_BRIEF_ROWS) if len(table) else nearest, title)
    show_lineage_markers(facts)
    if facts.too_few_families:
        print_line(TOO_FEW_FAMILIES)


def show_lineage_markers(facts: "AssociationFacts") -> None:
    """Print the families that go with a trait but cannot be separated from a lineage, if any do."""
    from phylomotif.association.wording import LINEAGE_TITLE, lineage_table

    if facts.lineage_associated:
        print_table(lineage_table(facts), LINEAGE_TITLE)


def _show_several_traits(runs: "list[TraitRun[ModulesResult]]", by_trait: "pd.DataFrame") -> None:
    """Print each trait's best systems, and the systems that traits share."""
    import pandas as pd

    systems = {
        r.trait: r.result.systems.table
        for r in runs
        if r.result.systems is not None and r.run.found
    }
    if systems:
        best = pd.concat(
            t.head(_BRIEF_ROWS).assign(trait=name, of=len(t)) for name, t in systems.items()
        )
        best = format_p_values(best, runs[-1].result.facts.replicates)
        evidence = ["direction", "effect", "p_adjusted", "p_across_traits"]
        columns = ["trait", "rank", "of", "name", *evidence, "description"]
        best = without_blank_description(best.filter(columns))
        print_table(best, "Best systems of each trait")
    # After the columns system, families and traits, each trait has a column for its statistic,
    # which is negative if the trait goes with the system's absence, and NaN if it lacks the system.
    shared = []
    for system, _, trait_count, *statistics in by_trait.itertuples(index=False):
        if trait_count > 1:
            cells = zip(by_trait.columns[3:], statistics, strict=True)
            traits = [f"{t} (when absent)" if s < 0 else t for t, s in cells if pd.notna(s)]
            shared.append((system, traits))
    if shared:
        title = "Systems of several traits (--by-trait writes all)"
        print_table(pd.DataFrame(shared, columns=["system", "traits"]), title, rows=15)
    if empty := [run.trait for run in runs if run.trait not in systems]:
        print_line(f"No modules: {', '.join(empty)}.")
    if markers := [run.trait for run in runs if run.result.facts.lineage_associated]:
        print_line(f"With families that cannot be separated from a lineage: {', '.join(markers)}.")
    print_line("Each trait has a run of its own, which `phylomotif runs` lists.")
