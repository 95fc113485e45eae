"""Neo4j Browser, with this project's captions, colours and guide."""

import json
import shutil
from html import escape
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

from phylomotif.cypher.cookbook import Recipe, recipes

_FIRST = ("system-graph", "systems", "pairs-graph", "triplets", "family", "module-missing")

_WELCOME = """<slide><h3>phylomotif</h3>
<p>Each page of this guide holds one query. Click it to copy it into the editor, put your own
value in place of any <code>"?"</code>, and press the play button.</p>
<p>Start with the best results of your latest run:</p><pre class="runnable code">{}</pre></slide>"""

_LATEST = """MATCH (run:Run) WITH run ORDER BY run.number DESC LIMIT 1
OPTIONAL MATCH found = (run)-[:FOUND]->(n)-[:CONTAINS|INPUT|OUTPUT]->() WHERE n.rank <= 5
WITH run, collect(found) AS results
RETURN results, COLLECT { MATCH pair = ()-[c:COEVOLVES {run: run.id}]->() WHERE c.rank <= 50
                          RETURN pair } AS pairs"""


def with_guide(jars: list[Path], copy: Path) -> list[Path]:
    """Swap Browser's jar for a `copy` that holds the guide; it serves nothing from other jars."""
    (original,) = [jar for jar in jars if jar.name.startswith("neo4j-browser")]
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(original, copy)
    named = recipes()
    slides = "".join(_slide(named[name]) for name in dict.fromkeys([*_FIRST, *named]))
    with ZipFile(copy, "a") as jar:
        jar.write(Path(__file__).with_name("style.grass"), "browser/phylomotif/style.grass")
        jar.writestr(
            "browser/phylomotif/guide.html",
            f'<article class="guide"><carousel>{_WELCOME.format(escape(_LATEST))}{slides}'
            "</carousel></article>",
        )
    return [copy if jar == original else jar for jar in jars]


def _slide(recipe: Recipe) -> str:
    required = {name: "?" for name in recipe.meanings if name not in recipe.defaults}
    needs = "".join(f'<p><code>"?"</code>: {escape(recipe.meanings[n])}</p>' for n in required)
    return (
        f"<slide><h3>{recipe.name}</h3><p>{escape(recipe.description)}</p>{needs}"
        f'<pre class="runnable code">{escape(recipe.filled_in(required))}</pre></slide>'
    )


def result_query(run: str, rank: int | None = None, *, system: bool = False) -> str:
    """Cypher that draws one stored result of a run, or its ten best."""
    which = f"n.rank {'<= 10' if rank is None else f'= {rank:d}'}"
    if run.startswith("pairs"):
        return f"MATCH p=()-[n:COEVOLVES {{run:{json.dumps(run)}}}]->() WHERE {which} RETURN p"
    label = ":System" if system else ":!System"
    return (
        f"MATCH (:Run {{id:{json.dumps(run)}}})-->(n{label}) WHERE {which} "
        "MATCH p=(n)-->(:Family) RETURN p"
    )


def address(http: int, bolt: int, query: str | None = None) -> str:
    """A link that fills in Browser's login, all but the password, and its editor."""
    link = f"http://localhost:{http}/browser/?dbms=bolt://neo4j@localhost:{bolt}&db=neo4j"
    return f"{link}&cmd=edit&arg={quote(query, safe=':=')}" if query else link
