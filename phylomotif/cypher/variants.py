"""Storing sets of variants in the graph, and reading them back as packed arrays.

A relationship for each carrier would be too many, so a Variant holds its carriers in `bits`, and
the organisms without a call in `missing`. An organism's place in them is the property `bit` of its
CALLED_IN: byte ``bit / 8``, counted from the lowest bit. Bytes of zeros at the end are left off.
"""

import secrets
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from phylomotif.compute.arrays import Bits, take_columns
from phylomotif.cypher import queries
from phylomotif.cypher.assemblies import set_reference
from phylomotif.cypher.connection import Database, chunks
from phylomotif.data.assemblies import ASSEMBLY_SET
from phylomotif.data.dataset import FEATURE_KINDS, GENE_KIND
from phylomotif.data.names import display_names
from phylomotif.data.variants import Locus, Variant, VariantSet
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import track_progress

_CYPHER = queries.load("variants")

#: A transaction writes at most this many variants, and this many bytes of calls. Both bound the
#: server's memory, and change no result.
_MAX_VARIANTS_PER_WRITE, _MAX_BYTES_PER_WRITE = 10_000, 8_000_000
#: A variant takes as much disk as about this many plain nodes, and one more for each further
#: `_BYTES_PER_ENTITY` of its calls.
_ENTITIES_PER_VARIANT, _BYTES_PER_ENTITY = 4, 60


@dataclass(frozen=True)
class StoredSet:
    """A VariantSet node. `bit_of` has each of its organisms' places in the calls, sorted by id.

    `load` is the token that its variants have, and `fingerprint` a hash of what was loaded.
    """

    name: str
    load: str
    fingerprint: str | None
    bit_of: dict[str, int]


@dataclass(frozen=True)
class StoredVariants:
    """The variants of one set, with one packed column for each organism of `StoredSet.bit_of`.

    `rows` has each variant's id, kind, label, consequence, members and family, sorted by id.
    """

    rows: list[list[Any]]
    carriers: Bits
    missing: Bits


def stored_sets(db: Database) -> dict[str, StoredSet]:
    """Return the study's sets of variants, sorted by name."""
    sets = {}
    for properties, organisms in db.read(_CYPHER["sets"]):
        name = str(properties.get("name"))
        if bad := [o for o, bit in organisms if type(bit) is not int or not 0 <= bit < 2**24]:
            problem = f"The CALLED_IN of {quoted(bad)} to the variants {name!r} has no valid `bit`."
            raise PhylomotifError(f"{problem} Delete it, or load them again with --replace.")
        load, fingerprint = properties.get("load"), properties.get("fingerprint")
        sets[name] = StoredSet(name, load, fingerprint, dict(organisms))
    return sets


def read_variants(db: Database, stored: StoredSet) -> StoredVariants:
    """Read all variants of a set, and refuse one that an edit has made unusable."""
    width = 8 * (max(stored.bit_of.values(), default=0) // 64 + 1)
    rows, carriers, missing = [], bytearray(), bytearray()
    with db.result(_CYPHER["read"], {"load": stored.load}, write=False) as result:
        for ((*row, bits, uncalled, family),) in result:
            if not isinstance(row[0], str) or row[1] not in FEATURE_KINDS or row[1] == GENE_KIND:
                raise _edit_error(row[0], "a text as its id, and a kind such as 'variant'")
            carriers += _as_bytes(row[0], bits, width)
            missing += _as_bytes(row[0], uncalled, width)
            rows.append([*row, family])
    order = sorted(range(len(rows)), key=lambda i: rows[i][0])
    rows = [rows[i] for i in order]
    if twice := [a[0] for a, b in pairwise(rows) if a[0] == b[0]]:
        raise _edit_error(twice[0], "an id of its own")
    columns = np.array(list(stored.bit_of.values()), int)

    def arranged(packed: bytearray) -> Bits:
        bits = take_columns(np.frombuffer(packed, np.uint64).reshape(-1, width // 8), columns)
        packed.clear()
        return bits[order]

    return StoredVariants(rows, arranged(carriers), arranged(missing))


def _as_bytes(variant: str, value: object, width: int) -> bytes:
    """Return calls as `width` bytes. An edit in Cypher makes them a list of signed integers."""
    if isinstance(value, list) and all(type(item) is int for item in value):
        value = bytes(item % 256 for item in value)
    if not isinstance(value, bytes | bytearray | None):
        raise _edit_error(variant, "bytes, or lists of whole numbers, in `bits` and `missing`")
    return bytes(value or b"")[:width].ljust(width, b"\0")


def _edit_error(variant: object, needed: str) -> PhylomotifError:
    advice = "Mend or delete it in Cypher, or load the variants again with --replace."
    return PhylomotifError(f"The Variant {variant!r} must have {needed}. {advice}")


def variant_families(db: Database) -> dict[str, tuple[str | None, str | None]]:
    """Return the gene name and the description of each family that has a variant, by id."""
    return {family: (gene, name) for family, gene, name in db.column(_CYPHER["families"])[0]}


def has_variant(db: Database, name: str) -> bool:
    """Tell whether a variant has this id or label."""
    return bool(db.read(_CYPHER["named"], name=name))


def refuse_taken_ids(db: Database, variants: VariantSet) -> None:
    """Refuse variants whose ids a family or another set has, since results name features by id."""
    for ids in chunks((variant.id for variant in variants.variants), 5 * _MAX_VARIANTS_PER_WRITE):
        if taken := db.column(_CYPHER["taken_ids"], name=variants.name, rows=ids):
            raise PhylomotifError(
                f"The study already has {quoted(taken)}, from another load than {variants.name!r}. "
                f"Nothing was written. Its sets are {quoted(stored_sets(db))}: give one as --name "
                "with --replace, or use another --workspace."
            )


def store_variants(db: Database, variants: VariantSet, threads: int) -> None:
    """Store a set in the place of any that has its name. The caller must hold the study's lock.

    The variants are written in many transactions, and only the last one makes them part of the
    study. A load that is killed before it leaves the study as it was.
    """
    load, call_bytes = secrets.token_hex(4), len(variants.organisms) // 8 + 1
    stored_bytes = (
        sum(v.carriers.bit_length() + v.missing.bit_length() for v in variants.variants) // 8
    )
    entities = _ENTITIES_PER_VARIANT * len(variants.variants) + stored_bytes // _BYTES_PER_ENTITY
    delete_leftovers(db)
    db.check_disk_space("This load", entities)
    loci = {variant.locus.id: variant.locus for variant in variants.variants if variant.locus}
    genes, family_nodes = display_names({id: locus.name for id, locus in loci.items()}), {}
    for batch in chunks(loci.values(), _MAX_VARIANTS_PER_WRITE):
        rows = [
            [family or id, None if name == id else name, product]
            for id, name, product, family in batch
        ]
        family_nodes.update(db.write(_CYPHER["merge_families"], rows=rows)[0][0])

    def write(batch: list[Variant]) -> None:
        rows = []
        for variant in batch:
            locus = variant.locus or Locus("")
            node = family_nodes.get(locus.family or locus.id)
            rows.append([_properties(variant, genes.get(locus.id), load), node])
        db.write(_CYPHER["create"], rows=rows)

    size = max(min(_MAX_VARIANTS_PER_WRITE, _MAX_BYTES_PER_WRITE // call_bytes), 1)
    # A gene's variants are kept together, so that two writes seldom wait for the same family.
    batches = list(
        chunks(sorted(variants.variants, key=lambda v: v.locus.id if v.locus else ""), size)
    )
    # A second thread prepares the next batch while the server writes.
    pool = ThreadPoolExecutor(min(threads, 2))
    try:
        list(track_progress(pool.map(write, batches), "Writing variants", len(batches)))
    finally:
        pool.shutdown(cancel_futures=True)
    properties = {"name": variants.name, "load": load, "fingerprint": variants.fingerprint}
    with db.transaction() as tx:
        tx.run(_CYPHER["delete_set"], name=variants.name)
        tx.run(_CYPHER["create_set"], properties=properties, organisms=variants.organisms)
        if variants.name != ASSEMBLY_SET:  # That set's reference is stored before its calls.
            set_reference(tx, variants.name, variants.reference)
        tx.run(_CYPHER["move_results"], load=load)
    delete_leftovers(db)


def remove_set(db: Database, name: str) -> None:
    """Remove a set of variants, except those of them that stored results contain."""
    db.write(_CYPHER["delete_set"], name=name)
    delete_leftovers(db)


def delete_leftovers(db: Database) -> None:
    """Delete the variants of replaced sets and of killed loads."""
    # This query commits in batches, which Neo4j does not allow inside a transaction.
    with db.result(_CYPHER["delete_leftovers"], {}, write=True) as result:
        result.consume()


def _properties(variant: Variant, gene: str | None, load: str) -> dict[str, Any]:
    properties = {
        "id": variant.id,
        "load": load,
        "kind": variant.kind,
        "label": variant.label(gene),
        "change": variant.change,
        "consequence": variant.consequence,
        "contig": variant.contig,
        "position": variant.position,
        "ref": variant.ref,
        "alt": variant.alt,
        "members": variant.members,
        "bits": _packed(variant.carriers),
        "missing": _packed(variant.missing) if variant.missing else None,
    }
    return {name: value for name, value in properties.items() if value is not None}


def _packed(organisms: int) -> bytes:
    return organisms.to_bytes((organisms.bit_length() + 7) // 8, "little")
