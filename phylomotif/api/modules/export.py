"""The files that `export` writes for a run of `modules`."""

from phylomotif.api.common.exporting import Export
from phylomotif.api.common.report_context import ReportContext
from phylomotif.api.modules.hits import significant_hits
from phylomotif.api.modules.storage import read_systems
from phylomotif.cypher import results
from phylomotif.data.newick import to_newick
from phylomotif.files import open_output
from phylomotif.outputs import exports, figures
from phylomotif.outputs.tables import write_tsv

#: The formats that suit this analysis. Any in `ON_REQUEST` is written only if the user names it.
FORMATS = ("tsv", "loci", "graphml", "itol")
ON_REQUEST = ()
#: Each result takes a file of its own for iTOL, so by default only the best few get one.
_DEFAULT_ITOL_RESULTS = 10


def write(export: Export) -> None:
    """Write the modules, their proteins, their systems, a graph, and annotation for iTOL."""
    db, run = export.study.db, export.run
    export.write_tables(results.carriers(db, run.id, "Module", len(export.table)))
    if "tsv" in export.formats:
        systems, _ = read_systems(db, run)
        if len(systems):
            write_tsv(export.file("-systems.tsv"), systems.iloc[: export.top])
    export.write_memberships("module")
    if "itol" in export.formats:
        _write_itol(export)


def _write_itol(export: Export) -> None:
    """Write the tree, a track for the trait, and a file of tracks for each of the best systems.

    A run of the paper's test has no systems, so its best modules get the files.
    """
    context = ReportContext(export.study, export.run, export.dataset)
    (trait,), tree = export.dataset.traits, context.tree.tree
    with open_output(export.file("-itol-tree.nwk")) as stream:
        stream.write(to_newick(tree).encode())
    path, tracks = export.file("-itol-trait.txt"), [(trait.positive_label, trait.positive)]
    exports.write_itol(path, trait.positive_label, figures.ORANGE, tree.tips, tracks)
    systems = results.nodes(export.study.db, export.run.id, "System")
    top = _DEFAULT_ITOL_RESULTS if export.top is None else export.top
    for hit in significant_hits(context, systems, top):
        tracks = [("carrier", hit.carriers), *zip(hit.labels, hit.present, strict=True)]
        path = export.file(f"-itol-{hit.kind}-{hit.rank}.txt")
        exports.write_itol(path, hit.signed_name, figures.BLUE, tree.tips, tracks)
