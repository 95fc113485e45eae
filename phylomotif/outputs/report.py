"""Writing the report, which is one HTML file that works offline.

templates/report.html lays out the page from a `Report`. The scripts beside it draw the tables and
maps from the data of report_data.py. Users' text cannot become markup: Jinja escapes all text of
the page, and the scripts put text only into text nodes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import jinja2

from phylomotif import __version__
from phylomotif.data.catalogue import ClusteringSettings
from phylomotif.data.dataset import Dataset
from phylomotif.files import open_output
from phylomotif.outputs.chapters import Chapter, Sentence
from phylomotif.outputs.figures import Picture
from phylomotif.outputs.heat_map import HeatMap
from phylomotif.outputs.methods import methods_paragraph, references
from phylomotif.outputs.report_data import ReportData, cell_text
from phylomotif.outputs.text import printable

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True, eq=False)
class Topic:
    """The chapters that share one answer: those on one trait, or a single one that has no trait."""

    title: str
    chapters: list[Chapter]

    @property
    def answer(self) -> list[Sentence]:
        """The chapters' answers, with each sentence once."""
        sentences = (sentence for chapter in self.chapters for sentence in chapter.answer)
        return list(dict.fromkeys(map(tuple, sentences)))

    @property
    def answer_text(self) -> str:
        """The answer as plain text, a sentence to a line, without those that begin with a `Hit`."""
        prose = [sentence for sentence in self.answer if isinstance(sentence[0], str)]
        return "\n".join("".join(p if isinstance(p, str) else p.name for p in s) for s in prose)

    @property
    def cautions(self) -> list[str]:
        """The chapters' cautions, each once."""
        return list(dict.fromkeys(text for chapter in self.chapters for text in chapter.cautions))

    @property
    def cohort_text(self) -> str:
        """The first chapter's organisms, as in "120 organisms, 40 positive", if it has a trait."""
        chapter = self.chapters[0]
        if not chapter.dataset.traits:
            return ""
        trait = chapter.dataset.traits[0].without_unknown
        text = f"{len(trait.values):,} organisms"
        if trait.kind != "class":
            split = "" if trait.kind == "binary" else f" (from {trait.split_value} up)"
            text += f", {trait.positive.sum():,} positive{split}"
        left_out = [f"{len(ids):,} left out {reason}" for reason, ids in chapter.left_out.items()]
        return "; ".join([text, *left_out])


@dataclass(frozen=True)
class Report:
    """Everything that one report shows.

    Attributes
    ----------
    dataset
        The profiles of all the organisms that any chapter used.
    heat_map
        The map of systems by traits, or None if there is none to show.
    clustering
        How the families were made, or None if phylomotif did not make them.
    notices
        Warnings from the loads and the analyses, which are shown below the answers.
    """

    chapters: Sequence[Chapter]
    dataset: Dataset
    heat_map: HeatMap | None
    clustering: ClusteringSettings | None
    notices: Sequence[str] = ()

    @cached_property
    def trait_topics(self) -> list[Topic]:
        """A topic for each trait, and for each class of a trait that was tested by itself.

        If only one class of a trait was tested, such as R of R and S, the chapters on the whole
        trait join the topic of that class.
        """
        on_traits = [chapter for chapter in self.chapters if chapter.run.trait is not None]
        topics = []
        for trait in dict.fromkeys(chapter.run.selection["trait"] for chapter in on_traits):
            chapters = [chapter for chapter in on_traits if chapter.run.selection["trait"] == trait]
            # A title is the trait's name, or "trait=class" for a run on one class.
            titles = list(dict.fromkeys(str(chapter.run.trait) for chapter in chapters))
            class_titles = [title for title in titles if title != trait]
            if len(class_titles) == 1:
                topics.append(Topic(class_titles[0], chapters))
            else:
                topics += [Topic(t, [c for c in chapters if c.run.trait == t]) for t in titles]
        return topics

    @cached_property
    def topics(self) -> list[Topic]:
        """The topics on traits, followed by one for each chapter that has no trait."""
        others = [chapter for chapter in self.chapters if chapter.run.trait is None]
        return self.trait_topics + [Topic(chapter.title, [chapter]) for chapter in others]

    @cached_property
    def common_cautions(self) -> list[str]:
        """The cautions that every trait has, if there are several. They are shown only once."""
        counts = Counter(text for topic in self.trait_topics for text in topic.cautions)
        return [text for text, count in counts.items() if count == len(self.trait_topics) > 1]

    def cautions_under(self, topic: Topic) -> list[str]:
        """Return the cautions to show under a topic, which are those not shown elsewhere.

        Most topics omit only the `common_cautions`. But a run that has no trait and allows for
        descent shares its cautions on the tree with other topics, so its topic omits every caution
        that an earlier topic has.
        """
        elsewhere, run = self.common_cautions, topic.chapters[0].run
        if run.trait is None and run.allows_for_descent:
            earlier_topics = self.topics[: self.topics.index(topic)]
            elsewhere = [text for earlier in earlier_topics for text in earlier.cautions]
        return [text for text in topic.cautions if text not in elsewhere]

    @cached_property
    def answers(self) -> dict[str, str]:
        """Each topic's `answer_text`, by its title."""
        return {topic.title: topic.answer_text for topic in self.topics}

    def is_figure_open(self, chapter: Chapter) -> bool:
        """Tell whether a chapter's figure starts unfolded.

        For each trait, only the figure of the chapter whose best hit has the most families starts
        unfolded.
        """
        rivals = [c for c in self.chapters if c.hit_pictures and c.run.trait == chapter.run.trait]
        return chapter is max(rivals, key=lambda rival: len(rival.hits[0].families))

    @cached_property
    def pictures(self) -> list[Picture]:
        """All the figures of the report."""
        pictures = [p for c in self.chapters for p in chain(c.pictures, *c.hit_pictures.values())]
        if self.heat_map:
            pictures.append(Picture("systems-by-trait", self.heat_map.note, self.heat_map.figure()))
        return pictures

    def write(self, path: Path | str) -> None:
        """Write the HTML file, with its style sheet, scripts, data and figures inside it."""
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
        environment.loader = jinja2.FileSystemLoader(_TEMPLATES)
        environment.trim_blocks = environment.lstrip_blocks = True
        environment.filters.update(cell_text=cell_text, printable=printable, references=references)
        environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        environment.globals["file_text"] = lambda name: (_TEMPLATES / name).read_text("utf-8")
        template = environment.get_template("report.html")
        data = ReportData(self.dataset).build(self.chapters, self.pictures)
        methods = methods_paragraph(self.chapters, self.dataset.profiles.shape, self.clustering)
        page = template.render(report=self, data=data, methods=methods, version=__version__)
        with open_output(path) as stream:
            stream.write(page.encode())
