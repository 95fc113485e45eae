"""The `load go` command: give families the processes of one organism's genes."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from phylomotif.api.load.common import outcome
from phylomotif.arguments import optional_text
from phylomotif.cypher import reads
from phylomotif.cypher.connection import Database
from phylomotif.cypher.go import organisms_with_proteins, store_terms
from phylomotif.cypher.loads import refuse_unfinished
from phylomotif.data.ontology import AnnotatedGene, match_proteins
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.annotations.go import read_annotations, read_ontology
from phylomotif.loaders.organism_names import aliases
from phylomotif.notices import log
from phylomotif.study.opening import Study, uses_server


@uses_server
def load_go(
    study: Study,
    annotations: Path | str,
    ontology: Path | str,
    *,
    organism: str | int | None = None,
    encoding: str | None = None,
    replace: bool = False,
) -> pd.DataFrame:
    """Load a GAF file and its OBO ontology, and return each annotated `family` with its `terms`.

    Genes reach families through the proteins of `organism`, which may be left out if only one
    organism has proteins that the file names. In a study with no proteins, as after `load_blast`,
    the families themselves are the genes.
    """
    processes = read_ontology(Path(ontology))
    genes = read_annotations(Path(annotations), processes, encoding=encoding)
    db = study.db
    with db.locked():
        refuse_unfinished(db)
        if reads.with_proteins(db):
            organism = optional_text(organism) or _only_match(db, genes, annotations)
            proteins = reads.proteins(db, organism)
        else:
            organism, ids = optional_text(organism) or "the reference", reads.families(db).index
            proteins = pd.DataFrame(
                [(a, (f,)) for f in ids for a in aliases(f)], columns=["id", "families"]
            )
        if proteins.empty:
            raise PhylomotifError(
                f"The study has no proteins of {organism!r}. Check the id, or load its genes."
            )
        matched = match_proteins(genes, proteins["id"])
        terms = defaultdict[str, frozenset[str]](frozenset)
        for protein, families in zip(proteins["id"], proteins["families"], strict=True):
            if own := processes.processes(matched.get(protein, ())):
                for family in families:
                    terms[family] |= own
        if not terms:
            raise PhylomotifError(
                f"{annotations} gives no process to a family of {organism!r}. Its genes have "
                f"names like {some(genes[0].names, 4)}, and the proteins have ids like "
                f"{some(proteins['id'], 3)}. Choose another --organism or GAF file."
            )
        stored = store_terms(db, organism, terms, processes.names, replace=replace)
    log.info(
        "The file gives a process to %s genes, and through %s proteins of %s to %s families.",
        *(f"{sum(bool(gene.terms) for gene in genes):,}", f"{len(matched):,}"),
        *(organism, f"{len(terms):,}"),
    )
    rows = [(family, sorted(terms[family])) for family in sorted(terms)]
    table = pd.DataFrame(rows, columns=["family", "terms"])
    return outcome(table, f"GO processes of {len(terms):,} families", stored)


def _only_match(db: Database, genes: Sequence[AnnotatedGene], path: Path | str) -> str:
    matches = organisms_with_proteins(db, [name for gene in genes for name in gene.names])
    if not matches:
        raise PhylomotifError(
            f"No protein of the study has an id that {path} uses, such as "
            f"{some(genes[0].names, 4)}. Load that organism's genes first."
        )
    if len(matches) > 1:
        raise PhylomotifError(
            f"{path} names proteins of {some(matches)}, the most first. Choose with --organism."
        )
    return matches[0]
