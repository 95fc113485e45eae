"""How a run on a trait was made, in sentences for a paper."""

from phylomotif.api.common.reporting import Subject

_DIRECTIONS = {"both": "presence and absence", "present": "presence", "absent": "absence"}


def tree_test_methods(subject: Subject) -> list[str]:
    """What `modules` and `explain` share."""
    run, facts = subject.run, subject.run.facts
    tested = f"each family in {run.parameters.get('min_support') or 3} or more genomes"
    if run.selection["network"]:
        tested += f", and of each module ({_module(subject)}),"
    held = " and ".join(facts.get("adjusted_for", ()))
    sentences = [
        f"The {_DIRECTIONS[run.parameters.get('direction', 'present')]} of {tested} was scored by "
        "the correlation of its contrasts with the trait's"
        + ", lowered where few events carry it (Bennett 1962)" * ("adjusted_for" in facts)
        + f", adjusting for {held}" * bool(held)
        + ".",
        "P-values were adjusted for the whole search by the maximum statistic (Westfall and Young "
        f"1993) of {subject.replicates:,} traits simulated on the tree (seed {run.seed}), and "
        f"judged at {facts['level']:g}.",
    ]
    if "traits_tested" in facts:
        sentences.append(
            f"Errors were controlled across the {facts['traits_tested']} traits tested (Benjamini "
            "and Bogomolov 2014)."
        )
    return sentences


def paper_methods(subject: Subject) -> list[str]:
    options = subject.run.parameters
    level = options.get("p_value") or subject.run.facts.get("level")
    cut = f"a hypergeometric p of {level:g} or less" if level else "the hypergeometric test"
    if options.get("alpha") is not None:
        cut = (
            f"at least {options['alpha']} positive and at most {options['beta']} negative carriers"
        )
    return [
        f"Modules ({_module(subject)}) were selected by {cut}, with no correction for descent or "
        "for the search."
    ]


def _module(subject: Subject) -> str:
    selection = subject.run.selection
    score = "" if selection["min_score"] is None else f" from a score of {selection['min_score']}"
    return (
        f"a clique of families in the network “{selection['network']}”{score}, with "
        f"{subject.run.parameters['support']} support; Schmidt et al. 2011"
    )
