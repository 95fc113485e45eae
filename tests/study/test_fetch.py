"""`fetch`, against a server on this machine that is laid out as STRING's and NCBI's are."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from phylomotif.loaders.reading import download
from tests.loaders.written import (
    cog_csv,
    string_info,
    string_links,
    string_mappings,
    string_orthology,
)

GROUPS = [("7.p", "COG0001"), ("7.q", "COG0002")]
LINKS = "/protein.links.v12.0/7.protein.links.v12.0.txt.gz"
PACKED = {
    LINKS: string_links(7, {("p", "q"): 700}),
    "/protein.info.v12.0/7.protein.info.v12.0.txt.gz": string_info(7, "pq"),
    "/protein.orthology.v12.0/7.protein.orthology.v12.0.txt.gz": string_orthology(GROUPS),
    "/COG.mappings.v12.0.txt.gz": string_mappings(GROUPS),
}
FILES = {path: gzip.compress(text.encode()) for path, text in PACKED.items()} | {
    "/cog-20.org.csv": b"GCF_1.1,One,7,BACILLI\nGCF_2.1,Two,8,BACILLI\n",
    "/cog-20.def.tab": b"COG0001\tL\t5\x92 helicase\tRecD\t\t\t\n",
    "/cog-20.cog.csv": cog_csv(
        (f"b{n}", organism, f"COG000{n}") for n in (1, 2) for organism in ("GCF_1.1", "GCF_2.1")
    ).encode(),
}


@pytest.fixture
def site():
    """`bad_replies` holds (body, stated length) pairs, which are sent before any true answer."""
    state = SimpleNamespace(requests=[], bad_replies=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if self.path not in FILES:
                self.send_error(404)
                return
            body = FILES[self.path]
            body, length = state.bad_replies.pop() if state.bad_replies else (body, len(body))
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.options = ("--mirror", f"http://127.0.0.1:{server.server_port}", "--folder", "kept")
        yield state
        server.shutdown()


@pytest.mark.parametrize("groups", ["orthology", "mappings"])
def test_string_is_downloaded_once_and_loaded(cli, study, site, groups):
    cli("fetch", "string", 7, "--groups", groups, *site.options)
    links = study.db.read(
        "MATCH (o:Organism {taxid: 7})<-[:IN_ORGANISM]-()-[r:ASSOCIATED]->(), "
        "(f)-[:PRESENT_IN]->(o) RETURN f.id, r.score ORDER BY f.id"
    )
    assert list(map(tuple, links)) == [("COG0001", 700), ("COG0002", 700)]
    assert "1 unchanged" in cli("fetch", "string", "--groups", groups, *site.options).out
    assert len(site.requests) == 3


def test_taxids_that_string_lacks_are_skipped_and_listed(cli, study, site):
    assert "skipped: 8, 9." in cli("fetch", "string", 8, 7, 9, *site.options).err
    assert study.db.column("MATCH (o:Organism) RETURN o.taxid") == [7]
    assert len(site.requests) == 5


def test_cog_loads_the_organisms_listed(cli, study, site, tmp_path):
    (tmp_path / "list.txt").write_text("GCF_2.1\n")
    cli("fetch", "cog", "--organisms", "list.txt", *site.options)
    assert study.db.column("MATCH (o:Organism) RETURN o.name") == ["Two"]
    assert study.db.column("MATCH (f:Family {id: 'COG0001'}) RETURN f.gene") == ["RecD"]
    assert study.db.column("MATCH ()-[r:ASSOCIATED]->() RETURN count(r)") == [1]


def test_a_broken_download_is_tried_again_and_needs_no_workspace(run_cli, site, tmp_path):
    site.bad_replies.append((FILES[LINKS][:20], len(FILES[LINKS])))
    paths = run_cli("fetch", "string", 7, "--download-only", *site.options).out.splitlines()
    assert (tmp_path / paths[0]).read_bytes() == FILES[LINKS]
    assert site.requests[:2] == [LINKS, LINKS]
    assert [path.name for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize(
    ("taxid", "bad_reply", "message"),
    [
        (8, None, "404"),
        (7, (FILES[LINKS][:20], 20), "cut short"),
        (7, (b"<html>Log in</html>", 19), "web page"),
        ("../7", None, "no taxid"),
    ],
)
def test_a_failed_download_keeps_nothing(
    run_cli, site, tmp_path, monkeypatch, taxid, bad_reply, message
):
    monkeypatch.setattr(download, "RETRIES", 0)
    site.bad_replies += filter(None, [bad_reply])
    assert (
        message in run_cli("fetch", "string", taxid, "--download-only", *site.options, code=1).err
    )
    assert not list(tmp_path.glob("kept/*"))


def test_a_refresh_that_fails_keeps_the_good_file(run_cli, site, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "RETRIES", 0)
    fetch = ("fetch", "cog", "--download-only", *site.options)
    run_cli(*fetch)
    site.bad_replies.append((b"GCF", 100))
    assert "Could not download" in run_cli(*fetch, "--refresh", code=1).err
    saved = {f"/{path.name}": path.read_bytes() for path in (tmp_path / "kept").iterdir()}
    assert saved == {name: body for name, body in FILES.items() if "cog-20" in name}
