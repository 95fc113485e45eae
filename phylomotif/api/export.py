"""`export`: writing a run's results for spreadsheets, Cytoscape and iTOL."""

from pathlib import Path

from phylomotif import registry
from phylomotif.api.common.exporting import Export
from phylomotif.api.common.stored_results import read_results
from phylomotif.arguments import Names, as_names
from phylomotif.cypher import runs
from phylomotif.errors import PhylomotifError, check_range, quoted
from phylomotif.notices import log
from phylomotif.options import MAX_INTEGER
from phylomotif.study.datasets import dataset_of_run
from phylomotif.study.opening import Study, uses_server

FORMATS = ("tsv", "loci", "graphml", "itol")


@uses_server
def export(
    study: Study,
    out: Path | str,
    *,
    run: str | None = None,
    formats: Names = (),
    top: int | None = None,
) -> list[Path]:
    """Write files named after the run into the folder `out`, and return their paths.

    `run` defaults to the latest that can be exported. A run whose data has changed is refused.
    `formats` chooses among tsv, loci, graphml and itol. By default all that suit the run are
    written, except the loci of pairs and triplets. `top` keeps only the best results. By default
    all stored results are written, but only the ten best for iTOL.
    """
    check_range("top", top, 1, MAX_INTEGER)
    formats = as_names(formats)
    if unknown := set(formats) - set(FORMATS):
        choices = quoted(FORMATS)
        raise PhylomotifError(f"There is no format {quoted(unknown)}. Choose from {choices}.")
    source = runs.find(study.db, run, *registry.names_with("export"))
    exporter = registry.ANALYSES[source.kind].module("export")
    if unsuited := set(formats) - set(exporter.FORMATS):
        problem = f"The format {quoted(unsuited)} is not for a {source.kind} run."
        raise PhylomotifError(f"{problem} Name another with --run.")
    dataset = dataset_of_run(study, source)
    Path(out).mkdir(parents=True, exist_ok=True)
    table = read_results(study.db, source).iloc[:top]
    log.info("Exporting %s results of %s.", f"{len(table):,} of the {source.found:,}", source.id)
    if not formats and exporter.ON_REQUEST:
        log.info("For the proteins of each result too, add --format loci, perhaps with --top.")
    formats = formats or tuple(set(exporter.FORMATS) - set(exporter.ON_REQUEST))
    job = Export(study, source, dataset, table, Path(out), formats, top)
    exporter.write(job)
    return job.written
