"""The cookbook: named queries for users, each a .cypher file in this folder.

A file begins with comment lines that describe the query to users. Then comes one line for each
parameter, ``// $name: meaning`` or, if it is optional, ``// $name = default: meaning`` with the
default in JSON. Later comment lines are only for readers of the file.

`phylomotif query` and the guide in Neo4j Browser find a new file by themselves, and
docs/reference/cookbook.md needs a row for it. A query that reads the runs of one analysis must
match them as ``(run:Run {kind: 'NAME'})``, which is how `Recipe.analysis` recognises it. If it
also asks for ``run.parameters CONTAINS '"test": "tree"'``, a run of another test is refused.
"""

import json
import re
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

_PARAMETER_LINE = re.compile(r"(?m)^// \$(\w+)(?: = (\S+))?: (.*)")


@dataclass(frozen=True)
class Recipe:
    """One query of the cookbook.

    Attributes
    ----------
    text
        The Cypher, without comments.
    parameters
        The meaning of each parameter, by its name.
    defaults
        The default of each optional parameter, by its name.
    analysis
        The name of the analysis whose runs the query reads, or None if it is not tied to one.
    """

    name: str
    description: str
    text: str
    parameters: dict[str, str]
    defaults: dict[str, Any]
    analysis: str | None


def recipes() -> dict[str, Recipe]:
    """Return every query of the cookbook by its name, which is the name of its file."""
    return {path.stem: _parse(path) for path in sorted(Path(__file__).parent.glob("*.cypher"))}


def _parse(path: Path) -> Recipe:
    source = path.read_text()
    description = takewhile(re.compile("// [^$]").match, source.splitlines())
    parameters = _PARAMETER_LINE.findall(source)
    run_pattern = re.search(r"run:Run \{kind: '(\w+)'", source)
    return Recipe(
        name=path.stem,
        description=" ".join(line.removeprefix("// ") for line in description),
        text=re.sub(r"(?m)^ *//.*\n", "", source).strip(),
        parameters={name: meaning for name, _, meaning in parameters},
        defaults={name: json.loads(default) for name, default, _ in parameters if default},
        analysis=run_pattern[1] if run_pattern else None,
    )
