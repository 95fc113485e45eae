"""The files of a run of `modules`."""

from phylomotif.api.common.exporting import Export
from phylomotif.api.common.reporting import Subject
from phylomotif.api.modules.hits import best_hits
from phylomotif.api.modules.storage import systems
from phylomotif.cypher import results as stored
from phylomotif.data.newick import to_newick
from phylomotif.files import writing
from phylomotif.outputs import exports, figures
from phylomotif.outputs.tables import write_tsv

FORMATS = ("tsv", "loci", "graphml", "itol")
ON_REQUEST = ()
_ITOL_HITS = 10


def write(export: Export) -> None:
    db, run = export.study.db, export.run
    export.write_tables(stored.carriers(db, run.id, "Module", len(export.table)))
    if "tsv" in export.formats and len(gathered := systems(db, run)):
        write_tsv(export.file("-systems.tsv"), gathered.iloc[: export.top])
    export.write_memberships("module")
    if "itol" in export.formats:
        _write_itol(export)


def _write_itol(export: Export) -> None:
    subject = Subject(export.study, export.run, export.dataset)
    (trait,), tree = export.dataset.traits, subject.tree.tree
    found = stored.nodes(export.study.db, export.run.id, "System")
    with writing(export.file("-itol-tree.nwk")) as stream:
        stream.write(to_newick(tree).encode())
    fields = [(trait.caption, trait.positive)]
    exports.write_itol(
        export.file("-itol-trait.txt"), trait.caption, figures.ORANGE, tree.tips, fields
    )
    for hit in best_hits(subject, found, _ITOL_HITS if export.top is None else export.top):
        fields = [("carrier", hit.carriers), *zip(hit.labels, hit.present, strict=True)]
        path = export.file(f"-itol-{hit.kind}-{hit.rank}.txt")
        exports.write_itol(path, hit.signed_name, figures.BLUE, tree.tips, fields)
