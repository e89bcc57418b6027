"""Every style of log is understood, however it was disfigured."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.triage.dirt import DIRT
from tests.triage.samples import (
    BRANCH,
    CALL,
    ENTER,
    LAYOUTS,
    NET,
    STYLES,
    TRACE,
    TRACEBACK,
    failure,
    gist,
    logged,
    problems_in,
    recompile,
)

THE_BRANCH = [("break", "tensor-branch", 12)]


@pytest.mark.parametrize("style", [*STYLES, *LAYOUTS])
def test_each_style_gives_the_users_line_once(style):
    [problem] = problems_in({**STYLES, **LAYOUTS}[style])
    assert (problem.rule, problem.place[:2], problem.times) == ("tensor-branch", (NET, 12), 1)


@pytest.mark.parametrize("dirt", DIRT)
def test_dirt_changes_nothing(dirt):
    for style, log in STYLES.items():
        [problem] = problems_in(DIRT[dirt](log))
        assert (problem.rule, problem.place[:2]) == ("tensor-branch", (NET, 12)), style
        assert problem.place.code == (BRANCH if style != "explain" else ""), style


def test_interleaved_ranks_are_read_apart_and_counted():
    first = logged(failure("Unsupported: Tensor.item", "n = x.item()"), "[rank0]: ")
    second = logged(failure("Unsupported: Tensor.backward", path="/srv/b.py"), "[rank1]: ")
    mixed = "\n".join(map("\n".join, zip(first.split("\n"), second.split("\n"), strict=True)))
    found = [(p.rule, p.place.path, p.times) for p in problems_in(mixed * 3)]
    assert found == [("tensor-to-scalar", NET, 3), ("autograd-call", "/srv/b.py", 3)]


def test_a_log_that_lost_its_line_ends_is_read():
    assert gist(" ".join(STYLES["fullgraph"].split("\n"))) == THE_BRANCH


def test_windows_paths_get_forward_slashes():
    log = STYLES["old fullgraph"].replace("/env/lib/python3.11", "C:/Python311/Lib")
    [problem] = problems_in(log.replace("/srv", "D:/my work").replace("/", "\\"))
    assert problem.place.path == "D:/my work/app/nets/net.py"


def test_a_paste_may_begin_after_the_first_prefix():
    log = logged(STYLES["graph_breaks"], "[rank2]:")
    assert gist(log[log.index("Graph break in") :]) == THE_BRANCH


def test_a_log_without_its_start_still_gives_the_rule():
    log = STYLES["fullgraph"]
    assert gist(log[log.index("torch._dynamo.exc") - 20 :]) == THE_BRANCH


def test_a_log_without_its_message_gives_the_line_but_no_rule():
    log = STYLES["fullgraph"]
    assert gist(log[log.index("from user code") :]) == [("unknown", None, 12)]


def test_a_log_without_its_end_does_not_blame_the_callers_line():
    log = failure("Unsupported: call_function Thing() [] {}").replace("model(batch)", "print(f(x))")
    [problem] = problems_in(log[: log.index("from user code")])
    assert (problem.rule, problem.event.exact) == (None, False)


def test_a_traceback_cut_before_its_exception_is_unknown():
    assert gist(TRACEBACK + CALL + ENTER + TRACE) == [("unknown", None, 30)]


def test_a_recompile_warning_without_its_first_line_is_read():
    log = f" function: 'forward' ({NET}:18)\n   last reason: 1/0: L['self'].steps == 7\n"
    assert gist(log) == [("recompile", "changing-state", 18)]


@pytest.mark.parametrize("first", ["", '  File "<frozen runpy>", line 88, in _run_code\n'])
def test_a_crash_straight_after_a_break_is_another_problem(first):
    crash = f"{TRACEBACK}{first}{CALL}{ENTER}ZeroDivisionError: division by zero\n"
    assert [kind for kind, *_ in gist(STYLES["graph_breaks"] + crash)] == ["break", "user-error"]


def test_a_cause_without_frames_does_not_join_the_failure_before_it():
    chain = "KeyError: 1\n\nThe above exception was the direct cause of the following exception:\n"
    log = STYLES["fullgraph"] + chain + failure("Unsupported: Tensor.backward", path="/srv/b.py")
    assert [problem.rule for problem in problems_in(log)] == ["tensor-branch", "autograd-call"]


def test_no_cut_gives_a_wrong_rule():
    for log in STYLES.values():
        for cut in range(0, len(log), 37):
            for part in (log[:cut], log[cut:]):
                assert {problem.rule for problem in problems_in(part)} <= {None, "tensor-branch"}


def test_shuffled_lines_are_survived():
    logs = [*STYLES.values(), *LAYOUTS.values(), recompile("self.steps == 0")]
    lines = "\n".join(logs).split("\n")
    shuffler = random.Random(0)
    for _ in range(200):
        found = problems_in("\n".join(shuffler.choices(lines, k=30)))
        assert {p.rule for p in found} <= {None, "tensor-branch", "changing-state"}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.binary(max_size=300), st.text(max_size=300))
def test_noise_holds_no_problem(data, text):
    assert problems_in(b"#" + data + text.encode()) == []
