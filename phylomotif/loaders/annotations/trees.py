"""Trees in Newick and NEXUS files."""

import re
from dataclasses import replace

from phylomotif.data.newick import parse_newick
from phylomotif.data.tree import Tree
from phylomotif.errors import PhylomotifError
from phylomotif.loaders.organism_names import Renaming
from phylomotif.loaders.reading import text, unsupported_formats
from phylomotif.loaders.reading.source import Source

MOST_TIPS = 500_000


def read_tree(source: Source, renaming: Renaming | None = None) -> Tree:
    """Read the one tree in a file, and rename its tips."""
    blocks, commas, is_nexus = [], 0, False
    for line, block in text.blocks(source.path, encoding=source.encoding, is_table=False):
        blocks.append(block)
        # NEXUS may list the tips once more, to number them.
        is_nexus = bool(re.match(unsupported_formats.NEXUS, blocks[0]))
        if (commas := commas + block.count(",")) >= MOST_TIPS * (1 + is_nexus):
            raise source.fault(line, f"over {MOST_TIPS:,} tips. Prune the tree to your organisms.")
    if blocks and not is_nexus:
        unsupported_formats.refuse(source.path, blocks[0].encode(), is_table=True)
    try:
        tree = parse_newick("".join(blocks), is_nexus=is_nexus)
    except PhylomotifError as error:
        raise PhylomotifError(f"{source}: {error}") from error
    return replace(tree, tips=tuple((renaming or Renaming()).all(tree.tips, source)))
