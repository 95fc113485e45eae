"""The `phylomotif load` commands. Each calls one public function, and prints its result.

The package `pm` imports a function only on its first use, so `--help` does not wait for pandas.
"""

import typer

import phylomotif as pm
from phylomotif.cli import options, terminal
from phylomotif.cli.load import annotations, gene_content, networks, variants

app = typer.Typer(
    no_args_is_help=True,
    help="Read files into the study.\n\nExample: phylomotif load genes genomes",
)


def keep(ctx: typer.Context) -> None:
    """Accept what an interrupted load committed, so that analyses can start.

    Example: phylomotif load keep
    """
    count = pm.keep_unfinished_loads(options.open_study(ctx))
    outcome = "Kept the organisms that were committed." if count else "No load is unfinished."
    terminal.print_line(outcome)


_MAIN_LOADS = (
    gene_content.genes,
    networks.string,
    gene_content.blast,
    gene_content.profiles,
    variants.variants,
)
_TABLE_LOADS = (annotations.traits, annotations.tree, annotations.organisms, annotations.families)
_OTHER_LOADS = (networks.family_links, annotations.go, networks.inter_edges, keep)
# The help lists the commands in this order, each under the name of its function.
for _command in (*_MAIN_LOADS, *_TABLE_LOADS, *_OTHER_LOADS):
    app.command()(_command)
