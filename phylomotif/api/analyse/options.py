"""The options of `analyse`. The command imports this for its help, so it imports nothing heavy."""

from dataclasses import dataclass
from typing import Annotated

from phylomotif.api.load.options import (
    ClusterIdentity,
    FamilyScheme,
    File,
    GenesOnly,
    Samples,
    Trusted,
    VariantOptions,
)
from phylomotif.arguments import Names
from phylomotif.options import Cohort, Expanded, Help

#: The cohort options that `analyse` offers. Its files give the tree, network and variants.
AnalyseCohort = Annotated[Cohort, Expanded(without=("tree", "network", "min_score", "variants"))]


@dataclass(frozen=True, kw_only=True)
class InputOptions(VariantOptions):
    """The optional files of `analyse`, and the options that say what to load from its files."""

    families: Annotated[
        File | None,
        Help("A pangenome table, or descriptions of families.", "TABLE", flags="--families"),
    ] = None
    samples: Samples = None
    alleles: Annotated[File | None, Help("A table of allele numbers.", "TABLE")] = None
    copies: Annotated[File | None, Help("A table of copy numbers or depths.", "TABLE")] = None
    tree: Annotated[File | None, Help("A tree. [default: inferred]", "FILE")] = None
    metadata: Annotated[File | None, Help("Organisms' names, taxonomy or ST.", "TABLE")] = None
    trait: Annotated[Names, Help("Only this column of the sheet. Repeatable.", "NAME")] = ()
    scheme: FamilyScheme = None
    identity: ClusterIdentity = None
    genes_only: GenesOnly = False
    trusted: Trusted = False
    replace: Annotated[bool, Help("Give what a fresh folder would, and keep earlier runs.")] = False
