"""Annotations and sheets as particular programs and databases write them."""

import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.annotations.organisms import read_organisms
from phylomotif.loaders.genomes.gene_options import GeneOptions
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.matrices.blast import read_blast
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.traits.read_traits import read_traits
from tests.loaders.test_genomes import families
from tests.loaders.test_profiles import frame
from tests.loaders.test_sheets import trait
from tests.loaders.written import cds, eggnog, gff, save, tsv


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, [("COG0001",), ()]),
        ({"scheme": "pfam"}, [("Dom_2",), ("Dom_2", "Other")]),
        ({"level": "2"}, [("Dom@2|A-1",), ("Dom@2|B-7",)]),
    ],
)
def test_eggnog_mapper_3(tmp_path, choices, expected):
    content = tsv(
        ("#query", "seed_ortholog", "eggNOG_OGs", "tax_ceiling", "COG_category", "PFAMs"),
        ("p1", "1.x", "Dom@1|A-1,Dom@2|A-1", "Prokaryota", "COG0001", "Dom_2_5_90,Dom_2_7_99"),
        ("p2", "1.y", "Dom@1|A-1,Dom@2|B-7", "Prokaryota", "S", "Dom_2_1_80,Other_90_200"),
    )
    source = save(tmp_path / "o.emapper.annotations", content)
    assert list(families(read_genomes([source], GeneOptions(**choices))["o"]).values()) == expected


def test_pgap_names_its_files_and_proteins_its_own_way(tmp_path):
    for o in "ab":
        gene = cds("c", 1, f"ID=cds-{o}_1;locus_tag={o}_1;protein_id=extdb:{o}_1")
        save(tmp_path / o / "annot.gff", gff(gene))
        save(tmp_path / o / "annot.emapper.annotations", eggnog({f"gnl|extdb|{o}_1": 7}))
    by_organism = {genome.organism: families(genome) for genome in read_genomes([Source(tmp_path)])}
    assert by_organism == {o: {f"{o}_1": ("COG0007",)} for o in "ab"}


def test_a_pseudogene_in_pieces_is_left_out_once(tmp_path):
    pieces = [cds("c", 400 * i, f"ID={i};locus_tag=p;pseudo=None") for i in (2, 3)]
    source = save(tmp_path / "o.gff", gff(cds("c", 1, "ID=g;db_xref=COG:COG0001"), *pieces))
    assert read_genomes([source]).summary().loc[0, ["genes", "pseudogenes"]].tolist() == [1, 1]


def test_diamond_with_a_header_and_unaligned_queries(tmp_path):
    fields = "# DIAMOND v2\n# Fields: Query ID, Subject ID, Expected value\n"
    save(tmp_path / "a.tsv", fields + "q\ts\t0.0\n")
    save(tmp_path / "b.tsv", tsv(("q", "*", *[-1] * 10)))
    assert frame(read_blast([Source(tmp_path)])).to_dict() == {"a": {"q": 1}, "b": {"q": 0}}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"Completeness_General": [71.5, 90]}, [71.5, 90]),
        ({"Completeness_Specific": [60, 98.5]}, [60, 98.5]),
        ({"BUSCO completeness": [60, 98.5]}, [60, 98.5]),
        (
            {
                "Completeness_General": [71.5, 90],
                "Completeness_Specific": [60, 98.5],
                "Completeness_Model_Used": [
                    "Gradient Boost (General Model)",
                    "Neural Network (Specific Model)",
                ],
            },
            [71.5, 98.5],
        ),
    ],
)
def test_completeness_is_kept_under_any_name(tmp_path, columns, expected):
    content = pd.DataFrame({"Name": ["a", "b"], **columns}).to_csv(sep="\t", index=False)
    table = read_organisms(save(tmp_path / "q.tsv", content)).table
    assert table["completeness"].tolist() == expected


def test_two_estimates_of_completeness_need_a_choice(tmp_path):
    source = save(tmp_path / "q.csv", "Name,Completeness_General,Completeness_Specific\na,70,60\n")
    with pytest.raises(PhylomotifError, match=r"which of .* is the completeness"):
        read_organisms(source)


@pytest.mark.parametrize(
    "cell", ["not defined", "Not_Tested", "undetermined", "NT", "missing: control", "#VALUE!"]
)
def test_not_measured_is_no_negative(tmp_path, cell):
    assert trait(tmp_path, ["R", "S", cell], positive=["R"]) == [True, False, None]
    assert trait(tmp_path, [1, 0, cell]) == [True, False, None]


def test_a_class_that_may_mean_unknown_needs_a_choice(tmp_path):
    with pytest.raises(PhylomotifError, match=r"line 4: 'not readable'.*--negative"):
        trait(tmp_path, ["R", "S", "not readable"], positive=["R"])
    assert trait(tmp_path, ["motile", "not motile"], positive=["motile"]) == [True, False]


def test_a_censored_number_counts_if_it_lies_on_one_side(tmp_path):
    cells = ["<=0.5", "<1", "≤ 0,25", ">=1", ">32", "2"]
    assert trait(tmp_path, cells[:2] + cells[3:], threshold=1) == [False, False, True, True, True]
    assert trait(tmp_path, cells[2:], threshold=1) == [False, True, True, True]
    for cell in ("<=1", ">0.25", ">0.7"):
        with pytest.raises(PhylomotifError, match="either side of 1"):
            trait(tmp_path, [2, cell], threshold=1)


def test_references_below_a_sheet_are_left_out(tmp_path):
    content = "id;motile;source\na;yes;1\nb;no;1\nc;no;1\n\nReferences\n1;A book\n"
    source = save(tmp_path / "t.csv", content)
    assert read_traits(source, columns=["motile"])["motile"].tolist() == [True, False, False]
    with pytest.raises(PhylomotifError, match="line 6: 1 cells"):
        read_traits(save(tmp_path / "t.csv", content + "d;yes;1\n"))


def test_stray_quotes_do_not_swallow_rows(tmp_path):
    source = save(tmp_path / "t.tsv", 'id\tx\tnote\na\t1\t"\nb\t0\t\nc\t1\t"\nd\t0\t\n')
    with pytest.raises(PhylomotifError, match="line 2: a cell opens with a quote"):
        read_traits(source)
