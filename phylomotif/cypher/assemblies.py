"""Storing and reading references, each genome's calls against one, and the examples of families."""

import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database, Transaction, chunks
from phylomotif.data.assemblies import ASSEMBLY_SET, GenomeCalls, PlacedGene, Segment

_CYPHER = queries.load("assemblies")

#: A query carries the calls of this many genomes, or this many segments. Both bound the server's
#: memory, and change no result.
_GENOMES_PER_QUERY, _SEGMENTS_PER_QUERY = 25, 500


def stored_reference(db: Database) -> bytes | None:
    """Return the encoded reference of the assemblies, or None if they have none."""
    return next((content for _, content in db.read(_CYPHER["references"], set=ASSEMBLY_SET)), None)


def references(db: Database) -> list[tuple[str, bytes]]:
    """Return the name and the encoded reference of each set of variants that has one."""
    return [(name, content) for name, content in db.read(_CYPHER["references"], set=None)]


def replace_reference(db: Database, content: bytes | None, organism: str | None = None) -> None:
    """Store the reference of the assemblies, or none, and delete all calls against an earlier one.

    `organism` is the genome of the study from which it was made.
    """
    with db.transaction() as tx:
        tx.run(_CYPHER["delete_alignments"], organisms=None)
        set_reference(tx, ASSEMBLY_SET, content, organism)


def set_reference(
    tx: Transaction, variant_set: str, content: bytes | None, organism: str | None = None
) -> None:
    """Give a set of variants this encoded reference, or none."""
    tx.run(_CYPHER["delete_reference"], set=variant_set)
    if content:
        tx.run(_CYPHER["set_reference"], set=variant_set, content=content, organism=organism)


def store_calls(db: Database, calls: Iterable[tuple[str, GenomeCalls]], without: list[str]) -> None:
    """Store the calls of these organisms, and delete any of those that are now `without` calls."""
    db.write(_CYPHER["delete_alignments"], organisms=without)
    for batch in chunks(calls, _GENOMES_PER_QUERY):
        db.write(_CYPHER["set_alignments"], rows=[[name, *content] for name, content in batch])


def aligned_organisms(db: Database) -> list[str]:
    """Return the sorted ids of the organisms that have both gene content and calls."""
    return db.column(_CYPHER["aligned_organisms"])


def read_calls(db: Database, organisms: Sequence[str]) -> Iterator[GenomeCalls]:
    """Yield the calls of these organisms, in order."""
    for batch in chunks(organisms, _GENOMES_PER_QUERY):
        yield from map(GenomeCalls._make, db.read(_CYPHER["alignments"], organisms=batch))


def store_segments(db: Database, segments: Iterable[Segment]) -> None:
    """Store the segments that hold the example of some family that has none yet."""
    covered = set(db.column(_CYPHER["families_with_example"]))

    def rows() -> Iterator[list[Any]]:
        for segment in segments:
            examples = [
                [gene.family, {"protein": gene.id, "start": gene.start, "end": gene.end}]
                for gene in segment.examples
                if gene.family not in covered
            ]
            content = json.dumps({"bases": segment.bases, "genes": segment.genes}).encode()
            place = {"organism": segment.organism, "contig": segment.contig, "start": segment.start}
            if examples:
                yield [place | {"content": zlib.compress(content)}, examples]

    for batch in chunks(rows(), _SEGMENTS_PER_QUERY):
        db.write(_CYPHER["add_segments"], rows=batch)


def delete_segments(db: Database) -> None:
    """Delete the examples of all families."""
    # This query commits in batches, which Neo4j does not allow inside a transaction.
    with db.result(_CYPHER["delete_segments"], {}, write=True) as result:
        result.consume()


def example_of(db: Database, family: str) -> Segment | None:
    """Return the segment of a family's example, which is the only one in its `examples`."""
    for segment, on in db.read(_CYPHER["example"], family=family):
        content = json.loads(zlib.decompress(segment["content"]))
        genes = list(map(PlacedGene._make, content["genes"]))
        examples = [gene for gene in genes if (gene.id, gene.family) == (on["protein"], family)]
        place = segment["organism"], segment["contig"], segment["start"]
        return Segment(*place, content["bases"], genes, examples) if examples else None
    return None
