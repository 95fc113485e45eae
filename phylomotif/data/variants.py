"""Variants as the loaders make them and the graph stores them.

A *variant* is any feature other than the presence of a gene: one change of sequence, a pool of such
changes, an allele, a number of copies, or a unitig. A set of organisms is a Python integer here, in
which bit j stands for organism j, because most work on one variant is a few unions of small sets.
"""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from phylomotif.compute.arrays import Bools
from phylomotif.errors import PhylomotifError

#: These kinds join several changes of one gene.
POOLED_KINDS = ("loss", "burden")
#: These consequences leave a gene's product and its promoter as they are.
SILENT_CONSEQUENCES = ("synonymous", "intron", "intergenic")
#: Only insertions and deletions have these consequences.
INDEL_CONSEQUENCES = (
    "frameshift",
    "inframe_deletion",
    "inframe_insertion",
    "deletion",
    "insertion",
)
#: A variant that is not called in over this share of the organisms is neither tested nor pooled,
#: since most of its calls would be guesses.
MAX_MISSING_SHARE = 0.5
#: A load refuses more variants, or more variants times organisms, than these. At the limits it
#: takes about 16 GB of memory.
MAX_VARIANTS, MAX_CALLS = 5_000_000, 20_000_000_000
#: A longer product is cut short in the label of a variant.
_MAX_PRODUCT_IN_LABEL = 40


class Locus(NamedTuple):
    """The gene in which a variant lies. `id` is its locus tag, and `name` a symbol such as gyrA.

    `family` is its family in the gene content. Without one, the gene is a family of its own.
    """

    id: str
    name: str | None = None
    product: str | None = None
    family: str | None = None

    def completed_from(self, family: Mapping[Any, Any]) -> "Locus":
        """Fill in a missing name or product from the properties of the gene's family."""
        name = self.name or family.get("gene")
        near = f"near {family['near']}" if "near" in family and not name else None
        return self._replace(name=name, product=self.product or family.get("name") or near)


@dataclass(slots=True, kw_only=True)
class Variant:
    """One feature, with its carriers and the organisms in which it was not called.

    Attributes
    ----------
    kind
        One of `dataset.FEATURE_KINDS`.
    change
        What sets it apart from the other variants of its gene, such as ``S91F`` or ``allele 7``.
    wording
        How it is called, with ``{}`` for its gene. By default the gene precedes the change.
    contig, position, ref, alt
        Its place and its bases on the forward strand, as in a VCF. If several changes of DNA give
        one change of protein, these are of the commonest.
    is_loss
        Whether it is expected to destroy its gene's function.
    members
        The ids of the variants that a pool joins. ``!`` before an id stands for its non-carriers.
    """

    kind: str = "variant"
    change: str
    carriers: int
    missing: int = 0
    locus: Locus | None = None
    wording: str | None = None
    consequence: str | None = None
    contig: str | None = None
    position: int | None = None
    ref: str | None = None
    alt: str | None = None
    is_loss: bool = False
    members: list[str] | None = None

    @property
    def id(self) -> str:
        """The id, such as ``Rv0667:S450L``. It has no space or comma, since lists join ids."""
        place = self.locus.id if self.locus else self.contig or self.kind
        return f"{place}:{self.change}".replace(" ", "_").replace(",", "_")

    def label(self, gene: str | None) -> str:
        """Return what the variant is called, given the display name of its gene if it has one.

        A gene that has only a locus tag is followed by its product, which says more to a reader.
        """
        if self.locus is None:
            return (self.wording or "{} " + self.change).replace("{}", self.contig or "").strip()
        text = (self.wording or "{} " + self.change).replace("{}", gene or self.locus.id)
        product = self.locus.product or ""
        if self.locus.name or not product or re.search("(?i)hypothetical|uncharacteri", product):
            return text
        is_long = len(product) > _MAX_PRODUCT_IN_LABEL
        return f"{text} ({product[:_MAX_PRODUCT_IN_LABEL].rstrip()}{'…' * is_long})"


@dataclass(frozen=True)
class VariantSet:
    """The variants of one kind of input, and the organisms in which they were called.

    `reference` is the `Reference.encoded` on which they lie, if one is known.
    """

    name: str
    organisms: list[str]
    variants: list[Variant]
    reference: bytes | None = None

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the set's content, by which a repeated load is recognised."""
        combined = hashlib.sha256(repr(self.organisms).encode())
        for v in self.variants:
            text = f"{v.id} {v.locus} {v.position} {v.alt} {v.carriers:x} {v.missing:x}\n"
            combined.update(text.encode())
        return combined.hexdigest()[:32]


def as_set(is_member: Bools) -> int:
    """Return the set of the organisms that an array marks."""
    return int.from_bytes(np.packbits(is_member, bitorder="little").tobytes(), "little")


def everyone(organism_count: int) -> int:
    """Return the set of all organisms."""
    return (1 << organism_count) - 1


def check_size(origin: object, variant_count: int, organism_count: int) -> None:
    """Refuse input that is beyond `MAX_VARIANTS` or `MAX_CALLS`."""
    limit = min(MAX_VARIANTS, MAX_CALLS // max(organism_count, 1))
    if variant_count > limit:
        raise PhylomotifError(
            f"{origin} holds over {limit:,} variants, which is the limit for {organism_count:,} "
            "organisms. Leave out the rarest, or some organisms."
        )
