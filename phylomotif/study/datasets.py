"""Reading a dataset from the graph, for a new analysis or for a stored run.

This is where a `Selection` is applied: it decides the *cohort*, which is the organisms that an
analysis uses, and the trait, covariates, network and tree that are read for them.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from phylomotif.arguments import as_names, as_optional_names
from phylomotif.compute.reuse import digest
from phylomotif.cypher import checks, loads, reads, runs
from phylomotif.cypher.store_tables import INFERRED_TREE, LINEAGES_TREE
from phylomotif.cypher.variants import stored_sets
from phylomotif.data.dataset import Dataset, family_display_names
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.descent.backbone import lineage_tree
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import MAX_TRAITS_IN_DETAIL, log, prefixing_notices
from phylomotif.study.content import family_table, gene_content
from phylomotif.study.opening import Study
from phylomotif.study.selection import Selection, TooFewOrganisms, choose_cohort, choose_name
from phylomotif.study.traits import covariate_values, family_covariate
from phylomotif.study.variants import variant_calls, with_variants

#: The scores of edges run from 0 to this value, as STRING's do.
_MAX_SCORE = 1000


@dataclass(frozen=True, kw_only=True)
class StoredDataset(Dataset):
    """A dataset as it was read from the graph: a sorted cohort, and the families that occur in it.

    Attributes
    ----------
    selection
        What was asked for, with the names of the network and the tree that were used filled in.
    left_out
        The organisms that are not in the cohort, by a reason such as "with no profile".
    fingerprint
        A hash of the data that results depend on. A run stores it, to tell later if it is stale.
    """

    selection: Selection
    left_out: dict[str, list[str]]
    fingerprint: str


def read_dataset(study: Study, selection: Selection) -> StoredDataset:
    """Read the organisms that have all the data that `selection` needs, and report the others."""
    dataset = _read_from_graph(study, selection)
    for reason, organisms in dataset.left_out.items():
        count = f"{len(organisms):,} organism{'s' * (len(organisms) > 1)}"
        log.info("Left out %s %s: %s.", count, reason, quoted(organisms))
    if dataset.selection.tree == LINEAGES_TREE and dataset.tree:
        log.info("Using the organisms' lineages as a tree; `phylomotif load tree` adds your own.")
    (family_count, organism_count), variants = dataset.gene_profiles.shape, ""
    if dataset.variant_calls:
        variant_count = len(dataset.features) - family_count
        variants = f" Variants and pools that two or more of them share: {variant_count:,}."
    counts = f"{organism_count:,}", f"{family_count:,}"
    log.info("Organisms used: %s. Their families: %s.%s", *counts, variants)
    return dataset


def read_datasets(study: Study, selections: Sequence[Selection]) -> list[StoredDataset]:
    """Read a dataset for each of several traits or classes.

    A selection that leaves too few organisms is skipped with a warning, so the datasets need not
    align with `selections`. It is an error if every selection leaves too few.
    """
    datasets: list[StoredDataset] = []
    if len(selections) > MAX_TRAITS_IN_DETAIL:
        notice = "Reading %d traits or classes. Each run will list the organisms it left out."
        log.info(notice, len(selections))
    with study.db.locked():
        for selection in selections:
            with prefixing_notices(selection.trait_title, len(selections)):
                try:
                    datasets.append(read_dataset(study, selection))
                except TooFewOrganisms as error:
                    if not datasets and selection is selections[-1]:
                        raise
                    log.warning("Left out. %s", error)
    return datasets


def with_other_traits(study: Study, datasets: Sequence[StoredDataset]) -> list[StoredDataset]:
    """Give each dataset the study's other traits, against which its routes are checked."""
    kinds = reads.trait_kinds(study.db)
    values = {name: reads.trait(study.db, name) for name in kinds if kinds[name] != "class"}
    return [
        dataset.compared_with(
            Trait.from_values(name, [of_organism.get(o) for o in dataset.profiles.organisms])
            for name, of_organism in values.items()
        )
        for dataset in datasets
    ]


def dataset_of_run(study: Study, run: runs.Run) -> StoredDataset:
    """Read the dataset of a stored run again, and refuse if it has changed since."""
    return next(datasets_of_runs(study, [run]))


def datasets_of_runs(study: Study, stored_runs: Sequence[runs.Run]) -> Iterator[StoredDataset]:
    """Yield the dataset of each stored run, and refuse one that has changed since.

    Runs on the same inputs, such as `explain` and `modules` on one trait, share one reading. A
    numeric trait is split into positives and negatives at the value that the run recorded.
    """
    by_inputs: dict[str, StoredDataset] = {}
    for run in stored_runs:
        inputs = digest(run.fingerprint, run.selection)
        if inputs not in by_inputs:
            by_inputs[inputs] = _read_unless_stale(study, run)
        dataset = by_inputs[inputs]
        # Only a run on a numeric trait records the lowest value that it counted as positive.
        if (threshold := run.facts_as(runs.DatasetFacts).positive_from) is not None:
            traits = tuple(replace(trait, positive_from=threshold) for trait in dataset.traits)
            dataset = replace(dataset, traits=traits)
        yield dataset


def _read_unless_stale(study: Study, run: runs.Run) -> StoredDataset:
    advice = f"The data has changed since the run {run.id}. Run `phylomotif {run.kind}` again."
    with study.db.locked():
        loads.refuse_unfinished(study.db)  # This comes first, so that it is not blamed on the run.
        organisms = list(runs.organisms_used(study.db, run.id))
        selection = Selection(organisms=organisms, **run.selection)
        try:
            dataset = _read_from_graph(study, selection)
        except PhylomotifError as error:
            raise PhylomotifError(f"{error}\nIs the run stale? {advice}") from error
    if dataset.fingerprint != run.fingerprint:
        raise PhylomotifError(f"The run is stale. {advice}")
    return dataset


def _read_from_graph(study: Study, selection: Selection) -> StoredDataset:
    """Choose the cohort and read its data, under the study's lock so that no load comes between."""
    db = study.db
    with db.locked():
        loads.refuse_unfinished(db)
        checks.check_relationship_ends(db)
        organisms, families = reads.organisms(db), family_table(study)
        # Each key is a reason to leave organisms out. Its value holds the organisms that may stay,
        # to which the reason does not apply.
        eligible: dict[str, Collection[str]] = {}
        variant_sets, profiled = (
            selection.choose_variant_sets(db),
            reads.organisms_with_profiles(db),
        )
        if not (profiled or variant_sets) and stored_sets(db):
            raise PhylomotifError(
                "This needs gene content, and the study has only variants. Add it with `phylomotif "
                "load genes` or `load profiles`."
            )
        if profiled or not variant_sets:
            eligible["with no profile"] = profiled
        for stored in variant_sets:
            eligible[f"without the variants {stored.name!r}"] = stored.bit_of
        trait_values = None
        if selection.trait is not None:
            trait_name = choose_name("trait", selection.trait, reads.trait_kinds(db))
            trait_values = reads.trait(db, trait_name)
            if not selection.unlabelled:
                eligible[f"with no value for {selection.trait!r}"] = trait_values
        # A covariate's values are None if its name is no trait and no property of the organisms.
        # It must then name a family, whose profile is read later.
        covariates = {}
        for name in as_names(selection.covariates):
            values = covariate_values(db, name, as_optional_names(selection.organisms))
            covariates[name] = values
            if values is not None:
                eligible[f"with no value for {name!r}"] = values
        network = selection.choose_network(db)
        if network and not network.shared:
            # A network of proteins has its `parameters` keyed by the organisms that have it.
            with_network = reads.organisms_with_proteins(db).intersection(network.parameters)
            eligible[f"without the network {network.name!r}"] = with_network
        tree_name, tree = selection.choose_tree(db)
        if tree and selection.whole_tree:
            eligible[f"that the tree {tree_name!r} lacks"] = set(tree.tips)
        cohort, left_out = choose_cohort(organisms.index.tolist(), selection, eligible)

        organisms = organisms.loc[cohort]
        if tree_name == LINEAGES_TREE and not tree:
            tree = lineage_tree(organisms)
            tree_name = LINEAGES_TREE if tree else INFERRED_TREE
        if network:
            _check_network(network, cohort, selection.min_score)
        profiles, networks = Profiles((), cohort, np.empty((0, len(cohort)), bool)), None
        if profiled:
            profiles, networks = gene_content(study, cohort, network, selection.min_score)
        calls = tuple(variant_calls(study, stored) for stored in variant_sets)

    if calls:
        families["display_name"] = family_display_names(families)
        profiles, families, networks = with_variants(profiles, families, networks, calls)
    # The run records the network, tree and variants that were used, even if the user named none.
    selection = replace(selection, network=network.name if network else None, tree=tree_name)
    selection = replace(selection, needs_network=network is not None, needs_variants=bool(calls))
    selection = replace(selection, variants=[stored.name for stored in variant_sets] or None)
    traits: tuple[Trait, ...] = ()
    if trait_values is not None:
        trait = Trait.from_values(trait_name, [trait_values.get(organism) for organism in cohort])
        traits = (trait if selection.of_class is None else trait.as_one_class(selection.of_class),)
    completeness = Trait("completeness", "numeric", organisms["completeness"].to_numpy(float))
    dataset = Dataset(
        profiles=profiles,
        organisms=organisms,
        features=families,
        traits=traits,
        covariates=tuple(
            family_covariate(name, families, profiles)
            if values is None
            else Trait.from_values(name, [values[organism] for organism in cohort])
            for name, values in covariates.items()
        ),
        genome_qualities=(completeness,),
        networks=networks,
        variant_calls=calls,
        tree=_prune_to_cohort(tree, tree_name, cohort) if tree else None,
    )
    fingerprint = _fingerprint(dataset, selection)
    return StoredDataset(
        **vars(dataset), selection=selection, left_out=left_out, fingerprint=fingerprint
    )


def _prune_to_cohort(tree: Tree, name: str | None, cohort: list[str]) -> Tree:
    """Return the tree with only the cohort's organisms. It must have at least two of them."""
    tips = set(tree.tips)
    in_tree = [organism for organism in cohort if organism in tips]
    if len(in_tree) < 2:
        raise PhylomotifError(
            f"Too few organisms are in the tree {name!r}. It has {quoted(sorted(tips))}, and the "
            f"study has {quoted(cohort)}. Check that the names agree, or use --tree inferred."
        )
    return replace(tree.of_organisms(in_tree), trusted=tree.trusted)


def _fingerprint(dataset: Dataset, selection: Selection) -> str:
    """Return a hash of the data that results depend on.

    Runs store this hash, so any change to its parts or their order would make every run stale.
    """
    profiles, tree = dataset.profiles, dataset.tree
    parts: list[object] = [
        profiles.bits if dataset.variant_calls else np.packbits(profiles.present)
    ]
    for trait in (*dataset.traits, *dataset.covariates):
        arrays = (trait.values, trait.censored, trait.is_unknown)
        parts += [array for array in arrays if array is not None]
    if dataset.networks:
        parts += [dataset.networks.pairs, dataset.networks.carriers]
    if tree:
        parts += [tree.parent, tree.length]
        if tree.trusted or tree.tips != profiles.organisms:
            parts += [tree.tips, tree.trusted]
    # Completeness counts only for a run with a trait and a tree. -1 stands for an unknown value.
    if selection.tree and dataset.traits:
        parts.append(dataset.organisms["completeness"].fillna(-1).to_numpy(float))
    return digest(profiles.organisms, profiles.families, *parts)


def _check_network(network: reads.Network, cohort: list[str], min_score: int | None) -> None:
    """Refuse a network whose settings differ within the cohort, or an unusable `min_score`.

    `min_score` must be on the scale of scores, and no lower than the threshold of the load.
    """
    # `parameters` is keyed by organism. A shared network, which links families, has the key None.
    first, *others = [network.parameters[key] for key in ([None] if network.shared else cohort)]
    if different := [other for other in others if other != first]:
        raise PhylomotifError(
            f"The network {network.name!r} has {first} in some organisms and {different[0]} in "
            "others. Load it again for all of them, with --replace."
        )
    if min_score is not None and not 0 <= min_score <= _MAX_SCORE:
        raise PhylomotifError(f"--min-score is {min_score}. Scores run from 0 to {_MAX_SCORE}.")
    if min_score is not None and min_score < first.get("min_score", 0):
        raise PhylomotifError(
            f"The network {network.name!r} was loaded from a score of {first['min_score']}, so "
            f"--min-score {min_score} would miss edges. Raise it, or load the network again with "
            "a lower --min-score and --replace."
        )
