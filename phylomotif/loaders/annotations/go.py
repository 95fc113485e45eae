"""The Gene Ontology (OBO) and its annotations (GAF 2), for biological processes only."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from phylomotif.data.ontology import AnnotatedGene, Ontology
from phylomotif.errors import PhylomotifError, some
from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.text import fault, lines
from phylomotif.notices import log

_GO_ID = re.compile(r"GO:\d{7}")
_GAF_COLUMNS = 15


def read_ontology(path: Path) -> Ontology:
    """Read the biological processes of an OBO file.

    Parents are those by is_a and part_of, the two relations that carry an annotation upwards.
    """
    from obonet.read import get_sections

    reached = 0

    def text() -> Iterator[str]:
        nonlocal reached
        for number, line in lines(path, whole=True):
            reached = number if line.strip() else reached
            yield line

    try:
        stanzas = get_sections(text())[1]
    except ValueError as error:
        bad = str(error).splitlines()[-1][:80]
        raise PhylomotifError(
            f"{path}, stanza ending on line {reached}: {bad!r} is not an OBO 'tag: value' line. "
            "Give the ontology as OBO, such as go-basic.obo."
        ) from error
    terms = [t for t in stanzas if "id" in t and t.get("namespace") == "biological_process"]
    live = {term["id"]: term for term in terms if term.get("is_obsolete") != "true"}
    if not live:
        raise PhylomotifError(
            f"{path} has no term of the namespace biological_process. Give the Gene Ontology as "
            "OBO, such as go-basic.obo."
        )
    parents, successors = {}, {}
    for term in terms:
        current = [term["id"]] if term["id"] in live else term.get("replaced_by", [])
        for old in (term["id"], *term.get("alt_id", [])):
            if old not in live:
                successors[old] = tuple(new for new in current if new in live)
    for name, term in live.items():
        relations = (relation.partition(" ") for relation in term.get("relationship", []))
        above = term.get("is_a", []) + [to for kind, _, to in relations if kind == "part_of"]
        parents[name] = tuple(parent for parent in above if parent in live)
    return Ontology({id: term.get("name", id) for id, term in live.items()}, parents, successors)


def read_annotations(
    path: Path, ontology: Ontology, *, encoding: str | None = None
) -> list[AnnotatedGene]:
    """Read the genes of a GAF file, with their process terms as the ontology now names them.

    A gene has the names of all its rows. NOT rows, and rows whose term the ontology lacks, give
    no term, and are counted in a notice. Every evidence code counts.
    """
    symbols, synonyms, terms = (defaultdict[str, set[str]](set) for _ in range(3))
    negated, unknown = 0, Counter[str]()
    for number, fields in Source(path, encoding).records():
        if fields[0].startswith("!"):
            continue
        if len(fields) < _GAF_COLUMNS:
            raise fault(
                path,
                number,
                f"{len(fields)} tab-separated columns, where a GAF row has 17. Give the "
                "annotations as GAF 2, not GPAD or gene2go.",
            )
        gene, symbol, qualifier, term, aspect = *fields[1:5], fields[8]
        if not _GO_ID.fullmatch(term) or aspect not in ("P", "F", "C"):
            raise fault(
                path,
                number,
                f"{term!r} and {aspect!r} are not a GO id and an aspect (P, F or C). Check "
                "columns 5 and 9.",
            )
        symbols[gene].add(symbol)
        synonyms[gene].update(filter(None, fields[10].split("|")))
        if aspect != "P":
            continue
        if "NOT" in qualifier.upper().split("|"):
            negated += 1
        elif current := ontology.current(term):
            terms[gene].update(current)
        else:
            unknown[term] += 1
    if not terms:
        raise PhylomotifError(
            f"{path} annotates no gene with a biological process of the ontology. Check that it "
            "is a GAF file with aspect P rows, and that the ontology is the full one."
        )
    if negated:
        log.info("Left out %d NOT annotations.", negated)
    if unknown:
        log.info(
            "Left out %d annotations to terms that are obsolete or not in the ontology: %s.",
            unknown.total(),
            some(unknown),
        )
    return [
        AnnotatedGene(gene, frozenset(names), frozenset(synonyms[gene]), frozenset(terms[gene]))
        for gene, names in symbols.items()
    ]
