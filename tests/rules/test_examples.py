"""Each rule's documented examples are what they claim to be, to dynlint and to real torch."""

import contextlib
import runpy
import subprocess
import sys
from functools import partial
from typing import get_args
from unittest import mock

import pytest

import dynlint
from dynlint.api import Rule
from dynlint.judge.registry import load_rules, rule_infos
from dynlint.rewrite.building import recipe
from dynlint.rewrite.recipes import Recipe
from tests.conformance.score import SETTINGS
from tests.conformance.verdicts import EXPORT_DYNAMIC, ONNX

# DYN0 rules are about files and comments, and have no model to show.
SHOWN = [rule for rule in rule_infos() if not rule.code.startswith("DYN0")]
RULES = [rule for rule in SHOWN if "class Model(" in rule.good]
OF_PROGRAMS = [rule for rule in SHOWN if rule not in RULES]
"""Their examples are whole programs, since one call shows nothing."""
MODES = ("compile", "dynamic", "export", EXPORT_DYNAMIC, ONNX)
INPUTS = """

def inputs():
    return (torch.randn(2, 4),)


def other_inputs():
    return (torch.randn(5, 4),)
"""

each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


def write(folder, source):
    (folder / "pyproject.toml").touch()
    path = folder / "example.py"
    path.write_text(f"{source}\n{INPUTS}", encoding="utf-8")
    return path


def lint(path, mode, target=None):
    return dynlint.check(path, target_torch=target, isolated=True, **SETTINGS[mode])


def first_harm(rule, path, target=None):
    """The first mode where it harms, and the findings there. Fixed sizes excuse `dynamic-shape`."""
    for mode in MODES:
        found = lint(path, mode, target)
        harmful = [f for f in found if f.effect != "dynamic-shape" or mode == EXPORT_DYNAMIC]
        if any(finding.name == rule.name for finding in harmful):
            return mode, harmful
    return None, []


@each_rule
def test_the_bad_example_is_reported_by_its_rule(rule, tmp_path):
    _, findings = first_harm(rule, write(tmp_path, rule.bad), "2.13")
    assert {finding.name for finding in findings} == {rule.name}
    for finding in findings:
        assert finding.message and finding.suggestion and finding.releases
        assert finding.trace[0].function == "Model.forward"


@each_rule
def test_the_good_example_has_no_finding_in_any_mode_or_release(rule, tmp_path):
    path = write(tmp_path, rule.good)
    assert [(mode, f.name, f.message) for mode in SETTINGS for f in lint(path, mode)] == []


@pytest.mark.torch
@each_rule
def test_real_torch_is_harmed_by_the_bad_example_and_not_by_the_good(rule, tmp_path):
    torch = pytest.importorskip("torch", minversion="2.13")
    from tests.conformance.observe import RELEASE, forward_line, observe, run_eagerly

    path = write(tmp_path, rule.bad)
    # `torch.cond` traces its branches in an eager run too.
    with contextlib.suppress(torch._dynamo.exc.UncapturedHigherOrderOpError):
        run_eagerly(path)
    mode, findings = first_harm(rule, path, RELEASE)
    assert mode
    if mode == ONNX:
        pytest.importorskip("onnxscript")
        pytest.importorskip("onnxruntime")
    verdict = observe(path, mode)
    for finding in findings:
        if finding.effect == "break":
            is_unplaced = verdict["lines"] == [forward_line(path)]  # It failed after the trace.
            assert is_unplaced or finding.location.start.row in verdict["lines"], verdict
        elif finding.effect == "recompile":
            assert verdict.get("recompiles") and not verdict["lines"], verdict
        else:
            assert verdict.get("pinned") or verdict["lines"], verdict

    (tmp_path / "good").mkdir()
    path = write(tmp_path / "good", rule.good)
    for each in dict.fromkeys([mode, "compile"]):
        assert observe(path, each).keys() <= {"lines", "axes"}, each


@pytest.mark.parametrize("rule", OF_PROGRAMS, ids=lambda rule: rule.name)
def test_only_the_bad_program_is_reported(rule, tmp_path):
    [finding] = lint(write(tmp_path, rule.bad), "compile", "2.13")
    assert finding.name == rule.name and finding.suggestion
    assert lint(write(tmp_path, rule.good), "compile") == []


def graphs_made(path):
    """How many graphs a program compiles, or None if it raises."""
    import torch

    torch._dynamo.reset()
    graphs = torch._dynamo.utils.counters["stats"]
    before, compile_ = graphs["unique_graphs"], partial(torch.compile, backend="aot_eager")
    with mock.patch.object(torch, "compile", compile_), contextlib.suppress(Exception):
        runpy.run_path(str(path))
        return graphs["unique_graphs"] - before
    return None


@pytest.mark.torch
@pytest.mark.parametrize("rule", OF_PROGRAMS, ids=lambda rule: rule.name)
def test_under_real_torch_only_the_good_program_runs_as_one_graph(rule, tmp_path):
    pytest.importorskip("torch", minversion="2.13")
    assert not graphs_made(write(tmp_path, rule.bad))
    assert graphs_made(write(tmp_path, rule.good)) == 1


LAYER_IN_PLACE = (
    "import torch\nlayer = torch.nn.Linear(4, 4)\nlayer.compile()\nlayer(torch.ones(2, 4))"
)


def test_one_of_torchs_own_layers_has_nothing_to_compile_in_place(tmp_path):
    path = write(tmp_path, LAYER_IN_PLACE)
    assert [each.name for each in lint(path, "compile", "2.13")] == ["unused-compile"]
    [site] = dynlint.readiness(path, target_torch="2.13", isolated=True)
    assert (site.verdict, site.gaps[0].reason) == ("unknown", "never makes a graph")


@pytest.mark.torch
def test_real_torch_makes_no_graph_of_its_own_layer_in_place(tmp_path):
    pytest.importorskip("torch", minversion="2.13")
    assert graphs_made(write(tmp_path, LAYER_IN_PLACE)) == 0


def test_every_recipe_that_a_rule_names_exists():
    named = {each for rule in load_rules() for each in rule.rewrites if isinstance(each, str)}
    assert named == set(get_args(Recipe)) and all(callable(recipe(name)) for name in named)


def test_a_rule_that_names_no_recipe_fails_to_load():
    with pytest.raises(ValueError, match=r"'masks\.write', which is no recipe"):
        Rule("TEST1", "marker", "A marker.").offers("masks.write")


def test_loading_the_rules_loads_no_recipe():
    script = (
        "import sys; from dynlint.judge.registry import load_rules; load_rules(); "
        "print([name for name in sys.modules if 'recipes.' in name or 'libcst' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
