"""Which files of genes belong to which organism, by their paths or by a sample sheet."""

import pytest

from phylomotif.api.load.genomes import read_genes
from phylomotif.api.load.study_contents import StudyContents
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.genomes.file_search import find_gene_files
from phylomotif.loaders.genomes.genome_files import choose_genome_files
from phylomotif.loaders.input_kinds import classify_inputs
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.samples import files_listed_in_sheet, show_organism_files
from tests.loaders.written import cds, eggnog, gff, plain_gff, save, tsv

DNA, PROTEIN = ">c1\nACGTACGT\n", ">p1\nMKLVFW\n"
GFF = gff(cds("c1", 1, "ID=g1;Dbxref=COG:COG0001"))
GENBANK = "LOCUS       c1 8 bp DNA\n//\n"
CONTENT = {"gff": GFF, "gff3": GFF, "faa": PROTEIN, "gbk": GENBANK, "gbff": GENBANK}
#: KOs of single-copy ribosomal proteins.
RIBOSOME = ("K02863", "K02886", "K02906", "K02931", "K02867", "K02871", "K02967")


def write(folder, paths):
    for path in paths:
        extension = path.removesuffix(".gz").rpartition(".")[2]
        is_text = extension in ("txt", "tsv", "log", "gfa", "json", "jsonl")
        save(folder / path, "notes\n" if is_text else CONTENT.get(extension, DNA))


def gene_ids(*paths, **options):
    genomes, _ = read_genes(StudyContents(None), paths, **options)
    return {genome.organism: genome.proteins["id"].tolist() for genome in genomes}


#: The files that a tool writes for the sample @, with the one that gives its genes first.
LAYOUTS = {
    "SPAdes": "@/contigs.fasta @/scaffolds.fasta @/before_rr.fasta @/K55/final_contigs.fasta "
    "@/misc/broken_scaffolds.fasta @/params.txt",
    "shovill": "@/contigs.fa @/spades.fasta @/contigs.gfa @/shovill.log",
    "Unicycler": "@/assembly.fasta @/assembly.gfa @/unicycler.log",
    "Flye": "@/assembly.fasta @/00-assembly/draft_assembly.fasta @/10-consensus/consensus.fasta "
    "@/40-polishing/filtered_contigs.fasta @/assembly_info.txt",
    "MEGAHIT": "@/final.contigs.fa @/intermediate_contigs/k21.contigs.fa",
    "a folder for each step": "@/prokka/@.gff @/prokka/@.faa @/spades/contigs.fasta",
    "steps with default names": "@/assembly/contigs.fasta.gz",
    "one name for all": "@/draft.fa",
    "Prokka": "@/@.gff @/@.gbk @/@.faa @/@.ffn @/@.fna @/@.fsa @/@.tsv @/@.txt",
    "Prokka's dates": "@/PROKKA_01022024.gff @/PROKKA_01022024.faa @/PROKKA_01022024.fna",
    "Bakta": "@/@.gff3 @/@.gbff @/@.faa @/@.hypotheticals.faa @/@.ffn @/@.fna @/@.json",
    "PGAP": "@/annot.gff @/annot_with_genomic_fasta.gff @/annot.gbk @/annot.faa @/annot.fna "
    "@/annot_translated_cds.faa @/annot_cds_from_genomic.fna",
    "PGAP with a prefix": "@.gff @_with_genomic_fasta.gff @.gbk @.faa @_translated_cds.faa",
    "Datasets": "data/@/genomic.gff data/@/genomic.gbff data/@/protein.faa data/@/rna.fna "
    "data/@/cds_from_genomic.fna data/@/@_ASM1v1_genomic.fna data/assembly_data_report.jsonl",
    "Datasets with no GFF3": "@/protein.faa.gz @/@_ASM1v1_genomic.fna.gz @/cds_from_genomic.fna.gz",
    "proteins beside contigs": "@_proteins.faa @_contigs.fa",
    "a folder for each kind": "proteins/@.faa assemblies/@.fna",
}


@pytest.mark.parametrize("names", [("iso1", "iso10"), ("GCF_000000001.1", "GCF_000000002.1")])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_tools_folders_give_each_genome_once(tmp_path, layout, names):
    paths = {name: LAYOUTS[layout].replace("@", name).split() for name in names}
    write(tmp_path, [path for listed in paths.values() for path in listed])
    genomes = choose_genome_files(find_gene_files([Source(tmp_path)], None)[0], str)
    best = {name: files.best.source.path for name, files in genomes.items()}
    assert best == {name: tmp_path / listed[0] for name, listed in paths.items()}


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ("run1/iso1.gff run2/iso1.gff run2/iso2.gff", "are both 'iso1'"),
        ("iso1.gff iso1.gff.gz", "are both 'iso1'"),
        ("iso1/contigs.fa iso1/other.fa iso2/contigs.fa", "may be one genome or two"),
        ("iso1/iso1.fa iso1/iso1.plasmids.fa", "may be part of the genome"),
        ("GCA_000000001.1.gff GCF_000000001.2.gff", "one NCBI assembly"),
    ],
)
def test_a_genome_that_may_count_twice_is_refused(tmp_path, paths, message):
    write(tmp_path, paths.split())
    with pytest.raises(PhylomotifError, match=f"{message}.*--samples SHEET"):
        gene_ids(tmp_path)


def test_two_links_to_one_file_are_refused(tmp_path):
    write(tmp_path, ["a.gff"])
    (tmp_path / "b.gff").symlink_to("a.gff")
    with pytest.raises(PhylomotifError, match="'a' and 'b' both have the file"):
        gene_ids(tmp_path)


@pytest.mark.parametrize(
    "sheet",
    [
        "organism,gff,eggnog,ST\nA,run1/x.gff,a.annotations,1\nB,run2/x.gff,b.annotations,2\n",
        "Samples\n\nOrganism;Path\nA;run1\\x.gff\nA;a.annotations\n\nB;run2\nB;b.annotations\n",
    ],
)
def test_a_sheet_names_and_pairs_files(tmp_path, sheet, caplog):
    for name, run in (("a", "run1"), ("b", "run2")):
        save(tmp_path / run / "x.gff", plain_gff([f"{name}1"]))
        save(tmp_path / f"{name}.annotations", eggnog({f"{name}1": 1}))
    source = save(tmp_path / "sheet.csv", sheet)
    assert gene_ids(samples=source.path) == {"A": ["a1"], "B": ["b1"]}
    assert classify_inputs([], None, source).has_genes
    assert len(files_listed_in_sheet(source)) == 4
    save(tmp_path / "stray.gff", GFF)
    assert list(gene_ids(tmp_path, samples=source.path)) == ["A", "B"]
    assert "1 files are not in" in caplog.text and "stray.gff" in caplog.text


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,a.gff\nB,gone.gff\n", "line 3: 'gone.gff' in the column 'file' does not exist"),
        ("A,a.gff\n,b.gff\n", "line 3: the row has no organism"),
        ("A,a.gff\nB,a.gff\n", "'A' and 'B' both have the file"),
        ("A,a.gff\nA,b.gff\n", "are both 'A'"),
        (f"A,{'long ' * 99}\nB,~words\n", "none of the columns .* holds paths"),
    ],
)
def test_a_faulty_sheet_is_refused(tmp_path, rows, message):
    write(tmp_path, ["a.gff", "b.gff"])
    with pytest.raises(PhylomotifError, match=message):
        gene_ids(samples=save(tmp_path / "sheet.csv", f"organism,file\n{rows}").path)


def test_a_load_needs_paths_or_a_sheet():
    with pytest.raises(PhylomotifError, match="No file is given"):
        gene_ids()


def kofam_text(prefixes, families):
    return tsv(*((f"{p}{n}", ko) for p in prefixes for n, ko in enumerate(families, 1)))


@pytest.mark.parametrize(
    ("prefixes", "families", "organisms"),
    [
        (["bin.1_", "bin.2_"], ["K00001", "K00002"], ["bin.1", "bin.2"]),
        (["Ecoli_", "Bsub_"], RIBOSOME, ["Ecoli", "Bsub"]),
        (["A|g", "B|g"], RIBOSOME, ["A", "B"]),
        (["A_contig1_", "B_contig1_"], RIBOSOME, ["A", "B"]),
        (["contig_1_", "contig_2_"], ["K00001", "K00002"], ["kos"]),
        (["NZ_CP000001.1_", "NZ_CP000002.1_"], ["K00001", "K00002"], ["kos"]),
        (["main_", "pXO1_"], ["K00001", "K00002"], ["kos"]),
    ],
)
def test_annotations_of_many_genomes_are_split(tmp_path, prefixes, families, organisms):
    genomes = gene_ids(save(tmp_path / "kos.txt", kofam_text(prefixes, families)).path)
    assert list(genomes) == organisms
    assert {len(ids) for ids in genomes.values()} == {2 * len(families) // len(organisms)}


def test_one_set_of_ribosomal_proteins_is_one_genome(tmp_path):
    text = kofam_text(["sampleA_"], RIBOSOME) + kofam_text(["sampleB_"], ["K00001", "K00002"])
    assert list(gene_ids(save(tmp_path / "o.txt", text).path)) == ["o"]


def test_a_sheet_settles_ids_that_may_name_genomes(tmp_path):
    path = save(tmp_path / "kos.txt", kofam_text(["left_", "right_"], ["K00001", "K00002"])).path
    with pytest.raises(PhylomotifError, match=r"begin with 'left', 'right'.*--samples"):
        gene_ids(path)
    one = save(tmp_path / "one.csv", "organism,file\no,kos.txt\n").path
    assert gene_ids(samples=one) == {"o": ["left_1", "left_2", "right_1", "right_2"]}
    two = save(tmp_path / "two.csv", "organism,file\nleft,kos.txt\nright,kos.txt\n").path
    assert gene_ids(samples=two) == {"left": ["left_1", "left_2"], "right": ["right_1", "right_2"]}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("all.faa", "".join(f">{g}|p{n}\nMKLVFW\n" for g in "AB" for n in (1, 2)), "with 'A', 'B'"),
        ("all.faa", ">WP_1.1\nMKNADFDGDW\n>WP_2.1\nMLNADFDGDF\n", "has 2 copies"),
        ("all.txt", kofam_text(["contig1_", "contig2_", "contig3_"], RIBOSOME), "has 3 copies"),
        ("all.tsv", "gene\tfamilies\tstrain\na\tF\tA\nb\tF\tB\n", "'strain' seems to name"),
    ],
)
def test_many_genomes_do_not_load_as_one(tmp_path, name, text, message):
    with pytest.raises(PhylomotifError, match=message):
        gene_ids(save(tmp_path / name, text).path)


def test_a_file_of_all_the_others_is_refused(tmp_path):
    def features(name):
        return [cds(name, n, f"ID={name}{ko};Dbxref=KEGG:{ko}") for n, ko in enumerate(RIBOSOME, 1)]

    for name in ("a", "b", "ab"):
        save(tmp_path / f"{name}.gff", gff(*(row for part in name for row in features(part))))
    with pytest.raises(PhylomotifError, match=r"ab.gff has several genomes, and as many genes"):
        gene_ids(tmp_path, scheme="ko")


def test_a_sheet_renames_a_table_of_one_genome_and_chooses_from_one_of_many(tmp_path):
    header = ("organism", "gene", "families")
    save(tmp_path / "one.tsv", tsv(header, ("x", "x1", "F")))
    save(tmp_path / "many.tsv", tsv(header, ("B", "b1", "F"), ("C", "c1", "F")))
    sheet = save(tmp_path / "sheet.csv", "organism,file\nA,one.tsv\nB,many.tsv\n")
    assert gene_ids(samples=sheet.path) == {"A": ["x1"], "B": ["b1"]}


def test_dram_2_places_genes_by_their_ids(tmp_path):
    header = "query_id input_fasta start_position stop_position strandedness gene_number kofam_id"
    rows = [
        ("c1_10", "binA", 900, 990, -1, 1, "K00002"),
        ("c1_2", "binA", 100, 300, 1, 2, "K00001"),
        ("c1_1", "binB", 1, 300, 1, 1, "K00001"),
    ]
    path = save(tmp_path / "raw-annotations.tsv", tsv(header.split(), *rows)).path
    genomes, _ = read_genes(StudyContents(None), path)
    assert [genome.organism for genome in genomes] == ["binA", "binB"]
    assert genomes["binA"].proteins[["contig", "position", "families"]].to_numpy().tolist() == [
        ["c1", 10, ("K00002",)],
        ["c1", 2, ("K00001",)],
    ]


def test_files_that_are_set_aside_are_named_beside_one_table_of_many_genomes(caplog):
    caplog.set_level("INFO", "phylomotif")
    show_organism_files({"iso1": ["all.tsv"], "iso2": ["all.tsv"]}, ["all-mutations.tsv"])
    assert "all-mutations.tsv" in caplog.text and "Organisms and their files" not in caplog.text
