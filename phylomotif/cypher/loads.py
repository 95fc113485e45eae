"""What all loads share: their counts, the need for `--replace`, and the mark of an unfinished load.

A load that takes several transactions first writes a Load node, which lists the organisms that it
is going to write, and deletes the node when it is done. Analyses refuse to run while one exists.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from phylomotif.cypher import queries
from phylomotif.cypher.connection import Database
from phylomotif.errors import PhylomotifError, quoted

_CYPHER = queries.load("loads")


@dataclass(frozen=True)
class LoadCounts:
    """The outcome of a load.

    Attributes
    ----------
    added, unchanged, replaced
        Counts of the load's items, which may be organisms, rows, trait values or one whole tree.
    written, removed
        Counts of what the load created and deleted, keyed by a plural noun such as "proteins".
    """

    added: int = 0
    unchanged: int = 0
    replaced: int = 0
    written: Counter[str] = field(default_factory=Counter)
    removed: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of_one_item(cls, noun: str, written: int, removed: int, *, is_new: bool) -> Self:
        """Return the outcome of adding or replacing one item, such as a network.

        `written` and `removed` count the item's parts, which `noun` names, such as "links".
        """
        added, replaced = (1, 0) if is_new else (0, 1)
        return cls(added, 0, replaced, Counter({noun: written}), Counter({noun: removed}))

    def __str__(self) -> str:
        text = f"{self.added:,} added, {self.unchanged:,} unchanged, {self.replaced:,} replaced"
        for verb, counts in (("wrote", self.written), ("removed", self.removed)):
            amounts = [f"{count:,} {noun}" for noun, count in counts.items() if count]
            if amounts:
                text += f"; {verb} {', '.join(amounts)}"
        return text


def refuse_changes(
    what: str, changed: Collection[str], *, replace: bool, effect: str = "overwrite them"
) -> None:
    """Refuse a load that would change stored items, unless `replace` allows it.

    `changed` names the items, `what` is the aspect of them that differs, such as "links", and
    `effect` completes the words "Add --replace to ...".
    """
    if changed and not replace:
        problem = f"The study already holds different {what} for {quoted(changed)}."
        raise PhylomotifError(f"{problem} Nothing was written. Add --replace to {effect}.")


@contextmanager
def unfinished_until_done(
    db: Database, kind: str, pending: Sequence[str], covered: Sequence[str]
) -> Iterator[None]:
    """Mark a load as unfinished until the block ends without an error.

    `kind` says what is loaded, such as "profiles". `pending` lists the organisms that the block
    will write. `covered` lists all organisms of the load, including those that are unchanged.
    """
    if pending:
        db.write(_CYPHER["mark_unfinished"], kind=kind, pending=pending)
    yield
    mark_loaded(db, kind, covered)


def mark_loaded(db: Database, kind: str, organisms: Sequence[str]) -> None:
    """Strike these organisms off every unfinished load of this kind, and end those with none left.

    Repeating an interrupted load therefore also deletes the Load node of the first attempt.
    """
    db.write(_CYPHER["mark_loaded"], kind=kind, organisms=list(organisms))


def unfinished_loads(db: Database) -> list[tuple[str, list[str]]]:
    """Return the kind of each unfinished load, and the organisms that it still lists as pending."""
    return [(kind, organisms) for kind, organisms in db.read(_CYPHER["unfinished"])]


def refuse_unfinished(db: Database) -> None:
    """Raise an error if a load was interrupted, since the study may hold only a part of it."""
    for kind, organisms in unfinished_loads(db):
        raise PhylomotifError(
            f"A load of {kind} ({quoted(organisms, 3)}) is unfinished. Repeat that `phylomotif "
            "load` command to finish it, or run `phylomotif load keep` to go on with what it "
            "committed."
        )


def keep_unfinished(db: Database) -> int:
    """Accept what unfinished loads committed, and return how many such loads there were."""
    with db.locked():
        return int(db.write(_CYPHER["delete_marks"])[0][0])
