"""Reading a `Tree` from Newick or NEXUS text, with DendroPy, and writing one as Newick."""

import re
import sys
from typing import Any

import numpy as np

from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError, quoted

#: DendroPy recurses once for each level of parentheses, so their depth needs a limit. The value is
#: a judgement: a tree must have more tips than this to reach it, unless nodes have a single child.
MAX_NESTING = 100_000

#: A comment, a name in quotes, or a bare name or number. Only a bare one is captured, as group 1.
_NEWICK_WORD = re.compile(r"\[[^\[\]]*\]|'[^']*'|([^\s(),:;\[\]'][^\s(),:;\[\]]*)")
#: The end of a NEXUS command (group 1) and the first word of the next (group 2). Any other word
#: matches too, so that a semicolon inside a comment or quotes is passed over.
_NEXUS_COMMAND = re.compile(rf"(;(?:\s|\[[^\[\]]*\])*)([A-Za-z]+)\b|{_NEWICK_WORD.pattern}")
#: The NEXUS commands that list taxa. After one, a tree may give a taxon's number for its name.
_LISTS_OF_TAXA = {"TAXLABELS", "TRANSLATE"}


def parse_newick(text: str, *, trusted: bool = False, is_nexus: bool = False) -> Tree:
    """Read one Newick tree. Tip names are kept as they are, underscores included.

    Analyses keep a `trusted` tree even where gene content contradicts it. With `is_nexus`, the text
    is a NEXUS file that holds one tree.
    """
    trees = _parse_with_dendropy(text, is_nexus=is_nexus)
    if len(trees) != 1:
        raise PhylomotifError(f"found {len(trees)} trees. Keep exactly one in the file.")
    # The sort is stable, so this puts the tips first and leaves children before their parents.
    nodes = sorted(trees[0].postorder_node_iter(), key=lambda node: not node.is_leaf())
    tips = [(node.taxon or node).label for node in nodes if node.is_leaf()]
    if len(tips) < 2 or not all(tips):
        raise PhylomotifError("a tree needs at least two tips, each with a name.")
    names, counts = np.unique(tips, return_counts=True)
    if (counts > 1).any():
        raise PhylomotifError(f"the tips {quoted(names[counts > 1])} occur twice. Rename one each.")
    index = {node: i for i, node in enumerate(nodes)}
    length = np.array([node.edge.length for node in nodes], float)
    if np.isinf(length).any():
        raise PhylomotifError("a branch has an infinite length. Give it a finite one.")
    parent = np.array([index.get(node.parent_node, -1) for node in nodes])
    return Tree(tuple(tips), parent, length, trusted)


def to_newick(tree: Tree) -> str:
    """Return a tree as Newick text, with its tip names in quotes."""
    text = dict(enumerate(map(_quote, tree.tips)))
    for node, children in enumerate(tree.children()):
        if children:
            text[node] = "(" + ",".join(text.pop(child) for child in children) + ")"
        if tree.parent[node] >= 0 and not np.isnan(tree.length[node]):
            text[node] += f":{float(tree.length[node])!r}"
    return text[len(tree.parent) - 1] + ";"


def _parse_with_dendropy(text: str, *, is_nexus: bool) -> Any:
    """Return all the trees in the text as a `dendropy.TreeList`, which has no type annotations."""
    import dendropy

    # Without names and comments, every parenthesis that remains belongs to the tree.
    marks = np.frombuffer(_NEWICK_WORD.sub("", text).encode(errors="replace"), np.uint8)
    nesting = int(np.cumsum((marks == ord("(")).astype(int) - (marks == ord(")"))).max(initial=0))
    if nesting > MAX_NESTING:
        problem = f"the tree is nested {nesting:,} deep, and the limit is {MAX_NESTING:,}."
        raise PhylomotifError(f"{problem} Root it at its midpoint, or prune it to your organisms.")
    nexus_words = _NEXUS_COMMAND.finditer(text) if is_nexus else ()
    lists_taxa = any(word[2].upper() in _LISTS_OF_TAXA for word in nexus_words if word[2])
    regex, mend = (_NEXUS_COMMAND, _rename_utree) if is_nexus else (_NEWICK_WORD, _quote_if_needed)
    recursion_limit = sys.getrecursionlimit()
    sys.setrecursionlimit(recursion_limit + nesting)
    try:
        return dendropy.TreeList.get(
            data=regex.sub(mend, text),
            schema="nexus" if is_nexus else "newick",
            taxon_namespace=dendropy.TaxonNamespace(is_case_sensitive=True),
            case_sensitive_taxon_labels=True,
            preserve_underscores=True,
            # With no list of taxa to look it up in, a tip's number is its name.
            suppress_leaf_node_taxa=not lists_taxa,
        )
    except dendropy.utility.error.DataParseError as error:
        place = f"line {error.line_num}, column {error.col_num}"
        problem = f"not a {'NEXUS' if is_nexus else 'Newick'} tree ({error.message})."
        way_out = "Export the tree again as Newick, ending in ';'."
        raise PhylomotifError(f"{place}: {problem} {way_out}") from error
    finally:
        sys.setrecursionlimit(recursion_limit)


def _quote(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"


def _quote_if_needed(word: re.Match[str]) -> str:
    """Quote a bare name if it has characters that Newick allows but DendroPy does not."""
    return word[0] if word[1] is None or set(word[1]).isdisjoint("={}\\") else _quote(word[1])


def _rename_utree(word: re.Match[str]) -> str:
    """Turn the NEXUS command UTREE, which MCMCTree writes, into TREE."""
    return f"{word[1]} TREE" if word[2] and word[2].upper() == "UTREE" else word[0]
