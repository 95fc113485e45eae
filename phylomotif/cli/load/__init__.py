"""The `phylomotif load` commands. Each calls one function of `api/load`, and prints its result."""

import typer

from phylomotif.cli.load import genes, go, inter_edges, keep, profiles, string, tables, traits

app = typer.Typer(
    no_args_is_help=True,
    help="Read files into the study.\n\nExample: phylomotif load genes genomes",
)
# The help lists the commands in this order, each under the name of its function.
for _command in (
    genes.genes,
    string.string,
    profiles.blast,
    profiles.profiles,
    traits.traits,
    tables.tree,
    tables.organisms,
    tables.families,
    tables.family_links,
    go.go,
    inter_edges.inter_edges,
    keep.keep,
):
    app.command()(_command)
