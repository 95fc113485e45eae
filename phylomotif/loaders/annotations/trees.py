"""Reading a tree from a Newick or NEXUS file. The parser itself is in `data.newick`."""

import re
from dataclasses import replace

from phylomotif.data.newick import parse_newick
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading import text, unsupported_formats
from phylomotif.loaders.reading.source import Source

#: A larger tree is refused while it is being read, which bounds the parser's time and memory. The
#: limit is a judgement, far above the number of organisms in a study.
_MAX_TIPS = 500_000


def read_tree(source: Source, renaming: Renaming | None = None) -> Tree:
    """Read the one tree in a file, and rename its tips."""
    blocks, comma_count, is_nexus = [], 0, False
    for line, block in text.read_blocks(source.path, encoding=source.encoding, is_table=False):
        blocks.append(block)
        is_nexus = bool(re.match(unsupported_formats.NEXUS, blocks[0]))
        # A tree of n tips has n - 1 commas. NEXUS may list the tips once more, to number them.
        comma_count += block.count(",")
        if comma_count >= (2 * _MAX_TIPS if is_nexus else _MAX_TIPS):
            problem = f"over {_MAX_TIPS:,} tips. Prune the tree to your organisms."
            raise source.line_error(line, problem)
    if blocks and not is_nexus:
        # `is_table=False` above lets NEXUS through, but also FASTA, GenBank and EMBL. Those three
        # are refused here, by the check that is made for tables.
        unsupported_formats.refuse_unsupported(source.path, blocks[0].encode(), is_table=True)
    try:
        tree = parse_newick("".join(blocks), is_nexus=is_nexus)
    except PhylomotifError as error:
        raise PhylomotifError(f"{source}: {error}") from error
    return replace(tree, tips=tuple((renaming or Renaming()).new_names(tree.tips, source)))
