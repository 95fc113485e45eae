"""The queries that phylomotif runs itself, in one .cypher file for each module that runs them.

Each begins with a line `// name: NAME`. A `%s` stands for a label or another piece of Cypher, which
cannot be a parameter. Users' text is never put there.
"""

import re
from pathlib import Path


def load(file: str, beside: str = __file__) -> dict[str, str]:
    """Return the queries of ``FILE.cypher`` by name, in order and without their comments.

    The file lies in this folder, or in that of the module whose path is given as `beside`.
    """
    text = Path(beside).with_name(f"{file}.cypher").read_text()
    _, *parts = re.split(r"(?m)^// name: (\w+)$", text)
    bodies = (re.sub(r"(?m)^//.*\n", "", body).strip() for body in parts[1::2])
    return dict(zip(parts[::2], bodies, strict=True))
