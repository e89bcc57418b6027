"""The work of a run, counted in calls, must not grow with what a program only repeats."""

import ast
import gc
import textwrap

from dynlint.core.options import AnalysisOptions
from dynlint.infer.eval.interpreter import Interpreter
from dynlint.judge.unit import Analyser
from dynlint.project.root import Project
from dynlint.workspace.stack import on_deep_stack

OPTIONS = AnalysisOptions(releases=((2, 13),))
NET = """
import argparse, os, torch
class Block(torch.nn.Module):
    def forward(self, x):
        torch.erf(x)
        return x if x.sum() > 0 else -x
class Net(torch.nn.Module):
    def __init__(self, depth=1):
        super().__init__()
        self.blocks = torch.nn.ModuleList([Block() for _ in range(depth)])
    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return x
"""


def times_called(tmp_path, script, name):
    """How often the call of `torch.<name>` is evaluated. The one break must still be found."""
    seen = []

    class Counting(Interpreter):
        __slots__ = ()

        def evaluate(self, node):
            if isinstance(node, ast.Attribute) and node.attr == name:
                seen.append(node)
            return super().evaluate(node)

    path = tmp_path / "train.py"
    path.write_text(NET + textwrap.dedent(script))
    analyser = Analyser(Project(str(tmp_path)), OPTIONS, Counting)
    analysis = on_deep_stack(lambda: analyser.analyse(str(path)))
    assert not analysis.errors
    assert {each.name for each in analysis.findings} == {"tensor-branch"}
    return len(seen)


def test_an_endless_generator_is_run_for_a_few_rounds(tmp_path):
    script = """
    def batches():
        while True:
            yield torch.rand(3)
    torch.compile(Net())(next(batches()))
    """
    assert 10 < times_called(tmp_path, script, "rand") < 20


def test_loops_of_unknown_length_do_not_multiply_through_calls(tmp_path):
    def nest(depth):
        script = "model = torch.compile(Net())\ndef level0():\n    model(torch.rand(3))\n"
        for level in range(1, depth + 1):
            script += f"def level{level}():\n    y = 0\n    for _ in os.listdir(os.getenv('D')):\n"
            script += f"        level{level - 1}()\n        y = torch.ones(1)\n"
        return times_called(tmp_path, f"{script}level{depth}()\n", "rand")

    assert nest(8) <= 2 * nest(4)


def test_costly_rounds_that_show_nothing_new_end_a_long_loop_sooner(tmp_path):
    def rounds(work):
        script = "model = torch.compile(Net())\nfor step in range(1000):\n"
        script += "    model(torch.rand(3))\n" + "    torch.ones(1)\n" * work
        return times_called(tmp_path, script, "rand")

    assert rounds(200) < 8 < 12 < rounds(1)


def test_the_models_that_an_option_picks_cost_the_same_at_any_depth(tmp_path):
    def blocks(depth):
        script = f"""
        parser = argparse.ArgumentParser()
        parser.add_argument("--large", action="store_true")
        model = Net({depth}) if parser.parse_args().large else Net()
        torch.compile(model)(torch.rand(3))
        """
        return times_called(tmp_path, script, "erf")

    assert blocks(12) == blocks(48)


def findings_of(tmp_path, source):
    (tmp_path / "train.py").write_text(textwrap.dedent(source))
    analyser = Analyser(Project(str(tmp_path)), OPTIONS)
    analysis = on_deep_stack(lambda: analyser.analyse(str(tmp_path / "train.py")))
    assert not analysis.errors
    return [(each.name, each.severity) for each in analysis.findings]


PICKED = """
import argparse, torch
class Block(torch.nn.Module):
    def __init__(self, scale):
        super().__init__()
        self.scale = scale
    def forward(self, x):
        return x * self.scale
class Net(torch.nn.Module):
    def __init__(self, depth):
        super().__init__()
        self.blocks = torch.nn.ModuleList([Block(depth + n) for n in range(depth)])
    def forward(self, x, mask=None):
        for block in self.blocks:
            x = block(x)
        return x if mask is None else x * mask
parser = argparse.ArgumentParser()
parser.add_argument("--compile", action="store_true")
parser.add_argument("--size", default="a")
options = parser.parse_args()
model = {
    "a": lambda: Net(12), "b": lambda: Net(13), "c": lambda: Net(14), "d": lambda: Net(15),
    "e": lambda: Net(16), "f": lambda: Net(17), "g": lambda: Net(18), "h": lambda: Net(19),
}[options.size]()
"""


def test_every_layer_of_a_picked_model_counts_if_they_are_compiled_one_by_one(tmp_path):
    script = "if options.compile:\n    for block in model.blocks:\n"
    script += "        block.compile(fullgraph=True)\nmodel(torch.ones(4))"
    assert ("changing-state", "error") in findings_of(tmp_path, PICKED + script)


def test_the_graphs_of_models_that_exclude_each_other_do_not_add_up(tmp_path):
    script = "if options.compile:\n    model = torch.compile(model, fullgraph=True)\n"
    script += "model(torch.ones(4), None)\nmodel(torch.ones(4), torch.ones(4))"
    assert findings_of(tmp_path, PICKED + script) == []


def test_no_cycle_is_left_to_hold_the_trees_of_model_files(tmp_path):
    analyser = Analyser(Project(str(tmp_path)), OPTIONS)
    paths = [tmp_path / f"model{number}.py" for number in range(3)]
    for path in paths:
        path.write_text(NET.replace(" if x.sum() > 0 else -x", ""))
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        on_deep_stack(lambda: [analyser.analyse(str(path)) for path in paths])
        gc.collect()
        assert not [each for each in gc.garbage if isinstance(each, ast.Module)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
