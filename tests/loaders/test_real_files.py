"""Files as their tools wrote them, each against a second reading by pandas or by patterns."""

import gzip
import re
from collections import Counter

import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.annotations.families import read_families
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.gff import read_gff
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.matrices.read_profiles import read_profiles
from phylomotif.loaders.networks.string import find_files, read_string
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.traits.read_traits import read_traits


@pytest.fixture
def formats(shared):
    return shared / "formats"


def content(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode()


def cells(path, sep="\t", **options):
    return pd.read_csv(path, sep=sep, dtype=str, keep_default_na=False, **options)


def assert_counts(counts, expected):
    actual = pd.DataFrame(counts.copies, counts.families["id"].tolist(), counts.organisms)
    assert actual.shape == expected.shape
    assert (actual.loc[expected.index, expected.columns].to_numpy() == expected.to_numpy()).all()


@pytest.mark.parametrize(
    ("name", "sep", "first_genome", "gene_separator"),
    [
        ("roary/gene_presence_absence.csv", ",", 13, "\t"),
        ("panaroo/gene_presence_absence.csv.gz", ",", 2, ";"),
        ("orthofinder/Orthogroups.tsv.gz", "\t", 0, ","),
    ],
)
def test_gene_lists(formats, name, sep, first_genome, gene_separator):
    listed = cells(formats / name, sep, index_col=0).iloc[:, first_genome:]
    expected = listed.map(
        lambda cell: cell.count(gene_separator) + 1 - cell.count("_stop") if cell else 0
    )
    assert_counts(read_profiles(Source(formats / name)), expected)


@pytest.mark.parametrize(
    ("name", "sep", "genomes"),
    [
        ("scoary/Gene_presence_absence.csv.gz", ",", "Isolate_"),
        ("pyseer/presence_absence.Rtab.gz", "\t", "sample_"),
        ("orthofinder/Orthogroups.GeneCount.tsv", "\t", "Fusarium"),
    ],
)
def test_matrices(formats, name, sep, genomes):
    expected = pd.read_csv(formats / name, sep=sep, index_col=0, low_memory=False)
    assert_counts(read_profiles(Source(formats / name)), expected.filter(like=genomes))


def test_phyloprofile(formats):
    path = formats / "phyloprofile/test.main.long"
    rows = cells(path)
    assert_counts(read_profiles(Source(path)), pd.crosstab(rows["geneID"], rows["ncbiID"]))


def test_blast(formats):
    folder = formats / "blast"
    queries = dict(re.findall(r"^(0_\d+): (\S+)", content(folder / "SequenceIDs.txt.gz"), re.M))
    columns = {}
    for n, name in re.findall(r"(\d): (.+)\.faa?", content(folder / "SpeciesIDs.txt")):
        hits = pd.read_csv(folder / f"Blast0_{n}.txt", sep="\t", header=None)
        columns[name] = (hits[10] <= 1e-10).groupby([hits[0], hits[1]]).any().groupby(0).sum()
    expected = pd.DataFrame(columns).fillna(0).rename(index=queries)
    assert_counts(read_blast([Source(folder)], evalue=1e-10), expected)


@pytest.mark.parametrize(
    ("name", "sep", "traits"),
    [
        ("scoary/Tetracycline_resistance.csv", ",", ["Tetracycline_resistance", "Bogus_trait"]),
        ("pyseer/example.pheno", "\t", ["binary"]),
    ],
)
def test_traits(formats, name, sep, traits):
    expected = cells(formats / name, sep, index_col=0)[traits].map({"1": True, "0": False}.get)
    assert (
        read_traits(Source(formats / name))
        .select_dtypes("boolean")
        .equals(expected.astype("boolean"))
    )


def test_a_numeric_trait(formats):
    path = formats / "pyseer/example.pheno"
    expected = pd.read_csv(path, sep="\t")["continuous"] >= 1000
    assert read_traits(Source(path), threshold=1000)["continuous"].tolist() == expected.tolist()


@pytest.mark.parametrize("name", ["scoary/ExampleTree.nwk", "pyseer/tree.nwk"])
def test_trees(formats, name):
    tips = re.findall(r"(?:Isolate|sample)_\d+", content(formats / name))
    assert sorted(read_tree(Source(formats / name)).tips) == sorted(tips)


@pytest.mark.parametrize("name", ["formats/ncbi/cog-24.def.tab.gz", "cog2020/cog-20.def.tab.gz"])
def test_definitions(shared, name):
    expected = cells(shared / name, header=None, encoding="cp1252", quoting=3)[[0, 2, 3, 1, 4]]
    actual = read_families(Source(shared / name))[1].fillna("")
    assert actual.to_numpy().tolist() == expected.map(str.strip).to_numpy().tolist()


def test_ncbi_organisms(shared):
    path = shared / "cog2020/cog-20.org.csv"
    actual = read_organisms(Source(path)).table
    assert actual.to_numpy().tolist() == pd.read_csv(path, header=None).to_numpy().tolist()


def families(genome):
    pairs = zip(genome.proteins["id"], genome.proteins["families"], strict=True)
    return {(gene, family) for gene, assigned in pairs for family in assigned}


@pytest.mark.parametrize("name", ["bacillus_subtilis", "escherichia_coli"])
def test_ptt(formats, name):
    rows = cells(formats / f"ncbi/{name}.ptt.gz", skiprows=2)
    genome = read_genomes([Source(formats / f"ncbi/{name}.ptt.gz")])[name]
    assert genome.proteins["id"].tolist() == rows["Synonym"].tolist()
    pairs = zip(rows["Synonym"], rows["COG"].str[:7], strict=True)
    assert families(genome) == {pair for pair in pairs if pair[1] != "-"}


def coding(path):
    """The locus tag and the line of each CDS that is no pseudogene, and the pseudogenes.

    Bakta's `pseudo=True` marks a gene that the contig's end cuts, and NCBI writes `pseudo=true`.
    """
    lines = re.findall(r"^.*\tCDS\t.*$", content(path), re.M)
    tagged = {re.search(r"[;\t]locus_tag=([^;]+)", line)[1]: line for line in lines}
    pseudo = {tag for tag, line in tagged.items() if re.search(";pseudo(gene=|=true)", line)}
    return {tag: line for tag, line in tagged.items() if tag not in pseudo}, pseudo


@pytest.mark.parametrize(
    "name", ["bakta_assembly.gff3", "prokka_assembly.gff", "bsubtilis_ncbi.gff3"]
)
def test_gff(formats, name):
    genes, pseudo = coding(path := formats / f"gff/{name}.gz")
    actual = read_gff(Source(path), "o")
    assert (actual.genome.proteins["id"].tolist(), actual.pseudogene_count) == (
        list(genes),
        len(pseudo),
    )
    inline = {(tag, cog) for tag in genes for cog in re.findall(r"COG:(COG\d+)", genes[tag])}
    assert families(actual.genome) == inline
    sizes = Counter(line.split("\t")[0] for line in genes.values())
    assert actual.genome.circular == ({} if "prokka" in name else sizes)


@pytest.mark.parametrize(("version", "groups", "kos"), [("2.0", 18, 8), ("2.1.12", 4, 11)])
def test_eggnog_alone_and_with_its_gff(formats, version, groups, kos):
    path = formats / f"emapper/bsubtilis_v{version}.emapper.annotations.gz"
    rows = [line.split("\t") for line in content(path).splitlines() if line[0] != "#"]
    cogs = {(r[0], og[:7]) for r in rows for og in r[groups].split(",") if og.startswith("COG")}
    (alone,) = read_genomes([Source(path)])
    assert (len(alone.proteins), families(alone)) == (len(rows), cogs)
    (by_ko,) = read_genomes([Source(path)], GeneOptions(scheme="ko"))
    assert families(by_ko) == {(r[0], ko) for r in rows for ko in re.findall(r"K\d+", r[kos])}
    genes, _ = coding(gff := formats / "gff/bsubtilis_ncbi.gff3.gz")
    (joined,) = read_genomes([Source(path), Source(gff)])
    assert families(joined) == {pair for pair in cogs if pair[0] in genes}


def edges(genome):
    ids = [f"{genome.organism}.{name}" for name in genome.proteins["id"]]
    pairs = (tuple(sorted((ids[a], ids[b]))) for a, b in genome.links.ends)
    return dict(zip(pairs, genome.links.scores.tolist(), strict=True))


@pytest.mark.parametrize(
    "name",
    [
        "511145.protein.physical.links.v12.0",
        "511145.protein.physical.links.detailed.v12.0",
        "511145.protein.physical.links.full.v12.0",
        "224308.protein.physical.links.full.v12.0",
        "9606.protein.links.full.v11.0.snippet",
    ],
)
def test_string(formats, name):
    taxid, path = name.split(".")[0], formats / f"string/{name}.txt.gz"
    info = list(path.parent.glob(f"{taxid}.protein.info*"))
    (genome,) = read_string(find_files([Source(p) for p in (path, *info)]), [taxid])
    rows = pd.read_csv(path, sep=" ").query("combined_score >= 400")
    expected = {tuple(sorted(row[:2])): row[-1] for row in rows.to_numpy().tolist()}
    assert (edges(genome), len(genome.links.scores)) == (expected, len(expected))
    assert not info or len(genome.proteins) == len(cells(info[0], quoting=3))


def test_recombining_channels_gives_strings_own_score(formats):
    path = formats / "string/511145.protein.physical.links.detailed.v12.0.txt.gz"
    rows = pd.read_csv(path, sep=" ").query("textmining == 0")
    (genome,) = read_string(
        find_files([Source(path)]), ["511145"], min_score=0, drop_channels=["textmining"]
    )
    actual = edges(genome)
    assert max(abs(actual[min(a, b), max(a, b)] - s) for a, b, *_, s in rows.to_numpy()) <= 2


def test_a_folder_of_mixed_string_files(formats):
    folder = find_files([Source(formats / "string")])
    assert (folder.network, folder.taxids) == ("physical", ["224308", "511145"])
    with pytest.raises(PhylomotifError, match="no header of STRING's"):
        find_files([Source(formats / "string/511145.protein.aliases.v12.0.txt.gz")])


def test_gene_tables_add_up_to_the_matrix(shared):
    cohort = (shared / "cog2020/cohorts/motility-17.txt").read_text().split()
    paths = [shared / f"cog2020/genes/{organism}.tsv.gz" for organism in cohort]
    matrix = pd.read_csv(shared / "cog2020/counts.tsv.gz", sep="\t", usecols=["COG", *cohort])
    for genome in read_genomes([Source(path) for path in paths]):
        column = matrix.set_index("COG")[genome.organism]
        assert Counter(family for _, family in families(genome)) == column[column > 0].to_dict()
