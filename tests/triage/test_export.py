"""The logs of export: guards on sizes, drafts, the ONNX exporter and traces."""

import json
import subprocess
import sys

import pytest

from dynlint.cli.main import run
from tests.triage.samples import NET, TORCH, TRACEBACK, frame, gist, logged, problems_in

PIN = "symbolic-size"
SHAPES = "I0102 03:04:05.000000 77 torch/fx/experimental/symbolic_shapes.py:5] "
EXPORT = frame("/srv/app/ship.py", 9, "<module>", "export(net, inputs, dynamic_shapes=sizes)")
ENTER = frame(f"{TORCH}/export/__init__.py", 171, "export", "return _export(")
PINNED = "You marked batch as dynamic but your code specialized it to be a constant (4)."
LIMITED = "Not all values of time = L['x'].size()[1] in the specified range satisfy the guard"


def raised(error, below=""):
    return f"{TRACEBACK}{EXPORT}{ENTER}{below}{error}\n"


def violation(detail=PINNED):
    return raised(f"torch._dynamo.exc.UserError: Constraints violated (batch)!\n  - {detail}")


def guards(*lines):
    start = "create_env\ncreate_symbol s0 = 4 for L['x'].size()[0] [2, int_oo]\n"
    start += "create_symbol s1 = 9 for L['x'].size()[1] [2, int_oo]\n"
    return logged(start + "\n".join(lines), SHAPES)


def guard(test, row=12, place="app/nets/net.py"):
    return f"eval {test} [guard added] ({place}:{row} in gate), for more info run with X"


def test_a_violation_alone_names_the_dimension_and_no_rule():
    [problem] = problems_in(violation())
    assert (problem.kind, problem.rule, problem.event.exact) == ("dynamic-shape", None, False)
    assert problem.event.said.endswith(PINNED)


@pytest.mark.parametrize(
    "line",
    [
        guard("Eq(s0, 4)"),
        "runtime_assert Eq(s0, 4) [guard added] n = len(x)  # app/nets/net.py:12 in gate"
        " (_dynamo/variables/tensor.py:9 in evaluate_expr)",
        "eval Eq(s0, 4) [guard added] at app/nets/net.py:12 in gate (_refs/__init__.py:9 in mm)",
    ],
)
def test_the_guard_and_the_violation_are_one_problem_at_the_guards_line(line):
    others = guard("s1 > 3", 11), guard("Eq(s1, 9)", 7, "_refs/__init__.py")
    [problem] = problems_in(guards(*others, line) + violation())
    assert (problem.rule, problem.place[:2]) == (PIN, ("app/nets/net.py", 12))
    assert "(batch)! the guard Eq(L['x'].size()[0], 4)" in problem.event.said


def test_a_range_is_blamed_only_on_guards_of_the_axis_that_is_named():
    log = guards(guard("Eq(s0, 4)", 11), guard("s1 > 6")) + violation(LIMITED)
    assert gist(log) == [("dynamic-shape", PIN, 12)]


def test_with_no_failure_only_pins_and_remainders_are_told():
    benign = guard("s1 >= 3", 10), guard("Ne(s0, 1)", 11), guard("Eq(u0, 1)", 14)
    log = guards(*benign, guard("Eq(s0, 4)"), guard("Ne(Mod(s1, 4), 0)", 13))
    assert gist(log) == [("dynamic-shape", PIN, 12), ("dynamic-shape", PIN, 13)]


def test_guards_of_an_earlier_export_are_not_blamed():
    log = guards(guard("s1 > 6")) + guards() + violation(LIMITED)
    assert gist(log) == [("dynamic-shape", None, 9)]


def test_a_guard_through_floats():
    log = guards(guard("Eq(TruncToInt(0.5*ToFloat(s1)), 4)")) + violation()
    assert gist(log) == [("dynamic-shape", "float-shape-math", 12)]


@pytest.mark.parametrize(
    ("error", "kind", "rule"),
    [
        (
            "RuntimeError: There was no fake impl registered",
            "break",
            "missing-fake-kernel",
        ),
        (
            "TypeError: unsupported operand type(s) for *: 'Fraction' and 'SymInt'",
            "break",
            "fraction-arithmetic",
        ),
    ],
)
def test_an_error_inside_an_exported_model_is_at_the_models_line(error, kind, rule):
    below = frame(NET, 12, "gate", "y = f(x)") + frame(f"{TORCH}/_dynamo/eval_frame.py", 1, "f", "")
    [problem] = problems_in(raised(error, below))
    assert (problem.kind, problem.rule, problem.place.row) == (kind, rule, 12)
    assert problem.event.exact


SUMMARY = "WARNING: 3 issue(s) found during export, and it was not sound.\n"
DRAFT = f"""
1. Missing fake kernel.
    torch.ops.ours.first.default is missing a fake kernel implementation.

2. Missing fake kernel.
    torch.ops.ours.second.default is missing a fake kernel implementation.

3. Guard Added.
    Specifically, this guard was added: Eq(s0, 4), where {{'s0': "L['x'].size()[0]"}}.
    This occurred at the following stacktrace:
        File {NET}, lineno 12, in gate
            rows = len(x):

    And the following framework stacktrace:
        File /srv/app/other.py, lineno 5, in helper
"""


def test_each_item_of_a_draft_is_a_problem_and_its_summary_is_none():
    missing = ("break", "missing-fake-kernel", None)
    assert gist(SUMMARY + DRAFT) == [missing, missing, ("dynamic-shape", PIN, 12)]


def test_a_draft_without_its_report_asks_for_it():
    [problem] = problems_in(SUMMARY)
    assert "_report" in problem.advice.rewrite


def record(content, payload=""):
    lines = [f"V0102 03:04:05.000000 77 torch/a.py:5] {json.dumps(content)}"]
    return "\n".join([*lines, *(f"\t{line}" for line in payload.splitlines())]) + "\n"


def test_a_folder_of_traces_survives_a_cut_record(tmp_path, capfd):
    stack = [{"line": 12, "name": "gate", "filename": 0, "loc": "n = len(x)"}]
    pinned = record({"guard_added_fast": {"expr": "Eq(s0, 4)", "user_stack": [], "stack": stack}})
    graph = record({"dynamo_output_graph": {}}, "Graph break: not one, only quoted")
    for rank in "01":
        text = record({"str": [NET, 0]}) + graph + pinned + pinned[:-30]
        (tmp_path / f"dedicated_log_torch_trace_rank_{rank}.log").write_text(text)
    assert run(["triage", str(tmp_path), "--output-format", "json"]) == 1
    [problem] = json.loads(capfd.readouterr().out)
    assert (problem["rule"], problem["row"], problem["count"]) == (PIN, 12, 2)


def test_a_folder_without_logs_is_an_error(tmp_path, capfd):
    assert run(["triage", str(tmp_path)]) == 2
    assert "no .log file" in capfd.readouterr().err


REAL = """\
import torch


class Net(torch.nn.Module):
    def forward(self, x, gated):
        x = x.view(len(x), -1)
        return x * 2 if gated and x.sum() > 0 else x


torch.compile(Net(), backend="eager")(torch.ones(4, 3), True)
print(torch.export.draft_export(Net(), (torch.ones(4, 3), True))._report, flush=True)
torch._logging.set_logs(dynamic=10)
sizes = ({0: torch.export.Dim("batch")}, None)
torch.export.export(Net(), (torch.ones(4, 3), False), dynamic_shapes=sizes)
"""


@pytest.mark.torch
def test_what_real_torch_writes(tmp_path, monkeypatch):
    pytest.importorskip("torch", minversion="2.13")
    (tmp_path / "net.py").write_text(REAL)
    monkeypatch.setenv("TORCH_TRACE", str(tmp_path / "trace"))
    done = subprocess.run([sys.executable, tmp_path / "net.py"], capture_output=True, text=True)
    branch, pin = ("break", "tensor-branch", 7), ("dynamic-shape", PIN, 6)
    # After a compile, the draft's report quotes the line but leaves out its file and row.
    assert gist(done.stdout + done.stderr) == [("break", "tensor-branch", None), pin]
    trace = "".join(each.read_text() for each in sorted((tmp_path / "trace").glob("*.log")))
    assert gist(trace) == [branch, pin]


def test_an_attribute_that_a_stand_in_lacks_is_not_called_the_users_bug():
    below = frame(f"{TORCH}/export/_trace.py", 1, "forward", "") + frame(NET, 12, "gate", "w.fast")
    error = "AttributeError: 'FakeTensor' object has no attribute 'fast'"
    [problem] = problems_in(raised(error, below))
    assert (problem.kind, problem.place.row) == ("break", 12)
