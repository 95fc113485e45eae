"""A simulated study, taken through the ordinary loaders and analyses."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from phylomotif.analysis.modules.options import Options
from phylomotif.api.demo_study import SimulatedStudy, simulate_study
from phylomotif.api.explain.run import explain
from phylomotif.api.load.genomes import load_genes
from phylomotif.api.load.tables import load_families, load_organisms, load_tree
from phylomotif.api.load.traits import load_traits
from phylomotif.api.modules.run import modules
from phylomotif.api.pairs.run import pairs
from phylomotif.api.triplets.run import triplets
from phylomotif.cypher import reads
from phylomotif.data.newick import to_newick
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.opening import Study, uses_server

TRAIT, EXPLAINED = "motile", "resistant"


@dataclass(frozen=True)
class Demo:
    """The results of each analysis; `paper_modules` are those of the paper's test."""

    paper_modules: pd.DataFrame
    modules: pd.DataFrame
    pairs: pd.DataFrame
    triplets: pd.DataFrame
    routes: pd.DataFrame


@uses_server
def demo(study: Study) -> Demo:
    """Fill an empty workspace with simulated genomes and analyse them. It may be repeated.

    The input files stay in the workspace's folder `simulated`, as samples of the formats.
    """
    if study.workspace is None:
        raise PhylomotifError("The demo never uses your own server. Give Study a workspace.")
    simulated, folder = simulate_study(), study.workspace.path / "simulated"
    foreign = not set(simulated.tree.tips).issuperset(reads.organisms(study.db).index)
    if foreign or (not folder.exists() and reads.holds_data(study.db)):
        raise PhylomotifError(
            f"{study.workspace.path} holds another study. Give --workspace an empty folder."
        )
    log.info("Simulating %d genomes on a tree, into %s.", len(simulated.genes), folder)
    write_files(simulated, folder)
    load_organisms(study, folder / "organisms.tsv")
    load_families(study, folder / "families.tsv")
    load_genes(study, folder / "genes")
    load_traits(study, folder / "traits.tsv")
    load_tree(study, folder / "tree.nwk")
    return Demo(
        modules(study, TRAIT, Options(test="paper")),
        modules(study, TRAIT),
        pairs(study),
        triplets(study),
        explain(study, EXPLAINED),
    )


def write_files(simulated: SimulatedStudy, folder: Path) -> None:
    (folder / "genes").mkdir(parents=True, exist_ok=True)
    organisms = pd.DataFrame({"organism": simulated.tree.tips})
    names = "Simulated genome " + organisms["organism"].str[3:]
    write_tsv(folder / "organisms.tsv", organisms.assign(name=names))
    traits = {TRAIT: simulated.motile * 1, EXPLAINED: simulated.resistant * 1}
    write_tsv(folder / "traits.tsv", organisms.assign(**traits))
    write_tsv(folder / "families.tsv", simulated.families)
    (folder / "tree.nwk").write_text(to_newick(simulated.tree))
    for organism, families in simulated.genes.items():
        positions = range(1, len(families) + 1)
        genes = {
            "gene": [f"{organism}_{position:04}" for position in positions],
            "contig": "chromosome",
            "position": positions,
            "families": families,
        }
        write_tsv(folder / "genes" / f"{organism}.tsv", pd.DataFrame(genes))
