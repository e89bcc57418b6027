"""Severity, releases, flags and readiness: what becomes of a rule's problem."""

import pytest

import dynlint
from dynlint.core.targets import describe_releases
from dynlint.workspace.linting import lint
from tests.infer.projects import model, write
from tests.releases import NEWEST

BRANCH = "x = x if x.any() else -x"
ITEM = "x = x * x.sum().item()"
MASK = "x = x[x > 0]"
LOCAL_KEY = "weights = {x.sin(): 5}"
GRAPH_BREAK = "torch._dynamo.graph_break()"
FLOAT_SIZE = "x = x[: int(x.shape[0] / 2)]"
EXPORT = {"mode": "export", "target_torch": ">=2.6"}
COUNTER = """
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.calls = 0

    def forward(self, x):
        self.calls += 1
        return x * self.calls
"""
RECURRENT = """
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(4, 4)

    def forward(self, x):
        return self.rnn(x)
"""


def verdicts(folder, source, **settings):
    findings = dynlint.check(write(folder, source), **settings)
    return [f"{f.severity} {f.effect} {describe_releases(f.releases)}" for f in findings]


@pytest.mark.parametrize(
    ("body", "settings", "expected"),
    [
        (BRANCH, {}, f"error break 2.0 to {NEWEST}"),
        (BRANCH, {"target_torch": ">=2.6,<2.10"}, "error break 2.6 to 2.9"),
        (BRANCH, {"target_torch": "2.99"}, f"error break {NEWEST}"),
        (LOCAL_KEY, {}, "warning break 2.0 to 2.2"),
        (LOCAL_KEY, {"target_torch": "2.1"}, "error break 2.1"),
        (LOCAL_KEY, {"target_torch": ">=2.3"}, None),
        (ITEM, {}, f"error break 2.0 to {NEWEST}"),
        (ITEM, {"mode": "fullgraph"}, "warning break 2.0 to 2.9"),
        (ITEM, {"mode": "fullgraph", "target_torch": "2.9"}, "error break 2.9"),
        (ITEM, {"mode": "fullgraph", "target_torch": "2.10"}, None),
        (ITEM, {"mode": "export"}, None),
        (GRAPH_BREAK, {}, f"warning break 2.0 to {NEWEST}"),
        (GRAPH_BREAK, {"mode": "fullgraph"}, f"error break 2.0 to {NEWEST}"),
        (GRAPH_BREAK, {"mode": "export"}, "warning break 2.0 to 2.7"),
        (FLOAT_SIZE, {**EXPORT, "dynamic": False}, f"warning dynamic-shape 2.8 to {NEWEST}"),
        (FLOAT_SIZE, {**EXPORT, "dynamic": True}, f"error dynamic-shape 2.8 to {NEWEST}"),
    ],
)
def test_severity_follows_the_newest_release_and_the_mode(body, settings, expected, tmp_path):
    assert verdicts(tmp_path, model(body), **settings) == ([expected] if expected else [])


@pytest.mark.parametrize(("mode", "severity"), [("compile", "warning"), ("fullgraph", "error")])
def test_a_recompile_is_an_error_only_where_the_limit_is_one(mode, severity, tmp_path):
    found = verdicts(tmp_path, COUNTER, mode=mode, target_torch="2.13")
    assert found == [f"{severity} recompile 2.13"]


def test_what_the_target_spares_is_counted_as_hidden(tmp_path):
    path = write(tmp_path, model(f"{LOCAL_KEY}\n{BRANCH}"))
    outcome = lint([path], {"target-torch": "2.13"}, cache=False, jobs=1)
    assert [finding.name for finding in outcome.findings] == ["tensor-branch"]
    assert [finding.name for finding in outcome.sifted.hidden] == ["tensor-dict-key"]


def test_the_strictest_caller_sets_the_severity(tmp_path):
    source = f"{model(GRAPH_BREAK)}torch.compile(Model())\ntorch.compile(Model(), fullgraph=True)"
    assert verdicts(tmp_path, source, target_torch="2.13") == ["error break 2.13"]


def test_a_truncated_size_fails_no_run_of_compile(tmp_path):
    path = write(tmp_path, model(FLOAT_SIZE))
    findings = dynlint.check(path, mode="compile", dynamic=True, target_torch="2.13")
    assert [finding for finding in findings if finding.severity == "error"] == []


def test_a_version_test_is_decided_on_both_sides_of_its_bound(tmp_path):
    source = f"""
from packaging import version
MODERN = version.parse(torch.__version__) >= version.parse("2.3")
{model("if not MODERN: print(x)")}"""
    assert verdicts(tmp_path, source, target_torch="2.2") == ["error break 2.2"]
    assert verdicts(tmp_path, source, target_torch="2.3") == []


LOGGED = "import logging\nlog = logging.getLogger()\n" + model("log.info('step')")
FLAGS = [
    ("capture_scalar_outputs", " = True", model(ITEM)),
    ("capture_dynamic_output_shape_ops", " = True", model(MASK)),
    ("allow_rnn", " = True", RECURRENT),
    ("trace_autograd_ops", " = True", model("torch.autograd.grad(x.sum(), x)")),
    ("reorderable_logging_functions", ".add(print)", model("print('step')")),
    ("ignore_logging_functions", ".add(logging.Logger.info)", LOGGED),
    ("allow_unspec_int_on_nn_module", " = True", COUNTER),
]


each_flag = pytest.mark.parametrize(("flag", "setting", "source"), FLAGS, ids=[f[0] for f in FLAGS])


@each_flag
def test_a_flag_cures_its_own_harm(flag, setting, source, tmp_path):
    others = [name for name, _, _ in FLAGS if name != flag and "logging" not in name]
    assert len(verdicts(tmp_path, source, target_torch="2.13", dynamo_flags=others)) == 1
    assert verdicts(tmp_path, source, target_torch="2.13", dynamo_flags=[flag]) == []


@each_flag
def test_so_does_the_package_s_own_assignment_but_not_a_stranger_s(flag, setting, source, tmp_path):
    assignment = f"import logging\ntorch._dynamo.config.{flag}{setting}"
    write(tmp_path, assignment, "train.py")
    assert len(verdicts(tmp_path, source, target_torch="2.13")) == 1
    write(tmp_path, assignment, "__init__.py")
    assert verdicts(tmp_path, source, target_torch="2.13") == []


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("train.py", "torch._dynamo.config.capture_scalar_outputs = False"),
        ("train.py", "# torch._dynamo.config.capture_scalar_outputs = True"),
        ("tests/test_model.py", "torch._dynamo.config.capture_scalar_outputs = True"),
    ],
)
def test_a_flag_that_is_not_really_set_cures_nothing(name, setting, tmp_path):
    write(tmp_path, setting, name)
    assert verdicts(tmp_path, model(ITEM), target_torch="2.13") == ["error break 2.13"]


def test_a_flag_cures_only_the_releases_that_have_it(tmp_path):
    found = verdicts(tmp_path, LOGGED, dynamo_flags=["ignore_logging_functions"])
    assert found == ["warning break 2.0 to 2.11"]


def test_capturing_a_number_moves_the_break_to_the_branch_on_it(tmp_path):
    path = write(tmp_path, model("top = x.max().item()\nif top > 1: x = x / top"))
    assert [f.name for f in dynlint.check(path, target_torch="2.13")] == ["tensor-to-scalar"]
    captured = dynlint.check(path, target_torch="2.13", dynamo_flags=["capture_scalar_outputs"])
    assert [f.name for f in captured] == ["tensor-branch"]


def table_of(width):
    """One function branches on its argument, and one prints whatever it is given."""
    fillers = [f"f{i}" for i in range(width - 2)]
    entries = ", ".join(f"'{name}': {name}" for name in ["tests", "prints", *fillers])
    return "\n".join(
        [
            "def tests(v): return 1 if v > 0 else 0",
            "def prints(v): print(v)",
            *(f"def {name}(v): return v" for name in fillers),
            f"TABLE = {{{entries}}}",
            "class Net(nn.Module):",
            "    def forward(self, x, kind): return TABLE[kind](x.sum())",
        ]
    )


def test_a_narrow_table_of_functions_is_traced_with_the_callers_arguments(tmp_path):
    findings = dynlint.check(write(tmp_path, table_of(3)))
    assert [finding.name for finding in findings] == ["tensor-branch", "print-call"]


@pytest.mark.parametrize("width", [10, 40])
def test_a_wide_table_is_traced_without_them(width, tmp_path):
    (finding,) = dynlint.check(write(tmp_path, table_of(width)))
    assert finding.name == "print-call"
    assert [step.function for step in finding.trace] == ["Net.forward", "prints"]


def test_a_trace_gives_the_line_of_each_call(tmp_path):
    write(tmp_path, "def outer(t):\n    return inner(t)\ndef inner(t):\n    print(t)", "ops.py")
    write(tmp_path, "from ops import outer\n" + model("outer(x)"))
    (finding,) = dynlint.check(tmp_path)
    assert [(s.function, s.location.path, s.location.start.row) for s in finding.trace] == [
        ("Model.forward", str(tmp_path / "model.py"), 5),
        ("outer", str(tmp_path / "ops.py"), 3),
        ("inner", str(tmp_path / "ops.py"), 5),
    ]
    assert dynlint.check(tmp_path / "model.py") == []
    assert dynlint.check(tmp_path / "model.py", follow_calls=True) == [finding]


def test_a_branch_is_reported_at_the_start_of_its_condition(tmp_path):
    (finding,) = dynlint.check(
        write(tmp_path, model("if (\n    x.dim() > 1\n    and x.any()\n): pass"))
    )
    assert finding.location.start == (5, 13)


READINESS = """
class Clean(nn.Module):
    def forward(self, x): return x + 1
class Branches(nn.Module):
    def forward(self, x): return x if x.any() else -x
class Reads(nn.Module):
    def forward(self, x): return x * x.sum().item()
class Deliberate(nn.Module):
    def forward(self, x): torch._dynamo.graph_break()
class Switched(nn.Module):
    def forward(self, x, verbose=False):
        if verbose: print(x)
class Trains(nn.Module):
    def forward(self, x):
        if self.training: print(x)
class Holds(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = Branches()
    def forward(self, x): return self.inner(self.inner(x))
"""


@pytest.mark.parametrize(("target", "reads"), [("2.9", ["tensor-to-scalar"]), (">=2.9", [])])
def test_readiness_lists_what_fails_fullgraph_with_default_arguments(target, reads, tmp_path):
    outcome = lint(
        [write(tmp_path, READINESS)], {"target-torch": target}, cache=False, jobs=1, verdicts=True
    )
    assert {each.name: [b.name for b in each.blockers] for each in outcome.models} == {
        "Clean": [],
        "Branches": ["tensor-branch"],
        "Reads": reads,
        "Deliberate": ["deliberate-break"],
        "Switched": [],
        "Trains": [],
        "Holds": ["tensor-branch"],
    }
