"""Measure the error rates and the known answers of the default analyses, and judge them.

    python -m validation DATA_FOLDER [--only PART ...] [--match TEXT]

The folder holds `cog2020`, `traits`, `pangenomes`, `sequences` and `variants`. The exit code is 1
if a check fails. A rate fails if a true rate of 5% would give as many errors less than once in 20
times.
"""

import argparse
import logging
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import many_genomes
from phylomotif.compute.budget import available_cores
from validation import (
    any_trait,
    assemblies,
    clustering,
    credible_sets,
    grades,
    pairs_calibration,
    poor_trees,
    real_answers,
    real_logic,
    routes,
    scorecard,
    study_designs,
    triplets_calibration,
    variants,
)
from validation import modules_calibration as modules
from validation.error_rates import within_level
from validation.real_answers import Check

_SOME_SETTINGS = (
    "487, flipped clades, profiles only",
    "487, inferred, profiles only",
    "141, phyla",
    "clonal, inferred",
)
Job = Callable[[], Iterator[Check]]


def false_alarms(name: str, given: argparse.Namespace) -> Iterator[Check]:
    setting = modules.settings(given.data / "cog2020", given.seed)[name]()
    table = modules.false_alarms(setting, given.traits, given.seed)
    alarms, slowest = table["alarm"].sum(), table["alarm"][: given.traits // 3]
    told = (
        f"{alarms} of {given.traits} ({alarms / given.traits:.1%}), slowest third "
        f"{slowest.mean():.1%}, {table['changes'].min()} to {table['changes'].max()} changes"
    )
    if name.startswith(("487 genomes", "487, flipped clades, profiles")):
        model = scorecard.MixedModel(setting.dataset.profiles, setting.dataset.tree)
        traits = modules.null_traits(setting, given.traits, given.seed)
        told += f"; mixed model {np.mean([model.passes(trait) for trait in traits]):.1%}"
    yield f"false alarms, {name}", told, within_level(alarms, given.traits)


def other_alarms(kind: str, name: str, given: argparse.Namespace) -> Iterator[Check]:
    setting = modules.settings(given.data / "cog2020", given.seed)[name]()
    alarms = any_trait.false_alarms(setting, kind, given.traits, given.seed)
    told = f"{alarms} of {given.traits} ({alarms / given.traits:.1%})"
    yield f"false alarms, {kind}, {name}", told, within_level(alarms, given.traits)


def design_alarms(name: str, given: argparse.Namespace) -> Iterator[Check]:
    design = study_designs.designs(given.data / "cog2020", given.seed)[name]
    trials = enumerate(design(given.traits, given.seed))
    alarms = sum(modules.lowest_p(*trial, seed) <= modules.LEVEL for seed, trial in trials)
    told = f"{alarms} of {given.traits} ({alarms / given.traits:.1%})"
    yield f"false alarms, {name}", told, within_level(alarms, given.traits)


def power(name: str, given: argparse.Namespace) -> Iterator[Check]:
    dataset = modules.settings(given.data / "cog2020", given.seed)[name]().dataset
    plasmid = dataset.profiles.present[:3].all(axis=0) if "clonal" in name else None
    among = modules.candidates(dataset)
    found = {a: modules.power(among, a, 20, given.seed, plasmid) for a in modules.AGREEMENTS}
    told = ", ".join(f"{share:.0%} at {agreement:.0%}" for agreement, share in found.items())
    yield f"causes found, {name}", told, found[1.0] >= 0.8


def known_traits(given: argparse.Namespace) -> Iterator[Check]:
    table = scorecard.scorecard(given.data)
    answered = (table <= scorecard.LEVEL).sum()
    told = "; ".join(f"{method} {count}" for method, count in answered.items())
    yield f"traits answered, of {len(table)}", told, answered["phylomotif"] >= 17
    names = scorecard.traits_with_known_route(given.data)
    yield (
        "traits with a known family in a route or its equivalents",
        str(len(names)),
        len(names) >= 16,
    )


def false_calls(kind: str, model: str, tree: str, given: argparse.Namespace) -> Iterator[Check]:
    simulator, trials = {"pairs": (pairs_calibration, 2), "triplets": (triplets_calibration, 4)}[
        kind
    ]
    planted, true, false = simulator.calls(model, tree, trials, given.seed).values()
    share = false / max(true + false, 1)
    told = f"{false} of {true + false} ({share:.1%}); found {true / planted:.0%}"
    yield (
        f"false {kind}, {model}, tree {tree}",
        told,
        true > 0 and within_level(false, true + false),
    )


def jobs(given: argparse.Namespace) -> dict[str, list[partial]]:
    def calls(kind: str, models: tuple[str, ...]) -> list[partial]:
        return [
            partial(false_calls, kind, *each, given) for each in product(models, poor_trees.KINDS)
        ]

    real = (
        real_answers.resistance,
        real_answers.motility,
        real_answers.pathways,
        routes.resistance,
        routes.temperature,
        real_logic.replacements,
        real_logic.triplets,
    )
    graded = (
        grades.causes_present,
        grades.causes_removed,
        grades.caused_by_mutations,
        grades.lineages,
    )
    return {
        "answers": [partial(known_traits, given), *(partial(check, given.data) for check in real)],
        "invariance": [partial(real_answers.invariance, given.data)],
        "modules": [partial(false_alarms, name, given) for name in modules.settings(given.data, 0)],
        "kinds": [
            partial(other_alarms, *each, given) for each in product(any_trait.KINDS, _SOME_SETTINGS)
        ],
        "designs": [
            partial(design_alarms, name, given) for name in study_designs.designs(given.data, 0)
        ],
        "routes": [
            partial(routes.planted, name, given.data, given.rules, given.seed)
            for name in routes.MATRICES
        ],
        "grades": [partial(check, given.data) for check in graded],
        "sets": [
            partial(credible_sets.with_cargo, name, given.data, given.causes, given.seed)
            for name in routes.MATRICES
        ],
        "variants": [
            partial(variants.tuberculosis, given.data),
            partial(variants.agreement_with_bcftools, given.data),
            *(
                partial(variants.false_alarms, *setting, given.data, given.traits, given.seed)
                for setting in product(variants.SPECIES, variants.DESIGNS)
            ),
        ],
        "assemblies": [
            *(
                partial(assemblies.planted_changes, s, given.data, given.seed)
                for s in variants.SPECIES
            ),
            partial(assemblies.gonococci, given.data),
        ],
        "power": [
            partial(power, n, given) for n in ("487 genomes", "60 genomes", "300 clonal strains")
        ],
        "pairs": calls("pairs", pairs_calibration.MODELS),
        "triplets": calls("triplets", triplets_calibration.MODELS),
        "clustering": [partial(clustering.checks, given.data)],
        "scale": [partial(many_genomes.checks)],
    }


def _run(job: Job) -> list[Check]:
    logging.disable()
    # Each process takes a core, so the libraries must not start threads of their own.
    with threadpool_limits(1):
        return list(job())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--only",
        nargs="+",
        help="answers invariance modules kinds designs routes grades sets variants assemblies "
        "power pairs triplets clustering scale",
    )
    parser.add_argument("--match", default="", help="run only the settings with this in their name")
    parser.add_argument("--traits", type=int, default=200, help="traits with no cause, a setting")
    parser.add_argument("--rules", type=int, default=40, help="planted rules, a matrix")
    parser.add_argument("--causes", type=int, default=100, help="causes with cargo, a matrix")
    parser.add_argument("--seed", type=int, default=2011)
    given, failed = parser.parse_args(), 0
    parts = jobs(given)
    for part in given.only or parts:
        chosen = [j for j in parts[part] if given.match in ", ".join(map(str, j.args[:-1]))]
        with ProcessPoolExecutor(available_cores()) as pool:
            for checks in pool.map(_run, chosen):
                for name, told, holds in checks:
                    print("ok  " if holds else "FAIL", f"{name}: {told}", flush=True)
                    failed += not holds
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
