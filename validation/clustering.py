"""How families that are made from sequences agree with other tools', and with later joining.

Agreement is counted over pairs of genes from two genomes: of the pairs that one side puts in a
family, the share that the other does too.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from phylomotif.compute.budget import cores
from phylomotif.data.catalogue import Catalogue
from phylomotif.loaders.genomes.gene_options import Choices
from phylomotif.loaders.genomes.read_genomes import Genomes, read_genomes
from phylomotif.loaders.reading.source import Source
from validation.real_answers import Check


@dataclass(frozen=True)
class Earlier:
    """Stands for a study that an earlier load has filled."""

    held: Catalogue

    def is_in_use(self) -> bool:
        return True

    def catalogue(self, organisms: object) -> Catalogue:
        return self.held


def _assigned(genomes: Genomes, checksums: Collection[str]) -> dict[str, str]:
    rows = (row for genome in genomes for row in genome.proteins[["checksum", "families"]].values)
    return {checksum: own[0] for checksum, own in rows if checksum in checksums}


def clustered(paths: list[Path], earlier: Genomes | None = None, threads: int = 0) -> Genomes:
    choices = Choices(scheme="cluster", threads=threads or cores())
    held = earlier and Earlier(replace(earlier.catalogue, assigned=partial(_assigned, earlier)))
    return read_genomes(list(map(Source, paths)), choices, clustered=held)


def families(*loads: Genomes) -> pd.Series:
    """The family of each gene that has exactly one, by organism and gene."""
    return pd.Series(
        {
            (genome.organism, gene): own[0]
            for genomes in loads
            for genome in genomes
            for gene, own in genome.proteins[["id", "families"]].to_numpy()
            if len(own) == 1
        }
    )


def agreement(ours: pd.Series, theirs: pd.Series, only: str | None = None) -> tuple[float, float]:
    """The shares of our pairs that are theirs and of theirs that are ours, among common genes.

    With `only`, just the pairs that have a gene of that organism count.
    """
    genes = pd.DataFrame({"ours": ours, "theirs": theirs}).dropna()
    genes["organism"] = genes.index.get_level_values(0)

    def pairs(table: pd.DataFrame, *sides: str) -> int:
        sizes = (table.groupby(keys).size() for keys in (list(sides), [*sides, "organism"]))
        together, within = ((size**2).sum() for size in sizes)
        return (together - within) // 2

    others = genes[genes["organism"] != only] if only else genes[:0]
    both, own, their = (
        pairs(genes, *sides) - pairs(others, *sides)
        for sides in (("ours", "theirs"), ("ours",), ("theirs",))
    )
    return both / own, both / their


def core(genes: pd.Series) -> int:
    carriers = genes.groupby(level=0).unique().explode().value_counts()
    return int((carriers == genes.index.get_level_values(0).nunique()).sum())


def _orthogroups(folder: Path, ours: pd.Series) -> pd.Series:
    table = pd.read_csv(folder / "orthofinder-orthogroups.tsv", sep="\t", index_col=0)
    genes = table.stack().dropna().str.split(", ").explode()
    group = dict(zip(genes, genes.index.get_level_values(0), strict=True))
    return pd.Series([group.get(gene, gene) for _, gene in ours.index], ours.index)


def _joining(name: str, paths: list[Path], together: pd.Series) -> Check:
    first = clustered(paths[:-1])
    last = clustered(paths[-1:], first)
    own, their = agreement(families(first, last), together, next(iter(last)).organism)
    told = f"{own:.1%} of its pairs are made by clustering all at once; {their:.1%} the other way"
    return f"{name}: the last genome, joined later", told, min(own, their) > 0.75


def checks(data: Path) -> Iterator[Check]:
    folder = data / "sequences"
    for form in ("dna", "genbank"):
        shared = core(families(clustered([folder / "chlamydia" / form])))
        yield f"Chlamydia from {form}: families in all three", f"{shared}", 800 <= shared <= 950

    paths = sorted(folder.glob("mycoplasma/*.faa.gz"))
    ours = families(clustered(paths))
    theirs = _orthogroups(folder / "mycoplasma", ours)
    own, their = agreement(ours, theirs)
    told = (
        f"{own:.1%} of our pairs are OrthoFinder's, and {their:.1%} of its pairs ours; "
        f"{core(ours)} families in all four against {core(theirs)}"
    )
    yield "Mycoplasma against OrthoFinder", told, min(own, their) > 0.7
    yield _joining("Mycoplasma", paths, ours)
    alone = families(clustered(paths[::-1], threads=1))
    same = alone.sort_index().equals(ours.sort_index())
    yield "Mycoplasma in reverse order on one thread", "the same" if same else "differs", same

    paths = sorted(folder.glob("spneumoniae/*.gff3.gz"))
    ours, cogs = families(clustered(paths)), families(read_genomes(list(map(Source, paths))))
    own, their = agreement(ours, cogs)
    single = cogs[~cogs.isin(cogs[cogs.groupby(level=0).transform(pd.Series.duplicated)])]
    told = (
        f"{own:.1%} of our pairs share their COG; {their:.1%} of a COG's pairs are ours, and "
        f"{agreement(ours, single)[1]:.1%} for the {single.nunique()} COGs that no genome has twice"
    )
    yield f"pneumococci against COGs ({len(cogs):,} of {len(ours):,} genes)", told, own > 0.95
    yield _joining("pneumococci", paths, ours)
