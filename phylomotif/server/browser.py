"""Neo4j Browser, with this project's captions, colours and guide."""

import json
import shutil
from html import escape
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

from phylomotif.cypher import queries
from phylomotif.cypher.cookbook import Recipe, recipes

_CYPHER = queries.load("browser")

_FIRST = (
    "system-graph",
    "route-graph",
    "systems",
    "pairs-graph",
    "triplets",
    "family",
    "module-missing",
)

_WELCOME = """Each page of this guide holds one query. Click it to copy it into the editor, put your
own value in place of any "?", and press the play button. This one draws your latest run."""


def with_guide(jars: list[Path], copy: Path) -> list[Path]:
    """Swap Browser's jar for a `copy` that holds the guide; it serves nothing from other jars.

    The copy is listed by its name alone, as the server runs in its folder.
    """
    (original,) = [jar for jar in jars if jar.name.startswith("neo4j-browser")]
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(original, copy)
    named = recipes()
    slides = [_recipe_slide(named[name]) for name in dict.fromkeys([*_FIRST, *named])]
    pages = "".join([_slide("phylomotif", [_WELCOME], _CYPHER["latest"]), *slides])
    with ZipFile(copy, "a") as jar:
        jar.write(Path(__file__).with_name("style.grass"), "browser/phylomotif/style.grass")
        jar.writestr("browser/phylomotif/guide.html", f"<article>{pages}</article>")
    return [Path(copy.name) if jar == original else jar for jar in jars]


def _recipe_slide(recipe: Recipe) -> str:
    required = {name: "?" for name in recipe.meanings if name not in recipe.defaults}
    needs = [f'"?" is {recipe.meanings[name]}.' for name in required]
    return _slide(recipe.name, [recipe.description, *needs], recipe.filled_in(required))


def _slide(title: str, paragraphs: list[str], query: str) -> str:
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f'<slide><div style="padding: 0 18px"><h3>{title}</h3>{text}'
        f'<pre class="runnable code">{escape(query)}</pre></div></slide>'
    )


def result_query(run: str, label: str, rank: int | str | None = None) -> str:
    """Cypher that draws one result of a run, or its ten best. A `label` in capitals is a type."""
    which = f"n.rank {'<= 10' if rank is None else f'= {rank}'}"
    if label.isupper():
        return _CYPHER["draw_relationships"] % (label, json.dumps(run), which)
    return _CYPHER["draw_nodes"] % (json.dumps(run), label, which)


def address(http: int, bolt: int, query: str | None = None) -> str:
    """A link that fills in Browser's login, all but the password, and its editor."""
    link = f"http://localhost:{http}/browser/?dbms=bolt://neo4j@localhost:{bolt}&db=neo4j"
    return f"{link}&cmd=edit&arg={quote(query, safe=':=')}" if query else link
