"""Variants from files to routes, queries and the report, on a real Neo4j."""

import signal

import numpy as np
import pandas as pd
import pytest

import phylomotif as pm
from phylomotif.cypher import variants as stored
from phylomotif.descent.simulation import evolve
from tests import awkward
from tests.conftest import empty
from tests.study.fault_injection import start_command
from tests.study.test_query import ask_as_browser_does
from tests.variant_files import GENOME, S91F, snp, write_reference, write_vcf

NAMES = awkward.organisms(160)
#: The first 30 organisms have fwdA S91F, and the next 24 one of eight frameshifts in revB.
ORDER = np.random.default_rng(0).permutation(len(NAMES))
HAS_S91F, FRAMESHIFT = ORDER < 30, np.where((ORDER >= 30) & (ORDER < 54), ORDER % 8, -1)
IS_RESISTANT = HAS_S91F | (FRAMESHIFT >= 0)
QUICK = ("--replicates", 199)


def calls(is_carrier):
    return "".join(map(str, is_carrier * 1))


@pytest.fixture
def files(tmp_path):
    """Write the causes among 400 SNPs that evolved on a tree and lie in no gene."""
    rng = np.random.default_rng(1)
    neutral = evolve(awkward.tree(len(NAMES)), np.full(400, 0.3), np.full(400, 4.0), rng)
    rows = [(*S91F, calls(HAS_S91F)[:-1] + ".")]
    for i, position in enumerate(range(1400, 1720, 40)):
        bases = GENOME[position - 1 : position + 1]
        rows.append((position, bases, bases[0], calls(i == FRAMESHIFT)))
    rows += [(*snp(2750 + i), calls(row)) for i, row in enumerate(neutral)]
    write_vcf(tmp_path / "calls.vcf", NAMES, rows)
    write_reference(tmp_path / "reference.gff")
    sheet = pd.DataFrame({"organism": NAMES, "resistant": IS_RESISTANT * 1})
    sheet.to_csv(tmp_path / "traits.csv", index=False)
    return "calls.vcf", "--reference", "reference.gff"


def test_analyse_names_the_change_and_the_broken_gene(files, cli, study, tmp_path, few_figures):
    workspace = ("--workspace", study.workspace.path) if study.workspace else ()
    command = ("analyse", *files, "--traits", "traits.csv", "--out", "out")
    forgotten = cli(*workspace, *(part for part in command if part != "--reference"), code=1)
    assert "put --reference before" in forgotten.err
    answer = cli(*workspace, *command).out
    assert "fwdA S91F" in answer and "revB" in answer
    routes = pd.read_csv(tmp_path / "out/tables/routes.tsv", sep="\t").set_index("loci")
    assert routes["grade"].to_dict() == {"fwdA": "strong", "revB": "strong"}
    assert routes.at["revB", "members"].count("fs 3/0") == 8
    assert "fwdA S91F" in (tmp_path / "out/report.html").read_text()
    assert "loaded already" in cli(*workspace, *command).err


def test_queries_read_the_packed_calls_and_edits_are_analysed(files, cli, study):
    cli("load", "variants", *files)
    cli("load", "traits", "traits.csv")
    carriers = pm.query(study, "variant-carriers", {"variant": "fwdA S91F"})
    expected = [name for name, has in zip(NAMES[:-1], HAS_S91F, strict=False) if has]
    assert carriers["organism"].tolist() == [*expected, NAMES[-1]]
    assert len(pm.query(study, "gene-variants", {"family": "revB"})) == 8 + 2
    carried = pm.query(study, "organism-variants", {"organism": expected[0], "family": "fwdA"})
    assert carried["variant"].tolist() == ["fwdA S91F"]
    for name, given in {
        "variant-carriers": {"variant": "fwdA S91F"},
        "gene-variants": {"family": "revB"},
        "organism-variants": {"organism": expected[-1]},
    }.items():
        assert len(ask_as_browser_does(study, name, given)) == len(pm.query(study, name, given)) > 0
    assert "fwdA S91F" in cli("explain", "--trait", "resistant", *QUICK).out
    assert "fwdA S91F" in cli("query", "routes").out
    study.db.write("MATCH (v:Variant {id: 'T_fwdA:S91F'}) SET v.bits = []")
    assert "has changed" in cli("report", "--out", "r.html", code=1).err
    assert "S91F" not in cli("explain", "--trait", "resistant", *QUICK).out


def test_other_calls_need_replace_and_stored_routes_keep_their_variants(files, cli, tmp_path):
    cli("load", "variants", *files)
    cli("load", "traits", "traits.csv")
    cli("explain", "--trait", "resistant", *QUICK)
    assert "1 unchanged" in cli("load", "variants", *files).out
    assert "--replace" in cli("load", "variants", files[0], code=1).err
    cli("load", "variants", files[0], "--replace")
    assert "fwdA S91F" in cli("query", "routes").out
    assert "g.572C>T" in cli("explain", "--trait", "resistant", *QUICK).out
    assert "gene content" in cli("pairs", code=1).err
    write_vcf(tmp_path / "few.vcf", NAMES[:3], [(*S91F, "110")])
    assert "157 organisms were removed" in cli("load", "variants", "few.vcf", "--replace").err


def test_a_killed_load_leaves_the_earlier_calls_whole(managed, tmp_path):
    def write(seed):
        cells = np.random.default_rng(seed).choice(list("01"), (40_000, 8))
        rows = [(i, "A", "C", ["1", *row]) for i, row in enumerate(cells, 1)]
        return write_vcf(tmp_path / f"{seed}.vcf", NAMES[:9], rows)

    def held(study):
        (variant_set,) = stored.stored_sets(study.db).values()
        return stored.read_variants(study.db, variant_set).carriers.tobytes()

    count = "MATCH (v:Variant) RETURN count(v)"
    with pm.Study(managed.path) as study:
        empty(study)
        pm.load_variants(study, write(0))
        before, command = held(study), ("load", "variants", str(write(1)), "--replace")
        process = start_command(managed.path, command)
        while study.db.column(count) == [40_000]:
            assert process.poll() is None
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL and held(study) == before
        pm.load_variants(study, tmp_path / "1.vcf", replace=True)
        assert held(study) != before and study.db.column(count) == [40_000]
