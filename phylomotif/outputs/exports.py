"""Writing files for other tools: GraphML for Cytoscape, and annotations of a tree for iTOL."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from phylomotif.compute.arrays import Bools
from phylomotif.files import open_output

#: The attributes of a node or an edge, by name.
Attributes = Mapping[Any, Any]
#: The id of an edge's source node, the id of its target node, and its attributes.
Edge = tuple[str, str, Attributes]
#: One column of squares in iTOL: its name, and a value for each organism.
Field = tuple[str, Bools]

_NOT_IN_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


def write_graphml(path: Path, nodes: Mapping[str, Attributes], edges: Iterable[Edge]) -> None:
    """Write a directed graph as GraphML. `nodes` gives the attributes of each node by its id."""
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((node, _for_graphml(attributes)) for node, attributes in nodes.items())
    for edge_id, (source, target, attributes) in enumerate(edges):
        graph.add_edges_from([(source, target, edge_id, _for_graphml(attributes))])
    with open_output(path) as stream:
        nx.write_graphml(graph, stream, infer_numeric_types=True, named_key_ids=True)


def _for_graphml(attributes: Attributes) -> dict[str, Any]:
    """Keep only numbers, booleans and text, with spaces for the characters that XML forbids."""
    flat = {k: v for k, v in attributes.items() if isinstance(v, str | int | float) and pd.notna(v)}
    return {str(k): _NOT_IN_XML.sub(" ", v) if isinstance(v, str) else v for k, v in flat.items()}


def write_itol(
    path: Path, label: str, colour: str, organisms: Sequence[str], fields: Sequence[Field]
) -> None:
    """Write an iTOL binary dataset, with a filled square for true and an empty one for false.

    `label` is the dataset's title in iTOL. Each field's values are in the order of `organisms`.
    """
    rows = [["DATASET_BINARY"], ["SEPARATOR TAB"], ["DATASET_LABEL", label], ["COLOR", colour]]
    rows.append(["FIELD_SHAPES", *["1"] * len(fields)])  # Shape 1 is the square.
    rows.append(["FIELD_LABELS", *(name for name, _ in fields)])
    rows.append(["FIELD_COLORS", *[colour] * len(fields)])
    rows.append(["DATA"])
    rows += [[o, *(str(int(values[j])) for _, values in fields)] for j, o in enumerate(organisms)]
    lines = ("\t".join(re.sub("[\t\r\n]", " ", cell) for cell in row) + "\n" for row in rows)
    with open_output(path) as stream:
        stream.write("".join(lines).encode())
