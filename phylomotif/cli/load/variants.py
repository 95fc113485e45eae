"""The command `load variants`."""

from typing import Annotated

import typer

import phylomotif as pm
from phylomotif.api.load import options as load_options
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.load import common
from phylomotif.cli.options import open_study
from phylomotif.options import Expanded


@with_option_flags
def variants(
    ctx: typer.Context,
    paths: common.OptionalPaths = None,
    *,
    variant_options: Annotated[load_options.VariantOptions, Expanded()],
    options: Annotated[load_options.VariantLoadOptions, Expanded()],
    reading: common.MatrixReading,
    storing: load_options.ExpandedStoreOptions,
) -> None:
    """Load mutations, alleles or copy numbers, alone or beside gene content.

    Give VCF or BCF files, a core alignment, a folder of gene or protein alignments, a cgMLST table,
    a table of copy numbers or depths, or unitigs. With an annotated --reference, changes are named
    as in gyrA S91F, and each gene's rare changes and losses of function are pooled.

    Example: phylomotif load variants calls.vcf.gz --reference reference.gbk
    """
    study, paths = open_study(ctx, create=True), paths or []
    table = pm.load_variants(
        study,
        paths,
        options=options,
        variant_options=variant_options,
        reading=reading,
        storing=storing,
    )
    common.print_result(table)
