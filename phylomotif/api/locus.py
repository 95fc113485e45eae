"""`locus`: writing the DNA, the protein and the neighbourhood of genes and variants."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from phylomotif.arguments import Names, as_names
from phylomotif.cypher import assemblies, catalogue, queries, reads
from phylomotif.cypher.connection import Database
from phylomotif.data.assemblies import Segment
from phylomotif.data.dataset import family_display_names, family_ids
from phylomotif.data.names import ABSENT_ID
from phylomotif.data.neighbours import GENES_IN_NEIGHBOURHOOD
from phylomotif.data.variants import Locus
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.genomes.examples import FLANK_IN_SPECIES
from phylomotif.notices import log
from phylomotif.outputs.locus_files import Region, write_fasta, write_genbank
from phylomotif.outputs.tables import write_tsv
from phylomotif.sequences.calls import Change
from phylomotif.sequences.reference import (
    BACTERIAL_CODE,
    MYCOPLASMA_CODE,
    Reference,
    ReferenceGene,
    genetic_code,
    spliced,
)
from phylomotif.study.opening import Study, uses_server

_CYPHER = queries.load("locus")


@dataclass(frozen=True)
class _Hit:
    """A family or a variant that was asked for.

    `change` is that of a single variant, and `members` has those of a pool by label.
    """

    label: str
    family: str | None
    region: Region | None
    change: Change | None = None
    members: dict[str, Change] = field(default_factory=dict)
    is_variant: bool = False


@uses_server
def locus(study: Study, ids: Names, *, out: Path | str) -> list[Path]:
    """Write what the study knows of each gene or variant into the folder `out`. Return the paths.

    Each of the `ids` is a family's id, gene name or locus tag, or a variant's id or label. The
    files begin with that name: the gene's DNA (``.fna``) and protein (``.faa``), and its region
    as DNA (``.region.fna``), as GenBank (``.gbk``) and as a table (``.neighbours.tsv``). For a
    single change of the reference, the FASTA files also hold the changed sequence.
    """
    finder = _Finder(study.db)
    hits = {name: finder.find(name) for name in as_names(ids)}
    if not hits:
        raise PhylomotifError("Name a gene or a variant, as in `locus gyrA --out DIR`.")
    Path(out).mkdir(parents=True, exist_ok=True)
    written, stems = list[Path](), set[str]()
    for name, hit in hits.items():
        stem = re.sub(r"[^\w.+-]+", "_", name).strip("._") or "locus"
        while stem.casefold() in stems:
            stem += "_"
        stems.add(stem.casefold())
        written += _write(finder, hit, Path(out), stem)
    return written


def _write(finder: "_Finder", hit: _Hit, folder: Path, stem: str) -> Iterator[Path]:
    """Write one hit's files, and yield their paths."""
    records: dict[str, list[tuple[str, str]]] = {"fna": [], "faa": [], "region.fna": []}
    if region := hit.region:
        versions = {stem: (region, f"without {hit.label}" if hit.is_variant else hit.label)}
        if hit.change and hit.change.ref and hit.change.alt.isalpha():
            versions[f"{stem}_changed"] = _changed(region, hit.change), f"with {hit.label}"
        elif hit.is_variant:
            versions[stem] = region, "the usual form"
            log.warning("For %s, the files have the gene's usual form only.", hit.label)
        for name, (version, note) in versions.items():
            records["region.fna"].append((f"{name} {note}; {region.place}", version.bases))
            if gene := version.gene:
                title = f"{name} {note}; {region.place_of_gene}"
                records["fna"].append((title, gene.bases))
                records["faa"] += [(title, gene.protein.split("*")[0])] if gene.protein else []
        marked = {hit.label: hit.change} if hit.change else hit.members
        write_genbank(folder / f"{stem}.gbk", region, marked)
        yield folder / f"{stem}.gbk"
    else:
        log.warning(
            "The study has no DNA of %s. It keeps that of genomes and references.", hit.label
        )
        proteins = catalogue.representatives(finder.db, [hit.family or ""]).values()
        records["faa"] = [(stem, sequences[0]) for sequences in proteins]
    for extension in filter(records.__getitem__, records):
        write_fasta(folder / f"{stem}.{extension}", records[extension])
        yield folder / f"{stem}.{extension}"
    if not (neighbours := finder.neighbours(hit)).empty:
        write_tsv(folder / f"{stem}.neighbours.tsv", neighbours)
        yield folder / f"{stem}.neighbours.tsv"
    elif not (region or records["faa"]):
        raise PhylomotifError(
            f"The study has no sequence and no neighbours of {hit.label}. Load the genomes with "
            "`load genes`, or a pangenome table that has the column 'Order within Fragment'."
        )


def _change_of(variant: Mapping[str, Any], reference: Reference | None) -> Change | None:
    """Return the change of a Variant node, or None if it has no place on the reference."""
    if reference and variant["contig"] in reference.contigs and variant["position"]:
        alleles = variant["ref"] or "", variant["alt"] or ""
        return Change(variant["contig"], variant["position"], *alleles)
    return None


def _changed(region: Region, change: Change) -> Region:
    """Return a region with a change made in its DNA and in its `gene`."""
    at, shift = change.position - region.start, len(change.alt) - len(change.ref)
    bases = region.bases[:at] + change.alt + region.bases[at + len(change.ref) :]
    if gene := region.gene:

        def moved(position: int) -> int:
            after = max(position + shift, change.position)
            return (after if position > change.position else position) - region.start + 1

        parts = [(moved(first), moved(last)) for first, last in gene.parts]
        gene = replace(gene, bases=spliced(bases, parts, gene.is_reversed))
    return replace(region, bases=bases, gene=gene)


@dataclass
class _Finder:
    """Looks up names, and finds their DNA in a reference or among the families' examples."""

    db: Database

    def find(self, name: str) -> _Hit:
        """Return what a name means. The mark of an absence is passed over."""
        for spelling in dict.fromkeys((name, name.removeprefix(ABSENT_ID))):
            if rows := self.db.read(_CYPHER["variant"], name=spelling):
                return self._variant_hit(*rows[0])
        return self._gene_hit(name)

    def _variant_hit(
        self,
        variant: Mapping[str, Any],
        variant_set: str,
        family: str | None,
        members: list[Mapping[str, Any]],
    ) -> _Hit:
        reference = self._references.get(variant_set)
        change = _change_of(variant, reference)
        pooled = {m["label"]: c for m in members if (c := _change_of(m, reference))}
        genes = reference.genes if reference else []
        gene = next((g for g in genes if variant["id"].startswith(f"{g.locus.id}:")), None)
        if reference and (gene or change):
            region: Region | None = self._on_reference(reference, gene, change)
        else:
            region = self._region_of(family) if family else None
        return _Hit(variant["label"], family, region, change, pooled, is_variant=True)

    def _gene_hit(self, name: str) -> _Hit:
        known = self._families
        name = name if name in known.index else name.removeprefix(ABSENT_ID)
        for reference in self._references.values() if name not in known.index else ():
            for gene in (gene for gene in reference.genes if gene.locus.id == name):
                region = self._on_reference(reference, gene, None)
                return _Hit(gene.locus.name or name, gene.locus.family, region)
        try:
            (family,) = family_ids(known, [name])
        except PhylomotifError as error:
            symbol = re.split("[ _:]", name)[0]
            if symbol != name and (
                labels := self.db.column(_CYPHER["variants_of_gene"], gene=symbol)
            ):
                problem = f"No organism has {name!r}. The variants of {symbol} are"
                raise PhylomotifError(f"{problem} {quoted(labels, 10)}.") from error
            raise
        return _Hit(str(known.at[family, "display_name"]), family, self._region_of(family))

    def neighbours(self, hit: _Hit) -> pd.DataFrame:
        """Return the families around a hit, in order: from its DNA, gene order or a pangenome."""
        if hit.region:
            loci = [gene.locus for gene in hit.region.genes]
        else:
            ids = self.db.column(
                _CYPHER["neighbours"], family=hit.family, genes=GENES_IN_NEIGHBOURHOOD
            )
            listed = self._families["neighbours"].get(hit.family)
            ids = ids or (listed.split("\t") if isinstance(listed, str) else [])
            loci = [self._named(Locus(family, family=family)) for family in ids]
        rows = [(gene.family or gene.id, gene.name, gene.product) for gene in loci]
        table = pd.DataFrame(rows, columns=["family", "gene", "product"])
        if hit.region:
            genes = hit.region.genes
            table["start"], table["end"] = ([f(map(f, g.parts)) for g in genes] for f in (min, max))
            table["strand"] = ["-" if gene.is_reversed else "+" for gene in genes]
        return table.assign(is_hit=table["family"] == hit.family)

    def _region_of(self, family: str) -> Region | None:
        for reference in self._references.values():
            for gene in reference.genes:
                if family in (gene.locus.family, gene.locus.id):
                    return self._on_reference(reference, gene, None)
        segment = assemblies.example_of(self.db, family)
        return segment and self._on_segment(segment)

    def _on_reference(
        self, reference: Reference, gene: ReferenceGene | None, change: Change | None
    ) -> Region:
        positions = [position for part in (gene.parts if gene else ()) for position in part]
        positions += [change.position, change.position + len(change.ref)] if change else []
        contig = gene.contig if gene else change.contig if change else ""
        start, end = max(min(positions) - FLANK_IN_SPECIES, 1), max(positions) + FLANK_IN_SPECIES
        within = [
            replace(other, locus=self._named(other.locus))
            for other in reference.genes_near(contig, start, end)
            if all(start <= first and last <= end for first, last in other.parts)
        ]
        within.sort(key=lambda other: min(other.parts))
        bases = reference.contigs[contig][start - 1 : end]
        return Region("the reference", contig, start, bases, within, gene)

    def _on_segment(self, segment: Segment) -> Region:
        genes = {}
        for placed in [*segment.genes, *segment.examples]:
            offset, is_reversed = segment.start - 1, placed.strand == "-"
            bases = spliced(
                segment.bases, [(placed.start - offset, placed.end - offset)], is_reversed
            )
            # Inside a gene, TGA can only be the tryptophan of mycoplasmas.
            has_tga = "TGA" in (bases[i : i + 3] for i in range(0, len(bases) - 3, 3))
            code = genetic_code(MYCOPLASMA_CODE if has_tga else BACTERIAL_CODE)
            named, parts = self._named(Locus(placed.id, family=placed.family)), [placed[2:4]]
            genes[placed.id] = ReferenceGene(named, segment.contig, parts, is_reversed, bases, code)
        place = segment.organism, segment.contig, segment.start
        return Region(*place, segment.bases, list(genes.values()), genes[segment.examples[0].id])

    def _named(self, gene: Locus) -> Locus:
        known = self._families
        row = known.loc[gene.family].dropna().to_dict() if gene.family in known.index else {}
        return gene.completed_from(row)

    @cached_property
    def _families(self) -> pd.DataFrame:
        families = reads.families(self.db)
        return families.assign(display_name=family_display_names(families))

    @cached_property
    def _references(self) -> dict[str, Reference]:
        return {
            name: Reference.decoded(content) for name, content in assemblies.references(self.db)
        }
