"""Reading the Gene Ontology (GO) and its annotations, of which only biological processes are kept.

The ontology comes as an OBO file, with a block of "tag: value" lines (a stanza) for each term. The
annotations come as a GO Annotation File (GAF 2), with a row for each pair of a gene and a term.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from phylomotif.data.ontology import AnnotatedGene, Ontology
from phylomotif.errors import PhylomotifError, quoted
from phylomotif.loaders.reading.source import Source
from phylomotif.notices import log

_GO_ID = re.compile(r"GO:\d{7}")
#: A GAF 2 row has 17 columns, but the last two are optional.
_MIN_GAF_COLUMNS = 15


def read_ontology(path: Path) -> Ontology:
    """Read the biological processes of an OBO file.

    A term's parents are those by is_a and part_of, the two relations along which an annotation
    also holds for the more general term. Parents outside the biological processes are dropped.
    """
    from obonet.read import get_sections

    last_line = 0

    def lines_for_parser() -> Iterator[str]:
        """Yield the lines, and note how far the parser has come, which its errors do not say."""
        nonlocal last_line
        for line, text in Source(path).lines(require_line_end=True):
            last_line = line if text.strip() else last_line
            yield text

    try:
        # obonet returns the file's sections by type, and those at index 1 are the [Term] stanzas.
        stanzas = get_sections(lines_for_parser())[1]
    except ValueError as error:
        bad_text = str(error).splitlines()[-1][:80]
        raise PhylomotifError(
            f"{path}, stanza ending on line {last_line}: {bad_text!r} is not an OBO 'tag: value' "
            "line. Give the ontology as OBO, such as go-basic.obo."
        ) from error
    processes = (term for term in stanzas if term.get("namespace") == "biological_process")
    terms = [term for term in processes if "id" in term]
    current = {term["id"]: term for term in terms if term.get("is_obsolete") != "true"}
    if not current:
        advice = "Give the Gene Ontology as OBO, such as go-basic.obo."
        raise PhylomotifError(f"{path} has no term of the namespace biological_process. {advice}")
    # An obsolete or alternative id maps to the current ids that stand for it, which may be none.
    successors = {}
    for term in terms:
        new_ids = [term["id"]] if term["id"] in current else term.get("replaced_by", [])
        for old_id in (term["id"], *term.get("alt_id", [])):
            if old_id not in current:
                successors[old_id] = tuple(new_id for new_id in new_ids if new_id in current)
    parents = {}
    for go_id, term in current.items():
        relations = (relation.partition(" ") for relation in term.get("relationship", []))
        part_of = [target for kind, _, target in relations if kind == "part_of"]
        parent_ids = term.get("is_a", []) + part_of
        parents[go_id] = tuple(parent for parent in parent_ids if parent in current)
    names = {go_id: term.get("name", go_id) for go_id, term in current.items()}
    return Ontology(names, parents, successors)


def read_annotations(
    path: Path, ontology: Ontology, *, encoding: str | None = None
) -> list[AnnotatedGene]:
    """Read the genes of a GAF file, each with the current ids of its biological processes.

    A gene gets the symbols and synonyms of all its rows. A row gives no term if its qualifier is
    NOT or if the ontology lacks its term, and notices count such rows. Every evidence code is
    accepted. A gene with no biological process is returned too, with an empty set of terms.
    """
    source = Source(path, encoding)
    symbols, synonyms, terms = (defaultdict[str, set[str]](set) for _ in range(3))
    negated_count = 0
    unknown_terms = Counter[str]()
    for line, cells in source.unquoted_rows():
        if cells[0].startswith("!"):
            continue
        if len(cells) < _MIN_GAF_COLUMNS:
            problem = f"{len(cells)} tab-separated columns, where a GAF row has 17."
            advice = "Give the annotations as GAF 2, not GPAD or gene2go."
            raise source.line_error(line, f"{problem} {advice}")
        _, gene, symbol, qualifier, term, _, _, _, aspect, _, synonym_list, *_ = cells
        # The aspect is P for a biological process, F for a function and C for a cellular component.
        if not _GO_ID.fullmatch(term) or aspect not in ("P", "F", "C"):
            problem = f"{term!r} and {aspect!r} are not a GO id and an aspect (P, F or C)."
            raise source.line_error(line, f"{problem} Check columns 5 and 9.")
        symbols[gene].add(symbol)
        synonyms[gene].update(filter(None, synonym_list.split("|")))
        if aspect != "P":
            continue
        if "NOT" in qualifier.upper().split("|"):
            negated_count += 1
        elif current_ids := ontology.current_terms(term):
            terms[gene].update(current_ids)
        else:
            unknown_terms[term] += 1
    if not terms:
        raise PhylomotifError(
            f"{path} annotates no gene with a biological process of the ontology. Check that it "
            "is a GAF file with aspect P rows, and that the ontology is the full one."
        )
    if negated_count:
        log.info("Left out %d NOT annotations.", negated_count)
    if unknown_terms:
        reason = f"to terms that are obsolete or not in the ontology: {quoted(unknown_terms)}"
        log.info(f"Left out {unknown_terms.total()} annotations {reason}.")
    return [
        AnnotatedGene(gene, frozenset(names), frozenset(synonyms[gene]), frozenset(terms[gene]))
        for gene, names in symbols.items()
    ]
