"""The run that a chapter of the report is about, with the tools for writing that chapter."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.api.common.browser_links import link_to_results
from phylomotif.api.common.drawn_tree import tree_to_draw
from phylomotif.api.common.stored_results import read_results
from phylomotif.association.options import FDR_LEVEL
from phylomotif.compute.arrays import Array, Bools
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import LINEAGES_TREE
from phylomotif.data.names import Term
from phylomotif.descent.model import GENE_CONTENT, TreeCheck
from phylomotif.errors import with_flags
from phylomotif.outputs import presence_plot
from phylomotif.outputs.chapters import RANK_PLACEHOLDER, Chapter, Listing
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import format_p_values, organism_names
from phylomotif.outputs.tree_layout import TreeLayout
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import describe_run

#: These limits on a table's rows keep the report small enough to send by email. A table of results
#: with q-values has all that are significant, up to `MAX_ROWS`, and is filled up to `MIN_ROWS` with
#: others. A table of untested results has at most `MAX_UNTESTED_ROWS`, except that `predict` lists
#: all its unlabelled and suspect organisms.
MAX_ROWS, MIN_ROWS, MAX_UNTESTED_ROWS = 10_000, 100, 2000
#: Up to this many organisms, a run's first result also gets a tall figure that names them all.
MAX_ORGANISMS_IN_TALL_FIGURE = 1000
_MOVED_CAUTION = (
    "Some organisms are unlike their neighbours on the tree, and were moved to where their {} "
    "belongs. A run's record lists them as tree_moved: check their names and their purity."
)
_NO_DESCENT_CAUTION = (
    "This run treats related genomes as independent, so lineage markers can rank high. "
    "The default, tree-aware analysis accounts for descent."
)


@dataclass(frozen=True)
class _CommonFacts:
    """The facts that the report uses in the same way, whichever analysis recorded them.

    They are the check of the `tree`, the number of `significant` results, and the number of null
    traits (`replicates`). Each is None if the run did not record it.
    """

    tree: TreeCheck | None = None
    significant: int | None = None
    replicates: int | None = None


def meets_all_terms(meets_term: Bools) -> Bools:
    """Given an array of terms by organisms, mark the organisms that meet every term."""
    return np.asarray(meets_term.all(axis=0))


@dataclass(frozen=True)
class ReportContext:
    """One run with its data, as an analysis's function `chapter` receives it.

    Attributes
    ----------
    draw
        How many of the run's results get figures, or None if the analysis is to decide.
    trees
        A cache of the trees that the report has prepared so far, which its chapters share.
    reported_runs
        All runs in the report, including this one.
    """

    study: Study
    run: Run
    dataset: StoredDataset
    draw: int | None = 0
    trees: dict[object, TreeLayout] = field(default_factory=dict)
    reported_runs: Sequence[Run] = ()

    @cached_property
    def stored(self) -> pd.DataFrame:
        """The run's stored results, by rank."""
        return read_results(self.study.db, self.run)

    @property
    def tree(self) -> TreeLayout:
        """The tree on which to draw the run's results."""
        key = self.dataset.profiles.organisms, self.dataset.selection.tree, self.run.used_tree_test
        if key not in self.trees:
            self.trees[key] = tree_to_draw(self.study, self.run, self.dataset)
        return self.trees[key]

    @property
    def replicates(self) -> int | None:
        """The number of null traits, or None if the run simulated none.

        A run of format 1, which the first release stored, has the number only among its parameters.
        """
        return self._facts.replicates or self.run.parameters.get("replicates")

    @cached_property
    def _facts(self) -> _CommonFacts:
        return self.run.facts_as(_CommonFacts)

    def start_chapter(
        self, title: str, cautions: Sequence[str] = (), long_facts: Sequence[str] = ()
    ) -> Chapter:
        """Return a chapter with the run's record and its treatment of descent, but no results yet.

        If the run allowed for descent, the chapter gets the `cautions`, after any about its tree.
        Otherwise it gets only the caution that descent was ignored. `long_facts` names the facts
        that are too long to show in the record.
        """
        run, record, check = self.run, describe_run(self.study, self.run).dropna(), self._facts.tree
        if names := [self.dataset.display_names.get(name, name) for name in run.narrowed_to]:
            title = f"{title} of {', '.join(names)} only"
        if check and check.set_aside:
            cautions = [*map(with_flags, check.cautions()), *cautions]
        elif check and check.moved:
            cautions = [_MOVED_CAUTION.format(check.basis), *cautions]
        record = record[~record["name"].isin(["left_out", *long_facts])]
        if not run.allows_for_descent:
            return Chapter(run, self.dataset, title, [], record, [_NO_DESCENT_CAUTION], methods=[])
        methods = _descent_methods(run.selection["tree"], check)
        return Chapter(run, self.dataset, title, [], record, list(cautions), methods)

    def listing(self, title: str, note: str, table: pd.DataFrame, *, label: str = "") -> Listing:
        """Make a table for the report, without its blank columns. Each `rank` links to Browser.

        `label` is the Neo4j label of the rows' nodes, if they are not the analysis's main results.
        A study on the user's own server gets no links.
        """
        table = format_p_values(table, self.replicates)
        if "p_across_traits" in table and table["p_across_traits"].equals(table["p_adjusted"]):
            table = table.drop(columns="p_across_traits")
        table = table[[name for name, column in table.items() if not all(map(_is_blank, column))]]
        if not self.study.workspace:
            return Listing(title, note, table)
        address = link_to_results(self.study, self.run, RANK_PLACEHOLDER, label)
        return Listing(title, note, table, browser_url=address)

    def ranked_listing(self, title: str, note: str, table: pd.DataFrame) -> Listing:
        """Make a `listing` of the best results, and add to the note what was cut.

        The rows must be sorted by rising `q_value`, if they have one. The comment on `MAX_ROWS`
        says how many are kept.
        """
        total = self.run.found if self._facts.significant is None else self._facts.significant
        passing, row_limit, qualifier = None, MAX_UNTESTED_ROWS, ""
        if "q_value" in table:
            passing = min(int((table["q_value"] <= FDR_LEVEL).sum()), MAX_ROWS)
            row_limit, qualifier = MAX_ROWS, " significant ones"
        table = table.head(row_limit if passing is None else max(passing, MIN_ROWS))
        if (listed := min(len(self.stored), row_limit)) < total:
            note += f" Only the best {listed:,} of {total:,}{qualifier} are here; --out writes all."
        elif passing is not None and passing < len(table):
            note += " Grey rows are NOT significant."
        return replace(self.listing(title, note, table), significant_rows=passing)

    def count_sentence(self, results: str) -> str:
        """Say how many results are significant or, if none was tested, how many were ranked.

        `results` is what the sentence calls them, such as "pairs".
        """
        cohort, significant = f"{len(self.dataset.organisms):,} organisms", self._facts.significant
        if significant is None:
            return f"{self.run.found:,} {results} were ranked in {cohort}, with no test."
        return f"Significant {results} (q ≤ {FDR_LEVEL}): {significant:,}, in {cohort}."

    def split_family_ids(self, joined: str) -> list[str]:
        """Split a text of family ids at its commas.

        An id may itself contain a comma, so pieces are joined until they make a known id. The
        shortest id wins, so the split fails if both ``a`` and ``a,b`` are ids.
        """
        families, pieces = [], list[str]()
        for piece in joined.split(","):
            pieces.append(piece)
            if (family := ",".join(pieces)) in self.dataset.display_names:
                families.append(family)
                pieces.clear()
        return families

    def organism_table(self, ids: Sequence[str]) -> pd.DataFrame:
        """Return a table of these organisms' ids, with their names if they have any."""
        organisms = self.dataset.organisms.loc[list(ids)]
        names = {"name": organism_names(organisms)} if organisms["name"].notna().any() else {}
        return pd.DataFrame({**names, "organism": organisms.index})

    def make_hit(
        self,
        terms: Sequence[Term],
        carriers: Iterable[str],
        *,
        has_genes: Callable[[Bools], Bools] = meets_all_terms,
        **fields: Any,
    ) -> Hit:
        """Join a result to the data that is drawn for it. `fields` are further fields of `Hit`.

        `carriers` are organism ids. `has_genes` receives an array of terms by organisms, which is
        true where the organism meets the term. It marks the organisms that would be carriers if the
        links between genes did not matter, and those that are not `carriers` become `Hit.unlinked`.
        """
        families = [term.family for term in terms]
        rows = self.dataset.features.index.get_indexer(pd.Index(families))
        present = self.dataset.profiles.take_rows(rows).present
        meets_term = present ^ np.array([[term.is_absent] for term in terms])
        is_carrier = np.asarray(self.dataset.organisms.index.isin(list(carriers)))
        return Hit(
            run_id=self.run.id,
            terms=list(terms),
            labels=[self.dataset.display_names[family] for family in families],
            present=present,
            carriers=is_carrier,
            unlinked=has_genes(meets_term) & ~is_carrier,
            **fields,
        )

    def presence_figures(self, hit: Hit, *, is_first: bool) -> list[Picture]:
        """Draw a result on the tree.

        If the organisms are too many to name in that figure, a run's first result gets a second,
        tall figure that names them all, provided that the result is significant.
        """
        warning = "" if hit.is_significant else ", NOT significant,"
        caption = (
            f"{hit.title.capitalize()} ({hit.signed_name}){warning} on {self.tree.description}. "
            "Each row is an organism. The marks on the branches are a most parsimonious history."
        )
        if hit.is_absent:
            caption += " The genes' presence is drawn, and the trait goes with their absence."
        if len(hit.parts or hit.families) > presence_plot.MAX_FAMILIES_DRAWN:
            caption += f" The first {presence_plot.MAX_FAMILIES_DRAWN} families are drawn."
        draw = partial(presence_plot.draw_presence, hit, self.dataset, self.tree)
        pictures = [Picture(f"{hit.key}-presence", caption, draw(name_all=False))]
        # `hit.carriers` has an entry for every organism, so its length is the size of the cohort.
        lacks_names = len(hit.carriers) > presence_plot.MAX_ORGANISMS_NAMED
        names_would_fit = len(hit.carriers) <= MAX_ORGANISMS_IN_TALL_FIGURE
        if is_first and hit.is_significant and lacks_names and names_would_fit:
            pictures.append(Picture(f"{hit.key}-presence-named", caption, draw(name_all=True)))
        return pictures


def object_column(values: Sequence[object]) -> Array:
    """Return a column whose cells pandas will keep as they are, even if they are tuples."""
    return np.fromiter(values, object, len(values))


def _is_blank(cell: Any) -> bool:
    return not cell if isinstance(cell, str | tuple) else pd.isna(cell)


def _descent_methods(tree_name: str, check: TreeCheck | None) -> list[str]:
    """Describe how a run allowed for descent. A run of format 1 has no `check` of its tree."""
    if check is None:
        return [f"Common descent was accounted for with the tree “{tree_name}”."]
    joining = f"neighbour joining (Saitou and Nei 1987) on {check.basis}"
    units = "families" if check.basis == GENE_CONTENT else "variants"
    is_from_lineages = tree_name == LINEAGES_TREE
    source = "the genomes' recorded lineages" if is_from_lineages else f"the tree “{tree_name}”"
    if check.set_aside:
        origin = f"inferred by {joining}, which contradicted {source}"
    elif check.explained is None:
        origin = f"inferred by {joining}"
    else:
        completion = "polytomies were resolved, and missing or misplaced genomes placed"
        origin = f"taken from {source}; {completion}, by {joining}"
    return [
        f"The phylogeny was {origin}.",
        f"Branches were measured in gains and losses of {units} by parsimony (Fitch 1971), and "
        "common descent was removed with independent contrasts (Felsenstein 1985).",
    ]
