"""Readers of profiles: the copies of each gene family in each organism.

`read_profiles.py` is the entry point, and every reader's result is a `Counts` (see `counts.py`).

- Layouts that any program may write: `matrix.py`, `long_table.py` and `coinfinder.py`.
- Tables from pangenome tools: `pangenome.py` (Roary, Panaroo, PPanGGOLiN and OrthoFinder),
  `pirate.py`, `proteinortho.py`, `anvio.py` and `cluster_table.py`.
- Tables from resistance tools: `amrfinder.py`, `abricate.py`, `hamronization.py` and `ariba.py`.
  A report of hits becomes a `Report` (see `resistance_report.py`). `report_organisms.py` decides
  whose hits they are, and `read_reports.py` joins many reports into one `Counts`.
- BLAST and DIAMOND hits: `blast.py`.

`cells.py` holds the rule for what one cell means, and `alleles.py` refuses allele numbers.
"""
