"""Functions that write small test files in the formats of the tools that users run."""

import gzip

from phylomotif.loaders.reading.source import Source

EGGNOG_HEADER = (
    "#query seed_ortholog evalue score eggNOG_OGs max_annot_lvl COG_category Description "
    "Preferred_name GOs EC KEGG_ko KEGG_Pathway KEGG_Module KEGG_Reaction KEGG_rclass BRITE "
    "KEGG_TC CAZy BiGG_Reaction PFAMs"
).replace(" ", "\t")


def save(path, content):
    """Write text or bytes, compressed if the name ends in .gz, and return the file's `Source`."""
    data = content if isinstance(content, bytes) else content.encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return Source(path)


def tsv(*rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def cds(contig, start, attributes, *, kind="CDS", end=None):
    return (contig, "tool", kind, start, end or start + 299, ".", "+", "0", attributes)


def gff(*features):
    return "##gff-version 3\n" + tsv(*features) + "##FASTA\n>c1\nACGT\n"


def plain_gff(tags):
    """Return a GFF3 file of one contig, with a gene for each of these locus tags in order."""
    return gff(*(cds("c1", 1 + 400 * i, f"ID={t};locus_tag={t}") for i, t in enumerate(tags)))


def eggnog(cogs):
    """Return eggNOG-mapper's annotations, given the number of each query's COG."""
    rows = [
        (
            query,
            "1.x",
            "1e-50",
            200,
            f"COG{n:04}@1|root,COG{n:04}@2|Bacteria,1T{n}@1239|Firmicutes",
            "2|Bacteria",
            "S",
            f'"odd protein {n}',
            "-",
            "-",
            "-",
            f"ko:K{n:05}",
            *("-" * 8),
            f"Dom{n},Shared",
        )
        for query, n in cogs.items()
    ]
    banner = "## emapper-2.1.12\n## emapper.py -i proteins.faa\n##\n"
    return f"{banner}{EGGNOG_HEADER}\n{tsv(*rows)}## {len(rows)} queries scanned\n"


def string_links(taxid, scores):
    """Return a detailed file of links, in both directions and with all evidence in `database`."""
    header = "protein1 protein2 neighborhood fusion cooccurence coexpression experimental database"
    rows = [
        (f"{taxid}.{x}", f"{taxid}.{y}", 0, 0, 0, 0, 0, score, 0, score)
        for (a, b), score in scores.items()
        for x, y in ((a, b), (b, a))
    ]
    return f"{header} textmining combined_score\n" + tsv(*sorted(rows), separator=" ")


def string_info(taxid, proteins):
    rows = [(f"{taxid}.{name}", name, 100, f"Protein {name}; More.") for name in proteins]
    return tsv(("#string_protein_id", "preferred_name", "protein_size", "annotation"), *rows)


def string_mappings(groups):
    """Return a COG.mappings file for (protein with its taxid, group) pairs."""
    header = "#protein start_position end_position orthologous_group protein_annotation"
    return tsv(header.split(), *((protein, 1, 99, group, "a note") for protein, group in groups))


def string_orthology(groups):
    header = ("#protein", "taxonomy_level", "orthologous_group_or_ortholog")
    rows = [row for p, g in groups for row in ((p, 1, g), (p, 1224, f"1M{g[-2:]}"))]
    return tsv(header, *rows)


def cog_csv(genes):
    """Return a cog-20.cog.csv file for (gene, assembly, COG) triples."""
    rest = (0, "99.5", "1e-30", 100, "1-100")
    rows = [(g, o, "WP_1.1", 100, "1-100", 100, cog, cog, *rest) for g, o, cog in genes]
    return tsv(*rows, separator=",")
