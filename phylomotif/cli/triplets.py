"""`phylomotif triplets`."""

from typing import Annotated, Literal

import typer

from phylomotif.cli import options, terminal

_SHOWN = 20
_COLUMNS = ("rank", "rule", "type", "delta_u", "holds", "breaks")
_TREE_COLUMNS = ("rank", "rule", "kind", "support", "q_value", "breaks", "variants")


def triplets(
    ctx: typer.Context,
    min_delta_u: Annotated[
        float | None,
        typer.Option(
            help="Keep triplets with at least this ΔU. [default: any; 0.3 with --test paper]"
        ),
    ] = None,
    min_cell: Annotated[
        int | None,
        typer.Option(
            help="Fewest organisms in each state of a and b. [default: 5; a tenth with "
            "--test paper]"
        ),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Weigh organisms equally, not the four states of a and b.")
    ] = False,
    test: Annotated[
        Literal["tree", "paper"],
        typer.Option(help="Rank by support on the tree, or by ΔU as the paper does."),
    ] = "tree",
    keep_identical: Annotated[
        bool, typer.Option("--keep-identical", help="Do not merge families with one profile.")
    ] = False,
    family: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only triplets with this family or gene. Repeatable."),
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(metavar="ORGANISM", help="Keep, and thin by, only this organism's families."),
    ] = None,
    one_per_family: Annotated[
        bool,
        typer.Option("--one-per-family", help="Keep the largest genome of each taxonomic family."),
    ] = False,
    thin: Annotated[
        float,
        typer.Option(
            metavar="SHARE",
            help="Drop genomes that differ from a larger one in under this share of the "
            "families. The paper used 0.05.",
        ),
    ] = 0.0,
    replicates: Annotated[
        int | None,
        typer.Option(help="Searches with decoys, for the q-values. [default: 2 to 150, by size]"),
    ] = None,
    organisms: options.Organisms = None,
    tree: options.TreeName = None,
    seed: options.Seed = 0,
    top: Annotated[
        int | None, typer.Option(min=0, help="How many results to store in Neo4j. [default: 1000]")
    ] = None,
    out: options.Out = None,
    ranking: options.Ranking = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find rules such as "c is present iff a or b is", among all triplets of families.

    Example: phylomotif triplets --family kdsA --out triplets.tsv
    """
    from phylomotif.analysis.triplets import Settings
    from phylomotif.api.triplets import run as api
    from phylomotif.api.triplets.storage import SIGNIFICANT

    settings = Settings(
        min_delta_u=min_delta_u,
        min_cell=min_cell,
        raw=raw,
        test=test,
        keep_identical=keep_identical,
        families=tuple(family or ()),
        reference=reference,
        replicates=replicates,
        seed=seed,
    )
    study = options.opened(ctx, scheduler=scheduler)
    found = api.triplets(
        study,
        settings,
        organisms=options.organism_list(organisms),
        tree=tree,
        one_per_family=one_per_family,
        thin=thin,
        top=top,
        out=out,
        ranking=ranking,
    )
    if found.empty:
        lower = "--min-delta-u" if found.attrs.get("scored") or min_delta_u else "--min-cell"
        terminal.say(f"No triplet passes. A lower {lower} may admit more.")
        return
    title = f"{found.attrs['found']:,} triplets pass"
    if (significant := found.attrs.get("significant")) is not None:
        title += f", {significant:,} of them at q <= {SIGNIFICANT}"
    shown = found.head(_SHOWN).filter(_COLUMNS if test == "paper" else _TREE_COLUMNS)
    terminal.show(shown, f"{title}. The best:")
    terminal.say("A rule names c, a and b in turn. n110=3 means 3 have a and b but not c.")
    if significant == 0:
        terminal.say("None is significant: descent and the size of the search can explain them.")
    options.show_link(study, found.attrs["run"])
