"""STRING's protein files, and links between families."""

import numpy as np
import pandas as pd
import pytest

from phylomotif.errors import PhylomotifError
from phylomotif.loaders.networks import string_scores
from phylomotif.loaders.networks.family_links import read_family_links
from phylomotif.loaders.networks.string import find_files, read_string
from phylomotif.loaders.reading import text
from phylomotif.loaders.reading.source import Source
from phylomotif.outputs.tables import write_tsv
from tests.loaders.written import (
    save,
    string_info,
    string_links,
    string_mappings,
    string_orthology,
)

SCORES = {("a.1", "b"): 900, ("b", "c"): 400, ("c", "d"): 399}
GROUPS = [(f"{t}.{p}", g) for p, g in (("a.1", "COG0001"), ("b", "COG0002")) for t in (1, 11, 2)]
GROUPS += [("11.b", "COG0003"), ("11.b", "COG0003")]


def links(genome):
    ids = genome.proteins["id"].tolist()
    pairs = (tuple(sorted((ids[a], ids[b]))) for a, b in genome.links.ends)
    return sorted(zip(pairs, genome.links.scores.tolist(), strict=True))


def read(folder, dropped=(), **options):
    return list(read_string(find_files([Source(folder)]), ["11"], drop_channels=dropped, **options))


@pytest.mark.parametrize("block", [7, 200, 1 << 18])
@pytest.mark.parametrize("all_species", [False, True])
def test_links_are_kept_once_from_the_threshold(tmp_path, monkeypatch, all_species, block):
    monkeypatch.setattr(text, "_BLOCK", block)
    if all_species:
        rows_of_11 = string_links(11, SCORES).partition("\n")[2]
        save(tmp_path / "protein.links.v12.0.txt", string_links(1, SCORES) + rows_of_11)
        save(tmp_path / "COG.mappings.v11.5.txt.gz", "#" + string_mappings(GROUPS))
    else:
        save(tmp_path / "11.protein.links.v12.0.txt.gz", string_links(11, SCORES))
        groups_of_11 = [row for row in GROUPS if row[0].startswith("11.")]
        save(tmp_path / "11.protein.orthology.v12.0.txt", string_orthology(groups_of_11))
    save(tmp_path / "11.protein.info.v12.0.txt", string_info(11, ["a.1", "b", "e"]))
    (genome,) = read(tmp_path)
    proteins = genome.proteins.set_index("id")
    assert links(genome) == [(("a.1", "b"), 900), (("b", "c"), 400)]
    assert sorted(proteins.index) == ["a.1", "b", "c", "d", "e"]
    assert proteins.loc["b", ["families", "product"]].tolist() == [
        ("COG0002", "COG0003"),
        "Protein b",
    ]


def test_files_without_a_taxid_in_their_names_are_all_read(tmp_path):
    for name, taxid in (("coli.txt", 11), ("subtilis.txt", 2), ("3.protein.links.txt", 3)):
        save(tmp_path / name, string_links(taxid, SCORES))
    genomes = read_string(find_files([Source(tmp_path)]), ["11", "2", "3"])
    assert [(g.organism, len(links(g))) for g in genomes] == [("11", 2), ("2", 2), ("3", 2)]


def test_channels_combine_as_string_does():
    channels = np.array([[53, 176, 128], [0, 0, 700], [0, 0, 0]])
    assert string_scores.combine_channels(channels).tolist() == [260, 700, 0]


def test_dropping_a_channel_drops_its_transferred_part_and_homology_never_counts(tmp_path):
    header = "homology experiments experiments_transferred textmining textmining_transferred"
    save(
        tmp_path / "11.protein.physical.links.full.v12.0.txt",
        f"protein1 protein2 {header} combined_score\n"
        "11.a 11.b 900 53 176 800 800 960\n11.a 11.c 900 0 0 0 800 800\n",
    )
    expected = round(1000 * (1 - (1 - 0.053) * (1 - 0.176) / (1 - 0.041)))
    assert links(*read(tmp_path, min_score=0, dropped=["textmining"])) == [(("a", "b"), expected)]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ("11.a 11.b 500\n11.a 11.c 5", {}, "line 3: .*cut short"),
        ("11.a 11.b 500\n11.a 11.c\n", {}, "line 3: 2 columns"),
        ("11.a 11.b 0.5\n", {}, "line 2: the score '0.5'"),
        ("11.a 11.b 500\n12.a 12.b 500\n", {}, "line 3: a protein of '12'"),
        ("11.a 12.b 500\n", {}, "line 2: '12.b' is no protein of 11"),
        ("11.a 11.b 500\n<html>\n", {}, "line 3: '<html>' lacks a taxid"),
        ("", {}, "line 1: there are no rows"),
        ("11.a 11.b 500\n", {"dropped": ["fusion"]}, "no channels to drop"),
        ("11.a 11.b 500\n", {"dropped": ["homology"]}, "'homology' is no channel"),
        ("11.a 11.b 500\n", {"min_score": 0.7}, "700 for 0.7"),
    ],
)
def test_bad_links_are_refused(tmp_path, rows, options, message):
    save(tmp_path / "11.protein.links.v12.0.txt", "protein1 protein2 combined_score\n" + rows)
    with pytest.raises(PhylomotifError, match=message):
        read(tmp_path, **options)


def test_family_links_keep_each_pair_once(tmp_path):
    content = "group1 group2 combined_score\nA B 500\nB A 600\nA A 900\nB C 300\nC D 450\n"
    source = save(tmp_path / "COG.links.txt.gz", content)
    _, network = read_family_links(source, min_score=400)
    assert network.to_numpy().tolist() == [["A", "B", 600], ["C", "D", 450]]
    assert len(read_family_links(source)[1]) == 3
    assert len(read_family_links(source, families={"A", "B", "C"})[1]) == 2


def test_pairs_that_avoid_each_other_are_no_links(tmp_path):
    source = save(tmp_path / "pairs.tsv", "a\tb\tscore\tsign\nx\ty\t9\t-1\nx\tz\t5\t1\n")
    assert read_family_links(source, top=1)[1].to_numpy().tolist() == [["x", "z", 1000]]


def test_exported_pairs_need_a_cut_and_get_their_ids_back(tmp_path):
    pairs = pd.DataFrame({"a": ["x", "=1+1", "'-y"], "b": ["y", "@z", "'q"], "score": [-1, 9.5, 2]})
    write_tsv(tmp_path / "pairs.tsv", pairs)
    source = Source(tmp_path / "pairs.tsv")
    for cut in ({"min_score": 2}, {"top": 2}):
        format, network = read_family_links(source, **cut)
        assert format == "pairs"
        assert network.to_numpy().tolist() == [["=1+1", "@z", 1000], ["'-y", "'q", 1000]]
    with pytest.raises(PhylomotifError, match="needs a cut"):
        read_family_links(source)
