"""What the report's chapters on all kinds of run share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.api.common.browser_links import browser_link_to
from phylomotif.api.common.drawn_tree import tree_to_show
from phylomotif.api.common.stored_results import read_results
from phylomotif.compute.arrays import Array, Bools
from phylomotif.cypher.runs import Run
from phylomotif.cypher.store_tables import LINEAGES
from phylomotif.data.names import Term
from phylomotif.descent.model import TreeCheck
from phylomotif.errors import with_flags
from phylomotif.outputs import presence_plot
from phylomotif.outputs.chapters import RANK, Chapter, Listing
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.text import organism_names, with_bounds
from phylomotif.outputs.tree_layout import ShownTree
from phylomotif.study.datasets import StoredDataset
from phylomotif.study.opening import Study
from phylomotif.study.storing import describe_run

#: A table has at most so many rows, which keeps the file small enough to mail. One of results with
#: q-values has those that pass, and others up to the fewest; one with no test has `UNTESTED`.
MOST_ROWS, FEWEST_ROWS, UNTESTED = 10_000, 100, 2000
#: Up to so many organisms, a run's first result also gets a tall figure with all their names.
MOST_IN_TALL_FIGURE = 1000
LEVEL = 0.05
_TOO_LONG = ("null_maxima", "left_out", "near_misses", "unexplained", "exceptions", "calibration")
_MOVED = (
    "Some organisms are unlike their neighbours on the tree, and were moved to where their gene "
    "content belongs. A run's record lists them as tree_moved: check their names and their purity."
)
_NO_DESCENT = (
    "This run treats related genomes as independent, so lineage markers can rank high. "
    "The default, tree-aware analysis accounts for descent."
)


def meets_all(met: Bools) -> Bools:
    """The organisms that are true in every row."""
    return np.asarray(met.all(axis=0))


@dataclass(frozen=True)
class Subject:
    """A run to report with its data, and how many of its results to `draw`.

    `trees` are those that other runs of the report have needed. `siblings` are the report's other
    runs on the same trait, whose results stand in the same answer.
    """

    study: Study
    run: Run
    dataset: StoredDataset
    draw: int = 0
    trees: dict[object, ShownTree] = field(default_factory=dict)
    siblings: Sequence[Run] = ()

    @cached_property
    def stored(self) -> pd.DataFrame:
        return read_results(self.study.db, self.run)

    @property
    def tree(self) -> ShownTree:
        key = (
            self.dataset.profiles.organisms,
            self.dataset.selection.tree,
            self.run.has_significance,
        )
        if key not in self.trees:
            self.trees[key] = tree_to_show(self.study, self.run, self.dataset)
        return self.trees[key]

    @property
    def replicates(self) -> int | None:
        """The null traits of a run on a trait."""
        return self.run.facts.get("replicates", self.run.parameters.get("replicates"))

    def outline(self, title: str) -> Chapter:
        """A chapter with the run's record, what it says of descent, and no results yet."""
        run, record = self.run, describe_run(self.study, self.run).dropna()
        names = [self.dataset.labels.get(name, name) for name in run.narrowed_to]
        title = f"{title} of {', '.join(names)} only" if names else title
        check = TreeCheck.from_facts(run.facts)
        cautions = check.cautions() if check.set_aside else [_MOVED] * bool(check.moved)
        cautions += _trait_cautions(run.facts)
        return Chapter(
            run=run,
            dataset=self.dataset,
            title=title,
            answer=[],
            record=record[~record["name"].isin(_TOO_LONG)],
            cautions=list(map(with_flags, cautions)) if run.allows_for_descent else [_NO_DESCENT],
            methods=_descent_methods(run) if run.allows_for_descent else [],
        )

    def listing(self, title: str, note: str, table: pd.DataFrame, *, label: str = "") -> Listing:
        """Rows with a `rank`, each with its link to Browser. Blank columns are left out."""
        table = with_bounds(table, self.replicates)
        if "p_across_traits" in table and table["p_across_traits"].equals(table["p_adjusted"]):
            table = table.drop(columns="p_across_traits")
        table = table[[name for name, own in table.items() if not all(map(_is_blank, own))]]
        has_server = self.study.workspace is not None
        address = browser_link_to(self.study, self.run, RANK, label) if has_server else None
        return Listing(title, note, table, address=address)

    def ranked_listing(self, title: str, note: str, table: pd.DataFrame) -> Listing:
        """The best of results that come by rising q-value, or have none. It says what is cut."""
        passing, whole = None, self.run.facts.get("significant", self.run.found)
        if "q_value" in table:
            passing = min(int((table["q_value"] <= LEVEL).sum()), MOST_ROWS)
        table = table.head(UNTESTED if passing is None else max(passing, FEWEST_ROWS))
        listed = self.stored["rank"].head(MOST_ROWS if passing is not None else UNTESTED)
        if len(listed) < whole:
            what = "" if passing is None else " significant ones"
            note += f" Only the best {len(listed):,} of {whole:,}{what} are here; --out writes all."
        elif passing is not None and passing < len(table):
            note += " Grey rows are NOT significant."
        return replace(self.listing(title, note, table), passing=passing)

    def significance(self, what: str) -> str:
        """How many results there are, in a sentence."""
        cohort = f"{len(self.dataset.organisms):,} organisms"
        if (significant := self.run.facts.get("significant")) is None:
            return f"{self.run.found:,} {what} were ranked in {cohort}, with no test."
        return f"Significant {what} (q ≤ {LEVEL}): {significant:,}, in {cohort}."

    def ids(self, joined: str) -> list[str]:
        """The families in a text that joins their ids by commas, which an id may hold too."""
        found, parts = [], list[str]()
        for part in joined.split(","):
            parts.append(part)
            if (family := ",".join(parts)) in self.dataset.labels:
                found.append(family)
                parts.clear()
        return found

    def organisms(self, ids: Sequence[str]) -> pd.DataFrame:
        """A table of organisms, with names if they have any."""
        own = self.dataset.organisms.loc[list(ids)]
        names = {"name": organism_names(own)} if own["name"].notna().any() else {}
        return pd.DataFrame({**names, "organism": own.index})

    def hit(
        self,
        terms: Sequence[Term],
        carriers: Iterable[str],
        *,
        has_genes: Callable[[Bools], Bools] = meets_all,
        **fields: Any,
    ) -> Hit:
        """A result with its data.

        `has_genes` is given a row for each term, of the organisms that meet it. It says who would
        be a carrier if links did not matter: by default, those that meet every term.
        """
        families = [term.family for term in terms]
        rows = self.dataset.families.index.get_indexer(pd.Index(families))
        present = self.dataset.profiles.where(rows).present
        met = present ^ np.array([[term.is_absent] for term in terms])
        is_carrier = np.asarray(self.dataset.organisms.index.isin(list(carriers)))
        return Hit(
            run=self.run.id,
            terms=list(terms),
            labels=[self.dataset.labels[family] for family in families],
            present=present,
            carriers=is_carrier,
            apart=has_genes(met) & ~is_carrier,
            **fields,
        )

    def on_the_tree(self, hit: Hit, *, is_first: bool) -> list[Picture]:
        """The figure of a result's presence, and for the first result also one with all names."""
        caption = (
            f"{hit.title.capitalize()} ({hit.signed_name})"
            f"{'' if hit.passes else ', NOT significant,'} on {self.tree.description}. Each row is "
            "an organism. The marks on the branches are a most parsimonious history."
        )
        if hit.is_absent:
            caption += " The genes' presence is drawn, and the trait goes with their absence."
        if len(hit.parts or hit.families) > presence_plot.MOST_FAMILIES:
            caption += f" The first {presence_plot.MOST_FAMILIES} families are drawn."
        is_tall = hit.passes and presence_plot.MOST_NAMED < len(hit.carriers) <= MOST_IN_TALL_FIGURE
        return [
            Picture(
                f"{hit.key}-presence{'-named' * name_all}",
                caption,
                presence_plot.presence(hit, self.dataset, self.tree, name_all=name_all),
            )
            for name_all in (False, True)[: 1 + (is_first and is_tall)]
        ]


def cells(values: Sequence[object]) -> Array:
    """A column whose cells are kept as they are, though they be tuples or numbers."""
    return np.fromiter(values, object, len(values))


def why_nothing(run: Run) -> str:
    """The answer of a run on a trait that found nothing."""
    return with_flags(
        f"Nothing significant explains it: {run.facts.get('empty', 'no module passes.')}"
    )


def p_text(row: dict[Any, Any]) -> str:
    """The adjusted p of a row of `with_bounds`, as ``p ≤ 0.001``."""
    own, across = (
        str(row.get(name, row["p_adjusted"])) for name in ("p_adjusted", "p_across_traits")
    )
    told = f"p ≤ {own[1:]}" if own.startswith("≤") else f"p = {own}"
    return told if across == own else f"{told}, or {across} across the traits"


def _is_blank(cell: Any) -> bool:
    return not cell if isinstance(cell, str | tuple) else pd.isna(cell)


def _trait_cautions(facts: dict[str, Any]) -> list[str]:
    # Completeness is estimated wherever the matrix holds whole genomes.
    bias = "results may reflect genome size or quality"
    if "adjusted_for" in facts and not facts["completeness_adjusted"]:
        bias = "a system may only travel with a cause"
    cautions = {
        "The trait changed too few times on the tree for any test to tell cause from descent.": (
            facts.get("too_few_changes")
        ),
        f"The trait tracks gene count, so {bias}.": facts.get("gene_count_p", 1) <= LEVEL,
        "Some neighbourhoods were too dense to search in full; the run's record names them.": (
            facts.get("narrowed")
        ),
    }
    return [text for text, applies in cautions.items() if applies]


def _descent_methods(run: Run) -> list[str]:
    check, name = TreeCheck.from_facts(run.facts), run.selection["tree"]
    if "tree_set_aside" not in run.facts:
        return [f"Common descent was accounted for with the tree “{name}”."]
    joining = "neighbour joining (Saitou and Nei 1987) on gene content"
    source = "the genomes' recorded lineages" if name == LINEAGES else f"the tree “{name}”"
    told = (
        f"The phylogeny was inferred by {joining}"
        + f", which contradicted {source}" * check.set_aside
        if check.set_aside or check.explained is None
        else f"The phylogeny was taken from {source}; polytomies were resolved, and missing or "
        f"misplaced genomes placed, by {joining}"
    )
    return [
        f"{told}.",
        "Branches were measured in gains and losses of families by parsimony (Fitch 1971), and "
        "common descent was removed with independent contrasts (Felsenstein 1985).",
    ]
