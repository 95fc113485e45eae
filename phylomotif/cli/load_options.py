"""Options that the loads share, and printing what a load did."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from phylomotif.cli import terminal

if TYPE_CHECKING:
    import pandas as pd

    from phylomotif.api.load.common import Reading

File = Annotated[Path, typer.Argument(metavar="FILE")]
Paths = Annotated[list[Path], typer.Argument(metavar="PATH...")]
OptionalPaths = Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...")]
Samples = Annotated[
    Path | None,
    typer.Option(
        metavar="SHEET",
        help="Which files belong to which organism: a column 'organism', and columns of paths.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The text's encoding if not UTF-8, such as windows-1252."),
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook.")]
Rename = Annotated[
    Path | None, typer.Option(metavar="TABLE", help="Old and new organism names, in two columns.")
]
Prefixes = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="Take this off the start of organism names. Repeatable."),
]
Suffixes = Annotated[
    list[str] | None,
    typer.Option(metavar="TEXT", help="Take this off the end of organism names. Repeatable."),
]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what has changed.")]
DropOthers = Annotated[
    bool | None,
    typer.Option(
        "--drop-others/--keep-others",
        help="With --replace: drop, or keep, the families that the file does not list.",
    ),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Leave this column out. Repeatable; wildcards work."),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="This column is a genome or a family. Repeatable too."),
]
MissingAsAbsent = Annotated[
    bool, typer.Option("--missing-as-absent", help="Read a blank or NA in the table as absent.")
]
AllNew = Annotated[
    bool, typer.Option("--all-new", help="Add the organisms even if the study has none of them.")
]
NetworkName = Annotated[
    str, typer.Option("--name", "--network", metavar="NAME", help="What to call the network.")
]
Window = Annotated[int, typer.Option(help="Link genes at most this many positions apart.")]
Scheme = Annotated[
    Literal["cog", "ko", "pfam", "cluster"] | None,
    typer.Option(
        help="Which annotations are the families, or cluster the proteins. [default: the "
        "files' COGs or KOs, and else cluster]"
    ),
]
Identity = Annotated[
    float | None,
    typer.Option(
        metavar="PERCENT",
        help="Cluster proteins at this identity. [default: 70, 50 or 25, as suits the genomes]",
    ),
]
MinScore = Annotated[int, typer.Option(help="Keep links with at least this score, of 1000.")]
Channels = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Score without this channel: neighborhood, fusion, cooccurence, coexpression, "
        "experimental, database or textmining. Repeatable.",
    ),
]
Links = Literal["functional", "physical"]
FORMAT_HELP = "The file's format, if its header misleads."


def reading(
    encoding: str | None,
    sheet: str | None = None,
    rename: Path | None = None,
    prefixes: list[str] | None = None,
    suffixes: list[str] | None = None,
    ignore: list[str] | None = None,
    keep: list[str] | None = None,
    missing_as_absent: bool = False,
) -> "Reading":
    from phylomotif.api.load.common import Reading

    return Reading(
        encoding=encoding,
        sheet=sheet,
        rename=rename,
        strip_prefix=prefixes or (),
        strip_suffix=suffixes or (),
        ignore=ignore or (),
        keep=keep or (),
        missing_as_absent=missing_as_absent,
    )


def finish(table: "pd.DataFrame", *, rows: int | None = 0) -> None:
    """Print the first `rows` of a load's table, or all for None, and then what was stored."""
    if rows != 0:
        terminal.show(table, rows=rows)
    terminal.say(table.attrs["summary"])
