"""The named queries, each a .cypher file in this folder.

A file begins with comment lines: its description, then one line for each parameter, as
`// $name: meaning` or `// $name = default: meaning`.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_PARAMETER = re.compile(r"// \$(\w+)(?: = (\S+))?: (.*)")


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    text: str
    #: What each parameter means.
    meanings: dict[str, str]
    #: The values of the parameters that are optional.
    defaults: dict[str, Any]


def recipes() -> dict[str, Recipe]:
    return {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("*.cypher"))}


def _read(path: Path) -> Recipe:
    lines = path.read_text().splitlines()
    parameters = [match for line in lines if (match := _PARAMETER.match(line))]
    return Recipe(
        name=path.stem,
        description=" ".join(line[3:] for line in lines if re.match(r"// [^$]", line)),
        text="\n".join(line for line in lines if not line.startswith("//")),
        meanings={match[1]: match[3] for match in parameters},
        defaults={match[1]: json.loads(match[2]) for match in parameters if match[2]},
    )
