"""The rule that tells whether what was cached from the graph still holds.

compute/reuse.py explains the whole scheme of reuse, of which this is one part.

Neo4j names its latest commit by a *bookmark*. The cache records the bookmark at which it was valid,
and under any other bookmark its entries are discarded, since a user may have edited anything in
Cypher. There is one exception. If phylomotif's own commit directly follows the recorded one, we
know which part of the graph it changed, and the entries that depend only on other parts stay valid.

A database that is put back from a copy uses the same commit numbers a second time. A copy can be
put back only while the server is stopped, so the cache outlives a restart of the managed server
only if no file changed. It never outlives a restart of the user's own server.
"""

import base64
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from phylomotif.compute.disk_cache import DiskCache

#: What a cache entry depends on. "content" is the profiles, proteins and networks. "tables" is
#: that content and also the traits, the trees, and the properties of organisms and families.
Dependency = Literal["content", "tables"]
#: What a commit may change. "content" means anything, "tables" anything but the content, and
#: "results" only runs and their results, on which no cache entry depends.
ChangeScope = Dependency | Literal["results"]


class GraphState(NamedTuple):
    """A state of the graph: the bookmark of its latest commit, and the id of its database.

    On the user's own server, `database_id` also holds the time of the last start.
    """

    bookmark: str
    database_id: str


class _Validity(NamedTuple):
    """The state of the graph that was last seen, and the cache versions that are valid in it.

    A version is a random text. Drawing a new one makes all entries of the old one unreachable.
    """

    bookmark: str
    database_id: str
    versions: dict[Dependency, str]


def commit_number(bookmark: str) -> int | None:
    """Return the number of the commit that a bookmark names, or None if its form is unknown.

    Neo4j 5 writes "FB:" and then, in base64 of its PackStream encoding, a list that has one
    database's 16-byte id and commit number, followed by an empty list.
    """
    packed = base64.b64decode(bookmark[3:] + "==") if bookmark.startswith("FB:") else b""
    is_several_bookmarks = " " in bookmark
    if is_several_bookmarks or not packed.startswith(b"\x91\xcc\x10") or packed[-1:] != b"\x90":
        return None
    # Three marker bytes and the id take bytes 0 to 18. Byte 19 is the commit number itself if that
    # is small. Otherwise it marks the number's width, and the number follows.
    return int.from_bytes(packed[20:-1] or packed[19:20])


@dataclass(frozen=True)
class GraphCache:
    """The cache of one database. What was read from its graph lies in `folder`/graph."""

    folder: Path

    def valid_at(self, state: GraphState, depends_on: Dependency) -> DiskCache | None:
        """Return the entries that hold in this state, or None if the graph may have been edited."""
        validity = self._validity()
        if validity is None or GraphState(validity.bookmark, validity.database_id) != state:
            return None
        return DiskCache(self._bookkeeping.folder, validity.versions[depends_on])

    def renew(self, state: GraphState, depends_on: Dependency) -> DiskCache:
        """Discard all entries, and return an empty cache that is valid in this state."""
        self.clear()
        validity = _Validity(*state, {part: secrets.token_hex() for part in get_args(Dependency)})
        self._bookkeeping.put_json(["validity"], validity)
        return DiskCache(self._bookkeeping.folder, validity.versions[depends_on])

    def clear(self) -> None:
        """Discard all that was read from the graph."""
        shutil.rmtree(self._bookkeeping.folder, ignore_errors=True)

    def note_stop(self, database_files: str) -> None:
        """Record a hash of the files that the database left when it stopped."""
        self._bookkeeping.put(["stopped with", database_files], ())

    def note_start(self, database_files: str) -> None:
        """Discard all entries, unless `note_stop` recorded this hash of the database's files."""
        if self._bookkeeping.get(["stopped with", database_files]) is None:
            self.clear()

    def note_own_commit(self, bookmark: str, changes: ChangeScope) -> None:
        """Record our own commit, so that the entries which it cannot have changed stay valid.

        Nothing is recorded if it `changes` the content, or if another commit came in between. The
        recorded bookmark is then out of date, and all entries are discarded at the next read.
        """
        if changes == "content" or (validity := self._validity()) is None:
            return
        last_seen = commit_number(validity.bookmark)
        if last_seen is not None and commit_number(bookmark) == last_seen + 1:
            if changes == "tables":
                validity.versions["tables"] = secrets.token_hex()
            self._bookkeeping.put_json(["validity"], validity._replace(bookmark=bookmark))

    @property
    def _bookkeeping(self) -> DiskCache:
        """The rule's own records. They lie among the entries, and so are deleted with them."""
        return DiskCache(self.folder / "graph")

    def _validity(self) -> _Validity | None:
        fields = self._bookkeeping.get_json(["validity"])
        return _Validity(*fields) if fields else None
