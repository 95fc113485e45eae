"""Runs the commands of docs/guides/your-data.md on generated genomes with one planted module."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.loaders.written import (
    eggnog,
    plain_gff,
    save,
    string_info,
    string_links,
    string_mappings,
    tsv,
)

PAGE = (Path(__file__).parents[2] / "docs/guides/your-data.md").read_text()
RECIPES = {
    section.partition("\n")[0]: commands.splitlines()
    for section in PAGE.split("\n### ")
    for commands in re.findall(r"```sh\n(.*?)```", section, re.S)
}
PLANTED = [1, 2, 3]
ORGANISMS = 32


@pytest.fixture
def files(tmp_path):
    """Four clades of sister pairs. In each pair, one genome is motile and has the module."""
    rng = np.random.default_rng(0)
    cogs, mappings, pangenome = {}, [], {}
    for j in range(ORGANISMS):
        name, taxid = f"strain{j:02}", 100 + j
        clade = range(100 + j // 8 * 20, 120 + j // 8 * 20)
        sisters = range(200 + j // 2 * 10, 210 + j // 2 * 10)
        rest = [n for n in (*range(10, 20), *clade, *sisters) if rng.random() < 0.95]
        cogs[taxid] = own = PLANTED * (j % 2) + rng.permutation(rest).tolist()
        genes = {f"S{j}_{i:03}": n for i, n in enumerate(own)}
        for folder in ("genomes", "gffs"):
            save(tmp_path / f"{folder}/{name}.gff", plain_gff(genes))
        save(tmp_path / f"genomes/{name}.emapper.annotations", eggnog(genes))
        pangenome[name] = {f"COG{n:04}": gene for gene, n in genes.items()}
        a, b, c, d, *_ = genes
        links = string_links(taxid, {(a, b): 900, (a, c): 900, (b, c): 900, (c, d): 500})
        save(tmp_path / f"string/{taxid}.protein.links.v12.0.txt.gz", links)
        save(tmp_path / f"string/{taxid}.protein.info.v12.0.txt.gz", string_info(taxid, genes))
        mappings += [(f"{taxid}.{gene}", f"COG{n:04}") for gene, n in genes.items()]
    save(tmp_path / "string/COG.mappings.v12.0.txt.gz", string_mappings(mappings))
    table = pd.DataFrame(pangenome).rename_axis("Gene")
    table.notna().astype(int).set_axis(list(cogs), axis=1).to_csv(tmp_path / "cogs.tsv", sep="\t")
    table.insert(0, "Annotation", "hypothetical protein")
    table.insert(0, "Non-unique Gene name", "")
    save(tmp_path / "panaroo/gene_presence_absence.csv", table.to_csv())
    pairs = [(f"COG{a:04}", f"COG{b:04}", 900) for a, b in ((1, 2), (1, 3), (2, 3), (3, 999))]
    header = ("group1", "group2", "combined_score")
    save(tmp_path / "COG.links.v12.0.txt.gz", tsv(header, *pairs, separator=" "))
    sheet = pd.DataFrame({"organism": list(pangenome), "motile": ["no", "yes"] * (ORGANISMS // 2)})
    sheet.to_excel(tmp_path / "traits.xlsx", index=False)
    sheet.assign(organism=list(cogs)).to_csv(tmp_path / "species.csv", index=False)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("recipe", RECIPES)
def test_a_recipe_finds_the_planted_module(cli, tmp_path, recipe):
    assert len(RECIPES[recipe]) <= 3 or "paper" in recipe
    for command in RECIPES[recipe]:
        program, *arguments = shlex.split(command)
        assert program == "phylomotif"
        cli(*arguments)
    best = pd.read_csv(tmp_path / "modules.tsv", sep="\t").iloc[0]
    assert best["families"] == "COG0001,COG0002,COG0003"
    assert (best["positives"], best["negatives"]) == (ORGANISMS // 2, 0)


def test_every_recipe_on_the_page_is_run():
    assert len(RECIPES) == PAGE.count("```sh") >= 4
