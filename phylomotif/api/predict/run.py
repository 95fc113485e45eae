"""`predict`: fit each trait to the genes of the labelled organisms, and store predictions."""

from pathlib import Path

import pandas as pd

from phylomotif.analysis.predict.find import cost, predictions
from phylomotif.analysis.predict.verdict import summary
from phylomotif.api.common.analyse_plan import AnalysePlan
from phylomotif.api.predict.routes import named_routes, route_source
from phylomotif.api.predict.storage import store
from phylomotif.arguments import Names
from phylomotif.compute import budget
from phylomotif.cypher import runs
from phylomotif.data.dataset import LINEAGE
from phylomotif.errors import OptionError, PhylomotifError, some
from phylomotif.files import check_writable
from phylomotif.notices import about, leaving_out
from phylomotif.outputs.tables import write_tsv
from phylomotif.study.datasets import read_each
from phylomotif.study.opening import Study, uses_server
from phylomotif.study.running import running
from phylomotif.study.selection import Selection
from phylomotif.study.storing import check_top
from phylomotif.study.traits import selections, title


@uses_server
def predict(
    study: Study,
    trait: Names | None = None,
    *,
    all_traits: bool = False,
    hold_out: str | None = None,
    organisms: Names | None = None,
    tree: str | None = None,
    explain_runs: Names = (),
    seed: int = 0,
    top: int | None = None,
    out: Path | str | None = None,
) -> pd.DataFrame:
    """Predict traits in every organism that has a profile, and store a run for each trait.

    `hold_out` names a rank, such as "order", whose groups are held out whole to measure accuracy.
    By default, clades of the tree are. `top` limits the predictions stored.

    A label is not called suspect if the routes to its trait account for it. `explain_runs` names
    runs of `explain` whose routes to use. Those of any other trait are sought as `explain` seeks
    them by default, whichever runs the study holds.

    Returns
    -------
    A row for each trait and organism. `attrs` hold the last `run`, and by trait the `runs`, the
    `accuracy` and its `summary` in words.
    """
    check_top(top)
    check_writable(out)
    if seed < 0:
        raise OptionError("{seed} is {value}. Give 0 or more.", value=seed)
    if hold_out is not None and (hold_out := hold_out.lower()) not in LINEAGE:
        raise PhylomotifError(f"--hold-out is {hold_out!r}. Choose from {some(LINEAGE, 20)}.")
    base = Selection(organisms=organisms, unlabelled=True, needs_tree=True, tree=tree)
    chosen = selections(study.db, base, trait, all_traits=all_traits, by_class=False)
    datasets, parameters = read_each(study, chosen), {"method": "tree", "hold_out": hold_out}
    known_routes = named_routes(study, explain_runs)
    seconds, size = cost(datasets[0])
    budget.check(
        "Predicting", seconds=seconds * len(datasets), size=size, remedy="Use --organisms."
    )
    found, runs, several = {}, {}, len(datasets) > 1
    with running(study, "predict", parameters | {"seed": seed}, *datasets) as runner:
        for dataset in datasets:
            name = title(dataset.selection)
            with about(name, len(datasets)), leaving_out(is_one_of_several=several):
                routes = route_source(study, dataset, known_routes, seed)
                found[name] = dataset, *predictions(dataset, hold_out, seed, runner, routes)
        if not found:
            raise PhylomotifError("None of the traits can be predicted; the notices above say why.")
        table = pd.concat([own for _, own, _ in found.values()], ignore_index=True)
        if out is not None:
            write_tsv(out, table)
        for name, (dataset, own, facts) in found.items():
            run = store(study, dataset, own, parameters=parameters, seed=seed, facts=facts, top=top)
            runs[name] = run.id
    table.attrs = {
        "run": run.id,
        "runs": runs,
        "accuracy": {name: facts for name, (_, _, facts) in found.items()},
        "summary": {name: summary(name, facts) for name, (_, _, facts) in found.items()},
    }
    return table


def run_for_analyse(study: Study, plan: AnalysePlan) -> list[str]:
    """Predict the traits as a step of `analyse`, with the routes that it has just found."""
    earlier = [run for run in runs.every(study.db) if run.id in plan.earlier_runs]
    found = predict(
        study,
        plan.traits,
        organisms=plan.cohort.organisms,
        tree=plan.cohort.tree,
        explain_runs=[run.id for run in earlier if run.kind == "explain"],
        seed=plan.seed,
        top=plan.top,
        out=plan.table("predictions"),
    )
    return list(found.attrs["runs"].values())
