"""`evaluate` for a run of `triplets`: the checks of Cui et al. (2011) on its whole ranking."""

from dataclasses import fields, replace
from pathlib import Path

import pandas as pd

from phylomotif.analysis.triplets import evaluation
from phylomotif.analysis.triplets.evaluation import MAX_COMPETITORS, compare_with_annotations
from phylomotif.analysis.triplets.paper_search import PaperSearch
from phylomotif.analysis.triplets.settings import Settings
from phylomotif.api.triplets.cost import check_paper_search, prepare_tree_search
from phylomotif.api.triplets.plots import PLOTS
from phylomotif.cypher.go import family_terms
from phylomotif.cypher.runs import Run
from phylomotif.notices import log
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import dataset_of_run
from phylomotif.study.opening import Study
from phylomotif.study.running import analysis_runner

#: These are COG's letters for "general function prediction only" and "function unknown".
_UNINFORMATIVE_CATEGORIES = frozenset("RS")


def evaluate(study: Study, run: Run, *, out: Path) -> dict[str, pd.DataFrame]:
    """Search the run's triplets again, and write each table to the folder `out` with its plot.

    Return the tables by name. `share-by-delta-u`, `share-by-rank` and `terms` need families with GO
    processes or categories. If the run used the tree test, `stability` and one ranking in
    `share-by-rank` follow that test. Everything else comes from the paper's search by ΔU.
    """
    dataset = dataset_of_run(study, run)
    option_names = {field.name for field in fields(Settings)}
    settings = Settings(**{k: v for k, v in run.parameters.items() if k in option_names})
    tree_search, paper_settings = None, settings
    if settings.test == "tree":
        tree_search = prepare_tree_search(study, dataset, settings)
        # The search by ΔU takes the paper's default for the cells, not the tree test's small one.
        paper_settings = replace(settings, test="paper", replicates=None, min_cell=None)
    search = PaperSearch.prepare(dataset.gene_profiles, paper_settings)
    check_paper_search(study, search.scan, MAX_COMPETITORS, saves_all=True)
    categories = {str(f): _categories(c) for f, c in dataset.features["category"].dropna().items()}
    sources = {"GO process": family_terms(study.db), "category": categories}
    annotations = {name: source for name, source in sources.items() if any(source.values())}
    if "GO process" not in annotations:
        log.info("No family has a GO process. `phylomotif load go` adds the paper's check.")

    with analysis_runner(study, "evaluate-triplets", run.parameters, dataset) as runner:
        findings = tree_search.run(runner) if tree_search else None
        tables, census, hits = compare_with_annotations(search, annotations, findings, runner)
        if tree_search and findings:
            hits = findings.hits[findings.rows[:MAX_COMPETITORS]]
            tree, min_cell = tree_search.descent.tree, tree_search.min_cell
            competitors = evaluation.Competitors(hits, findings.profiles, settings, tree, min_cell)
        else:
            competitors = evaluation.Competitors(hits, search.profiles, settings)
        if annotations:
            tables["terms"] = census.by_term(annotations)
        tables["types"] = census.by_type()
        tables["genes"] = census.by_family(dataset.display_names)
        tables["p-values"] = census.p_values(settings.seed, runner)
        tables["stability"] = evaluation.stability(competitors, dataset.display_names, runner)
    out.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_tsv(out / f"{name}.tsv", table)
        PLOTS[name](table, out / name)
    return tables


def _categories(text: str) -> frozenset[str]:
    """Split a COG category such as "NU" into its letters, without the uninformative ones.

    Any other text is one category, unless it is blank or a dash.
    """
    if text.isalpha() and text.isupper():
        return frozenset(text) - _UNINFORMATIVE_CATEGORIES
    return frozenset([text] if text.strip("- ") else [])
