"""Writing to streams, and what the files written may hold."""

import io
import os
import subprocess
import sys
import threading
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term
from phylomotif.data.traits import Trait
from phylomotif.errors import PhylomotifError
from phylomotif.outputs import figures, hit_plots
from phylomotif.outputs.hits import Hit
from phylomotif.outputs.presence_plot import draw_presence
from phylomotif.outputs.tables import as_tsv, write_tsv
from phylomotif.outputs.tree_layout import TreeLayout
from tests import awkward

TABLE = pd.DataFrame({"x": [1]})
PROGRAM = """
import sys, pandas as pd
from phylomotif.outputs.tables import write_tsv
print("before")
write_tsv(sys.argv[1], pd.DataFrame({"x": [1]}))
print("after")"""


@pytest.mark.parametrize(
    ("out", "mode", "earlier_text"),
    [("/dev/stdout", "a", "earlier\n"), ("/dev/fd/1", "w", ""), ("job.log", "a", "earlier\n")],
)
def test_a_log_behind_standard_output_is_never_replaced(tmp_path, out, mode, earlier_text):
    log = tmp_path / "job.log"
    log.write_text("earlier\n")
    with log.open(mode) as stream:
        subprocess.run(
            [sys.executable, "-c", PROGRAM, out], cwd=tmp_path, stdout=stream, check=True
        )
    assert log.read_text() == f"{earlier_text}before\nx\n1\nafter\n"


def test_any_descriptor_and_a_pipe_are_written_where_they_stand(tmp_path):
    with (tmp_path / "log").open("a") as log:
        print("earlier", file=log, flush=True)
        write_tsv(f"/dev/fd/{log.fileno()}", TABLE)
    assert (tmp_path / "log").read_text() == "earlier\nx\n1\n"
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=write_tsv, args=(pipe, TABLE))
    writer.start()
    assert pipe.read_text() == "x\n1\n" and pipe.is_fifo()
    writer.join()


def test_a_private_file_stays_private_when_replaced(tmp_path):
    (path := tmp_path / "t.tsv").touch(0o600)
    write_tsv(path, TABLE)
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")
def test_a_full_disk_is_named():
    with pytest.raises(PhylomotifError, match="The disk filled"):
        write_tsv("/dev/full", TABLE)


def test_a_strand_is_written_as_it_is():
    assert as_tsv(pd.DataFrame({"strand": ["+", "-", "-1+1"]})) == "strand\n+\n-\n'-1+1\n"


def test_control_characters_leave_a_figure_valid():
    names, trait = ["a\x01b", "\ufffe"], np.arange(4) < 2
    edges = pd.DataFrame({"a": names[:1], "b": names[1:], "organisms": [2]})
    present = np.ones((2, 4), bool)
    fields = {"labels": names, "present": present, "carriers": trait, "unlinked": ~trait}
    hit = Hit(
        run_id="modules-1", kind="module", rank=1, name="x", terms=[*map(Term, names)], **fields
    )
    dataset = Dataset(
        profiles=awkward.profiles(4, 4),
        organisms=pd.DataFrame({"name": "\x02"}, awkward.organisms(4)),
        traits=(Trait("\x1b[0m", "binary", trait),),
    )
    with figures.styled():
        shown = TreeLayout(awkward.tree(4), "a tree", None)
        for figure in (draw_presence(hit, dataset, shown), hit_plots.draw_network(hit, edges)):
            figure.savefig(svg := io.BytesIO(), format="svg")
            assert "a\\x01b" in "".join(ElementTree.fromstring(svg.getvalue()).itertext())
