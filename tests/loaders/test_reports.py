"""Resistance reports give each organism its own hits, and allele numbers are no copies."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.api.load.options import Reading
from phylomotif.api.load.profiles import read_counts
from phylomotif.api.load.study_contents import StudyContents
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.input_kinds import classify_inputs
from phylomotif.loaders.reading.source import Source
from tests.loaders.written import save, tsv

HAMRONIZED = (
    *("input_file_name", "gene_symbol", "analysis_software_name", "genetic_variation_type"),
    *("amino_acid_mutation", "nucleotide_mutation", "input_gene_start"),
)


def abricate(file, *genes, database="ncbi"):
    rows = ((file, "c1", gene, database) for gene in genes)
    return tsv(("#FILE", "SEQUENCE", "GENE", "DATABASE"), *rows)


def amrfinder(*rows, name=None):
    """A row is a gene, or a symbol with its description and method."""
    header = ("Element symbol", "Element name", "Method")
    cells = [(row, "enzyme", "EXACTX") if isinstance(row, str) else row for row in rows]
    return tsv(("Name", *header), *((name, *row) for row in cells)) if name else tsv(header, *cells)


def profiles(folder, files, **options):
    """The copies of each organism's families, from these files or from their `sheet.csv`."""
    for name, text in files.items():
        save(folder / name, text)
    given = {"samples": folder / "sheet.csv"} if "sheet.csv" in files else {}
    counts, _ = read_counts(StudyContents(None), [] if given else folder, **given, **options)
    table = pd.DataFrame(counts.copies, counts.families["id"].tolist(), counts.organisms)
    return {organism: column[column > 0].to_dict() for organism, column in table.items()}


MUTATIONS = amrfinder(
    ("gyrA_S83S", "GyrA [WILDTYPE]", "POINTX"), ("gyrA_D1E", "[UNKNOWN]", "POINTX")
)
#: For each layout: a report's path, in which @ stands for the sample's name, and a function that
#: writes its text from that name and the sample's genes.
LAYOUTS = {
    "rows name the genome": ("@_amr_2024.tsv", lambda name, *genes: amrfinder(*genes, name=name)),
    "a prefix on disk": ("amr-@.tsv.gz", lambda name, *genes: amrfinder(*genes, name=name)),
    "abritAMR": ("@/amrfinder.out", lambda _, *genes: amrfinder(*genes)),
    "a folder for each step": ("@/amr/hits.tsv", lambda _, *genes: amrfinder(*genes)),
    "a database's name": ("@_ncbi.tab", lambda name, *genes: abricate(f"asm/{name}.fna", *genes)),
    "a default assembly": ("@.tab", lambda _, *genes: abricate("contigs.fa", *genes)),
    "a default name in the rows": ("@.tsv", lambda _, *genes: amrfinder(*genes, name="contigs")),
    "one name for all": ("@.tab", lambda _, *genes: abricate("draft.fa", *genes)),
    "assemblies in folders": ("@.tab", lambda name, *genes: abricate(f"{name}/contigs.fa", *genes)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_reports_with_and_without_hits_are_named_alike(tmp_path, layout):
    path, text = LAYOUTS[layout]
    hits = {"E1": ["sul1", "sul1"], "E10": [], "E2": ["tet(A)"]}
    files = {path.replace("@", name): text(name, *genes) for name, genes in hits.items()}
    assert profiles(tmp_path, files) == {"E1": {"sul1": 2}, "E10": {}, "E2": {"tet(A)": 1}}


@pytest.mark.parametrize("path", ["@-mutations.tsv", "@_mut.tsv", "mutations/@.tsv"])
def test_lists_of_all_mutations_are_no_organisms(tmp_path, path):
    files = {"E1.tsv": amrfinder("sul1"), "E2.tsv": amrfinder()}
    files |= {path.replace("@", name): MUTATIONS for name in ("E1", "E2")}
    assert profiles(tmp_path, files) == {"E1": {"sul1": 1}, "E2": {}}


def test_broken_genes_are_absent_but_a_mutation_may_be_a_stop(tmp_path):
    rows = [("stx2", "toxin", "FRAMESHIFT"), ("ompK_Q1STOP", "porin", "POINTX")]
    assert profiles(tmp_path, {"E1.tsv": amrfinder(*rows)}) == {"E1": {"ompK_Q1STOP": 1}}


def test_databases_add_families_to_the_organisms_searched_in_all(tmp_path, caplog):
    files = {
        "E1_ncbi.tab": abricate("E1.fa", "sul1"),
        "E1_resfinder.tab": abricate("E1.fa", "sul1_2", "tet(A)_6", database="resfinder"),
        "E2_ncbi.tab": abricate("E2.fa"),
        "E2_resfinder.tab": abricate("E2.fa", "sul1_5", database="resfinder"),
        "E3_ncbi.tab": abricate("E3.fa", "sul1"),
    }
    assert profiles(tmp_path, files) == {"E1": {"sul1": 1, "tet(A)": 1}, "E2": {"sul1": 1}}
    assert "lack a report for one of 'ncbi', 'resfinder': 'E3'" in caplog.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tab": abricate("E1.fa", "x"), "b.tab": abricate("E1.fa", "y")}, "are both 'E1'"),
        ({"a/E1.tsv": amrfinder("x"), "b/E1.tsv": amrfinder()}, "are both 'E1'"),
        ({"E1.tsv": amrfinder("x"), "E1 (1).tsv": amrfinder("x")}, "its copy"),
        ({"job1.tsv": amrfinder("x", name="A"), "job2.tsv": amrfinder(name="B")}, "No row names"),
        ({"all.tab": abricate("contigs.fa", "x") + abricate("contigs.fa", "y")}, "another report"),
        ({"all.tab": abricate("a.fa", "x") * 2 + abricate("b.fa", "y")}, "report on 'a.fa'"),
        ({"all.tab": abricate("contigs.fa", "x") + abricate("b.fa", "y")}, "default name"),
    ],
)
def test_a_merge_or_a_guess_is_refused(tmp_path, files, message):
    with pytest.raises(PhylomotifError, match=f"{message}.*--samples SHEET"):
        profiles(tmp_path, files)


def test_the_empty_file_of_a_failed_job_is_refused(tmp_path):
    with pytest.raises(PhylomotifError, match=r"E2.tsv, line 1: the file is empty"):
        profiles(tmp_path, {"E1.tsv": amrfinder("x"), "E2.tsv": ""})


def test_a_sheet_overrides_the_names_in_reports(tmp_path):
    files = {
        "job1.tsv": amrfinder("x", name="same"),
        "job2.tsv": amrfinder("y", name="same"),
        "job1.tab": abricate("contigs.fa"),
        "job2.tab": abricate("contigs.fa", "z"),
        "sheet.csv": "organism,amr,virulence\nA,job1.tsv,job1.tab\nB,job2.tsv,job2.tab\n",
    }
    assert profiles(tmp_path, files) == {"A": {"x": 1}, "B": {"y": 1, "z": 1}}
    assert not classify_inputs([], None, Source(tmp_path / "sheet.csv")).has_genes


def test_a_sheet_includes_a_genome_that_has_no_row_in_a_joint_table(tmp_path):
    joint = {"all.tab": abricate("A.fa", "x") + abricate("B.fa", "y")}
    sheet = "organism,report\nA,all.tab\nB,all.tab\nC,all.tab\n"
    assert profiles(tmp_path, joint | {"sheet.csv": sheet}) == {
        "A": {"x": 1},
        "B": {"y": 1},
        "C": {},
    }
    with pytest.raises(PhylomotifError, match="to 'b', 'C', but its rows name 'B'"):
        profiles(tmp_path, joint | {"sheet.csv": sheet.replace("B", "b")})


def test_hamronization_gives_genes_once_and_each_mutation(tmp_path):
    gene, variant = "gene_presence_detected", "protein_variant_detected"
    first = tsv(
        HAMRONIZED,
        ("E1", "sul1", "abricate", gene, "", "", 1),
        ("E1", "sul1", "abricate", gene, "", "", 900),
        ("E1", "sul1", "abricate", gene, "", "", 900),
        ("E1_rgi", "sul1", "rgi", gene, "", "", 1),
        ("E1_rgi", "gyrA", "rgi", variant, "p.S83L,p. D87N", "", 5),
        ("E1_rgi", "23S", "rgi", "nucleotide_variant_detected", "", "n.2059A>G", 7),
    )
    assert profiles(tmp_path, {"E1.tsv": first, "E2.tsv": ""}) == {
        "E1": {"sul1": 2, "gyrA_S83L": 1, "gyrA_D87N": 1, "23S_n.2059A>G": 1},
        "E2": {},
    }


def test_aribas_summary_gives_its_matches(tmp_path):
    rows = [
        ("name", "sul1.assembled", "sul1.match", "sul1.pct_id", "tetA.assembled"),
        ("E1/report.tsv", "yes", "yes", 99.5, "partial"),
        ("E2/report.tsv", "interrupted", "no", 98.1, "yes_nonunique"),
    ]
    counts, _ = read_counts(
        StudyContents(None), save(tmp_path / "s.csv", tsv(*rows, separator=",")).path
    )
    assert (counts.organisms, counts.families["id"].tolist()) == (["E1", "E2"], ["sul1", "tetA"])
    assert counts.copies.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("is_folder", [False, True])
@pytest.mark.parametrize(
    ("tool", "header"),
    [
        ("RGI", ("ORF_ID", "Cut_Off", "Best_Hit_ARO")),
        ("ResFinder", ("Resistance gene", "Identity", "Coverage")),
        ("Kleborate", ("strain", "Sul_acquired", "Tet_acquired")),
        ("staramr", ("Isolate ID", "Gene", "%Overlap")),
    ],
)
def test_other_tools_are_refused_by_name(tmp_path, tool, header, is_folder):
    source = save(tmp_path / "E1.txt", tsv(header, ("a", "b", "c")))
    with pytest.raises(PhylomotifError, match=f"from {tool}, .*hAMRonization"):
        read_counts(StudyContents(None), tmp_path if is_folder else source.path)


def numbered_in_order(rng):
    """Alleles of a new scheme, most of them the first, with 0 for a missing locus."""
    changed = rng.random((12, 30)) < 0.25
    return np.where(changed, 1 + changed.cumsum(axis=0), rng.random((12, 30)) < 0.7)


@pytest.mark.parametrize(
    ("corner", "locus", "cells"),
    [
        ("FILE", "l{}.fasta", [[1, 1], [1, 2]]),
        ("sample", "l{}", [[1, "INF-2"], [2, "LNF"]]),
        ("sample", "l{}", np.random.default_rng(0).integers(1, 90, (8, 7))),
        ("sample", "l{}", [[1] * 30, *numbered_in_order(np.random.default_rng(0))]),
    ],
)
def test_allele_numbers_are_refused(tmp_path, corner, locus, cells):
    header = [corner, *map(locus.format, range(len(cells[0])))]
    source = save(
        tmp_path / "t.tsv", tsv(header, *((f"E{n}", *row) for n, row in enumerate(cells)))
    )
    with pytest.raises(PhylomotifError, match="An allele's number is a name"):
        read_counts(StudyContents(None), source.path)


def test_high_copy_numbers_can_be_kept(tmp_path):
    cells = np.random.default_rng(0).integers(2, 9, (8, 3))
    rows = ((f"E{n}", *row) for n, row in enumerate(cells))
    source = save(tmp_path / "t.tsv", tsv(("sample", "a", "b", "c"), *rows))
    counts, _ = read_counts(StudyContents(None), source.path, reading=Reading(keep="*"))
    assert counts.copies.T.tolist() == cells.tolist()
