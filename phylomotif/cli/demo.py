"""The command `phylomotif demo`."""

import shlex

import typer

from phylomotif.cli import options
from phylomotif.cli.explain import show_routes
from phylomotif.cli.modules import show_modules
from phylomotif.cli.terminal import print_line, print_table

#: The query that the demo suggests trying next. It lists the best system's genes.
_QUERY = (
    "MATCH (s:System {rank: 1})-[:CONTAINS]->(f) "
    "RETURN DISTINCT f.gene AS gene, COUNT { (f)-[:PRESENT_IN]->() } AS organisms"
)


def demo(ctx: typer.Context) -> None:
    """Analyse a simulated study, in ./phylomotif-demo or an empty --workspace.

    Example: phylomotif demo
    """
    from phylomotif.study.opening import Study
    from phylomotif.study.warming import start_compiling

    start_compiling(at_once=True)
    folder = ctx.obj.workspace or "phylomotif-demo"
    study = ctx.with_resource(Study(folder, create=True, threads=ctx.obj.threads))
    # These imports take a second, so they wait until the kernels are compiling in the background.
    from phylomotif.api.demo import run_demo
    from phylomotif.api.demo_study import DECOY, MODULE, PAIR, PASSENGER, ROUTES, TRIPLET

    results = run_demo(study)

    print_line("\nAll data here is SIMULATED. Planted in it:", style="bold")
    print_line(f"  two routes to resistance         {', or '.join(map(' and '.join, ROUTES))}")
    print_line(f"  a passenger of the first         {PASSENGER}")
    print_line(f"  a module that follows motility   {', '.join(MODULE)}")
    print_line(f"  a decoy that marks one lineage   {', '.join(DECOY)}")
    print_line(f"  a pair that evolves together     {', '.join(PAIR)}")
    print_line("  a triplet                        {2} iff {0} or {1}\n".format(*TRIPLET))
    show_routes(results.routes)
    show_modules(results.modules.runs[0])
    for test, outcome in (("paper's test", results.paper_modules), ("tree test", results.modules)):
        genes = ", ".join(outcome.runs[0].result.modules.table["genes"]).split(", ")
        verdict = "rejects" if set(DECOY).isdisjoint(genes) else "accepts"
        print_line(f"The {test} {verdict} the decoy.")
    print_line()
    pairs = results.pairs[["rank", "gene_a", "gene_b", "score", "q_value"]]
    print_table(pairs.head(3), "Best pairs")
    print_table(results.triplets[["rank", "rule", "delta_u", "q_value"]].head(3), "Best triplets")

    command = f"phylomotif --workspace {shlex.quote(str(folder))}"
    print_line("Next:", style="bold")
    print_line(f"  {command} query {shlex.quote(_QUERY)}")
    for rest in ("report --out report.html", "db browser", "db stop"):
        print_line(f"  {command} {rest}")
    options.show_link(study, results.modules.runs[0].run.id)
