"""Writing files for other tools: GraphML for Cytoscape, and annotations of a tree for iTOL."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from phylomotif.compute.arrays import Bools
from phylomotif.files import open_output

#: The id of an edge's source node, the id of its target node, and its attributes by name.
Edge = tuple[str, str, Mapping[Any, Any]]


def write_graphml(
    path: Path, nodes: Mapping[str, Mapping[Any, Any]], edges: Iterable[Edge]
) -> None:
    """Write a directed graph as GraphML. `nodes` gives the attributes of each node by its id."""
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((node, _for_graphml(attributes)) for node, attributes in nodes.items())
    for edge_id, (source, target, attributes) in enumerate(edges):
        graph.add_edges_from([(source, target, edge_id, _for_graphml(attributes))])
    with open_output(path) as stream:
        nx.write_graphml(graph, stream, infer_numeric_types=True, named_key_ids=True)


def _for_graphml(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    """Keep only numbers, booleans and text, with spaces for the characters that XML forbids."""
    return {
        str(key): re.sub("[\x00-\x1f\ufffe\uffff]", " ", value) if isinstance(value, str) else value
        for key, value in attributes.items()
        if isinstance(value, str | int | float) and pd.notna(value)
    }


def write_itol(
    path: Path,
    label: str,
    colour: str,
    organisms: Sequence[str],
    fields: Sequence[tuple[str, Bools]],
) -> None:
    """Write an iTOL binary dataset, with a filled square for true and an empty one for false.

    Each of the `fields` is one column of squares: its name, and a value for each organism.
    """
    rows: list[list[str]] = [
        ["DATASET_BINARY"],
        ["SEPARATOR TAB"],
        ["DATASET_LABEL", label],
        ["COLOR", colour],
        ["FIELD_SHAPES", *["1"] * len(fields)],  # Shape 1 is the square.
        ["FIELD_LABELS", *(name for name, _ in fields)],
        ["FIELD_COLORS", *[colour] * len(fields)],
        ["DATA"],
    ]
    for j, organism in enumerate(organisms):
        rows.append([organism, *(str(int(values[j])) for _, values in fields)])
    lines = ("\t".join(re.sub("[\t\r\n]", " ", cell) for cell in row) + "\n" for row in rows)
    with open_output(path) as stream:
        stream.write("".join(lines).encode())
