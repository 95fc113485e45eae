"""Whether known causes come out strong, and what stands in for a missing cause comes out weak.

The known causes are model-labelled. Each drug's whole class of causes is matched by name, because
the published list of genes is incomplete.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.analysis.explain.find import find_routes
from phylomotif.analysis.predict.find import predict_trait
from validation import cog
from validation.real_answers import Check
from validation.routes import matrix

#: These match the start of the names of each drug's causes in the E. coli of Mills et al. (2022).
CAUSES = {
    "tetracycline": r"tet",
    "cotrimoxazole": r"dfr|sul|folP",
    "gentamicin": r"aac\(3\)|ant\(2|rmt|armA",
    "ampicillin": r"bla|ampC",
    "ceftriaxone": r"bla|ampC",
    "ciprofloxacin": r"gyr|par[CE]|qnr|qep|oqx|aac\(6'\)-Ib-cr",
}


def routes_to(data: Path, name: str, trait: str, without: str | None = None) -> pd.DataFrame:
    """Explain a trait of a pangenome, without the families whose names match `without`."""
    dataset = matrix(data, name)
    traits = pd.read_csv(data / "pangenomes" / name / "traits.tsv", sep="\t", index_col=0)
    traits = traits[traits[trait].notna() & traits.index.isin(dataset.profiles.organisms)]
    profiles = dataset.profiles.of_organisms(list(traits.index))
    if without:
        profiles = profiles.take_rows(
            np.array([not re.match(without, f) for f in profiles.families])
        )
    return find_routes(profiles, traits[trait], tree=dataset.tree, other_traits=traits)


def causes_present(data: Path) -> Iterator[Check]:
    """At least three in four of the routes that are known causes are strong."""
    tables = {drug: routes_to(data, "ecoli-mills", drug) for drug in CAUSES}
    known = pd.concat(t[t["families"].str.match(CAUSES[drug])] for drug, t in tables.items())
    weak = known["genes"][known["grade"] == "weak"].tolist()
    told = f"{len(known) - len(weak)} of {len(known)}; weak: {weak}"
    yield "known causes that are strong", told, len(weak) <= len(known) / 4 and len(known) > 0


def causes_removed(data: Path) -> Iterator[Check]:
    """At most one in ten of the routes is strong once a drug's causes are removed."""
    tables = [routes_to(data, "ecoli-mills", drug, causes) for drug, causes in CAUSES.items()]
    routes, missing = pd.concat(tables), sum(table.attrs["cause_missing"] for table in tables)
    strong = routes["genes"][routes["grade"] == "strong"].tolist()
    told = (
        f"{len(strong)} of {len(routes)}: {strong}; a cause is called missing for {missing} drugs"
    )
    yield "strong routes with the causes removed", told, len(strong) <= len(routes) / 10


def caused_by_mutations(data: Path) -> Iterator[Check]:
    """Traits that no gene's presence causes get no strong route, and a cause is called missing."""
    for name, trait in (("ecoli-norm", "ciprofloxacin"), ("spneumoniae", "penicillin")):
        routes = routes_to(data, name, trait)
        grades, clustering = routes["grade"].tolist(), routes.attrs["misfit_clustering"]
        holds = "strong" not in grades and routes.attrs["cause_missing"]
        yield f"{trait} in {name}", f"{grades}, misfit clustering {clustering:.2f}", holds


def lineages(data: Path) -> Iterator[Check]:
    """Urease marks the rodent lineages of L. reuteri, and one clade is not called predictable."""
    markers = routes_to(data, "lreuteri", "rodent").attrs["lineage_associated"]
    rows = [i for i, row in enumerate(markers, 1) if "ureC" in row["families"].split(",")]
    yield "urease in L. reuteri", f"in row {rows} of the lineage markers", bool(rows)
    profiles = cog.profiles(data / "cog2020", cog.cohort(data / "cog2020", "motility-487"))
    tree = cog.tree(data / "cog2020", "wol", profiles.organisms)
    clade = tree.clade_members()[np.abs(tree.clade_sizes() / len(tree.tips) - 0.25).argmin()]
    for wrong_labels in (0, 0.03):
        trait = clade ^ (np.random.default_rng(0).random(len(clade)) < wrong_labels)
        facts = predict_trait(profiles, trait, tree=tree).attrs
        name = f"predicting a clade of {clade.sum()} genomes, {wrong_labels:.0%} wrong labels"
        yield name, f"p among relatives {facts['p_among_relatives']}", not facts["beats_relative"]
