"""Refusing unsupported formats by name, and reading unusual Newick files."""

import io
import zipfile

import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.matrices.read_profiles import read_profiles
from tests.loaders.written import save


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.tsv", "x")
    return data.getvalue()


NON_TABLE_FILES = {
    "GenBank": 'LOCUS       c1    900 bp    DNA\n     CDS   1..9\n   /translation="MKK\n   LL"\n',
    "EMBL": "ID   c1; SV 1; linear; DNA; 900 BP.\nFT   CDS   1..9\n",
    "FASTA": ">p1 a kinase\nMKKL\n>p2\nMAA",
    "NEXUS": "#NEXUS\nbegin trees;\n tree t = (a,b);\nend;\n",
}
UNSUPPORTED_FILES = {
    "FASTQ": "@read1\nACGT\n+\nIIII\n",
    "OrthoXML": '<?xml version="1.0"?>\n<orthoXML version="0.3">\n</orthoXML>',
    "JSON": '{"id": "x", "format": "Biological Observation Matrix"}',
    "zip": zipped(),
    "Orthogroups.txt": "OG0000000: a1 a2 b1\nOG0000001: a3\n",
    "PICA": "a\tCOG0001\tCOG0002\nb\tCOG0001\n",
    "GET_HOMOLOGUES": "source:clusters\t1_a.faa\na.gb\tID:a1,\n",
}


@pytest.mark.parametrize("name", UNSUPPORTED_FILES)
def test_a_format_that_is_not_read_is_named_by_every_reader(tmp_path, name):
    source = save(tmp_path / "input.txt.gz", UNSUPPORTED_FILES[name])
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


@pytest.mark.parametrize("name", NON_TABLE_FILES)
def test_sequences_and_trees_are_sent_to_their_load(tmp_path, name):
    source, command = save(tmp_path / "input", NON_TABLE_FILES[name]), "genes"
    other = read_tree
    if name == "NEXUS":
        command, other = "tree", lambda source: read_genomes([source])
    for read in (read_profiles, read_organisms, lambda source: read_blast([source]), other):
        with pytest.raises(PhylomotifError, match=f"{name} file. Give it to `load {command}`"):
            read(source)


def test_an_unknown_layout_is_not_blamed_on_truncation(tmp_path):
    content = "a\tx\ty\nb\tx\nc\tx\ty\tz\nd\tx\ty\te\tf\ne\tx\ty\n"
    with pytest.raises(PhylomotifError, match="no table") as raised:
        read_profiles(save(tmp_path / "p.tsv", content))
    assert "cut short" not in str(raised.value)


def test_newick_names_may_hold_equals_signs(tmp_path):
    tree = read_tree(save(tmp_path / "t.nwk", "((R1_=_ATCC:1,'b=(':1)[&x=1]:1,c{2}:1);"))
    assert tree.tips == ("R1_=_ATCC", "b=(", "c{2}")


def test_newick_nesting_has_a_limit(tmp_path):
    with pytest.raises(PhylomotifError, match="nested 100,001 deep"):
        read_tree(save(tmp_path / "t.nwk", "(" * 100_001 + "a,b" + ")" * 100_001 + ";"))
