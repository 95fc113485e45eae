"""Listing the members of the routes that pool many changes of a gene."""

from collections.abc import Sequence
from typing import Any

from phylomotif.data.dataset import Dataset
from phylomotif.data.names import Term

#: The columns of a pool's catalogue. The counts are of the organisms in which a change was called.
MEMBER_COLUMNS = ("route", "pool", "change", "consequence", "positives", "negatives", "id")


def catalogue(dataset: Dataset, rank: int, terms: Sequence[Term]) -> list[dict[str, Any]]:
    """Return a record for each member of a route's pools that the cohort has, commonest first."""
    is_positive, records = dataset.traits[0].positive, []
    for term in terms:
        if (calls := dataset.calls_with(term.family)) is None:
            continue
        for member in calls.members_of(term.family):
            carriers, is_filled = calls.calls_of(member.family, dataset.profiles.organisms)
            has = (carriers ^ member.is_absent) & ~is_filled
            label, consequence = calls.features.loc[member.family, ["display_name", "consequence"]]
            counts = int((has & is_positive).sum()), int((has & ~is_positive).sum())
            if any(counts):
                names = dataset.display_names[term.family], member.name({member.family: str(label)})
                row = rank, *names, consequence, *counts, member.signed_id
                records.append(dict(zip(MEMBER_COLUMNS, row, strict=True)))
    return sorted(records, key=lambda record: (-record["positives"], record["negatives"]))


def catalogue_text(records: Sequence[dict[str, Any]]) -> str:
    """Write a catalogue for one cell, as in ``rpoB H445Y 12/0; rpoB D435V 9/1``."""
    return "; ".join(f"{r['change']} {r['positives']}/{r['negatives']}" for r in records)
