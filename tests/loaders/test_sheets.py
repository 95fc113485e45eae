"""Traits, organisms, families, trees and the names that join them."""

import pandas as pd
import pytest

from phylomotif.data.metadata import is_metadata
from phylomotif.errors import PhylomotifError
from phylomotif.loaders import organism_names
from phylomotif.loaders.annotations.families import read_families
from phylomotif.loaders.annotations.organisms import read_organism_list, read_organisms
from phylomotif.loaders.annotations.trees import read_tree
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.traits.read_traits import read_traits
from tests.loaders.written import save, tsv


def trait(tmp_path, cells, **options):
    """Write cells as the one trait of a sheet, and return their values, with None for unknown."""
    rows = [(f"o{i}", cell) for i, cell in enumerate(cells)]
    frame = read_traits(save(tmp_path / "t.tsv", tsv(("organism", "x"), *rows)), **options)
    return [None if value is pd.NA else value for value in frame["x"].tolist()]


@pytest.mark.parametrize("yes, no", [(1, 0), ("Yes", "no"), ("TRUE", "False"), "+-", (1.0, 0.0)])
def test_flags_and_unknowns(tmp_path, yes, no):
    assert trait(tmp_path, [yes, no, "", "NA", "n/a"]) == [True, False, None, None, None]


def test_a_dash_among_numbers_is_unknown(tmp_path):
    assert trait(tmp_path, [1, 0, "-", "."]) == [True, False, None, None]


def test_classes(tmp_path):
    cells = ["Aerobe", "anaerobe", "facultative", "", "-"]
    assert trait(tmp_path, cells, positive=["aerobe"]) == [True, False, False, None, None]
    both = trait(tmp_path, cells, positive=["aerobe"], negative=["anaerobe"])
    assert both == [True, False, None, None, None]


def test_a_number_at_the_threshold_is_positive(tmp_path):
    assert trait(tmp_path, ["3,9", "4", "1e1", "NA"], threshold=4) == [False, True, True, None]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([1, 0, "maybe"], {}, "line 4: 'maybe' in the column 'x' is not yes or no"),
        (["gut", "soil", "sea"], {}, "'x' holds 'gut', 'soil', 'sea'.*--trait"),
        (["gut", "soil"], {"positive": ["gut"], "negative": ["sol"]}, "no class 'sol'"),
        (["gut", "gut."], {"positive": ["gut"]}, "line 3: .* is nearly 'gut'"),
        ([5, 6, "1,200"], {"threshold": 4}, "line 4: '1,200'.*not a plain number"),
        (["1.200", "2,5"], {"threshold": 4}, "line 2: '1.200'.*has a point"),
        ([1, 0], {"columns": ["y"]}, "no columns are called 'y'"),
        ([1, 0], {"negative": ["0"]}, "--negative needs --positive"),
        ([1, 0], {"threshold": 1, "positive": ["1"]}, "not both"),
    ],
)
def test_unclear_traits_are_refused(tmp_path, cells, options, message):
    with pytest.raises(PhylomotifError, match=message):
        trait(tmp_path, cells, **options)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,x\na,1\nb,0\na,0\n", "line 4: the organism 'a' is on line 2 too"),
        ("a,1\nb,0\nc,1\n", "line 1: 'a', '1' is a row of values"),
        ("id,x,x\na,1,0\nb,0,1\n", "line 1: the trait column 'x' is twice"),
    ],
)
def test_misshapen_sheets_are_refused(tmp_path, content, message):
    with pytest.raises(PhylomotifError, match=message):
        read_traits(save(tmp_path / "t.csv", content))


def test_the_id_column_is_the_one_that_the_study_knows(tmp_path, caplog):
    source = save(tmp_path / "t.csv", "strain,x,file\nK-12,1,a.fa\n168,0,b.fa\n")
    frame = read_traits(source, organisms=["a", "b"], renaming=Renaming(suffixes=(".fa",)))
    assert frame.to_dict() == {"x": {"a": True, "b": False}}
    assert "'strain' holds" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "007\nE. coli, K-12\nNA\n",
        "# chosen\nOrganism\n007\nE. coli, K-12\n\nNA\n007\n",
        "x\tgenome\n1\t007\n2\tE. coli, K-12\n3\tNA\n",
    ],
)
def test_organism_lists(tmp_path, content):
    assert read_organism_list(save(tmp_path / "l", content).path) == ["007", "E. coli, K-12", "NA"]


RULE = "-" * 60 + "\n"
LINEAGE = "d__Bacteria;p__Bacillota;c__;g__Bacillus;s__Bacillus subtilis"
RANKS = {"domain": "Bacteria", "phylum": "Bacillota", "genus": "Bacillus"}
RANKS["species"] = "Bacillus subtilis"


@pytest.mark.parametrize(
    ("format", "content", "expected"),
    [
        (
            "checkm",
            "Bin Id\tMarker lineage\tCompleteness\nb 1\tk__Bacteria (UID203)\t98.5\n",
            {"completeness": 98.5},
        ),
        (
            "checkm",
            f"{RULE}  Bin Id   Marker lineage   Completeness\n{RULE}"
            f"  b 1   k__Bacteria (UID203)   98.5\n{RULE}",
            {"completeness": 98.5},
        ),
        (
            "checkm",
            "Name\tCompleteness\tContamination\tCompleteness_Model_Used\nb 1\t98.5\t1\tNeural\n",
            {"completeness": 98.5},
        ),
        ("gtdb", f"b 1\t{LINEAGE}\n", RANKS),
        ("gtdb", f"user_genome\tclassification\tnote\nb 1\t{LINEAGE}\tN/A\n", RANKS),
        (
            "gtdb",
            f"accession\tcheckm2_completeness\tgtdb_taxonomy\tncbi_taxid\nb 1\t70\t{LINEAGE}\t9\n",
            RANKS | {"completeness": 70, "taxid": 9},
        ),
    ],
)
def test_checkm_and_gtdb(tmp_path, format, content, expected):
    organisms = read_organisms(save(tmp_path / "o.tsv", content))
    assert organisms.format == format
    assert organisms.table.to_dict("records") == [{"id": "b 1"} | expected]


@pytest.mark.parametrize(
    ("column", "message"),
    [("taxid\n1\n2.5", "line 3: the taxid"), ("completeness\n0.9\n0.8", "Write percentages")],
)
def test_bad_organism_values(tmp_path, column, message):
    content = tsv(*zip(("id", "a", "b"), column.split(), strict=True))
    with pytest.raises(PhylomotifError, match=message):
        read_organisms(save(tmp_path / "o.tsv", content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig"])
def test_ncbi_definitions(tmp_path, encoding):
    content = "COG0001\tL\t5′ helicase\tRecD\t\t1\t\n".replace("′", "’")  # noqa: RUF001
    format, table = read_families(save(tmp_path / "cog-20.def.tab", content.encode(encoding)))
    assert format == "ncbi"
    assert table.iloc[0, :4].tolist() == ["COG0001", content.split("\t")[2], "RecD", "L"]


def test_tree_tips_are_renamed_but_never_merged(tmp_path):
    renaming = Renaming({"c": "see"}, prefixes=("RS_", "GB_"))
    tree = read_tree(save(tmp_path / "t.nwk.gz", "((RS_a,GB_b),RS_c);"), renaming)
    assert tree.tips == ("a", "b", "see")
    with pytest.raises(PhylomotifError, match="'RS_a' and 'GB_a' would both be called 'a'"):
        read_tree(save(tmp_path / "t.nwk", "(RS_a,GB_a);"), renaming)
    with pytest.raises(PhylomotifError, match=r"t\.nwk: line \d"):
        read_tree(save(tmp_path / "t.nwk", "((a,b),(c"))


@pytest.mark.parametrize(
    ("name", "other", "advice"),
    [
        ("bin1.fa", "bin1", "--strip-suffix '.fa'"),
        ("bin1", "bin1.fa", "without the suffix '.fa'"),
        ("RS_GCF_1.1", "GCF_1.1", "--strip-prefix 'RS_'"),
        ("GCF_1.1_ASM9v1_genomic", "GCF_1.1", "--strip-suffix '_ASM9v1_genomic'"),
        ("cafe\u0301", "café", "is nearly"),
        ("7", "007", "'007'"),
    ],
)
def test_no_overlap_shows_both_sides_and_a_hint(name, other, advice):
    with pytest.raises(PhylomotifError) as raised:
        organism_names.report_unmatched(
            [name], [other], noun="organisms", origin="f", consequence="are left out"
        )
    assert all(part in str(raised.value) for part in (repr(name), repr(other), advice))


def test_a_kingdom_is_the_domain_only_where_a_lineage_has_no_other(tmp_path):
    rows = ("a", "d__Bacteria;k__Bacillati;p__Bacillota"), ("b", "k__Archaea;p__Thermoproteota")
    source = save(tmp_path / "taxa.tsv", tsv(("user_genome", "classification"), *rows))
    assert read_organisms(source).table["domain"].tolist() == ["Bacteria", "Archaea"]


def test_a_dash_is_no_taxon(tmp_path):
    source = save(tmp_path / "taxa.tsv", tsv(("organism", "genus"), ("a", "-"), ("b", "Vibrio")))
    assert read_organisms(source).table["genus"].isna().tolist() == [True, False]


@pytest.mark.parametrize("heading", ["PubMed", "PubMed ID", "pmid"])
def test_a_column_of_citations_is_no_trait(heading):
    assert is_metadata(heading, ["21541211", "30357324", "9278503"])
