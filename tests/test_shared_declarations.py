"""Options, errors, records and analyses are each declared once, and reach every front end."""

import inspect
import logging
import pickle
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Annotated, Literal

import pytest
import typer

import phylomotif as pm
from phylomotif.cli.expansion import with_option_flags
from phylomotif.cli.main import app
from phylomotif.descent.model import TreeCheck
from phylomotif.errors import OptionError, flag_of, with_flags
from phylomotif.notices import collecting_warnings, log, prefixing_notices
from phylomotif.options import Cohort, Expanded, Help, expand_options
from phylomotif.records import from_record, to_record
from phylomotif.registry import ANALYSES


@dataclass(frozen=True)
class Sampling:
    min_depth: Annotated[int, Help("The fewest reads.")] = 3
    hidden: Annotated[bool, Help("An option that the function does not offer.")] = False


OfferedSampling = Annotated[Sampling, Expanded(without=("hidden",))]


def test_a_field_becomes_a_keyword_and_a_flag():
    received = []

    def sample(*, sampling: OfferedSampling):
        received.append(sampling)

    function = expand_options(sample)
    function(min_depth=5)
    function(sampling=Sampling(6))
    assert list(inspect.signature(function).parameters) == ["min_depth"]
    with pytest.raises(TypeError, match="hidden"):
        function(hidden=True)
    program = typer.Typer()
    program.command()(with_option_flags(sample))
    program(["--min-depth", "7"], standalone_mode=False)
    program([], standalone_mode=False)
    assert received == [Sampling(5), Sampling(6), Sampling(7), Sampling(3)]


def test_python_refuses_a_choice_that_the_command_line_would_refuse():
    @expand_options
    def read(*, layout: Annotated[Literal["wide", "long"] | None, Help("The layout.")] = None):
        return layout

    assert (read(layout="long"), read(layout=None)) == ("long", None)
    with pytest.raises(OptionError, match=r"`layout` is 'tall'\. Choose from wide, long\."):
        read(layout="tall")


@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_has_one_name_and_the_same_cohort_options_in_both_front_ends(name):
    assert import_module(f"phylomotif.analysis.{name}").__doc__
    keywords = inspect.signature(getattr(pm, name)).parameters
    command = typer.main.get_command(app).commands[name]
    flags = {flag for parameter in command.params for flag in parameter.opts}
    in_python = {field.name for field in fields(Cohort) if field.name in keywords}
    assert in_python == {field.name for field in fields(Cohort) if flag_of(field.name) in flags}
    assert in_python


def test_an_error_spells_its_options_and_leaves_the_users_text_alone():
    error = OptionError("{min_cell} is {value}. Change {families}.", value="`seed` {x} 5%")
    for copy in (error, pickle.loads(pickle.dumps(error))):
        assert copy.options == ["min_cell", "families"]
        assert str(copy) == "`min_cell` is `seed` {x} 5%. Change `families`."
        assert with_flags(copy) == "--min-cell is `seed` {x} 5%. Change --family."


def test_a_notice_keeps_its_options_under_a_prefix(caplog):
    with collecting_warnings() as warnings, prefixing_notices("50% agar", 2):
        log.warning("Left out. %s", OptionError("Lower {min_support}."))
        log.warning("Only 5% are positive.")
    assert warnings == [
        "50% agar: Left out. Lower --min-support.",
        "50% agar: Only 5% are positive.",
    ]
    assert caplog.record_tuples[0][1:] == (
        logging.WARNING,
        "50% agar: Left out. Lower `min_support`.",
    )


@dataclass(frozen=True)
class Facts:
    count: int
    reason: str | None = None
    tree: TreeCheck | None = None


def test_facts_are_stored_flat_and_read_back_whatever_else_a_record_holds():
    facts = Facts(3, tree=TreeCheck(moved=["a"]))
    record = to_record(facts)
    assert "reason" not in record and record["tree_moved"] == ["a"]
    assert from_record(Facts, record | {"left_out": {}}) == facts
    assert from_record(Facts, {"count": 1}) == Facts(1, tree=None)
