"""The command `phylomotif sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from phylomotif.association.options import Options
from phylomotif.cli import options, terminal
from phylomotif.cli.expansion import with_option_flags
from phylomotif.options import Expanded, SweepCohort

_KNOWN_OPTION = typer.Option(metavar="LIST", help="Families known to serve the trait, one a line.")


@with_option_flags
def sweep(
    ctx: typer.Context,
    *,
    trait: Annotated[str, typer.Option(metavar="NAME", help="The trait to explain.")],
    known: Annotated[Path, _KNOWN_OPTION],
    share: Annotated[float, typer.Option(help="The share of them that modules must hold.")] = 0.75,
    test_options: Annotated[Options, Expanded()],
    cohort: SweepCohort,
    out: options.Out = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Choose --min-score by how many known families the modules recover.

    Thresholds from 999 down to 500 are tried. The highest whose modules hold at least --share of
    the known families is chosen.

    Example: phylomotif sweep --trait motile --network string --known flagellum.txt
    """
    from phylomotif.api.sweep.run import sweep
    from phylomotif.loaders.reading.text import read_lines

    lines = [line.strip() for _, line in read_lines(known) if not line.startswith("#")]
    families = [line for line in lines if line]
    study = options.open_study(ctx, scheduler=scheduler)
    table = sweep(study, trait, families, test_options, share=share, cohort=cohort, out=out)
    marks = ["chosen", "largest_change"]
    notes = [", ".join(m.replace("_", " ") for m in marks if row[m]) for _, row in table.iterrows()]
    terminal.print_table(table.drop(columns=marks).assign(note=notes), "Edge thresholds")
    if table["chosen"].any():
        terminal.print_line(f"Use --min-score {table['min_score'][table['chosen']].item()}.")
    else:
        best = f"the best has {table['known_share'].max():.0%}"
        terminal.print_line(f"No threshold reaches {share:.0%} of the known families; {best}.")
