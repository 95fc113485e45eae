"""A small study whose files and options the tests of repeated `analyse` calls can change."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import phylomotif as pm
from tests.loaders.written import save, tsv

ORGANISMS = [f"iso{j:02}" for j in range(28)]
GENES = ["tetA", "tetR", "gpT", "sul1", *(f"acc{i}" for i in range(36)), "rpoB", "gyrA"]


@dataclass
class Inputs:
    """`tet` is caused by tetA, and `mic` is raised by sul1. The other columns are noise."""

    present: pd.DataFrame
    sheet: pd.DataFrame
    metadata: pd.DataFrame
    groups: dict[str, str]
    symbols: dict[str, str]
    organisms: list[str]
    tips: list[str]
    layout: str = "pangenome"
    optional_files: set[str] = field(default_factory=set)
    options: dict = field(default_factory=dict)

    @classmethod
    def simulated(cls, seed=0):
        rng = np.random.default_rng(seed)
        present = pd.DataFrame(rng.random((len(GENES), len(ORGANISMS))) < 0.45, GENES, ORGANISMS)
        present.loc["tetA"] = present.loc["tetR"] = np.arange(len(ORGANISMS)) % 2 == 0
        present.loc[["rpoB", "gyrA"]] = True
        columns = {
            "tet": np.where(present.loc["tetA"], "yes", "no"),
            "mic": np.where(present.loc["sul1"], 64, 1) * rng.choice([1, 2], len(ORGANISMS)),
            "ward": rng.choice(["north", "south"], len(ORGANISMS)),
        }
        metadata = {
            "ST": rng.choice([10, 73, 131], len(ORGANISMS)),
            "completeness": rng.integers(90, 101, len(ORGANISMS)),
        }
        return cls(
            present,
            pd.DataFrame(columns, ORGANISMS).astype(object),
            pd.DataFrame(metadata, ORGANISMS).astype(object),
            {gene: f"group_{i}" for i, gene in enumerate(GENES)},
            {gene: gene for gene in GENES},
            ORGANISMS[:24],
            list(ORGANISMS),
        )

    def analyse(self, folder, out, workspace, **extra_options):
        """Write the files, always under the same names, and analyse them."""
        folder.mkdir(exist_ok=True)
        self.sheet.to_csv(folder / "traits.csv", index_label="organism")
        self.metadata.to_csv(folder / "metadata.csv", index_label="organism")
        described = [(self.groups[gene], f"Protein {gene}") for gene in GENES]
        save(folder / "families.tsv", tsv(("id", "description"), *described))
        save(folder / "tree.nwk", _balanced(self.tips) + ";")
        optional = {"metadata": "metadata.csv", "families": "families.tsv", "tree": "tree.nwk"}
        files = {
            name: folder / file for name, file in optional.items() if name in self.optional_files
        }
        content = save(folder / "genes.tsv", self._gene_content()).path
        return pm.analyse(
            content,
            folder / "traits.csv",
            out,
            workspace=workspace,
            **files,
            **self.options,
            **extra_options,
        )

    def _gene_content(self):
        present = self.present[self.organisms]
        if self.layout == "matrix":
            table = present.rename(self.groups).astype(int)
            return table.to_csv(sep="\t", index_label="Gene")
        if self.layout == "pangenome":
            rows = [
                (
                    self.groups[gene],
                    self.symbols[gene],
                    f"{gene} protein",
                    *(f"{o}_{gene}" if has else "" for o, has in row.items()),
                )
                for gene, row in present.iterrows()
            ]
            return tsv(("Gene", "Non-unique Gene name", "Annotation", *present), *rows)
        rows = [
            (organism, f"{organism}_{gene}", self.groups[gene], "chromosome", position)
            for organism, column in present.items()
            for position, gene in enumerate(column.index[column], 1)
        ]
        return tsv(("organism", "gene", "families", "contig", "position"), *rows)


def _balanced(tips):
    if len(tips) == 1:
        return f"{tips[0]}:1"
    half = len(tips) // 2
    return f"({_balanced(tips[:half])},{_balanced(tips[half:])}):1"


def results(result):
    """The answers, the tables and the names of the figures, without the numbers of the runs."""
    out = result.report.parent
    tables = {path.name: path.read_text() for path in (out / "tables").iterdir()}
    figures = [re.sub(r"^([a-z]+)-\d+", r"\1", path.name) for path in (out / "figures").iterdir()]
    return {"answers": result.answers, "figures": sorted(figures), **tables}
