"""Save a small study, its backup and its results, for the tests of migrations.

    python tools/save_released_study.py tests/study/format2

Run it with the release that wrote that format, not with the working tree.
"""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import phylomotif as pm

GENOMES, OPERONS = 40, 8


def write_inputs(folder: Path) -> None:
    """Operons of two genes that come and go at random. The first causes the trait."""
    names = [f"g{j:02}" for j in range(GENOMES)]
    held = np.random.default_rng(0).random((OPERONS, GENOMES)) < 0.5
    held[3] = held[1] | held[2]
    (folder / "genes").mkdir()
    for name, own in zip(names, held.T, strict=True):
        families = ["core", *(f"F{i}{gene}" for i in np.flatnonzero(own) for gene in "ab")]
        genes = pd.DataFrame({"contig": "c", "families": families}).rename_axis("position")
        genes.assign(gene=families).to_csv(folder / f"genes/{name}.tsv", sep="\t")
    sheet = pd.DataFrame({"organism": names})
    sheet.assign(motile=held[0] * 1).to_csv(folder / "traits.csv", index=False)
    organisms = sheet.assign(phylum=["P", "Q"] * (GENOMES // 2), completeness=range(60, 100))
    organisms.to_csv(folder / "organisms.csv", index=False)
    # The tree lacks two organisms, and has polytomies.
    clades = (",".join(f"{name}:1" for name in names[i : i + 4]) for i in range(2, GENOMES, 4))
    (folder / "tree.nwk").write_text("(" + ",".join(f"({clade}):2" for clade in clades) + ");")


def main(out: Path, folder: Path) -> None:
    write_inputs(folder)
    (folder / "study").mkdir()
    (folder / "study/neo4j-password").write_text("of-a-test-fixture")
    with pm.Study(folder / "study", create=True) as study:
        pm.load_genes(study, folder / "genes")
        pm.load_organisms(study, folder / "organisms.csv")
        pm.load_traits(study, folder / "traits.csv")
        pm.modules(study, "motile", pm.Options(replicates=99))
        pm.load_tree(study, folder / "tree.nwk")
        pm.modules(study, "motile", pm.Options(replicates=99))
        pm.extend(study, "g00", families=["core"])
        pm.modules(study, "motile", pm.Options(test="paper"), tree="tree")
        pm.pairs(study, top=20)
        pm.triplets(study, pm.Settings(replicates=3), top=20)
        if hasattr(pm, "explain"):  # The first release had neither of these analyses.
            pm.explain(study, "motile", pm.Options(replicates=99))
            pm.predict(study, "motile")
        results = {
            run: json.loads(pm.results(study, run).to_json(orient="records"))
            for run in pm.list_runs(study)["id"]
        }
        overview = dict(pm.query(study, "overview").values)
        (out / "held.json").write_text(json.dumps({"overview": overview, "results": results}))
        pm.backup_study(study, out / "backup.zip", replace=True)
        pm.stop_server(study)

    def kept(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
        """Leave out what each start writes anew."""
        anew = {"logs", "console.log", "conf", "browser.jar", "scratch"}.intersection(
            Path(entry.name).parts
        )
        return None if anew else entry.replace(uname="", gname="", deep=False)

    with tarfile.open(out / "study.tar.xz", "w:xz") as archive:
        archive.add(folder / "study", "study", filter=kept)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
