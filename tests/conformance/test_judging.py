"""The judges and the comparison of runs give the right answer on known input."""

import pytest

from tests.conformance.label import Observed, label
from tests.conformance.rerecord import baseline, differences
from tests.conformance.score import judge, judge_dynamic_export

SOURCE = """\
def forward(x):
    y = f(
        x.item(),
    )
    return y
"""
CLEAN = {"lines": []}
PINNED = {"lines": [], "pinned": True}


@pytest.mark.parametrize(
    ("mode", "verdict", "rows", "result"),
    [
        ("compile", {"lines": [2]}, {"break": {3}}, "found"),
        ("compile", {"lines": [2]}, {"break": {5}}, "missed"),
        ("compile", {"lines": [2]}, {"recompile": {2}}, "missed"),
        ("export", {"lines": [1]}, {"break": {5}}, "found"),
        ("compile", CLEAN, {}, "quiet"),
        ("compile", CLEAN, {"break": {3}}, "false"),
        ("compile", CLEAN, {"recompile": {3}}, "false"),
        ("fullgraph", CLEAN, {"recompile": {3}}, "quiet"),
        ("compile", {**CLEAN, "recompiles": 1}, {"recompile": {3}}, "quiet"),
        ("compile", {**CLEAN, "recompiles": 2}, {"recompile": {3}}, "found"),
        ("compile", {**CLEAN, "recompiles": 2}, {}, "missed"),
        ("compile", {"lines": [2], "raises": True}, {}, None),
    ],
)
def test_a_cell_is_judged_by_statement_and_effect(mode, verdict, rows, result):
    assert judge(SOURCE, mode, verdict, rows) == result


@pytest.mark.parametrize(
    ("verdict", "twin", "rows", "result"),
    [
        (PINNED, CLEAN, {"dynamic-shape": {3}}, "found"),
        (PINNED, CLEAN, {}, "missed"),
        (PINNED, PINNED, {}, None),
        (PINNED, None, {}, None),
        ({"lines": [2]}, None, {"dynamic-shape": {3}}, "found"),
        (CLEAN, None, {"dynamic-shape": {3}}, "false"),
        (CLEAN, None, {}, "quiet"),
    ],
)
def test_a_pinned_size_counts_only_where_the_integer_twin_is_free(verdict, twin, rows, result):
    assert judge_dynamic_export(SOURCE, verdict, twin, rows) == result


def test_runs_differ_by_outcome_and_not_by_wording():
    stored = {"compile": {"lines": [2], "reason": "old words"}}
    assert not list(differences(stored, {"compile": {"lines": [2], "reason": "new words"}}))
    assert len(list(differences(stored, {"compile": CLEAN, "export": CLEAN}))) == 2


def test_a_new_release_is_compared_with_the_one_before():
    releases = {"2.9": {}, "2.10": {}, "2.14": {}}
    assert [baseline(releases, each) for each in ("2.10", "2.11", "2.15", "2.4")] == [
        "2.10",
        "2.10",
        "2.14",
        "2.4",
    ]


def test_a_statement_is_clean_only_if_traced_and_no_break_passed_through():
    source = b"a = b\nc = d\ne = f\ng = h\n"
    seen = Observed({(1, 4), (2, 4), (3, 4)}, breaks={2: "why"}, passed_through={2, 3})
    labels = label(source, seen)
    assert (labels["breaks"], labels["clean"]) == ([[2, 2, "why"]], [[1, 1]])
