from .analysis.explain.find import find_routes
from .analysis.modules.find import find_modules
from .analysis.pairs.scoring import find_pairs
from .analysis.predict.find import predict_trait
from .analysis.replacements.find import find_replacements
from .analysis.triplets.find import find_triplets
from .analysis.triplets.settings import Settings
from .api.analyse.command import analyse
from .api.db import (
    backup_study,
    browser_link,
    keep_unfinished_loads,
    repair_study,
    restore_study,
    stop_server,
)
from .api.demo import demo
from .api.evaluate import evaluate
from .api.explain.run import explain
from .api.export import export
from .api.extend.run import extend
from .api.load.fetch import fetch_cog, fetch_string
from .api.load.genomes import load_genes
from .api.load.go import load_go
from .api.load.inter_edges import load_inter_edges
from .api.load.options import Reading
from .api.load.profiles import load_blast, load_profiles
from .api.load.string import load_string
from .api.load.tables import load_families, load_family_links, load_organisms, load_tree
from .api.load.traits import load_traits
from .api.load.variants import load_variants
from .api.locus import locus
from .api.modules.run import modules
from .api.modules.storage import systems
from .api.pairs.run import pairs
from .api.predict.run import predict
from .api.query import cookbook, query, subgraph
from .api.replacements.run import replacements
from .api.report import report
from .api.representatives import representatives
from .api.runs import delete_run, list_runs, results, show_run
from .api.sweep.run import sweep
from .api.triplets.run import triplets
from .association.options import Options
from .compute.blocks import Threads
from .data.networks import Networks
from .data.newick import parse_newick
from .data.profiles import Profiles
from .errors import PhylomotifError
from .study.opening import Study

__version__: str
__all__ = [
    "Networks",
    "Options",
    "PhylomotifError",
    "Profiles",
    "Reading",
    "Settings",
    "Study",
    "Threads",
    "analyse",
    "backup_study",
    "browser_link",
    "cookbook",
    "delete_run",
    "demo",
    "evaluate",
    "explain",
    "export",
    "extend",
    "fetch_cog",
    "fetch_string",
    "find_modules",
    "find_pairs",
    "find_replacements",
    "find_routes",
    "find_triplets",
    "keep_unfinished_loads",
    "list_runs",
    "load_blast",
    "load_families",
    "load_family_links",
    "load_genes",
    "load_go",
    "load_inter_edges",
    "load_organisms",
    "load_profiles",
    "load_string",
    "load_traits",
    "load_tree",
    "load_variants",
    "locus",
    "modules",
    "pairs",
    "parse_newick",
    "predict",
    "predict_trait",
    "query",
    "repair_study",
    "replacements",
    "report",
    "representatives",
    "restore_study",
    "results",
    "show_run",
    "stop_server",
    "subgraph",
    "sweep",
    "systems",
    "triplets",
]
