"""Loading Gene Ontology (GO) processes, against which `evaluate` checks results.

A GO annotation file (GAF) gives GO terms to the genes of one organism. Each family takes the
biological processes of its members in that organism, and all their ancestors in the ontology.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from phylomotif.api.load.options import File
from phylomotif.api.load.result import with_summary
from phylomotif.arguments import as_optional_name
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.go import organisms_with_proteins, store_terms
from phylomotif.cypher.loads import refuse_unfinished
from phylomotif.data.ontology import AnnotatedGene, match_proteins
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.annotations.go import read_annotations, read_ontology
from phylomotif.loaders.organism_names import protein_aliases
from phylomotif.notices import log
from phylomotif.study.opening import Study, uses_server


@uses_server
def load_go(
    study: Study,
    annotations: File,
    ontology: File,
    *,
    organism: str | int | None = None,
    encoding: str | None = None,
    replace: bool = False,
) -> pd.DataFrame:
    """Load a GAF file and its OBO ontology, and return each `family` with its GO `terms`.

    The file's genes are matched by name to the proteins of `organism`, which may be left out if
    only one organism has proteins that the file names. In a study with no proteins, as after
    `load_blast`, the genes are matched to the ids of the families.
    """
    go_graph = read_ontology(Path(ontology))
    genes = read_annotations(Path(annotations), go_graph, encoding=encoding)
    organism = as_optional_name(organism)
    db = study.db
    with db.locked():
        refuse_unfinished(db)
        if reads.organisms_with_proteins(db):
            organism = organism or _annotated_organism(db, genes, annotations)
            proteins = reads.proteins(db, organism)
        else:
            organism = organism or "the reference"
            proteins = _families_as_proteins(db)
        if proteins.empty:
            raise PhylomotifError(
                f"The study has no proteins of {organism!r}. Check the id, or load its genes."
            )
        go_by_protein = match_proteins(genes, proteins["id"])
        go_by_family = defaultdict[str, frozenset[str]](frozenset)
        for protein, families in zip(proteins["id"], proteins["families"], strict=True):
            if processes := go_graph.with_ancestors(go_by_protein.get(protein, ())):
                for family in families:
                    go_by_family[family] |= processes
        if not go_by_family:
            raise PhylomotifError(
                f"{annotations} gives no process to a family of {organism!r}. Its genes have "
                f"names like {quoted(genes[0].names, 4)}, and the proteins have ids like "
                f"{quoted(proteins['id'], 3)}. Choose another --organism or GAF file."
            )
        stored = store_terms(db, organism, go_by_family, go_graph.names, replace=replace)
    log.info(
        f"The file gives a process to {sum(bool(gene.terms) for gene in genes):,} genes, and "
        f"through {len(go_by_protein):,} proteins of {organism} to "
        f"{len(go_by_family):,} families."
    )
    rows = [(family, sorted(go_by_family[family])) for family in sorted(go_by_family)]
    table = pd.DataFrame(rows, columns=["family", "terms"])
    return with_summary(table, stored, f"GO processes of {len(table):,} families")


def _families_as_proteins(db: Database) -> pd.DataFrame:
    """Return a table like that of `reads.proteins`, for a study that has only families.

    Each spelling that `protein_aliases` gives for a family's id becomes a protein of that family.
    """
    families = reads.families(db).index
    rows = [(alias, (family,)) for family in families for alias in protein_aliases(family)]
    return pd.DataFrame(rows, columns=["id", "families"])


def _annotated_organism(db: Database, genes: Sequence[AnnotatedGene], path: File) -> str:
    """Return the one organism that has proteins with the names of these genes."""
    organisms = organisms_with_proteins(db, [name for gene in genes for name in gene.names])
    if not organisms:
        raise PhylomotifError(
            f"No protein of the study has an id that {path} uses, such as "
            f"{quoted(genes[0].names, 4)}. Load that organism's genes first."
        )
    if len(organisms) > 1:
        raise PhylomotifError(
            f"{path} names proteins of {quoted(organisms)} (the best match is first). "
            "Choose with --organism."
        )
    return organisms[0]
