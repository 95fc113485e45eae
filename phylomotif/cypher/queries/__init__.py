"""The Cypher that phylomotif runs itself, in one .cypher file for each module that runs it.

Each query begins with a line ``// name: NAME``, and comments must have lines of their own. A
``%s`` stands for a label or another piece of Cypher that cannot be a parameter, and the caller
fills it in with Python's ``%``. Users' values always go in as parameters.

Many queries ``collect`` their rows into one list, because the driver reads one record with a long
list much faster than many records.
"""

import re
from pathlib import Path


def load(file: str, beside: str = __file__) -> dict[str, str]:
    """Return the queries of ``FILE.cypher`` by name, in order and without their comments.

    The file lies in this folder, or in that of the module whose path is given as `beside`.
    """
    text = Path(beside).with_name(f"{file}.cypher").read_text()
    _, *names_and_bodies = re.split(r"(?m)^// name: (\w+)$", text)
    bodies = (re.sub(r"(?m)^//.*\n", "", body).strip() for body in names_and_bodies[1::2])
    return dict(zip(names_and_bodies[::2], bodies, strict=True))
