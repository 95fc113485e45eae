"""Read a folder of NCBI COG 2020 genomes into memory, for checks that need no server.

The folder holds `counts.tsv.gz`, `genes/<organism>.tsv.gz`, `organisms.tsv`, `traits.tsv`,
`tree-<name>.nwk`, `cog-20.def.tab.gz`, `family-links.txt.gz` and `cohorts/<name>.txt`.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from phylomotif.compute.arrays import Bools, Ints
from phylomotif.data.genome import Genome, neighbourhood_links
from phylomotif.data.networks import Networks
from phylomotif.data.newick import parse_newick
from phylomotif.data.profiles import Profiles
from phylomotif.data.tree import Tree


def cohort(folder: Path, name: str) -> tuple[str, ...]:
    """The sorted organisms of a cohort, such as `motility-141`."""
    return tuple(sorted((folder / "cohorts" / f"{name}.txt").read_text().split()))


@cache
def matrix(path: Path) -> Profiles:
    """A tab-separated table of families by organisms."""
    return Profiles.from_frame(pd.read_csv(path, sep="\t", index_col=0))


def organisms(folder: Path) -> pd.DataFrame:
    """The names and lineages by organism."""
    return pd.read_csv(folder / "organisms.tsv", sep="\t", index_col=0)


def profiles(folder: Path, organisms: Sequence[str] | None = None) -> Profiles:
    """Every family, absent ones included, in these organisms or in all."""
    everything = matrix(folder / "counts.tsv.gz")
    return everything.of_organisms(organisms or sorted(everything.organisms))


def traits(folder: Path) -> pd.DataFrame:
    """The columns `motile` and `aerobic` by organism: 1, 0 or missing."""
    return pd.read_csv(folder / "traits.tsv", sep="\t", index_col=0)


def trait(folder: Path, name: str, organisms: Sequence[str]) -> Bools:
    """One trait of organisms that all have a value for it."""
    return traits(folder)[name].loc[list(organisms)].astype(int).to_numpy() == 1


@cache
def whole_tree(folder: Path, name: str) -> Tree:
    """The tree `wol` or `gtdb`."""
    return parse_newick((folder / f"tree-{name}.nwk").read_text())


def tree(folder: Path, name: str, organisms: Sequence[str]) -> Tree:
    """That tree on these organisms."""
    return whole_tree(folder, name).of_organisms(organisms)


def definitions(folder: Path) -> pd.DataFrame:
    """`category`, `name`, `gene` and `pathway` by family; empty text where there is none."""
    return pd.read_csv(
        folder / "cog-20.def.tab.gz",
        sep="\t",
        encoding="cp1252",
        names=["id", "category", "name", "gene", "pathway"],
        usecols=range(5),
        index_col="id",
        na_filter=False,
    )


def neighbourhoods(folder: Path, present: Profiles, window: int = 5) -> Networks:
    """The gene neighbourhood networks of the organisms of `present`, on its families."""
    families = pd.Index(present.families)
    edges = [_neighbours(folder, organism, families, window) for organism in present.organisms]
    return Networks.from_edges(present.families, present.organisms, edges)


def _neighbours(folder: Path, organism: str, families: pd.Index, window: int) -> Ints:
    genes = pd.read_csv(folder / "genes" / f"{organism}.tsv.gz", sep="\t")
    # Each family of a fused gene gets a row of its own, at distance 0 from the others.
    rows = genes.assign(family=genes["families"].str.split(",")).explode("family")
    links = neighbourhood_links(Genome(organism, rows.assign(families=[(0,)] * len(rows))), window)
    return families.get_indexer(rows["family"])[links.ends]
