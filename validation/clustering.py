"""Checking the families that clustering makes from real genomes.

They are compared with OrthoFinder's groups, with COGs, and with the families that result when one
genome is loaded later than the others. Agreement is counted over pairs of genes from two different
genomes: of the pairs that one side puts in a family, it is the share that the other side does too.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from phylomotif.compute.budget import available_cores
from phylomotif.data.catalogue import Catalogue
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.loaded_genomes import Genomes
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.reading.source import Source
from validation.real_answers import Check

# These pass marks are judgements. The measured figures are in docs/validation/accuracy.md.
#: Chlamydia trachomatis has about 900 genes, and its strains share nearly all of them.
_CHLAMYDIA_CORE_SIZES = range(800, 951)
#: OrthoFinder uses no fixed threshold of identity, so only rough agreement can be expected.
_MIN_AGREEMENT_WITH_ORTHOFINDER = 0.7
#: A later genome is matched only with the representatives, so some of its genes are placed apart.
_MIN_AGREEMENT_AFTER_JOINING = 0.75
#: COGs are wider than our families, so nearly every pair of ours should share its COG.
_MIN_PRECISION_AGAINST_COGS = 0.95


class Agreement(NamedTuple):
    """The share of our pairs that are also theirs, and the share of theirs that are also ours."""

    precision: float
    recall: float


@dataclass(frozen=True)
class _EarlierLoad:
    """Offers the families of `genomes` to a later load, as a study would that had stored them."""

    genomes: Genomes

    def is_in_use(self) -> bool:
        return True

    def catalogue(self, organisms: object) -> Catalogue:
        return replace(self.genomes.catalogue, families_by_checksum=self._families_of)

    def _families_of(self, checksums: Collection[str]) -> dict[str, str]:
        return {
            checksum: families[0]
            for genome in self.genomes
            for checksum, families in genome.proteins[["checksum", "families"]].to_numpy()
            if checksum in checksums
        }


def checks(data: Path) -> Iterator[Check]:
    """Yield the outcome of each check on the genomes in the folder ``sequences`` of `data`."""
    folder = data / "sequences"
    for form in ("dna", "genbank"):
        size = _core_size(_gene_families(_cluster([folder / "chlamydia" / form])))
        title = f"Chlamydia from {form}: families in all three"
        yield title, str(size), size in _CHLAMYDIA_CORE_SIZES

    paths = sorted(folder.glob("mycoplasma/*.faa.gz"))
    ours = _gene_families(_cluster(paths))
    theirs = _orthogroups(folder / "mycoplasma", ours)
    precision, recall = _agreement(ours, theirs)
    summary = (
        f"{precision:.1%} of our pairs are OrthoFinder's, and {recall:.1%} of its pairs ours; "
        f"{_core_size(ours)} families in all four against {_core_size(theirs)}"
    )
    passes = min(precision, recall) > _MIN_AGREEMENT_WITH_ORTHOFINDER
    yield "Mycoplasma against OrthoFinder", summary, passes
    yield _check_joining("Mycoplasma", paths, ours)
    in_reverse = _gene_families(_cluster(paths[::-1], threads=1))
    is_same = in_reverse.sort_index().equals(ours.sort_index())
    yield "Mycoplasma in reverse order on one thread", "the same" if is_same else "differs", is_same

    paths = sorted(folder.glob("spneumoniae/*.gff3.gz"))
    ours = _gene_families(_cluster(paths))
    cogs = _gene_families(read_genomes(list(map(Source, paths))))
    precision, recall = _agreement(ours, cogs)
    duplicated_cogs = cogs[cogs.groupby(level=0).transform(pd.Series.duplicated)]
    single_copy = cogs[~cogs.isin(duplicated_cogs)]
    summary = (
        f"{precision:.1%} of our pairs share their COG; {recall:.1%} of a COG's pairs are ours, "
        f"and {_agreement(ours, single_copy).recall:.1%} for the {single_copy.nunique()} COGs that "
        "no genome has twice"
    )
    title = f"pneumococci against COGs ({len(cogs):,} of {len(ours):,} genes)"
    yield title, summary, precision > _MIN_PRECISION_AGAINST_COGS
    yield _check_joining("pneumococci", paths, ours)


def _check_joining(name: str, paths: list[Path], all_at_once: pd.Series) -> Check:
    """Load the last genome after the others, and compare its families with `all_at_once`."""
    first = _cluster(paths[:-1])
    last = _cluster(paths[-1:], first)
    agreement = _agreement(_gene_families(first, last), all_at_once, next(iter(last)).organism)
    summary = (
        f"{agreement.precision:.1%} of its pairs are made by clustering all at once; "
        f"{agreement.recall:.1%} the other way"
    )
    passes = min(agreement) > _MIN_AGREEMENT_AFTER_JOINING
    return f"{name}: the last genome, joined later", summary, passes


def _cluster(paths: list[Path], earlier: Genomes | None = None, threads: int = 0) -> Genomes:
    """Read and cluster genomes, which join the families of any `earlier`. 0 threads means all."""
    options = GeneOptions(scheme="cluster", threads=threads or available_cores())
    study = _EarlierLoad(earlier) if earlier else None
    return read_genomes(list(map(Source, paths)), options, earlier_clustering=study)


def _gene_families(*loads: Genomes) -> pd.Series:
    """Return the family of each gene that has exactly one, indexed by organism and gene."""
    return pd.Series(
        {
            (genome.organism, gene): families[0]
            for genomes in loads
            for genome in genomes
            for gene, families in genome.proteins[["id", "families"]].to_numpy()
            if len(families) == 1
        }
    )


def _agreement(ours: pd.Series, theirs: pd.Series, organism: str | None = None) -> Agreement:
    """Compare two results of `_gene_families` on the genes that both have.

    With an `organism`, only the pairs that include one of its genes count.
    """
    genes = pd.DataFrame({"ours": ours, "theirs": theirs}).dropna()
    genes["organism"] = genes.index.get_level_values(0)
    excluded = genes[genes["organism"] != organism] if organism else genes[:0]
    shared_pairs, our_pairs, their_pairs = (
        _count_pairs(genes, columns) - _count_pairs(excluded, columns)
        for columns in (["ours", "theirs"], ["ours"], ["theirs"])
    )
    return Agreement(shared_pairs / our_pairs, shared_pairs / their_pairs)


def _count_pairs(genes: pd.DataFrame, columns: list[str]) -> int:
    """Count the pairs of genes from two different organisms that agree in all these columns."""
    ordered_pairs = (genes.groupby(columns).size() ** 2).sum()
    within_organisms = (genes.groupby([*columns, "organism"]).size() ** 2).sum()
    return (ordered_pairs - within_organisms) // 2


def _core_size(gene_families: pd.Series) -> int:
    """Count the families that every organism has."""
    organism_counts = gene_families.groupby(level=0).unique().explode().value_counts()
    return int((organism_counts == gene_families.index.get_level_values(0).nunique()).sum())


def _orthogroups(folder: Path, ours: pd.Series) -> pd.Series:
    """Return OrthoFinder's group for each gene of `ours`. A gene in none is a group by itself."""
    table = pd.read_csv(folder / "orthofinder-orthogroups.tsv", sep="\t", index_col=0)
    genes = table.stack().dropna().str.split(", ").explode()
    groups = dict(zip(genes, genes.index.get_level_values(0), strict=True))
    return pd.Series([groups.get(gene, gene) for _, gene in ours.index], ours.index)
