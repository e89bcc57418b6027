"""The notation of verdicts, and what each means in each situation."""

import pytest

from dynlint.core.targets import describe_releases
from dynlint.torchdb.verdicts import Situation, harms, parse_releases, parse_verdict
from tests.releases import NEWEST

SCALARS, SHAPES = "capture_scalar_outputs", "capture_dynamic_output_shape_ops"


def harm(entry, mode="compile", dynamic=False, flags=(), uses_dynamo=True):
    situation = Situation(mode, dynamic, frozenset(flags), uses_dynamo)
    found = harms(parse_verdict(entry), situation)
    return "; ".join(f"{each.effect} {describe_releases(each.releases)}" for each in found)


@pytest.mark.parametrize(
    ("text", "releases"),
    [
        ("all", f"2.0 to {NEWEST}"),
        ("none", ""),
        ("2.4", "2.4"),
        ("<=2.9", "2.0 to 2.9"),
        (">=2.10", f"2.10 to {NEWEST}"),
        ("2.5-2.10", "2.5 to 2.10"),
        ("<=2.4, 2.8-2.9,2.13", "2.0 to 2.4, 2.8 to 2.9, 2.13"),
    ],
)
def test_releases_are_read_as_numbers(text, releases):
    assert describe_releases(parse_releases(text)) == releases


@pytest.mark.parametrize("text", ["", "some", "2", "<2.9", "2.4.1"])
def test_other_notation_is_refused(text):
    with pytest.raises(ValueError):
        parse_releases(text)


def test_modes_follow_compile_unless_stated():
    entry = {"compile": "2.6-2.9"}
    for situation in ({}, {"mode": "fullgraph"}, {"dynamic": True}, {"flags": [SCALARS, SHAPES]}):
        assert harm(entry, **situation) == "break 2.6 to 2.9"
    assert harm({**entry, "fullgraph": "2.6"}, "fullgraph") == "break 2.6"


def test_export_follows_compile_only_while_it_is_strict():
    assert parse_verdict({"compile": "all"}).export == parse_releases("<=2.7")
    assert harm({"compile": "all"}, "export", uses_dynamo=False) == ""
    assert harm({"compile": "all"}, "export") == f"break 2.0 to {NEWEST}"


def test_capture_needs_all_of_its_flags():
    entry = {"compile": "all", "capture": "none"}
    assert harm(entry, flags=[SCALARS]) == f"break 2.0 to {NEWEST}"
    assert harm(entry, flags=[SCALARS, SHAPES]) == ""
    assert harm({**entry, "captured-by": SCALARS}, flags=[SCALARS]) == ""


def test_a_break_under_dynamic_is_otherwise_a_harm_to_dynamic_shapes():
    entry = {"compile": "<=2.5", "dynamic": "all"}
    assert harm(entry, dynamic=True) == f"break 2.0 to {NEWEST}"
    assert harm(entry) == f"break 2.0 to 2.5; dynamic-shape 2.6 to {NEWEST}"


def test_a_cure_holds_for_its_flag_and_releases():
    entry = {"compile": "all", "cured-by": {"allow_rnn": ">=2.12"}}
    assert harm(entry, flags=["allow_rnn"]) == "break 2.0 to 2.11"
    assert harm(entry, flags=[SCALARS]) == f"break 2.0 to {NEWEST}"


def test_an_export_is_traced_once_and_cannot_recompile():
    entry = {"compile": "all", "effect": "recompile"}
    assert harm(entry) == f"recompile 2.0 to {NEWEST}"
    assert harm(entry, "export", uses_dynamo=False) == ""
    assert harm(entry, "export") == ""
