"""Gathering what the report says about each run."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from phylomotif.api.db import browser_links
from phylomotif.api.hits import best_hits, setting_of
from phylomotif.api.inputs import Inputs, inputs_of
from phylomotif.api.results import results, systems
from phylomotif.api.runs import show_run
from phylomotif.api.study import Study, uses_server
from phylomotif.arguments import Names, texts
from phylomotif.cypher import reads, runs
from phylomotif.cypher.runs import Run
from phylomotif.errors import PhylomotifError, some
from phylomotif.files import check_writable
from phylomotif.notices import log, track
from phylomotif.outputs import figures, hit_plots
from phylomotif.outputs.hits import Hit, Setting
from phylomotif.outputs.report import Chapter, Listing, Picture, Portrait, write_report

_KINDS = ("modules", "pairs", "triplets")
#: The most rows of one table, which keeps the file small enough to mail.
_ROWS = 2000
_CARRIERS_DRAWN = 4
_COUNTS = [f"n{state:03b}" for state in range(8)]
_NO_DESCENT = (
    "This run treats related genomes as independent, so lineage markers can rank high. "
    "The default, tree-aware analysis accounts for descent."
)


@uses_server
def report(
    study: Study,
    out: Path | str,
    *,
    run: Names = (),
    draw: int = 10,
    figure_folder: Path | str | None = None,
) -> None:
    """Write one HTML file on these runs; by default the latest of each analysis and trait.

    The best `draw` systems of each modules run get figures, which `figure_folder` also receives
    as SVG and PNG.
    """
    check_writable(out)
    named = dict.fromkeys(texts(run))
    chosen = [runs.find(study.db, name, *_KINDS) for name in named] or _latest(study)
    with figures.styled():
        chapters = [_chapter(study, found, draw) for found in chosen]
        write_report(out, chapters)
        if figure_folder is not None:
            Path(figure_folder).mkdir(parents=True, exist_ok=True)
            pictures = [picture for chapter in chapters for picture in chapter.all_pictures]
            for picture in track(pictures, "Saving figures", len(pictures)):
                figures.save(picture.figure, Path(figure_folder, picture.name))


def _latest(study: Study) -> list[Run]:
    """The latest whole search of each analysis and trait, and a narrower one that came after."""
    every = [run for run in runs.every(study.db) if run.kind in _KINDS]
    if not every:
        raise PhylomotifError("There is nothing to report. Run modules, pairs or triplets first.")
    whole = {(r.kind, r.selection["trait"]): r for r in every if not r.narrowed_to}
    latest = {(r.kind, r.selection["trait"]): r for r in every}
    chosen = {run.id: run for run in (*whole.values(), *latest.values())}
    others = [run.id for run in every if run.id not in chosen]
    rest = f" Earlier runs need --run: {some(others, 10)}." if others else ""
    log.info("Reporting the runs %s.%s", some(chosen, 100), rest)
    return sorted(chosen.values(), key=lambda run: _KINDS.index(run.kind))


def _chapter(study: Study, run: Run, draw: int) -> Chapter:
    inputs = inputs_of(study, run)
    record = show_run(study, run.id).dropna()
    chapter = Chapter(
        run=run,
        title=_title(run, inputs),
        summary=_summary(run, len(inputs.organisms)),
        record=record[~record["name"].isin(["null_maxima", "left_out"])],
        left_out=run.facts["left_out"],
        cautions=[] if inputs.tree else [_NO_DESCENT],
    )
    table = results(study, run.id).head(_ROWS).copy()
    table["genes"] = [", ".join(map(inputs.labels.__getitem__, ids)) for ids in table["families"]]
    if run.kind == "modules":
        return _with_modules(study, chapter, inputs, table, draw)
    if run.kind == "pairs":
        names = inputs.families["name"]
        table["functions"] = ["; ".join(names[ids].dropna()) for ids in table["families"]]
        columns = ["rank", "genes", "families", "score", "sign", "q_value", "functions"]
        note = "A higher score is stronger."
        if "q_value" in table:
            note += (
                " The q value is the share of false pairs expected down to that row. A sign of"
                " -1 means that one family tends to replace the other."
            )
    else:
        columns = ["rank", "rule", "type", "delta_u", "support", "q_value", "holds", *_COUNTS]
        note = (
            "A rule reads “c iff a and b”. The eight counts are organisms by presence of a, b and "
            "c: n101 has a and c but not b. Shaded counts break the rule. Delta u is what the rule "
            "explains of c beyond a or b alone."
        )
        if "q_value" in table:
            note += (
                " Support is its strength beyond descent; q is the expected share of false ones."
            )
    listing = _listing(study, run, run.kind.capitalize(), note, table, columns, run.found)
    return replace(chapter, listings=[listing])


def _title(run: Run, inputs: Inputs) -> str:
    title = {"pairs": "Co-evolving pairs", "triplets": "Logic triplets"}.get(run.kind, "")
    names = [inputs.labels.get(name, name) for name in run.narrowed_to]
    return f"{title} of {', '.join(names)} only" if names else title


def _summary(run: Run, organisms: int) -> str:
    text = f"{run.found:,} {run.kind} in {organisms:,} organisms"
    if (significant := run.facts.get("significant")) is None:
        return f"{text}."
    return f"{significant:,} of {text} have a q value of 0.05 or less."


def _listing(
    study: Study, run: Run, title: str, note: str, table: pd.DataFrame, columns: list[str], of: int
) -> Listing:
    shown = table.head(_ROWS)[[column for column in columns if column in table]]
    shown = shown.dropna(axis=1, how="all") if len(shown) else shown
    if len(shown) < of:
        note += f" These are the best {len(shown):,} of {of:,}."
    if study.workspace:
        links = browser_links(study, run.id, shown["rank"].tolist(), system=title == "Systems")
        shown = shown.assign(link=links)
    return Listing(title, note, shown)


def _with_modules(
    study: Study, chapter: Chapter, inputs: Inputs, modules: pd.DataFrame, draw: int
) -> Chapter:
    run, facts = chapter.run, chapter.run.facts
    setting, tree_name = setting_of(study, inputs)
    found = systems(study, run.id)
    found["function of the first family"] = [
        inputs.families.loc[own[0], "name"] for own in found["families"]
    ]
    positives, negatives = int(setting.trait.sum()), int((~setting.trait).sum())
    carriers = (
        "Positives and negatives count carriers with and without the trait, "
        f"of {positives:,} and {negatives:,}."
    )
    total = found.attrs["found"]
    unlisted = " Only the systems of the stored modules are listed." if total is None else ""
    counts = ["size", "positives", "negatives", "gains", "p_adjusted"]
    listings = [
        _listing(
            study,
            run,
            "Systems",
            f"Overlapping modules, gathered; size counts families. {carriers} Gains are "
            "independent origins on the tree. P adjusted accounts for descent and for the "
            f"search. The best {min(draw, len(found))} are drawn below.{unlisted}",
            found,
            ["rank", "name", "function of the first family", "modules", *counts],
            total or 0,
        ),
        _listing(
            study,
            run,
            "Modules",
            f"Families that are linked to each other in their carriers. {carriers} P value is "
            "the uncorrected hypergeometric one.",
            modules,
            ["rank", "genes", "system", *counts, "statistic", "p_value"],
            run.found,
        ),
    ]
    pictures = []
    if facts.get("null_maxima"):
        figure = hit_plots.against_null(
            facts["null_maxima"], list(modules.get("statistic", [])), facts["level"]
        )
        caption = (
            "The stored modules, against what the same search finds for traits that were "
            "simulated on the tree and have no cause."
        )
        pictures.append(Picture(f"{run.id}-null", caption, figure))
    proteins = cache(partial(reads.proteins, study.db))
    hits = best_hits(study, run, inputs, draw)
    best = f" The best {hits[0].kind} is “{hits[0].name}”." if hits else ""
    return replace(
        chapter,
        title=f"Modules for the trait “{setting.trait_name}”",
        summary=chapter.summary + best,
        cautions=chapter.cautions + _cautions(run),
        listings=listings,
        pictures=pictures,
        portraits=[
            _portrait(run, hit, setting, tree_name, inputs, proteins)
            for hit in track(hits, "Drawing", len(hits))
        ],
    )


def _cautions(run: Run) -> list[str]:
    facts = run.facts
    cautions = {
        f"No modules: {facts.get('empty')}": facts.get("empty"),
        "The trait changed too few times on the tree for any test to tell cause from descent.": (
            facts.get("too_few_changes")
        ),
        "The trait tracks gene count, so results may reflect genome size or quality.": (
            facts.get("gene_count_p", 1) <= 0.05
        ),
        "Some neighbourhoods were too dense to search in full; the parameters below name them.": (
            facts.get("narrowed")
        ),
    }
    return [text for text, applies in cautions.items() if applies]


def _portrait(
    run: Run,
    hit: Hit,
    setting: Setting,
    tree_name: str,
    inputs: Inputs,
    proteins: Callable[[str], pd.DataFrame],
) -> Portrait:
    stem, trait = f"{run.id}-{hit.kind}-{hit.rank}", setting.trait
    cut = len(hit.families) > hit_plots.MOST_FAMILIES
    first = f" The first {hit_plots.MOST_FAMILIES} families are drawn." if cut else ""
    pictures = [
        Picture(
            f"{stem}-presence",
            f"Each column is an organism, ordered by the tree “{tree_name}”.{first}",
            hit_plots.presence(hit, setting),
        )
    ]
    if not hit.edges.empty:
        caption = (
            "Links between the families. A line widens with the positives that have it, up to "
            f"{hit.edges['positives'].max():,}.{first}"
        )
        pictures.append(Picture(f"{stem}-network", caption, hit_plots.network(hit)))
    stretches = [
        (name, stretch)
        for organism, name in _spread_carriers(hit, setting, inputs)
        if len(stretch := hit_plots.richest_stretch(proteins(organism), hit.families))
    ]
    if stretches:
        caption = (
            "Gene order in carriers from across the tree: the stretch with the most of these "
            "families (blue). A gap is a gene that was not loaded."
        )
        figure = hit_plots.neighbourhoods(hit, stretches, inputs.labels)
        pictures.append(Picture(f"{stem}-genes", caption, figure))
    families = inputs.families.loc[hit.families].rename_axis("family").reset_index()
    return Portrait(
        title=f"{hit.kind.capitalize()} {hit.rank} – {hit.name}",
        summary=f"Carried by {(hit.carriers & trait).sum():,} of {trait.sum():,} organisms with "
        f"the trait and {(hit.carriers & ~trait).sum():,} of {(~trait).sum():,} without it.",
        families=families.dropna(axis=1, how="all").assign(
            positives=hit.present[:, trait].sum(axis=1),
            negatives=hit.present[:, ~trait].sum(axis=1),
        ),
        pictures=pictures,
    )


def _spread_carriers(hit: Hit, setting: Setting, inputs: Inputs) -> list[tuple[str, str]]:
    """The ids and names of a few positive carriers, evenly spaced along the tree."""
    order = setting.tree.tip_order()
    parts = np.array_split(order[(hit.carriers & setting.trait)[order]], _CARRIERS_DRAWN)
    chosen = inputs.organisms["name"].iloc[[part[len(part) // 2] for part in parts if len(part)]]
    return [(str(o), name if isinstance(name, str) else str(o)) for o, name in chosen.items()]
