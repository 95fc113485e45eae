"""A *hit*: one system, module or route, with the data that figures, exports and the report show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from phylomotif.compute.arrays import Bools
from phylomotif.data.names import Term


@dataclass(frozen=True)
class Wording:
    """The words for a hit's carriers. The defaults suit genes that go with the trait.

    Attributes
    ----------
    carrier, carriers
        The label of a carrier in a legend, and the heading of the list of all carriers.
    does, does_not
        The endings of "Negatives that ..." for carriers, and of "Positives that ..." for others.
    gains, losses
        The labels of the branches on which the hit appears and disappears.
    """

    carrier: str = "carrier"
    carriers: str = "Carriers"
    does: str = "have it"
    does_not: str = "lack it"
    gains: str = "gains"
    losses: str = "losses"


#: Under the heading "absence of ...", "have it" could mean the genes or their absence.
_FOR_ABSENCE = Wording(does="carry the genes", does_not="lack the genes")
#: A route such as "a and no b" is not something that is carried, and it can arise by a gene's loss.
_FOR_ROUTE_WITH_ABSENT_TERM = Wording(
    carrier="fits the route",
    carriers="All that fit the route",
    does="fit the route",
    does_not="do not fit the route",
    gains="origins of the route",
    losses="ends of the route",
)
#: Every wording that a hit can have.
WORDINGS = (Wording(), _FOR_ABSENCE, _FOR_ROUTE_WITH_ABSENT_TERM)


@dataclass(frozen=True, kw_only=True, eq=False)
class Hit:
    """One result of a run on a trait. Its arrays have the organisms in the order of the dataset.

    Attributes
    ----------
    run_id, kind, rank
        The run, what the result is (such as "system" or "near miss"), and its rank among the
        results of that kind. The rank is None for "any route", which joins all the routes of a run.
    name
        What the hit is called in sentences, links and headings.
    terms, labels
        The hit's families, each of which must be present or absent, and their display names.
    present
        An array of terms by organisms. It is true where the organism has the term's family, even if
        the term is an absence.
    carriers
        A mask of the organisms that the analysis counted as having the result.
    unlinked
        A mask of the organisms that have a carrier's genes, but not the network's links among them.
    is_absent
        Whether the trait goes with *not* carrying the hit.
    is_significant, significance_text
        Whether the hit passed its test, and a sentence that gives its p-value.
    parts
        The routes that "any route" joins. Figures show these in place of the families.
    related
        Terms that go with a route but are not in it, each with its role, such as "passenger".
    """

    run_id: str
    kind: str
    rank: int | None
    name: str
    terms: list[Term]
    labels: list[str]
    present: Bools
    carriers: Bools
    unlinked: Bools
    is_absent: bool = False
    is_significant: bool = True
    significance_text: str = ""
    parts: Sequence["Hit"] = ()
    related: Mapping[Term, str] = field(default_factory=dict)

    @property
    def families(self) -> list[str]:
        """The ids of the terms' families."""
        return [term.family for term in self.terms]

    @property
    def title(self) -> str:
        """The kind and rank, such as "system 2"."""
        return self.kind if self.rank is None else f"{self.kind} {self.rank}"

    @property
    def key(self) -> str:
        """An id for links and file names, such as "modules-4-system-2". It is unique in a study."""
        return f"{self.run_id}-{self.title}".replace(" ", "-")

    @property
    def signed_name(self) -> str:
        """The name, with "absence of" before it if the trait goes with the hit's absence."""
        return f"absence of {self.name}" if self.is_absent else self.name

    @property
    def wording(self) -> Wording:
        """The words that suit this hit's carriers."""
        if any(term.is_absent for term in self.terms):
            return _FOR_ROUTE_WITH_ABSENT_TERM
        return _FOR_ABSENCE if self.is_absent else Wording()
