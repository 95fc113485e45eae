"""Turning an analysis's typed result into the DataFrame that its public function returns."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Generic, Protocol, TypeVar, cast

import pandas as pd

from phylomotif.cypher.runs import Run
from phylomotif.records import to_record

Result = TypeVar("Result")
Facts = TypeVar("Facts")


class FrameFunction(Protocol[Result]):
    """A public function that returns a frame. Its `typed` returns the results behind that frame."""

    typed: Callable[..., Result]

    def __call__(self, *arguments: Any, **keywords: Any) -> pd.DataFrame: ...


def returns_frame(
    to_frame: Callable[[Result], pd.DataFrame],
) -> Callable[[Callable[..., Result]], FrameFunction[Result]]:
    """Decorate an analysis so that its users get the frame that `to_frame` makes of its results.

    The command line needs the typed results themselves. It calls, for example, ``explain.typed``,
    which is the function as it is written, and takes the same arguments as ``explain``.
    """

    def decorate(typed: Callable[..., Result]) -> FrameFunction[Result]:
        @wraps(typed)
        def public(*arguments: Any, **keywords: Any) -> pd.DataFrame:
            return to_frame(typed(*arguments, **keywords))

        signature = inspect.signature(typed).replace(return_annotation=pd.DataFrame)
        vars(public).update(typed=typed, __signature__=signature)
        return cast(FrameFunction[Result], public)

    return decorate


@dataclass(frozen=True)
class SearchResult(Generic[Facts]):
    """The result of an analysis that has no trait: its stored run, its facts and its best rows."""

    run: Run
    facts: Facts
    best: pd.DataFrame


def search_frame(result: SearchResult[Any]) -> pd.DataFrame:
    """Return the best rows as the public frame.

    Its `attrs` holds the facts, the id of the `run`, and how many results were `found` and
    `stored`.
    """
    run, frame = result.run, result.best
    frame.attrs.update(to_record(result.facts), run=run.id, found=run.found, stored=run.stored)
    return frame
