"""Classifying the differences between the files of `analyse` and the study, and reporting them.

The input record says what the files gave last time, and so tells which side has changed. An
addition is always written. Without --replace, an edit made in Cypher is kept, and a conflict stops
the command. With --replace, the files' values overwrite both.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from phylomotif.errors import PhylomotifError, quoted
from phylomotif.notices import log

#: One column's values as text, by the id of the organism or family. None means no value.
Cells = Mapping[str, str | None]


@dataclass
class Differences:
    """The ids of the organisms or families for which the files and the study differ in one column.

    Attributes
    ----------
    subject
        The column in words, such as "the column 'motile'".
    added
        The ids for which the study has no value, and the input record has none either.
    edited
        The ids for which the files agree with the input record, so that the study must have been
        edited.
    conflicting
        The ids with any other difference.
    example
        The study's and the files' values in the first conflict, as a phrase in parentheses. It is
        empty for gene content and for the tree.
    """

    subject: str
    added: list[str] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    conflicting: list[str] = field(default_factory=list)
    example: str = ""

    def ids_to_write(self, *, replace: bool) -> list[str]:
        """Return the ids that take the files' values.

        Conflicts are always among them, because without --replace `refuse_conflicts` has already
        stopped a call that has any.
        """
        return [*self.added, *self.conflicting, *(self.edited if replace else ())]


def compare_cells(subject: str, in_files: Cells, in_study: Cells, in_record: Cells) -> Differences:
    """Classify each id of `in_files` whose value differs in the study. Other ids are ignored."""
    differences = Differences(subject)
    for name, value in sorted(in_files.items()):
        if in_study.get(name) == value:
            continue
        if name in in_record and in_record[name] == value:
            differences.edited.append(name)
        elif in_study.get(name) is None and in_record.get(name) is None:
            differences.added.append(name)
        else:
            differences.conflicting.append(name)
    return differences


def refuse_conflicts(columns: Collection[Differences], removals: Collection[str]) -> None:
    """If there is a conflict or a removal, raise an error that lists all that --replace would do.

    Each of the `removals` is a phrase that begins with a verb.
    """
    changes = list(removals)
    for column in columns:
        if ids := column.conflicting:
            changes.append(f"change {column.subject} for {quoted(ids)}{column.example}")
    if changes:
        changes += [f"undo {edit}" for edit in _describe_edits(columns)]
        raise PhylomotifError(
            "These files and options differ from what the study holds, so nothing was written. "
            "With --replace, analyse would:\n"
            + "".join(f"  - {change}\n" for change in changes)
            + "Add --replace to get what a fresh folder would give, or choose another --out. "
            "Earlier runs stay in the study."
        )


def announce_changes(
    columns: Collection[Differences], removals: Collection[str] = (), *, replace: bool
) -> None:
    """Say what is about to be written to a study that holds data, and which edits are kept."""
    for removal in removals:
        log.info("--replace will %s.", removal)
    for column in columns:
        if column.added:
            log.info("Adding %s for %s.", column.subject, quoted(column.added))
        if column.conflicting:
            log.info("Changing %s for %s.", column.subject, quoted(column.conflicting))
    for edit in _describe_edits(columns):
        if replace:
            log.info("Undoing %s.", edit)
        else:
            log.warning("These results include %s. --replace would undo them.", edit)


def _describe_edits(columns: Collection[Differences]) -> list[str]:
    return [
        f"the edits made in Cypher to {column.subject} for {quoted(column.edited)}"
        for column in columns
        if column.edited
    ]
