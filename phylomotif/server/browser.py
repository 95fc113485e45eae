"""Neo4j Browser, with this project's captions, colours and guide."""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

from phylomotif.cypher import queries
from phylomotif.server.guide import guide

_CYPHER = queries.load("browser")

_PAGE = "browser/index.html"


def with_guide(jars: list[Path], copy: Path) -> list[Path]:
    """Swap Browser's jar for a `copy` that holds our files; it serves nothing from other jars.

    The copy is listed by its name alone, as the server runs in its folder.
    """
    (original,) = [jar for jar in jars if jar.name.startswith("neo4j-browser")]
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(original, copy)
    with ZipFile(copy, "a") as jar:
        page = jar.read(_PAGE).replace(
            b"<script", b'<script src="phylomotif/start.js"></script><script', 1
        )
        jar.filelist.remove(jar.NameToInfo.pop(_PAGE))
        jar.writestr(_PAGE, page)
        jar.writestr("browser/phylomotif/start.js", _start_script())
        jar.writestr("browser/phylomotif/guide.html", guide())
    return [Path(copy.name) if jar == original else jar for jar in jars]


def _start_script() -> str:
    rules = re.findall(r"(\S+) \{(.*)\}", Path(__file__).with_name("style.grass").read_text())
    drawings = [
        re.escape(result_query("RUN", label, rank)).replace("\\ ", " ")
        for label in ("LABEL", "Label")
        for rank in (None, "RANK")
    ]
    words = {"RUN": r"[a-z]+-\d+", "LABEL": "[A-Z]+", "Label": "!?[A-Za-z]+", "RANK": r"\d+"}
    settings = {
        "style": {selector: dict(re.findall(r"(\S+): '?(.*?)'?;", own)) for selector, own in rules},
        "drawings": [re.sub("|".join(words), lambda word: words[word[0]], d) for d in drawings],
        "latest": _CYPHER["latest"],
    }
    script = Path(__file__).with_name("browser.js").read_text()
    return f"{{\nconst phylomotif = {json.dumps(settings)};\n{script}}}\n"


def result_query(run: str, label: str, rank: int | str | None = None) -> str:
    """Cypher that draws one result of a run, or its ten best. A `label` in capitals is a type."""
    which = f"n.rank {'<= 10' if rank is None else f'= {rank}'}"
    if label.isupper():
        return _CYPHER["draw_relationships"] % (label, json.dumps(run), which)
    return _CYPHER["draw_nodes"] % (json.dumps(run), label, which)


def address(http: int, bolt: int, query: str | None = None) -> str:
    """A link that fills in Browser's login, all but the password, and its query."""
    link = f"http://localhost:{http}/browser/?dbms=bolt://neo4j@localhost:{bolt}&db=neo4j"
    return f"{link}&cmd=edit&arg={quote(query, safe=':=')}" if query else link
