"""The data that the report's scripts draw from, as plain values for JSON.

templates/data.js reads it. To keep the file small, it uses these encodings:

- A family or an organism is given by its position in the report's dataset.
- A *term* is a family's position, or the bitwise complement of that (a negative number) if the
  family must be absent.
- A boolean array is packed into bytes, with the first item in the highest bit, and then base64.
- Figures and the presence matrix are compressed with zlib, and then base64.
"""

import base64
import math
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from phylomotif.compute.arrays import Bools, pack, row_batches, unpack
from phylomotif.data.dataset import Dataset
from phylomotif.data.names import ABSENT_NAME, Term
from phylomotif.data.profiles import Profiles
from phylomotif.data.variant_calls import VariantCalls
from phylomotif.descent.parsimony import ancestral_states
from phylomotif.outputs.chapters import Chapter, FamiliesCell, HighlightedCount, Listing, TermsCell
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.hits import WORDINGS, Hit
from phylomotif.outputs.text import organism_names
from phylomotif.outputs.tree_layout import TreeLayout

#: If the presence matrix has more than this many cells, the report holds only the profiles of the
#: families in its results. At one bit each, they take 19 MB before compression. The limit is a
#: judgement of the file's size.
MAX_MATRIX_CELLS = 150_000_000
#: The parts of a lineage that the report shows beside an organism, if any organism has them.
_RANKS_SHOWN = ("phylum", "family", "phylogroup", "st")


def cell_text(value: Any) -> str:
    """Return a value as a table of the report shows it. A missing value is blank.

    A number gets three significant digits. One that is whole, or at least 1,000, is written as an
    integer, unless it has more digits than a float holds exactly.
    """
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and not math.isnan(value):
        as_integer = abs(value) < 1e15 and (value.is_integer() or abs(value) >= 1000)
        return f"{value:.0f}" if as_integer else f"{value:.3g}"
    if isinstance(value, list | tuple):
        texts = (f"({cell_text(v)})" if isinstance(v, list) else cell_text(v) for v in value)
        return ", ".join(texts)
    return "" if value is None or value is pd.NA or isinstance(value, float) else str(value)


class ReportData:
    """An encoder for the data of one report.

    Its `dataset` has the gene content of the organisms of all chapters. Variants are too many to
    include, so only those that a chapter names are added, after the families.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._row_of_family = {family: i for i, family in enumerate(dataset.profiles.families)}
        self._variants: dict[str, VariantCalls] = {}
        self._variant_sets: list[VariantCalls] = []
        # These two fill up while the chapters are encoded. Chapters may share a tree.
        self._rows_in_results: set[int] = set()
        self._tree_numbers: dict[TreeLayout, int] = {}

    def build(self, chapters: Sequence[Chapter], pictures: Iterable[Picture]) -> dict[str, Any]:
        """Return the object that the scripts call `data`."""
        self._variant_sets = [calls for c in chapters for calls in c.dataset.variant_calls]
        # The order matters: encoding the chapters and hits collects the trees and the matrix's
        # rows.
        return {
            "chapters": {chapter.run.id: self._chapter(chapter) for chapter in chapters},
            "hits": {key: hit for chapter in chapters for key, hit in self._hits(chapter).items()},
            "pictures": {p.name: [p.caption, _encode_compressed(p.svg)] for p in pictures},
            "trees": list(map(self._tree, self._tree_numbers)),
            "organisms": self._organisms(),
            "families": self._families(),
            "matrix": self._matrix(),
            "absence": ABSENT_NAME,
            "wordings": list(map(asdict, WORDINGS)),
        }

    def _family_rows(self, families: Iterable[str]) -> list[int]:
        """Return the families' positions, and note that the report needs their profiles."""
        rows = []
        for family in families:
            if family not in self._row_of_family:
                self._row_of_family[family] = len(self._row_of_family)
                sets = (calls for calls in self._variant_sets if family in calls.features.index)
                self._variants[family] = next(sets)
            rows.append(self._row_of_family[family])
        self._rows_in_results.update(rows)
        return rows

    def _terms(self, terms: Collection[Term]) -> list[int]:
        rows = self._family_rows(term.family for term in terms)
        return [~row if term.is_absent else row for row, term in zip(rows, terms, strict=True)]

    def _chapter(self, chapter: Chapter) -> dict[str, Any]:
        """Encode a chapter's tables and, if it has a tree, its trait in the order of the tips."""
        data = {"topic": chapter.run.trait, "listings": list(map(self._listing, chapter.listings))}
        if chapter.tree is None:
            return data
        (trait,) = chapter.dataset.traits
        return data | {
            "tree": self._tree_numbers.setdefault(chapter.tree, len(self._tree_numbers)),
            "trait": trait.positive_label,
            "network": chapter.run.selection.get("network"),
            "positive": _encode_booleans(trait.positive),
            "values": list(map(str, trait.to_values())) if trait.kind == "numeric" else None,
        }

    def _listing(self, listing: Listing) -> dict[str, Any]:
        columns = [map(self._cell, column.tolist()) for _, column in listing.table.items()]
        n_significant = listing.significant_rows
        return {
            "title": listing.title,
            "columns": [name.replace("_", " ") for name in listing.table.columns],
            "rows": list(zip(*columns, strict=True)),
            "significantRows": len(listing.table) if n_significant is None else n_significant,
            "browserUrl": listing.browser_url,
        }

    def _cell(self, value: Any) -> object:
        if isinstance(value, Hit):
            return {"hit": value.key}
        if isinstance(value, HighlightedCount):
            return {"highlighted": str(value)}
        if isinstance(value, TermsCell):
            return self._terms(value)
        return self._family_rows(value) if isinstance(value, FamiliesCell) else cell_text(value)

    def _hits(self, chapter: Chapter) -> dict[str, Any]:
        """Encode a chapter's hits by their keys.

        A hit's `states` say which nodes of the tree have it, by parsimony. The tips are the first
        nodes, so these also give its carriers.
        """
        if not (chapter.tree and chapter.hits):
            return {}
        carriers = np.array([hit.carriers for hit in chapter.hits])
        states = ancestral_states(chapter.tree.tree, carriers)
        return {
            hit.key: {
                "run": hit.run_id,
                "title": hit.title,
                "name": hit.name,
                "significanceText": hit.significance_text,
                "heading": hit.signed_name,
                "isAbsent": hit.is_absent,
                "wording": WORDINGS.index(hit.wording),
                "isSignificant": hit.is_significant,
                "parts": [part.key for part in hit.parts],
                "terms": self._terms(hit.terms),
                "related": list(zip(self._terms(hit.related), hit.related.values(), strict=True)),
                "unlinked": _encode_booleans(hit.unlinked) if hit.unlinked.any() else "",
                "states": _encode_booleans(node_states),
                "pictures": [picture.name for picture in chapter.hit_pictures.get(hit.key, ())],
            }
            for hit, node_states in zip(chapter.hits, states, strict=True)
        }

    def _tree(self, layout: TreeLayout) -> dict[str, Any]:
        """Encode a tree. Its `tips` are positions of organisms, and `x` and `y` place its nodes."""
        tips = self._dataset.organisms.index.get_indexer(pd.Index(layout.tree.tips)).tolist()
        x, y = [float(f"{depth:.5g}") for depth in layout.x.tolist()], layout.y.round(1).tolist()
        nodes = {"tips": tips, "parent": layout.tree.parent.tolist(), "x": x, "y": y}
        return {"description": layout.description, "unit": layout.unit, **nodes}

    def _organisms(self) -> dict[str, Any]:
        table = self._dataset.organisms
        ranks = [rank for rank in _RANKS_SHOWN if table[rank].notna().any()]
        lineage = {rank: list(map(cell_text, table[rank])) for rank in ranks}
        return {"ids": table.index.tolist(), "names": organism_names(table), "lineage": lineage}

    @cached_property
    def _with_variants(self) -> Dataset:
        """The gene content, followed by the variants that the chapters have named."""
        if not self._variants:
            return self._dataset
        genes, variants = self._dataset.profiles, self._variants
        rows = [calls.calls_of(variant, genes.organisms)[0] for variant, calls in variants.items()]
        bits = np.vstack([genes.bits, pack(np.array(rows))])
        by_set = {
            calls: [v for v in variants if variants[v] is calls] for calls in set(variants.values())
        }
        tables = [
            self._dataset.features,
            *(calls.features.loc[ids] for calls, ids in by_set.items()),
        ]
        profiles = Profiles.from_bits((*genes.families, *variants), genes.organisms, bits)
        return Dataset(profiles=profiles, features=pd.concat(tables))

    def _families(self) -> dict[str, Any]:
        """Encode the families as one list for each property.

        `labels` has the display names, with a blank for one that equals the id. `carriers` counts
        each family's organisms, and `name` is its description.
        """
        table, names = self._with_variants.features, self._with_variants.display_names
        labels = ["" if name == family else name for family, name in names.items()]
        carriers = self._with_variants.profiles.carrier_counts.tolist()
        details = {key: list(map(cell_text, table[key])) for key in ("name", "category", "pathway")}
        return {"ids": table.index.tolist(), "labels": labels, "carriers": carriers, **details}

    def _matrix(self) -> dict[str, Any]:
        """Encode the presence matrix, with each profile padded to a whole number of bytes.

        The key `rows` lists the families whose profiles are in `bits`, or is None if all are.
        """
        profiles = self._with_variants.profiles
        is_small = math.prod(profiles.shape) <= MAX_MATRIX_CELLS
        rows = None if is_small else sorted(self._rows_in_results)
        parts = row_batches(profiles.bits if rows is None else profiles.bits[rows])
        packed = (np.packbits(unpack(part, profiles.shape[1]), axis=1).tobytes() for part in parts)
        return {"rows": rows, "bits": _encode_compressed(b"".join(packed))}


def _encode_booleans(flags: Bools) -> str:
    return base64.b64encode(np.packbits(flags).tobytes()).decode()


def _encode_compressed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content)).decode()
