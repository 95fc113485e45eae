"""The biological processes of the Gene Ontology (GO), by which pairs and triplets are evaluated.

Following Cui et al. (2011), genes count as functionally related if they share a process. In this
file a *term* is the id of a GO term, and has nothing to do with the terms of a route.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylomotif.compute.arrays import Bits, Bools, Ints, compiled, pack

#: Ancestors nearer to the root than this are too general to show that two genes work together.
#: Cui et al. (2011) include ancestors up to four levels under the root.
MIN_DEPTH = 4


@dataclass(frozen=True)
class Ontology:
    """The graph of GO terms for biological processes.

    Attributes
    ----------
    names
        The name of each current term, by id.
    parents
        The parents of each current term, by the relations is_a and part_of.
    successors
        For an alternative or obsolete id, the current terms that stand for it.
    """

    names: Mapping[str, str]
    parents: Mapping[str, tuple[str, ...]]
    successors: Mapping[str, tuple[str, ...]]

    @cached_property
    def depths(self) -> dict[str, int]:
        """The length of the shortest path from each term to the root, which has depth 0."""
        children = defaultdict(list)
        for term, parents in self.parents.items():
            for parent in parents:
                children[parent].append(term)
        queue = [term for term, parents in self.parents.items() if not parents]
        depths = dict.fromkeys(queue, 0)
        for term in queue:
            unseen = [child for child in children[term] if child not in depths]
            depths |= dict.fromkeys(unseen, depths[term] + 1)
            queue += unseen
        return depths

    def current_terms(self, term: str) -> tuple[str, ...]:
        """Return the current terms for an id: none if it is unknown, or obsolete and unreplaced."""
        return (term,) if term in self.names else self.successors.get(term, ())

    def with_ancestors(self, terms: Iterable[str]) -> frozenset[str]:
        """Return these terms, except the root, with their ancestors at `MIN_DEPTH` or deeper."""
        direct = {current for term in terms for current in self.current_terms(term)}
        generation, seen = direct, set(direct)
        while generation:
            generation = {parent for term in generation for parent in self.parents[term]} - seen
            seen |= generation
        specific = {term for term in seen if self.depths.get(term, 0) >= MIN_DEPTH}
        return frozenset(specific | {term for term in direct if self.depths.get(term, 0) > 0})


@dataclass(frozen=True)
class AnnotatedGene:
    """One gene product of a GO annotation file, with the process terms that it is given there."""

    id: str
    symbols: frozenset[str]
    synonyms: frozenset[str]
    terms: frozenset[str]

    @property
    def names(self) -> list[str]:
        """The id, followed by the symbols and synonyms in alphabetical order."""
        return [self.id, *sorted((self.symbols | self.synonyms) - {self.id})]


def match_proteins(genes: Sequence[AnnotatedGene], proteins: Iterable[str]) -> dict[str, set[str]]:
    """Return the terms of each protein whose id is a gene's id or, failing that, symbol or synonym.

    A protein that matches several genes in the same way, such as by synonym, takes the terms of all
    of them. A protein that gets no term is left out.
    """
    by_id, by_symbol, by_synonym = (defaultdict[str, set[str]](set) for _ in range(3))
    for gene in genes:
        by_id[gene.id] |= gene.terms
        for symbol in gene.symbols:
            by_symbol[symbol] |= gene.terms
        for synonym in gene.synonyms:
            by_synonym[synonym] |= gene.terms
    by_name = by_synonym | by_symbol | by_id
    return {protein: by_name[protein] for protein in proteins if by_name.get(protein)}


def term_bits(families: Sequence[str], terms: Mapping[str, Iterable[str]]) -> Bits:
    """Return a packed row for each family, with a bit for each term. `terms` is by family id."""
    rows = [sorted(terms.get(family, ())) for family in families]
    column_of = {term: j for j, term in enumerate(dict.fromkeys(t for row in rows for t in row))}
    has_term = np.zeros((len(families), max(len(column_of), 1)), np.bool_)
    for i, row in enumerate(rows):
        has_term[i, [column_of[term] for term in row]] = True
    return pack(has_term)


@compiled
def share_a_term(bits: Bits, groups: Ints) -> Bools:
    """Tell for each group whether all its families have a term in common.

    `bits` comes from `term_bits`. Each row of `groups` lists rows of it, such as a pair or triplet.
    """
    shares_term = np.zeros(len(groups), np.bool_)
    for g in range(len(groups)):
        for word in range(bits.shape[1]):
            common = bits[groups[g, 0], word]
            for member in range(1, groups.shape[1]):
                common &= bits[groups[g, member], word]
            if common:
                shares_term[g] = True
                break
    return shares_term
