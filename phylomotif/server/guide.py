"""The guide in Neo4j Browser's side panel, which shows the cookbook's queries by topic.

The page has one input box for each common parameter. Whatever is typed into
``<input value-for="NAME">`` is copied into every ``<span value-key="NAME">`` in the queries, by
Browser and by browser.js.
"""

import json
import re
from html import escape

from phylomotif.cypher.cookbook import Recipe, recipes

#: The parameters that have an input box, and the hint in each box. Others keep their defaults.
_INPUT_HINTS = {
    "family": "an id or a gene name",
    "variant": "an id, or a label such as gyrA S91F",
    "trait": "its name, or name=class",
    "organism": "an id or a name",
    "run": "blank for the latest",
    "rank": "1 is the best",
    "pathway": "part of its name",
    "first": "a run to compare",
    "second": "another run",
}
#: The headings, in the order of the page.
_TOPICS = ("What explains a trait", "One family", "Genes that evolve together", "The study")


def guide_html() -> str:
    """Return the guide as the HTML that Browser expects of one."""
    inputs = "".join(
        f'<tr><td>{name}</td><td><input value-for="{name}" aria-label="{name}" '
        f'placeholder="{hint}" style="color: black; margin: 2px 8px; padding: 0 4px"></td></tr>'
        for name, hint in _INPUT_HINTS.items()
    )
    sections = {topic: f"<h4 style='margin-top: 14px'>{topic}</h4>" for topic in _TOPICS}
    for recipe in recipes().values():
        sections[_topic_of(recipe)] += _entry_html(recipe)
    return (
        '<article><slide><div style="padding: 0 18px"><p>Type the values that you need. Open a '
        "query of the index, click it to copy it into the editor, and press the play button.</p>"
        f"<table>{inputs}</table>{''.join(sections.values())}</div></slide></article>"
    )


def _topic_of(recipe: Recipe) -> str:
    """Return a query's heading, from its parameters and whether it reads one analysis's runs."""
    if "family" in recipe.parameters:
        return "One family"
    if "trait" in recipe.parameters:
        return "What explains a trait"
    return "Genes that evolve together" if recipe.analysis else "The study"


def _entry_html(recipe: Recipe) -> str:
    """Return a query's entry, which unfolds to its description and its runnable Cypher."""
    required = ", ".join(name for name in recipe.parameters if name not in recipe.defaults)
    optional = ", ".join(name for name in recipe.defaults if name in _INPUT_HINTS)
    names_by_verb = {"needs": required, "takes": optional}
    usage = "; ".join(f"{verb} {names}" for verb, names in names_by_verb.items() if names)
    title = f"{recipe.name} <i>({usage})</i>" if usage else recipe.name
    query = re.sub(r"\$(\w+)", lambda match: _value_html(recipe, match[1]), escape(recipe.text))
    return (
        f'<details><summary style="display: list-item; cursor: pointer">{title}</summary>'
        f'<p>{escape(recipe.description)}</p><pre class="runnable code">{query}</pre></details>'
    )


def _value_html(recipe: Recipe, parameter: str) -> str:
    """Return the Cypher that replaces ``$parameter``: what is typed for it, or else its default."""
    default = recipe.defaults.get(parameter)
    if parameter not in _INPUT_HINTS:
        return escape(json.dumps(default))
    typed = f'"<span value-key="{parameter}"></span>"'
    if default is not None:  # Of the inputs, only `rank` has a default other than null.
        return f'toInteger(coalesce(nullIf({typed}, ""), {default}))'
    return f'nullIf({typed}, "")' if parameter in recipe.defaults else typed
