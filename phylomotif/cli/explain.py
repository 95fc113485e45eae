"""The command `phylomotif explain`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phylomotif.association.options import Options
from phylomotif.cli import options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.modules import show_lineage_markers
from phylomotif.cli.terminal import print_line, print_table, without_blank_description
from phylomotif.errors import quoted
from phylomotif.options import Expanded, TraitCohort
from phylomotif.outputs.text import format_p_values

if TYPE_CHECKING:
    from phylomotif.api.explain.run import ExplainRun

_COLUMNS = ["route", "genes", "grade", "positives", "negatives", "new_positives", "origins"]
_COLUMNS += ["effect", "p_adjusted", "p_across_traits", "description"]
#: A printed list of equivalents, passengers or misfits is cut short so that it fills about a line.
_MAX_GENES_NAMED, _MAX_MISFITS_NAMED = 8, 5
#: The options of `modules` that have no flag in this command.
_NOT_OFFERED = ("test", "support", "alpha", "beta", "budget")
_MISFITS_HELP = "Write the organisms that the routes get wrong as TSV."


@with_option_flags
def explain(
    ctx: typer.Context,
    *,
    trait: options.Traits = None,
    all_traits: options.AllTraits = False,
    test_options: Annotated[Options, Expanded(without=_NOT_OFFERED)],
    cohort: TraitCohort,
    top: options.TopOrAll = None,
    out: options.Out = None,
    misfits: Annotated[Path | None, typer.Option(metavar="FILE", help=_MISFITS_HELP)] = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find the few independent routes to a trait, such as "tet(A), or tet(B), or tet(D)".

    Example: phylomotif explain --trait tetracycline --out routes.tsv
    """
    from phylomotif.api.explain.run import explain

    study = options.open_study(ctx, scheduler=scheduler)
    keywords = {"cohort": cohort, "top": top, "out": out, "misfits": misfits}
    runs = explain.typed(study, trait, test_options, all_traits=all_traits, **keywords)
    show_routes(runs)
    if any(len(run.result.table) for run in runs):
        options.show_link(study, runs[-1].run.id)


def show_routes(runs: "list[ExplainRun]") -> None:
    """Print each trait's answer, its routes, their equivalents and passengers, and the misfits."""
    from phylomotif.analysis.explain.wording import summarise_routes

    for run in runs:
        routes, facts = run.result.table, run.result.facts
        print_line(summarise_routes(run.trait, routes, facts), style="bold")
        if routes.empty:
            show_lineage_markers(facts)
            print_line()
            continue
        shown = format_p_values(routes, facts.replicates).filter(_COLUMNS)
        print_table(without_blank_description(shown))
        for route in routes.to_dict("records"):
            if route["weak_because"]:
                print_line(f"Route {route['route']} is weak, because {route['weak_because']}.")
            if route["linked"]:
                print_line(f"Route {route['route']} counts only where its genes are linked.")
            for genes, relation in (
                (route["equivalent_genes"], "cannot be told from"),
                (route["passenger_genes"], "travels with these, which may be cargo or needed too:"),
            ):
                if genes:
                    names = quoted(genes.split(", "), _MAX_GENES_NAMED)
                    print_line(f"Route {route['route']} {relation} {names}.")
        misfits = {"Unexplained": facts.unexplained, "With a route and no trait": facts.exceptions}
        for heading, ids in misfits.items():
            if ids:
                hint = " (--misfits lists all)" if len(ids) > _MAX_MISFITS_NAMED else ""
                print_line(f"{heading}: {quoted(ids, _MAX_MISFITS_NAMED)}{hint}.")
        show_lineage_markers(facts)
        print_line()
