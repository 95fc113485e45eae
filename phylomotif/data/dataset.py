"""The `Dataset`, which holds all the input of an analysis, aligned to one matrix.

A row of the matrix is a *feature*: something that each organism either has or lacks. Its id is in
`Profiles.families`, whether it is a gene family or a variant.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from phylomotif.arguments import Names, as_names
from phylomotif.compute.arrays import Bools, Ints
from phylomotif.data.names import display_names, short_name
from phylomotif.data.networks import Networks
from phylomotif.data.profiles import Profiles
from phylomotif.data.traits import Trait
from phylomotif.data.tree import Tree
from phylomotif.data.variant_calls import VariantCalls
from phylomotif.data.variants import POOLED_KINDS, SILENT_CONSEQUENCES
from phylomotif.errors import PhylomotifError, quoted

TAXONOMIC_RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")
#: The columns of the organisms that name ever smaller clades. `st` is the sequence type.
LINEAGE_COLUMNS = (*TAXONOMIC_RANKS, "phylogroup", "st")
#: The properties that the graph stores for an organism and for a family.
ORGANISM_COLUMNS = ("name", "taxid", "completeness", *LINEAGE_COLUMNS)
FAMILY_COLUMNS = ("name", "gene", "category", "pathway", "near", "neighbours")

#: The kind of a feature that is the presence of a gene family. It is the default.
GENE_KIND = "gene"
#: The other kinds are one change of sequence, any loss of a gene's function, any rare change in a
#: region, one whole allele, a minimum number of copies, and a unitig or k-mer.
FEATURE_KINDS = (GENE_KIND, "variant", "loss", "burden", "allele", "copies", "sequence")
#: Variants alone give the tree if they lie in this many genes, or places outside genes. Fewer
#: reflect the history of some loci, and not of the genomes. The value is a judgement.
MIN_LOCI_FOR_TREE = 300
#: A tree is fitted to at most this many variants, evenly spaced by id, which bounds the time.
MAX_VARIANTS_FOR_TREE = 20_000


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """A presence/absence matrix, with everything else aligned to its rows and columns.

    Attributes
    ----------
    profiles
        The matrix of features by organisms.
    organisms
        A table indexed by organism id. It is put in the order of the matrix's columns, with blanks
        for any organisms and `ORGANISM_COLUMNS` that it lacks.
    features
        A table indexed by feature id, aligned likewise to the rows, with the `FAMILY_COLUMNS`.
        `gene` names the gene that the feature is or lies in, and `kind` is one of `FEATURE_KINDS`.
        `name` describes the family, and is not what it is called: that is `display_name`, a column
        that is added here. Display names are made unique before any rows are dropped, so that a
        feature has the same one in every subset of a study.
    traits
        The phenotypes to explain.
    covariates
        The variables that a test holds constant.
    other_traits
        Further binary traits, perhaps with unknown values, against which routes are checked.
    genome_qualities
        Rough numeric measures such as completeness, with NaN where unknown. A result must hold both
        with and without adjusting for each of them.
    networks
        The links between families in each organism.
    variant_calls
        The sets from which the variants were taken. They also hold those too rare to be rows.
    tree
        The user's tree as it was given. It may lack some organisms, and have other tips.
    """

    profiles: Profiles
    organisms: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: pd.DataFrame = field(default_factory=pd.DataFrame)
    traits: tuple[Trait, ...] = ()
    covariates: tuple[Trait, ...] = ()
    other_traits: tuple[Trait, ...] = ()
    genome_qualities: tuple[Trait, ...] = ()
    networks: Networks | None = None
    variant_calls: tuple[VariantCalls, ...] = ()
    tree: Tree | None = None

    def __post_init__(self) -> None:
        rows, columns = self.profiles.families, self.profiles.organisms
        if self.networks and (self.networks.families, self.networks.organisms) != (rows, columns):
            raise PhylomotifError("The networks and profiles must list the same ids, in one order.")
        for trait in (*self.traits, *self.covariates, *self.other_traits, *self.genome_qualities):
            if trait.values.shape != (len(columns),):
                n = len(columns)
                raise PhylomotifError(f"Give one {trait.name} value for each of {n} organisms.")
        # A frozen dataclass can only be changed in this way.
        object.__setattr__(self, "features", _feature_table(self.features, rows))
        object.__setattr__(self, "organisms", _align(self.organisms, columns, ORGANISM_COLUMNS))

    @cached_property
    def gene_profiles(self) -> Profiles:
        """The rows of the matrix that are gene families. If all are, this is `profiles` itself.

        Whatever relies on gene content must use these alone: completeness, gene count, pairs,
        replacements and triplets. Modules, routes and prediction test all rows.
        """
        is_gene = (self.features["kind"] == GENE_KIND).to_numpy()
        return self.profiles if is_gene.all() else self.profiles.take_rows(is_gene)

    @cached_property
    def tree_profiles(self) -> Profiles:
        """The rows from which descent is inferred. Without variants, this is `profiles` itself.

        Variants from across the genome trace descent better than gene content does, and are used
        alone. Otherwise both are used. Pools are never used, as they join unrelated changes.
        """
        if self.gene_profiles is self.profiles:
            return self.profiles
        kinds, genes = self.features["kind"], self.features["gene"]
        is_variant = ~kinds.isin((GENE_KIND, *POOLED_KINDS)).to_numpy()
        of_sequence = genes[is_variant & (kinds != "copies").to_numpy()]
        if are_many := of_sequence.nunique() + of_sequence.isna().sum() >= MIN_LOCI_FOR_TREE:
            is_variant &= (kinds != "copies").to_numpy()
        rows = np.flatnonzero(is_variant)
        rows = rows[
            np.linspace(0, len(rows) - 1, min(len(rows), MAX_VARIANTS_FOR_TREE)).astype(int)
        ]
        if not are_many:
            rows = np.union1d(rows, np.flatnonzero(kinds == GENE_KIND))
        return self.profiles.take_rows(rows)

    @cached_property
    def is_silent(self) -> Bools:
        """Mark the rows that are changes with no effect on any gene's product or promoter."""
        consequences = self.features.reindex(columns=["consequence"])["consequence"]
        return consequences.isin(SILENT_CONSEQUENCES).to_numpy()

    def calls_with(self, feature: str) -> VariantCalls | None:
        """Return the set that has this variant, or None for a gene family."""
        return next((c for c in self.variant_calls if feature in c.features.index), None)

    @cached_property
    def display_names(self) -> dict[str, str]:
        """The display name of each feature, by id."""
        names = self.features["display_name"].tolist()
        return dict(zip(self.profiles.families, names, strict=True))

    def compared_with(self, traits: Iterable[Trait]) -> Self:
        """Return the data with these as its `other_traits`, if they can serve as such.

        Numbers are split into high and low values. Classes, traits that do not vary, and the
        dataset's own traits and covariates are left out.
        """
        own, others = {trait.name for trait in (*self.traits, *self.covariates)}, []
        for trait in traits:
            known = trait.without_unknown
            if trait.name in own or trait.kind == "class" or len(np.unique(known.values)) < 2:
                continue
            is_positive = np.zeros(len(trait.values), bool)
            is_positive[trait.is_known] = known.positive
            others.append(Trait(trait.name, "binary", is_positive, is_unknown=trait.is_unknown))
        return replace(self, other_traits=tuple(others))

    def loci(self, features: Iterable[str]) -> str:
        """Join the genes of these features by commas, each once. An unnamed one gives its id."""
        genes = self._gene_by_feature
        return ",".join(dict.fromkeys(genes.get(feature, feature) for feature in features))

    @cached_property
    def _gene_by_feature(self) -> dict[str, str]:
        genes = zip(self.profiles.families, self.features["gene"].tolist(), strict=True)
        return {feature: gene for feature, gene in genes if isinstance(gene, str) and gene}

    def take(self, rows: Ints, columns: Ints) -> "Dataset":
        """Return the features and organisms at these positions, in order. `tree` is not pruned."""
        organisms = [self.profiles.organisms[j] for j in columns]
        # `__post_init__` aligns the two tables to the new matrix.
        return replace(
            self,
            profiles=self.profiles.take_rows(rows).of_organisms(organisms),
            traits=tuple(trait.take(columns) for trait in self.traits),
            covariates=tuple(covariate.take(columns) for covariate in self.covariates),
            other_traits=tuple(trait.take(columns) for trait in self.other_traits),
            genome_qualities=tuple(quality.take(columns) for quality in self.genome_qualities),
            networks=self.networks and self.networks.take(rows, columns),
        )

    def sorted(self) -> "Dataset":
        """Return the data sorted by id, so that no result depends on the order in a file."""
        axes = self.profiles.families, self.profiles.organisms
        if all(list(ids) == sorted(ids) for ids in axes):
            return self
        return self.take(*(np.argsort(np.array(ids, object), kind="stable") for ids in axes))


def _align(table: pd.DataFrame, ids: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """Return the table's rows for these ids, with `columns` first and then its other columns."""
    return table.reindex(pd.Index(ids, name="id"), columns=[*dict.fromkeys([*columns, *table])])


def _feature_table(given: pd.DataFrame, ids: Sequence[str]) -> pd.DataFrame:
    """Align a table of features to these ids, and fill in `kind` and `display_name`."""
    table = _align(given, ids, (*FAMILY_COLUMNS, "kind"))
    table["kind"] = table["kind"].astype(object).fillna(GENE_KIND)
    if wrong := sorted(set(map(str, table["kind"].unique())) - set(FEATURE_KINDS)):
        raise PhylomotifError(f"{quoted(wrong)} is no kind of feature. Use one of {FEATURE_KINDS}.")
    if "display_name" not in table or table["display_name"].isna().any():
        rows = list(dict.fromkeys([*ids, *map(str, given.index)]))
        table["display_name"] = family_display_names(given.reindex(rows))[: len(ids)]
    return table


def family_display_names(families: pd.DataFrame) -> list[str]:
    """Return the `display_names` of a table's rows. One with no gene name says what it is near."""
    table = families.reindex(columns=["gene", "near"])
    names = display_names(dict(zip(table.index, table["gene"].tolist(), strict=True)))
    near = table["near"].where(table["gene"].isna()).tolist()
    return [
        f"{name} (near {short_name(gene)})" if isinstance(gene, str) else name
        for name, gene in zip(names.values(), near, strict=True)
    ]


def family_ids(families: pd.DataFrame, names: Names) -> list[str]:
    """Return the id of the family that each name means. Refuse an unknown or ambiguous name.

    `families` is a table like `Dataset.features`. An exact id wins. Otherwise a name may be an id,
    gene name or display name in any letter case.
    """
    ids = []
    for name in as_names(names):
        matches = [name] if name in families.index else _families_called(families, name)
        if not matches:
            problem = f"No family in these organisms has the id or gene name {name!r}."
            raise PhylomotifError(f"{problem} Their ids look like {quoted(families.index, 3)}.")
        if len(matches) > 1:
            raise PhylomotifError(f"{name!r} names the families {quoted(matches)}. Give one's id.")
        ids += matches
    return ids


def _families_called(families: pd.DataFrame, name: str) -> list[str]:
    """Return the families that have this id, gene name or display name, in any letter case."""
    folded, rows = name.casefold(), families.filter(["gene", "display_name"]).itertuples()
    return [str(row[0]) for row in rows if any(_spells(alias, folded) for alias in row)]


def _spells(alias: object, folded: str) -> bool:
    """Tell whether an alias, or its `short_name`, equals `folded` once its case is folded too."""
    return isinstance(alias, str) and folded in (alias.casefold(), short_name(alias).casefold())
