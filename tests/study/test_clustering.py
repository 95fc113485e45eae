"""From proteins to a study, and later genomes that join its families."""

import numpy as np
import pandas as pd
import pytest

from tests.loaders.written import save
from validation.sequences import fasta, mutated, proteins

PLANTED = proteins(62)
MARKER, NOVEL = 60, 61
FAMILIES = "MATCH (o)<-[:IN_ORGANISM]-(p)-[:IN_FAMILY]->(f) RETURN o.id, p.id, f.id"


def write_proteome(folder, name, numbers, seed):
    rng = np.random.default_rng(seed)
    records = {f"p{n} enzyme {n}": mutated(PLANTED[n], 0.02, rng) for n in numbers}
    return save(folder / f"{name}.faa", fasta(records)).path


def families(study):
    return pd.DataFrame(map(tuple, study.db.read(FAMILIES)), columns=["organism", "gene", "family"])


@pytest.mark.usefixtures("mmseqs")
def test_later_genomes_join_the_families_and_are_predicted(cli, study, tmp_path):
    rng = np.random.default_rng(0)
    for j in range(24):
        accessory = np.flatnonzero(rng.random(20) < 0.5) + 40
        marker = [MARKER] if j % 2 else []
        write_proteome(tmp_path / "first", f"o{j:02}", [*range(40), *accessory, *marker], j)
    save(
        tmp_path / "traits.csv",
        "organism,fast\n" + "".join(f"o{j:02},{j % 2}\n" for j in range(24)),
    )
    assert "as for one species, at 70%" in cli("load", "genes", "first").err
    first = families(study)
    assert len(first[["gene", "family"]].drop_duplicates()) == first["family"].nunique() == 61
    ((settings,),) = study.db.read("MATCH (c:Clustering) RETURN properties(c)")
    assert settings["identity"] == 70 and settings["program"].startswith("MMseqs2 ")

    # As if the load had been killed between its genomes and their representatives.
    study.db.write("MATCH (r:Representative) DETACH DELETE r")
    later = write_proteome(tmp_path, "later", [*range(1, 40), MARKER, NOVEL], 99)
    later.write_text(later.read_text() + fasta({"p0 enzyme 0, partial": PLANTED[0][:80]}))
    assert "Load those genomes again" in cli("load", "genes", later, code=1).err
    assert "24 unchanged" in cli("load", "genes", "first").out

    assert "made at 70%" in cli("load", "genes", later, "--identity", 50, code=1).err
    assert "1 of them new" in cli("load", "genes", later).err
    both = families(study)
    assert set(map(tuple, first.to_numpy())) < set(map(tuple, both.to_numpy()))
    assert len(both[["gene", "family"]].drop_duplicates()) == both["family"].nunique() == 62
    assert "25 unchanged" in cli("load", "genes", "first", later).out

    marker = both.set_index("gene")["family"][f"p{MARKER}"].iloc[0]
    cli("representatives", "--family", marker, "--out", "marker.faa")
    title, letters = (tmp_path / "marker.faa").read_text().splitlines()
    assert title == f">{marker} enzyme {MARKER}"
    assert sum(a == b for a, b in zip(letters, PLANTED[MARKER], strict=True)) > 180
    cli("load", "traits", "traits.csv")
    cli("predict", "--trait", "fast", "--out", "predicted.tsv")
    predicted = pd.read_csv(tmp_path / "predicted.tsv", sep="\t", index_col="organism")
    assert predicted["prediction"]["later"] > 0.5

    # Identical proteins share their family, even where a search would choose another.
    study.db.write(
        "MATCH (:Organism {id: 'later'})<--(p {id: 'p1'})-[r:IN_FAMILY]->(), (f:Family {id: $id}) "
        "DELETE r CREATE (p)-[:IN_FAMILY]->(f)",
        id=marker,
    )
    cli("load", "genes", save(tmp_path / "twin.faa", later.read_text()).path)
    by_gene = families(study).pivot(index="gene", columns="organism", values="family")
    assert by_gene["twin"].equals(by_gene["later"]) and by_gene["twin"]["p1"] == marker


def test_sequences_cannot_join_families_of_another_kind(cli, study, tmp_path):
    cli("load", "profiles", save(tmp_path / "m.tsv", "gene\ta\nCOG0001\t1\n").path)
    done = cli("load", "genes", write_proteome(tmp_path, "b", range(3), 0), code=1)
    assert "were not made from sequences" in done.err
    assert "so it has none" in cli("representatives", code=1).err
