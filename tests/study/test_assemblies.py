"""From bare assemblies to a named mutation and its sequences, on a real Neo4j."""

import numpy as np
import pandas as pd
import pytest
from Bio import SeqIO
from Bio.Seq import translate

import phylomotif as pm
from phylomotif.loaders.genomes import assembly_work
from tests.simulated_species import LEADER, gene_bases, reference, write_assembly
from tests.variant_files import CONTIG, random_bases, write_fasta, write_reference
from validation.assemblies import Planted, assembly_with, plant

pytestmark = pytest.mark.usefixtures("mmseqs")

GENOME, GENES = reference().contigs[CONTIG], reference().genes
MOBILE = gene_bases(np.random.default_rng(5))
#: Codon 91 of g10 becomes one for tryptophan.
CODON = GENES[10].parts[0][0] - 1 + 270
CAUSE = f"{translate(GENOME[CODON : CODON + 3])}91W"
FAMILIES = "MATCH (f:Family)-[:PRESENT_IN]->(:Organism {id: $id}) RETURN f.id"


def write_isolate(folder, j):
    """Every third has the cause, every fourth a stop in g20, and every second a mobile gene."""
    rng = np.random.default_rng(j)
    changes = [plant("promoter", GENES[i], GENOME, "", rng) for i in range(50, 100, 5)]
    changes += [plant("contig break", GENES[40], GENOME, "", rng)] * (j % 5 == 4)
    changes += [Planted("", GENES[10], CODON, CODON + 3, "TGG")] * (j % 3 == 0)
    changes += [plant("stop", GENES[20], GENOME, "", rng)] * (j % 4 == 0)
    gene = MOBILE[:27] + "TGG" + MOBILE[30:] if j == 1 else MOBILE
    at = GENES[30].parts[0][1] + 60
    changes += [Planted("", GENES[30], at, at, LEADER + gene + random_bases(50, rng))] * (j % 2)
    return write_assembly(folder / f"s{j:02}.fna", assembly_with(GENOME, changes, rng))


def carriers(study, variant):
    calls = pm.query(study, "variant-carriers", {"variant": variant})
    return [int(name[1:]) for name in calls["organism"][calls["call"] == "carrier"]]


def test_analyse_names_the_mutation_and_locus_writes_it(cli, study, tmp_path, few_figures):
    for j in range(30):
        write_isolate(tmp_path / "assemblies", j)
    write_assembly(tmp_path / "assemblies/s30.fna", reference(seed=1).contigs.values())
    annotated = [(g.locus.name, *g.parts[0], "+-"[g.is_reversed], "CDS") for g in GENES]
    write_reference(tmp_path / "reference.gff", GENOME, annotated)
    sheet = pd.DataFrame({"organism": [f"s{j:02}" for j in range(31)]})
    sheet.assign(resistant=(sheet.index % 3 == 0) * 1).to_csv(tmp_path / "t.csv", index=False)
    workspace = ("--workspace", study.workspace.path) if study.workspace else ()
    options = "--reference", "reference.gff", "--traits", "t.csv", "--out", "out"
    done = cli(*workspace, "analyse", "assemblies", *options)
    assert f"resistant goes with g10 {CAUSE}" in done.out
    assert "of another species, or have no DNA: 's30'" in done.err
    assert carriers(study, "g20 loss of function") == list(range(0, 30, 4))
    assert pm.query(study, "gene-variants", {"family": "g40"}).empty
    # Neither the broken g20 nor the cut g40 is a new family.
    intact, broken = (set(study.db.column(FAMILIES, id=name)) for name in ("s02", "s04"))
    assert intact == broken
    (mobile,) = set(study.db.column(FAMILIES, id="s03")) - intact
    assert carriers(study, f"{mobile} {translate(MOBILE[27:30])}10W (near g30)") == [1]

    cli("locus", f"g10 {CAUSE}", mobile, "--out", "loci")
    usual, changed = SeqIO.parse(tmp_path / f"loci/g10_{CAUSE}.faa", "fasta")
    assert usual.seq == GENES[10].protein and changed.seq == usual.seq[:90] + "W" + usual.seq[91:]
    assert SeqIO.read(tmp_path / f"loci/{mobile}.fna", "fasta").seq == MOBILE
    record = SeqIO.read(tmp_path / f"loci/{mobile}.gbk", "genbank")
    genes = {f.qualifiers.get("gene", [""])[0]: f.extract(record.seq) for f in record.features}
    assert (genes["g29"], genes[""], genes["g31"]) == (GENES[29].bases, MOBILE, GENES[31].bases)
    cli("locus", "T_g20", "g20 loss of function", "--out", "loci")
    first, last = GENES[20].parts[0]
    assert f":{first}-{last}, minus strand" in (tmp_path / "loci/T_g20.fna").read_text()
    pool = SeqIO.read(tmp_path / "loci/g20_loss_of_function.gbk", "genbank")
    assert sum(feature.type == "variation" for feature in pool.features) == 8
    assert f"'g10 {CAUSE}'" in cli("locus", "g10 A5T", "--out", "loci", code=1).err
    assert pm.show_run(study, "pairs-4").set_index("name").at["organisms", "value"] == 30
    assert "No family" in cli("locus", "nothing", "--out", "loci", code=1).err


def test_with_no_reference_a_later_genome_gets_the_same_ids(cli, study, tmp_path, monkeypatch):
    for j in range(7):
        write_isolate(tmp_path / "first", j)
    write_fasta(tmp_path / "named.faa", {"sp|P1|X Gyrase OS=E. coli GN=gyrA": GENES[10].protein})
    assert "called against 's0" in cli("load", "genes", "first", "--reference", "named.faa").err
    assert carriers(study, f"gyrA {CAUSE}") == [0, 3, 6]
    ids = "MATCH (v:Variant) WHERE v.members IS NULL RETURN v.id"
    before, read, read_dna = set(study.db.column(ids)), [], assembly_work._dna
    monkeypatch.setattr(assembly_work, "_dna", lambda files: read.append(files) or read_dna(files))
    cli("load", "genes", write_isolate(tmp_path, 9))
    assert {files.best.organism for files in read} == {"s09"}
    assert carriers(study, f"gyrA {CAUSE}") == [0, 3, 6, 9] and before < set(study.db.column(ids))
    assert study.db.column(FAMILIES + " ORDER BY f.id", id="s09") == study.db.column(
        FAMILIES + " ORDER BY f.id", id="s03"
    )
    (tmp_path / "again.fna").write_text((tmp_path / "s09.fna").read_text())
    assert "'again = s09'" in cli("load", "genes", "again.fna").err
    write_fasta(tmp_path / "other.fna", {CONTIG: GENOME[5:]})
    refused = cli("load", "genes", "s09.fna", "--reference", "other.fna", code=1)
    assert "not called against this --reference" in refused.err
