"""Profiles that could be misread: each is read rightly, or refused with the cause."""

from dataclasses import replace

import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.read_genomes import read_genomes
from phylomotif.loaders.matrices.read_profiles import read_profiles
from tests.loaders.test_genomes import families
from tests.loaders.test_profiles import frame
from tests.loaders.written import plain_gff, save, tsv

#: In each layout, ``{}`` is the cell that says whether the genome `a` has the family `f2`.
LAYOUTS = {
    "Roary": "Gene,Annotation,No. isolates,a,b\nf1,kinase,2,a_1,b_1\nf2,toxin,1,{},b_2\n",
    "Roary with counts": "Gene,Annotation,No. isolates,a,b\nf1,kinase,2,1,1\nf2,toxin,1,{},1\n",
    "Panaroo": "Gene,Non-unique Gene name,Annotation,a,b\nf1,,kinase,a_1,b_1\nf2,,toxin,{},b_2\n",
    "OrthoFinder": "Orthogroup\ta\tb\nf1\ta1\tb1\nf2\t{}\tb2\n",
    "N0": "HOG\tOG\tGene Tree Parent Clade\ta\tb\nf1\tOG1\tn0\ta1\tb1\nf2\tOG1\tn1\t{}\tb2\n",
    "matrix": "gene,a,b\nf1,1,1\nf2,{},1\n",
    "long": "family,genome,detected\nf1,a,1\nf1,b,1\nf2,a,{}\nf2,b,1\n",
}
A_LACKS_F2 = {"a": {"f1": 1, "f2": 0}, "b": {"f1": 1, "f2": 1}}


@pytest.fixture
def profiles(tmp_path):
    def read(content, *, options=None, **source_options):
        source = save(tmp_path / "p.txt", content)
        return frame(read_profiles(replace(source, **source_options), **options or {})).to_dict()

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_is_absent_and_yes_is_present_in_every_layout(profiles, layout):
    for cell in ("0", "0.0", "FALSE", "no", "-", "absent", "Not detected"):
        assert profiles(LAYOUTS[layout].format(cell)) == A_LACKS_F2
    for cell in ("1", "1.0", "TRUE", "+"):
        assert profiles(LAYOUTS[layout].format(cell))["a"] == {"f1": 1, "f2": 1}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cell", ["NA", "N/A", "nan", "#N/A", "None", "?", "not determined"])
def test_unknown_is_refused_in_every_layout_unless_it_means_absent(profiles, layout, cell):
    with pytest.raises(PhylomotifError, match=r"line [34]: .* missing value.*--missing-as-absent"):
        profiles(LAYOUTS[layout].format(cell))
    assert profiles(LAYOUTS[layout].format(cell), missing_as_absent=True) == A_LACKS_F2


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("cell", ["*", "[]", "-1", "0.5", "nil", "no gene", "NA;NA"])
def test_a_marker_of_unknown_meaning_is_refused(profiles, layout, cell):
    with pytest.raises(PhylomotifError, match=r"'a'|'detected'"):
        profiles(LAYOUTS[layout].format(cell))


@pytest.mark.parametrize(("usual", "odd"), [("a_{}", "nil"), ("WAHR", "FALSCH")])
def test_a_word_is_no_gene_however_late_it_comes(profiles, usual, odd):
    core = [(f"c{i}", 1, usual.format(i)) for i in range(60)]
    with pytest.raises(PhylomotifError, match="is no gene and no count"):
        profiles(tsv(("Gene", "No. isolates", "a"), *core, ("rare", 0, odd)))


@pytest.mark.parametrize("cell", ["-", "none", "not detected", "N/A"])
def test_a_row_without_a_family_is_no_gene(profiles, tmp_path, cell):
    assert profiles(f"genome,family\na,bla\nb,{cell}\n") == {"a": {"bla": 1}, "b": {"bla": 0}}
    source = save(tmp_path / "o.csv", f"gene,families\ng1,bla\ng2,{cell}\n")
    assert families(read_genomes([source])["o"]) == {"g1": ("bla",), "g2": ()}


@pytest.mark.parametrize("column", ["length", "gene_count", "frequency", "contig"])
def test_a_zero_in_a_long_table_is_not_overlooked(profiles, column):
    with pytest.raises(PhylomotifError, match=f"'{column}' may change what a row means"):
        profiles(f"genome,family,{column}\na,bla,2\nb,bla,0\n")


def test_a_wildcard_never_hides_the_counts(profiles):
    content = "genome,family,score,count\na,f1,9,1\na,f2,0,0\nb,f1,9,1\nb,f2,9,1\n"
    assert profiles(content, ignore=("*",)) == A_LACKS_F2


def test_a_group_of_organisms_is_not_taken_for_their_family(profiles):
    content = "genome,group,gene\na,case,f1\nb,control,f1\nb,control,f2\n"
    with pytest.raises(PhylomotifError, match="each organism has one 'group'"):
        profiles(content)
    assert profiles(content, ignore=("group",)) == A_LACKS_F2


def test_a_short_column_of_sums_stops_the_load(profiles):
    with pytest.raises(PhylomotifError, match=r"'seen' may be .* it sums up"):
        profiles("gene,a,b,c,seen\nf1,1,1,1,3\nf2,1,0,0,1\nf3,0,1,1,2\n")


def test_a_blank_in_roary_is_absent_however_late_it_comes(profiles):
    core = [(f"c{i}", 2, 1, 1) for i in range(60)]
    copies = profiles(tsv(("Gene", "No. isolates", "a", "b"), *core, ("rare", 1, "", 1)))
    assert (copies["a"]["rare"], copies["b"]["rare"], copies["a"]["c59"]) == (0, 1, 1)


@pytest.mark.parametrize(
    "content",
    [
        "Gene,No. sequences,Max group size nuc,a,b\nf1,2,903,a_1,b_1\nf2,1,600,,b_2\n",
        "Gene,Annotation,No. isolates,a,b,Notes\nf1,x,2,a_1,b_1,check\nf2,y,1,,b_2,\n",
        "gene,Description,GenomeSize,a,b,Total\nf1,kinase,300,1,1,2\nf2,toxin,90,0,1,1\n",
        "genome,family,start,end,product\na,f1,1,90,kinase\nb,f1,5,80,kinase\nb,f2,99,200,\n",
    ],
)
def test_metadata_that_says_what_it_is_is_left_out(profiles, content):
    assert profiles(content) == A_LACKS_F2


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("Gene,No. isolates,a,b,score\nf1,2,a_1,b_1,7\nf2,1,,b_2,3\n", "score"),
        ("Gene,No. isolates,a,b,ortho\nf1,2,a_1,b_1,K00001\nf2,1,,b_2,K00002\n", "ortho"),
        ("Orthogroup\ta\tb\tnew\nf1\ta1\tb1\tcore\nf2\t\tb2\tshell\n", "new"),
        ("gene,bases,a,b\nf1,903,1,1\nf2,600,0,1\n", "bases"),
        ("gene,a,b,c\nf1,1,1,c_1\nf2,0,1,c_2\n", "c"),
        ("gene,a,b,DESC\nf1,1,1,0\nf2,0,1,1\n", "DESC"),
        ("genome,family,state\na,f1,seen\nb,f1,seen\nb,f2,seen\n", "state"),
        ("genome,family,evalue,bits\na,f1,0,900\nb,f1,0,80\nb,f2,1e-9,50\n", "[eb]*[es]"),
    ],
)
def test_an_uncertain_column_stops_the_load_until_it_is_settled(profiles, content, column):
    with pytest.raises(PhylomotifError, match=r"p\.txt, line 1: .*--ignore"):
        profiles(content)
    assert profiles(content, ignore=(column,)) == A_LACKS_F2
    with pytest.raises(PhylomotifError, match="names none of"):
        profiles(content, ignore=(column, "typo"))


def test_genomes_are_never_dropped_in_favour_of_metadata(profiles):
    content = "cluster,dose,threshold,a,b\nf1,1,1,a_1,b_1\nf2,1,0,,b_2\n"
    with pytest.raises(PhylomotifError, match=r"'a', 'b' may be metadata or data"):
        profiles(content)


def test_a_gene_is_not_taken_for_metadata_by_its_name(profiles):
    assert profiles("genome,desA,desC,sizE\na,1,2,0\n") == {"a": {"desA": 1, "desC": 2, "sizE": 0}}
    assert profiles("genome,x1,DESC\na,1,1\n", keep=("DESC",)) == {"a": {"x1": 1, "DESC": 1}}


def test_a_trait_among_the_families_is_noticed(profiles):
    with pytest.raises(PhylomotifError, match="'motile' may be metadata"):
        profiles("genome,K00001,K00002,motile\na,1,0,1\nb,1,1,0\n")


def test_a_row_of_metadata_is_noticed(profiles):
    with pytest.raises(PhylomotifError, match="line 2: the row 'Total' looks like metadata"):
        profiles("gene,a,b\nTotal,1,2\nf1,1,1\nf2,0,1\n")


def test_a_row_that_was_not_detected_is_no_gene(profiles):
    content = "genome,family,contig,call\na,f1,c,present\na,f2,c,absent\nb,f1,c,yes\nb,f2,c,1\n"
    with pytest.raises(PhylomotifError, match=r"'call' may change.*--count-column call"):
        profiles(content)
    assert profiles(content, options={"count_column": "call"}) == A_LACKS_F2
    assert profiles(content.replace("call", "Detected")) == A_LACKS_F2
    with pytest.raises(PhylomotifError, match="line 3: 'absent' in the column 'note'"):
        profiles(content.replace("call", "note"))
    with pytest.raises(PhylomotifError, match="line 3: 'NA' in the column 'protein'"):
        profiles("genome,family,protein\na,f1,a_1\na,f2,NA\n")


@pytest.mark.parametrize(
    "extra", ["pseudo\ng1,F1,0\ng2,F2,1", "check\ng1,F1,ok\ng2,F2,not detected"]
)
def test_a_gene_table_stops_at_a_column_that_may_deny_a_gene(tmp_path, extra):
    source = save(tmp_path / "o.csv", f"gene,families,{extra}\n")
    with pytest.raises(PhylomotifError, match="may change what a row means"):
        read_genomes([source])
    assert len(read_genomes([replace(source, ignore=("*",))])["o"].proteins) == 2


def test_two_spellings_in_a_long_table_are_pointed_out(profiles, caplog):
    assert len(profiles("genome,family\na,narG\nb,narG\nb,NARG\n")["b"]) == 2
    assert "line 4: the family 'NARG' is spelled 'narG' on line 2" in caplog.text


def test_a_repeated_family_is_added_up_on_request(profiles):
    content = "genome,PF00001,PF00002,PF00001,PF00002\na,1,0,0,0\nb,0,2,1,1\n"
    with pytest.raises(PhylomotifError, match=r"'PF00001'.*'PF00002'.*--merge-repeats"):
        profiles(content)
    merged = profiles(content, options={"merge_repeats": True})
    assert merged == {"a": {"PF00001": 1, "PF00002": 0}, "b": {"PF00001": 1, "PF00002": 3}}


def test_orthofinder_is_known_by_its_ids(profiles):
    copies = profiles("\ta\tb\nOG0000000\ta1, a2\tb1\nOG0000001\t\tb2\n")
    assert [list(column.values()) for column in copies.values()] == [[2, 0], [1, 1]]


def test_ppanggolin(tmp_path):
    content = (
        '"Gene","Non-unique Gene name","Annotation","No. isolates","a","b"\n'
        '"a_1","persistent","kinase","2","a_1" "a_2" "a_3","b_1"\n'
        '"b_2","cloud","toxin","1","","b_2"\n'
    )
    counts = read_profiles(save(tmp_path / "matrix.csv", content))
    assert counts.copies.tolist() == [[3, 1], [0, 1]]
    assert list(counts.families) == ["id", "name"]


def test_a_panaroo_table_gives_one_profile_in_both_commands(tmp_path):
    gffs = [save(tmp_path / f"{o}.gff", plain_gff([f"{o}_1", f"{o}_2"])) for o in "ab"]
    table = save(
        tmp_path / "t.csv",
        "Gene,Non-unique Gene name,Annotation,a,b\nf1,,,a_1;0_refound_1_pseudo,b_1\n"
        "f2,,,0_refound_2_stop,b_2\nf3,,,a_2_len,1_refound_3\nf4,,,FALSE,1_refound_4_len_stop\n",
    )
    expected = {"a": ["f1", "f3"], "b": ["f1", "f2", "f3"]}
    genomes = read_genomes(gffs, families=table)
    assert {g.organism: sorted(f for (f,) in families(g).values()) for g in genomes} == expected
    counts = frame(read_profiles(table))
    assert {name: list(copies.index.repeat(copies)) for name, copies in counts.items()} == expected


def test_the_format_pairs_refuses_a_table_with_a_third_column(tmp_path):
    source = save(tmp_path / "pairs.tsv", "f1\ta\tx\nf2\tb\ty\n")
    with pytest.raises(PhylomotifError, match=r"pairs\.tsv, line 1: .* exactly two columns"):
        read_profiles(source, format="pairs")
