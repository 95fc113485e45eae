"""Neo4j Browser, the web page for exploring a graph: our additions to it, and links into it.

The additions are the captions and colours of style.grass, the guide of `guide.py`, and the script
browser.js, which applies them when the page opens.
"""

import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

from phylomotif.cypher import queries
from phylomotif.server.guide import guide_html

_CYPHER = queries.load("browser")

_INDEX_PAGE = "browser/index.html"


def with_customised_browser(jars: list[Path], copy: Path) -> list[Path]:
    """Write a `copy` of Browser's jar with our files added, and return `jars` with it swapped in.

    The server serves web pages from no other jar. The copy is listed by its bare name, because the
    server runs in the copy's folder.
    """
    (original,) = [jar for jar in jars if jar.name.startswith("neo4j-browser")]
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(original, copy)
    with ZipFile(copy, "a") as archive:
        our_script = b'<script src="phylomotif/start.js"></script>'
        page = archive.read(_INDEX_PAGE).replace(b"<script", our_script + b"<script", 1)
        # zipfile cannot replace a member, so the old page is struck from the archive's index.
        archive.filelist.remove(archive.NameToInfo.pop(_INDEX_PAGE))
        archive.writestr(_INDEX_PAGE, page)
        archive.writestr("browser/phylomotif/start.js", _start_script())
        archive.writestr("browser/phylomotif/guide.html", guide_html())
    return [Path(copy.name) if jar == original else jar for jar in jars]


def _start_script() -> str:
    """Return browser.js, preceded by the settings that it reads."""
    # Each line of style.grass reads `selector { name: value; name: 'value'; }`.
    rules = re.findall(r"(\S+) \{(.*)\}", Path(__file__).with_name("style.grass").read_text())
    style = {selector: dict(re.findall(r"(\S+): '?(.*?)'?;", body)) for selector, body in rules}
    patterns = _result_query_patterns()
    settings = {"style": style, "resultQueryPatterns": patterns, "defaultQuery": _CYPHER["latest"]}
    script = Path(__file__).with_name("browser.js").read_text()
    return f"{{\nconst phylomotif = {json.dumps(settings)};\n{script}}}\n"


def _result_query_patterns() -> list[str]:
    """Return regular expressions that match what `result_query` can return, and nothing else."""
    # Each form of the query is made with stand-in words, which are then replaced by patterns.
    pattern_of = {"RUN": r"[a-z]+-\d+", "TYPE": "[A-Z]+", "Label": "!?[A-Za-z]+", "RANK": r"\d+"}
    labels, ranks = ("TYPE", "Label"), (None, "RANK")
    examples = [result_query("RUN", label, rank) for label in labels for rank in ranks]
    forms = [re.escape(example).replace("\\ ", " ") for example in examples]
    return [re.sub("|".join(pattern_of), lambda word: pattern_of[word[0]], form) for form in forms]


def result_query(run_id: str, label: str, rank: int | str | None = None) -> str:
    """Return Cypher that draws a run's result of one `rank`, or else its ten best results.

    `label` is the label of the result nodes or, in capitals, the type of the result relationships.
    `rank` may be a stand-in word that the caller replaces later.
    """
    condition = "n.rank <= 10" if rank is None else f"n.rank = {rank}"
    if label.isupper():
        return _CYPHER["draw_relationships"] % (label, json.dumps(run_id), condition)
    return _CYPHER["draw_nodes"] % (json.dumps(run_id), label, condition)


def address(http_port: int, bolt_port: int, query: str | None = None) -> str:
    """Return a link to Browser that fills in the `query`, the server and the user name."""
    link = f"http://localhost:{http_port}/browser/?dbms=bolt://neo4j@localhost:{bolt_port}&db=neo4j"
    return f"{link}&cmd=edit&arg={quote(query, safe=':=')}" if query else link
