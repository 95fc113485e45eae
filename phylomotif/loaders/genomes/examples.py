"""Choosing one gene of each family, whose DNA and surroundings the study keeps for `locus`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

import pandas as pd

from phylomotif.data.assemblies import PlacedGene, Segment
from phylomotif.data.genome import Genome
from phylomotif.sequences.gene_calling import Assembly

#: This many bases are kept on each side of a gene: some neighbours within a species, and otherwise
#: enough for primers, since the families of many species would add up to whole genomes.
FLANK_IN_SPECIES, FLANK_ACROSS_SPECIES = 3000, 300


def example_segments(
    organisms: Iterable[str],
    read_genome: Callable[[str], Genome],
    read_dna: Callable[[str], Assembly],
    covered: Collection[str],
    flank: int,
) -> Iterator[Segment]:
    """Yield the segments that hold an example of each family, other than those `covered` already.

    An example has its family's commonest length, the commonest protein of that length and, if any
    has, a whole flank on both sides. Among equals the first genome is taken, so that few need be
    read again.
    """
    # A form of a gene is its family, its length, and the checksum of its protein if that is known.
    lengths, forms = Counter[tuple[str, int]](), Counter[tuple[str, int, str]]()
    best: dict[tuple[str, int, str], tuple[int, str, str, PlacedGene]] = {}
    for genome in map(read_genome, organisms):
        table = genome.proteins.reindex(columns=["contig", "end"]).dropna()
        last_end = dict(sorted(zip(table["contig"].tolist(), table["end"].tolist(), strict=True)))
        ids, checksums = genome.proteins["id"].tolist(), genome.proteins.get("checksum")
        checksum_of = {} if checksums is None else dict(zip(ids, checksums.tolist(), strict=True))
        for contig, genes in _placed_genes(genome, without=covered).items():
            for gene in genes:
                key = gene.family, gene.end - gene.start, str(checksum_of.get(gene.id))
                lengths[key[:2]] += 1
                forms[key] += 1
                lacking = flank - min(gene.start, last_end[contig] - gene.end, flank)
                if key not in best or (lacking, genome.organism) < best[key][:2]:
                    best[key] = lacking, genome.organism, contig, gene
    commonest = {key[0]: key for key in sorted(forms, key=lambda k: (lengths[k[:2]], forms[k], k))}
    examples = defaultdict[str, dict[str, list[PlacedGene]]](lambda: defaultdict(list))
    for _, organism, contig, gene in map(best.__getitem__, commonest.values()):
        examples[organism][contig].append(gene)
    for organism, chosen_on in sorted(examples.items()):
        contigs, genes_on = read_dna(organism).contigs, _placed_genes(read_genome(organism))
        for contig in filter(contigs.__contains__, chosen_on):
            for group in _overlapping(chosen_on[contig], flank):
                start = max(group[0].start - flank, 1)
                bases = contigs[contig][start - 1 : max(gene.end for gene in group) + flank]
                end = start + len(bases) - 1
                within = [
                    gene for gene in genes_on[contig] if start <= gene.start and gene.end <= end
                ]
                yield Segment(organism, contig, start, bases, within, group)


def _placed_genes(genome: Genome, without: Collection[str] = ()) -> dict[str, list[PlacedGene]]:
    """Return the genes of each contig that have a place, once for each of their families."""
    columns, genes = ["id", "families", "contig", "start", "end", "strand"], defaultdict(list)
    table: pd.DataFrame = genome.proteins.reindex(columns=columns).dropna()
    for id, families, contig, *place in zip(*(table[c].tolist() for c in columns), strict=True):
        for family in families:
            if family not in without:
                genes[contig].append(PlacedGene(id, family, *place))
    return genes


def _overlapping(genes: list[PlacedGene], flank: int) -> Iterator[list[PlacedGene]]:
    """Yield the groups of genes whose flanks touch, in order."""
    group = list[PlacedGene]()
    for gene in sorted(genes, key=lambda gene: gene.start):
        if group and gene.start > max(member.end for member in group) + 2 * flank:
            yield group
            group = []
        group.append(gene)
    yield group
