"""`Report`, which holds the hits in one file from a tool that finds resistance or virulence genes.

`amrfinder.py`, `abricate.py` and `hamronization.py` each fill a `Report` from their tool's table.

Two terms recur. A *genome* is a name exactly as the report's rows write it, which may be a file's
path; `report_organisms.py` later turns genomes into organisms. A *search* is the tool and database
that gave a row, such as "ncbi" or "rgi CARD". It is "" if the rows do not say.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from phylomotif.loaders.reading.source import Source
from phylomotif.loaders.reading.table import Table

#: What ResFinder adds to a gene's name: the number of the reference sequence, and perhaps its
#: accession, as in ``sul1_2`` or ``sul1_2_U12338``.
RESFINDER_SUFFIX = re.compile(r"(?<=.)_\d+(_[A-Z]{1,4}_?\d{5,}(\.\d+)?)?$")
RESFINDER_NOTICE = "hits lose the number of ResFinder's reference sequence, so that sul1_2 is sul1"
_UNNAMED_REPORTS = (
    "another report begins, and no column 'Name' says whose. Give a folder with a file for each "
    "genome, or run amrfinder with --name."
)


class Hit(NamedTuple):
    """One copy of a gene or a mutation. `family` is its symbol, and `name` describes it."""

    search: str
    family: str
    name: str
    drug_class: str


@dataclass
class Report:
    """The hits in one file, which may hold one genome's report or several reports concatenated.

    Attributes
    ----------
    genomes_are_paths
        Whether the rows name a genome by the path of its assembly, and not by a sample's name.
    has_databases
        Whether the tool has several databases, so that one genome may have a report for each.
    hits
        The hits of each genome. The genome is "" if the table has no column for it.
    searches
        The searches of each genome that any row names, even a row that is not a hit. Its keys are
        therefore all the genomes of the file, and its length is their number.
    distinct_hits
        Each different hit, by its fields, in the order of the file.
    resumed_genomes
        The genomes whose rows of one search continue below a repeated header, with the line at
        which they continue.
    duplicated_genomes
        Those of the resumed genomes whose very first row is repeated, with the line of the repeat.
    notices
        For each notice to the user, the number of rows that it applies to. The text of a notice
        follows that number, as in "3 hits have a frameshift, and are left out".
    has_genes, has_wild_type_rows
        Whether any row is a gene and not a point mutation, and whether any gives a wild-type allele
        or a mutation of unknown effect. They identify the output of AMRFinderPlus's --mutation_all.
    """

    source: Source
    genomes_are_paths: bool = True
    has_databases: bool = True
    hits: dict[str, list[Hit]] = field(default_factory=lambda: defaultdict(list))
    searches: dict[str, set[str]] = field(default_factory=dict)
    distinct_hits: dict[tuple[str, ...], Hit] = field(default_factory=dict)
    resumed_genomes: dict[str, int] = field(default_factory=dict)
    duplicated_genomes: dict[str, int] = field(default_factory=dict)
    notices: Counter[str] = field(default_factory=Counter)
    has_genes: bool = True
    has_wild_type_rows: bool = False

    @property
    def all_searches(self) -> set[str]:
        """The searches that any row names. A report with no hit has no rows, and so shows none."""
        return set().union(*self.searches.values())

    def add_hit(self, genome: str, *fields: str) -> None:
        """Add a hit to a genome, given the four fields of a `Hit` in order."""
        # Most hits recur in many genomes, so equal hits share one object to save memory.
        hit = self.distinct_hits.get(fields) or self.distinct_hits.setdefault(fields, Hit(*fields))
        self.hits[genome].append(hit)

    def read_rows(
        self, table: Table, gene_column: int, genome_column: int | None, *search_columns: int | None
    ) -> Iterator[tuple[str, str, list[str]]]:
        """Yield each row's genome, search and cells, and record the genomes and their searches.

        A column is None if the table lacks it. The repeated headers of concatenated reports are
        skipped, and each begins a new section of the file.
        """
        # For each pair of a genome and a search, these hold the section in which its rows began,
        # and the hash of its first row.
        first_sections: dict[tuple[str, str], int] = {}
        first_row_hashes: set[int] = set()
        section, columns = 0, [i for i in search_columns if i is not None]
        for line, cells in table.rows:
            if cells == table.header:
                if genome_column is None:
                    raise self.source.line_error(line, _UNNAMED_REPORTS)
                section += 1
                continue
            genome = "" if genome_column is None else cells[genome_column]
            if not cells[gene_column] or (genome_column is not None and not genome):
                problem = "the row lacks its gene or its genome. Fill it in."
                raise self.source.line_error(line, problem)
            search = " ".join([cells[i] for i in columns]) if columns else ""
            if (first_section := first_sections.get((genome, search))) is None:
                first_sections[genome, search] = section
                first_row_hashes.add(hash(tuple(cells)))
                self.searches.setdefault(genome, set()).add(search)
            elif first_section != section:
                self.resumed_genomes.setdefault(genome, line)
                if hash(tuple(cells)) in first_row_hashes:
                    self.duplicated_genomes.setdefault(genome, line)
            yield genome, search, cells

    def gene_symbol(self, reference: str, database: str) -> str:
        """Return the gene of a reference sequence, which is its name without ResFinder's suffix.

        A name from any other `database` is unchanged. Each removal is counted in `notices`.
        """
        if database.lower() != "resfinder":
            return reference
        symbol = RESFINDER_SUFFIX.sub("", reference)
        self.notices[RESFINDER_NOTICE] += int(symbol != reference)
        return symbol


def cells_at(cells: list[str], *columns: int | None) -> list[str]:
    """Return a row's cells in these columns, with a blank for a column that is None."""
    return ["" if i is None else cells[i] for i in columns]
