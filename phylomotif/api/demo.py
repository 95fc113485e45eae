"""The `demo` command: simulate a study, and take it through the ordinary loaders and analyses."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import pandas as pd

from phylomotif.api.demo_study import SimulatedStudy, simulate_study
from phylomotif.api.explain.run import ExplainRun, explain, routes_frame
from phylomotif.api.load.genomes import load_genes
from phylomotif.api.load.tables import load_families, load_organisms, load_tree
from phylomotif.api.load.traits import load_traits
from phylomotif.api.modules.run import ModulesRuns, modules, modules_frame
from phylomotif.api.pairs.run import pairs
from phylomotif.api.triplets.run import triplets
from phylomotif.association.options import Options
from phylomotif.cypher import reads
from phylomotif.data.newick import to_newick
from phylomotif.errors import PhylomotifError
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.opening import Study, uses_server

Modules = TypeVar("Modules")
Routes = TypeVar("Routes")

#: The traits that the demo gives to `modules` and to `explain`.
MODULES_TRAIT, EXPLAIN_TRAIT = "motile", "resistant"


@dataclass(frozen=True)
class Demo(Generic[Modules, Routes]):
    """The results of each analysis of the demo: frames from `demo`, or typed ones from `run_demo`.

    `paper_modules` comes from the hypergeometric test of Schmidt et al. (2011), and `modules` from
    the default test, which corrects for descent. `routes` comes from `explain`.
    """

    paper_modules: Modules
    modules: Modules
    pairs: pd.DataFrame
    triplets: pd.DataFrame
    routes: Routes


def demo(study: Study) -> Demo[pd.DataFrame, pd.DataFrame]:
    """Fill a workspace with simulated genomes and analyse them.

    The workspace must be empty, or hold only an earlier demo. The input files stay in its folder
    `simulated`, as samples of the formats.
    """
    runs = run_demo(study)
    paper_modules, tree_modules = modules_frame(runs.paper_modules), modules_frame(runs.modules)
    return Demo(paper_modules, tree_modules, runs.pairs, runs.triplets, routes_frame(runs.routes))


@uses_server
def run_demo(study: Study) -> Demo[ModulesRuns, list[ExplainRun]]:
    """Do the work of `demo`, and return the typed results that the command prints."""
    if study.workspace is None:
        raise PhylomotifError("The demo never uses your own server. Give Study a workspace.")
    simulated = simulate_study()
    folder = study.workspace.path / "simulated"
    has_other_organisms = not set(simulated.tree.tips).issuperset(reads.organisms(study.db).index)
    if has_other_organisms or (not folder.exists() and reads.holds_data(study.db)):
        way_out = "Give --workspace an empty folder."
        raise PhylomotifError(f"{study.workspace.path} holds another study. {way_out}")
    log.info("Simulating %d genomes on a tree, into %s.", len(simulated.genes), folder)
    write_input_files(simulated, folder)
    load_organisms(study, folder / "organisms.tsv")
    load_families(study, folder / "families.tsv")
    load_genes(study, folder / "genes")
    load_traits(study, folder / "traits.tsv")
    load_tree(study, folder / "tree.nwk")
    return Demo(
        paper_modules=modules.typed(study, MODULES_TRAIT, Options(test="paper")),
        modules=modules.typed(study, MODULES_TRAIT),
        pairs=pairs(study),
        triplets=triplets(study),
        routes=explain.typed(study, EXPLAIN_TRAIT),
    )


def write_input_files(simulated: SimulatedStudy, folder: Path) -> None:
    """Write a simulated study into `folder`, as the files that a user would load."""
    (folder / "genes").mkdir(parents=True, exist_ok=True)
    organisms = pd.DataFrame({"organism": simulated.tree.tips})
    names = "Simulated genome " + organisms["organism"].str.removeprefix("sim")
    write_tsv(folder / "organisms.tsv", organisms.assign(name=names))
    traits = {MODULES_TRAIT: simulated.motile, EXPLAIN_TRAIT: simulated.resistant}
    write_tsv(folder / "traits.tsv", organisms.join(pd.DataFrame(traits).astype(int)))
    write_tsv(folder / "families.tsv", simulated.families)
    (folder / "tree.nwk").write_text(to_newick(simulated.tree))
    for organism, families in simulated.genes.items():
        positions = range(1, len(families) + 1)
        ids = [f"{organism}_{position:04}" for position in positions]
        genes = {"gene": ids, "contig": "chromosome", "position": positions, "families": families}
        write_tsv(folder / "genes" / f"{organism}.tsv", pd.DataFrame(genes))
