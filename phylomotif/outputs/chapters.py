"""What an analysis hands to the report: a chapter on one run, with its tables and figures.

Each analysis builds its `Chapter` in api/NAME/report.py, and outputs/report.py writes them all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from phylomotif.cypher.runs import DatasetFacts, Run
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.tree_layout import TreeLayout

#: The pieces of a sentence, in order. A `Hit` is shown as its name, which links to its own view.
Sentence = Sequence[str | Hit]
#: The text in a `Listing.browser_url` that the report's script replaces by the rank of each row.
RANK_PLACEHOLDER = "RANK"


class FamiliesCell(tuple[str, ...]):
    """A table cell of family ids. The report shows them by name, and its search finds them."""


class TermsCell(tuple[Term, ...]):
    """A table cell like `FamiliesCell`, in which a family that must be absent reads "no NAME"."""


class HighlightedCount(int):
    """A count that the report shades, such as that of the organisms that break a triplet's rule."""


@dataclass(frozen=True)
class Listing:
    """A table of the report, with a title and an explanatory note above it.

    Attributes
    ----------
    table
        Besides plain values, a cell may be a `Hit`, a `FamiliesCell`, a `TermsCell` or a
        `HighlightedCount`.
    significant_rows
        The number of rows at the top that are significant. The others are greyed. If it is None, no
        row is greyed.
    browser_url
        A link that opens a row in Neo4j Browser. The report's script replaces its
        `RANK_PLACEHOLDER` by the row's first cell, which must therefore be the rank.
    is_folded
        Whether the table is hidden until the reader clicks its title.
    """

    title: str
    note: str
    table: pd.DataFrame
    significant_rows: int | None = None
    browser_url: str | None = None
    is_folded: bool = False


@dataclass(frozen=True)
class Chapter:
    """All that the report shows of one run.

    Attributes
    ----------
    answer, cautions
        The run's result in a few sentences, and warnings on how to read it. They open the report.
    record
        The run's options and facts, in the two columns `name` and `value`.
    methods
        Sentences for the methods paragraph, which a user may copy into a paper.
    pictures
        Figures of the run as a whole. They are shown under the heading "TITLE beside chance".
    tree, hits
        The results, best first, that the reader can explore on this tree. A chapter with a tree
        must have one trait in its dataset.
    hit_pictures
        The figures of some of the hits, by `Hit.key`. The first figure of the first hit is also
        shown in the chapter itself.
    """

    run: Run
    dataset: Dataset
    title: str
    answer: list[Sentence]
    record: pd.DataFrame
    cautions: list[str]
    methods: list[str]
    listings: list[Listing] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    tree: TreeLayout | None = None
    hits: list[Hit] = field(default_factory=list)
    hit_pictures: dict[str, list[Picture]] = field(default_factory=dict)

    @property
    def left_out(self) -> dict[str, list[str]]:
        """The ids of the organisms that the run left out, by a reason such as "with no profile"."""
        return self.run.facts_as(DatasetFacts).left_out
