"""What messages mean, and when the user's line decides."""

import json
from pathlib import Path

import pytest

from dynlint.judge.registry import rule_infos
from dynlint.triage.frames import is_users
from dynlint.triage.signatures import rule_table, signatures
from tests.triage.samples import (
    CALL,
    ENTER,
    LOWER,
    NET,
    STYLES,
    TORCH,
    TRACE,
    TRACEBACK,
    explain,
    explained,
    failure,
    frame,
    gist,
    graph_break,
    logged,
    problems_in,
    recompile,
    user_stack,
)

NONZERO = "dynamic shape operator: aten.nonzero.default"
SCALAR = "data dependent operator: aten._local_scalar_dense.default"
OPAQUE = "call_method UserDefinedObjectVariable(Thing) __call__ [] {}"
SKIPPED = "'skip function {} in file /env/lib/python3.11/{}'".format


@pytest.mark.parametrize(
    ("message", "code", "rule"),
    [
        (NONZERO, "kept = x[x > 0]", "boolean-mask"),
        (NONZERO, "rows = (x > 0).nonzero()[0]", "data-dependent-shape"),
        (NONZERO, "x, y,", None),
        ("Tensor.item", "peak = x.max().item()", "tensor-to-scalar"),
        ("Tensor.item", "if pad in ids:", "tensor-branch"),
        ("Tensor.item", "return heads[choice]", "tensor-as-number"),
        (SCALAR, "canvas = torch.zeros(longest)", "tensor-as-number"),
        (SCALAR, "width = int(np.prod(x.shape))", "float-shape-math"),
        ("generic_jump TensorVariable()", "assert ok.all(), f'{name}'", "tensor-assert"),
        ("builtin: print [] False", "show(x)", "print-call"),
        ("Logger not supported for non-export cases", "note(x)", "logging-call"),
        (SKIPPED("Random.seed", "random.py"), "reseed()", "random-state"),
        (SKIPPED("match", "re/__init__.py"), "found = match(name)", "untraceable-call"),
        (SKIPPED("helper", "site-packages/other/core.py"), "helper(x)", None),
        ("Graph break due to unsupported builtin time.time.", "now()", "clock-read"),
        ("unregistered hook removable handle", "finish()", "hook-handle"),
        ("TorchDynamo purposely graph breaks on RNN, GRU, LSTMs", "self.rnn(x)", "rnn-module"),
        ("call torch._dynamo.disable() wrapped function", "slow(x)", "deliberate-break"),
        (OPAQUE, "for x in tqdm(xs):", "progress-bar"),
        (OPAQUE, "y = thing(x)  # not print(x)", None),
        ("something new", "print(x)", None),
        (explained("Reworded in a later release", "", 14), "self.rnn(x)", "rnn-module"),
        (explained("An id that dynlint lacks", "", 9999), "self.rnn(x)", None),
    ],
)
def test_the_message_or_else_the_line_gives_the_rule(message, code, rule):
    assert gist(failure(f"Unsupported: {message}", code)) == [("break", rule, 12)]


def test_an_ambiguous_message_with_no_line_gets_no_rule():
    assert gist(explain(NONZERO)) == [("break", None, 12)]


def test_library_frames_below_the_users_line_give_the_rule():
    below = frame("/env/lib/python3.11/fractions.py", 496, "_mul", "return Fraction(a, b)")
    log = failure(f"Unsupported: {OPAQUE}", "n = int(self.ratio * n)", below)
    assert gist(log) == [("break", "fraction-arithmetic", 12)]


def test_float_arithmetic_on_symbolic_sizes_is_a_dynamic_shape_problem():
    error = "TorchRuntimeError: Failed running call_method view(*(TruncToInt(s0),), **{}):\nno"
    assert gist(failure(error)) == [("dynamic-shape", "float-shape-math", 12)]


@pytest.mark.parametrize(
    ("guard", "rule"),
    [
        ("L['self'].steps == 0", "changing-state"),
        ("len(G['SEEN']) != 1", "changing-state"),
        ("self.layer_idx == 3", None),
        ("tensor 'x' size mismatch at index 0. expected 4, actual 5", None),
        ("___check_obj_id(L['fn'], 1)", None),
    ],
)
def test_a_guard_gives_the_rule_of_a_recompile(guard, rule):
    assert gist(recompile(guard)) == [("recompile", rule, 18)]


def test_a_guards_comment_gives_the_line_though_its_path_is_clipped():
    [problem] = problems_in(recompile("self.n == 0  # self.n += 1  # rv/app/nets/net.py:19 in f"))
    assert problem.place[:2] == (NET, 19)


def backend_failure(inner: str) -> str:
    raised = "torch._dynamo.exc.BackendCompilerFailed: backend='inductor' raised:"
    return f"{TRACEBACK}{CALL}{ENTER}{TRACE}{LOWER}{raised}\n{inner}\n"


def test_a_failed_lowering_names_its_operator_and_the_next_step():
    log = backend_failure("LoweringException: AssertionError: \n  target: aten.nonzero.default")
    [problem] = problems_in(log + f"Original traceback:\n{user_stack()}")
    assert (problem.kind, problem.rule, problem.place.row) == ("backend", None, 12)
    assert problem.event.operator == "aten.nonzero.default"
    assert "aot_eager" in problem.advice.rewrite


def test_a_missing_compiler_is_one_problem_for_all_functions():
    log = backend_failure("InvalidCxxCompiler: No working C++ compiler found")
    [problem] = problems_in(log + log.replace("line 30", "line 31"))
    assert ("found no C or C++ compiler" in problem.advice.cause, problem.times) == (True, 2)


def test_an_unsupported_error_under_aot_inductor_is_still_a_break():
    package = frame(f"{TORCH}/_inductor/__init__.py", 1, "aot_compile", "export(f)")
    log = STYLES["fullgraph"].replace(ENTER, package + ENTER)
    assert gist(log) == [("break", "tensor-branch", 12)]


def test_a_shape_mismatch_is_the_users_bug():
    error = "TorchRuntimeError: Failed running call_function mm(*(a, b), **{}):\n"
    log = failure(error + "a and b must have same reduction dim", "y = x @ w")
    assert gist(log) == [("user-error", None, 12)]


def test_an_unfamiliar_fake_tensor_error_is_not_called_a_bug():
    log = failure("TorchRuntimeError: Failed running call_function f(*(a,), **{}):\nno kernel")
    assert gist(log) == [("unknown", None, 12)]


@pytest.mark.parametrize(
    "log",
    [
        "",
        "Epoch 1: loss 0.3\nprint(x.item()) causes a graph break, they say\n",
        f"{TRACEBACK}{CALL}KeyError: 'labels'\n",
        f"{TRACEBACK}{CALL}{ENTER}torch.OutOfMemoryError: CUDA out of memory\n",
        f"{TRACEBACK}{CALL}{TRACE}KeyboardInterrupt\n",
    ],
)
def test_other_logs_hold_nothing(log):
    assert problems_in(log) == []


def test_repeats_are_counted_and_echoes_dropped():
    full = logged(graph_break("Unsupported: Tensor.item", "n = x.item()"))
    repeat = logged(
        f"Graph break (user stack suppressed due to duplicate graph break) in user code at {NET}:12"
        "\nGraph Break Reason: Tensor.item"
    )
    summary = "FAILED test_net.py::test_it - torch._dynamo.exc.Unsupported: Tensor.item\n"
    [problem] = problems_in(repeat + full + repeat + summary)
    assert (problem.times, problem.place.code) == (3, "n = x.item()")


def test_two_rules_at_one_line_are_one_problem():
    code = "print(x.item())"
    log = graph_break("Tensor.item", code) + graph_break("builtin: print [] False", code)
    [problem] = problems_in(log)
    assert (problem.rule, problem.others) == ("tensor-to-scalar", ("print-call",))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/home/a/torch/train.py", True),
        ("/home/a/lib/random.py", True),
        ("/env/lib/python3.11/site-packages/transformers/modeling.py", True),
        ("/env/lib/python3.11/site-packages/torchvision/ops/boxes.py", True),
        ("<ipython-input-3-ab>", True),
        ("/home/a/pytorch/torch/functional.py", False),
        ("/tmp/torchinductor_a/xy/cxy.py", False),
        ("C:/Python311/Lib/copy.py", False),
        ("/usr/lib/python3.12/logging/__init__.py", False),
        ("<frozen os>", False),
    ],
)
def test_whose_code_a_frame_is(path, expected):
    assert is_users(path) == expected


def test_the_tables_cover_the_rules_that_exist():
    rules = {rule.name for rule in rule_infos() if not rule.code.startswith("DYN0")}
    assert set(rule_table()) == rules
    assert {each.rule for each in signatures()} - {None} <= rules
    assert {name for each in signatures() for name in each.by_finding} <= rules
    assert all(rule_table()[name].line for each in signatures() for name in each.by_line)


@pytest.mark.torch
def test_break_ids_are_dynamos():
    torch = pytest.importorskip("torch")
    if not torch.__version__.startswith("2.13."):
        pytest.skip("ids come and go; the table lists those of torch 2.13")
    registry = Path(torch.__file__).parent / "_dynamo" / "graph_break_registry.json"
    known = {int(name[2:]) for name in json.loads(registry.read_text("utf-8"))}
    assert {number for each in signatures() for number in each.ids} - known == set()
