"""Formats that are not read, and the edges of Newick."""

import io
import zipfile

import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.blast import read_blast
from phylomotif.loaders.genomes import read_genomes
from phylomotif.loaders.profiles import read_profiles
from phylomotif.loaders.trees import read_tree
from tests.loaders.written import save


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.tsv", "x")
    return data.getvalue()


NOT_READ = {
    "GenBank": 'LOCUS       c1    900 bp    DNA\n     CDS   1..9\n   /translation="MKK\n   LL"\n',
    "EMBL": "ID   c1; SV 1; linear; DNA; 900 BP.\nFT   CDS   1..9\n",
    "FASTA": ">p1 a kinase\nMKKL\n>p2\nMAA",
    "NEXUS": "#NEXUS\nbegin trees;\n tree t = (a,b);\nend;\n",
    "OrthoXML": '<?xml version="1.0"?>\n<orthoXML version="0.3">\n</orthoXML>',
    "JSON": '{"id": "x", "format": "Biological Observation Matrix"}',
    "zip": zipped(),
    "Orthogroups.txt": "OG0000000: a1 a2 b1\nOG0000001: a3\n",
    "PICA": "a\tCOG0001\tCOG0002\nb\tCOG0001\n",
    "KofamScan": "p1\tK00001\np2\np3\tK00002\n",
    "DRAM": "\tfasta\tscaffold\tgene_position\tko_id\np1\ta\tc\t1\tK00001\n",
    "abricate": "#FILE\tNUM_FOUND\tbla\na.tab\t1\t100.00\nb.tab\t0\t0\n",
    "AMRFinderPlus": "Name\tContig id\tStart\tStop\tStrand\tElement symbol\na\tc\t1\t9\t+\tbla\n",
    "anvi'o": "unique_id\tgene_cluster_id\tgenome_name\tSCG\n1\tGC_1\ta\t1\n",
    "PIRATE": "allele_name\tgene_family\tthreshold\ta\ng1_1\tg1\t98\ta_1\n",
    "Proteinortho": "# Species\tGenes\tAlg.-Conn.\ta.faa\n1\t1\t1\ta1\n",
    "GET_HOMOLOGUES": "source:clusters\t1_a.faa\na.gb\tID:a1,\n",
}


@pytest.mark.parametrize("name", NOT_READ)
def test_a_format_that_is_not_read_is_named_by_every_reader(tmp_path, name):
    source = save(tmp_path / "input.txt.gz", NOT_READ[name])
    for read in (
        read_profiles,
        lambda source: read_profiles(source, format="roary"),
        lambda source: read_genomes([source]),
        lambda source: read_blast([source]),
        read_tree,
    ):
        with pytest.raises(PhylomotifError, match=f"{name}.*does not read") as raised:
            read(source)
        assert "cut short" not in str(raised.value) and "quote" not in str(raised.value)


@pytest.mark.parametrize(
    "content", ["a\tx\ty\nb\tx\nc\tx\ty\tz\nd\tx\ty\te\tf\ne\tx\ty\n", "g1\ta\ng1\tb\ng2\ta\n"]
)
def test_an_unknown_layout_is_not_blamed_on_truncation(tmp_path, content):
    with pytest.raises(PhylomotifError, match=r"no table|put the header 'gene'") as raised:
        read_profiles(save(tmp_path / "p.tsv", content))
    assert "cut short" not in str(raised.value)


def test_newick_names_may_hold_equals_signs(tmp_path):
    tree = read_tree(save(tmp_path / "t.nwk", "((R1_=_ATCC:1,'b=(':1)[&x=1]:1,c{2}:1);"))
    assert tree.tips == ("R1_=_ATCC", "b=(", "c{2}")


def test_newick_nesting_has_a_limit(tmp_path):
    with pytest.raises(PhylomotifError, match="nested 100,001 deep"):
        read_tree(save(tmp_path / "t.nwk", "(" * 100_001 + "a,b" + ")" * 100_001 + ";"))
